//! Each operation in plain Rust: the reference for the others, and what runs where there is none.

use std::array::from_fn;

use super::{F32x8, I8x32, I16x16, I32x8, Simd, U8x32};

#[derive(Clone, Copy)]
pub struct Portable;

impl Simd for Portable {
    #[inline(always)]
    fn vectorize<T>(self, kernel: impl FnOnce() -> T) -> T {
        kernel()
    }

    #[inline(always)]
    fn splat(self, value: f32) -> F32x8 {
        [value; _]
    }

    #[inline(always)]
    fn add(self, a: F32x8, b: F32x8) -> F32x8 {
        from_fn(|n| a[n] + b[n])
    }

    #[inline(always)]
    fn mul(self, a: F32x8, b: F32x8) -> F32x8 {
        from_fn(|n| a[n] * b[n])
    }

    #[inline(always)]
    fn mul_add(self, a: F32x8, b: F32x8, c: F32x8) -> F32x8 {
        from_fn(|n| a[n] * b[n] + c[n])
    }

    #[inline(always)]
    fn prelu(self, values: F32x8, slopes: F32x8) -> F32x8 {
        from_fn(|n| values[n] * if values[n] < 0.0 { slopes[n] } else { 1.0 })
    }

    #[inline(always)]
    fn to_floats(self, values: I32x8) -> F32x8 {
        values.map(|value| value as f32)
    }

    #[inline(always)]
    fn round_to_i16(self, low: F32x8, high: F32x8) -> I16x16 {
        from_fn(|n| [low, high][n / 8][n % 8].round_ties_even() as i16)
    }

    #[inline(always)]
    fn splat_pair(self, pair: i32) -> I16x16 {
        pulp::cast([pair; 8])
    }

    #[inline(always)]
    fn add_pair_products(self, sums: I32x8, a: I16x16, b: I16x16) -> I32x8 {
        let product = |n: usize| i32::from(a[n]) * i32::from(b[n]);
        from_fn(|n| sums[n] + product(2 * n) + product(2 * n + 1))
    }

    #[inline(always)]
    fn add_i16(self, a: I16x16, b: I16x16) -> I16x16 {
        from_fn(|n| a[n].wrapping_add(b[n]))
    }

    #[inline(always)]
    fn byte_products(self, a: U8x32, b: I8x32) -> I16x16 {
        let product = |n: usize| i16::from(a[n]) * i16::from(b[n]);
        from_fn(|n| product(2 * n) + product(2 * n + 1))
    }

    #[inline(always)]
    fn nibbles(self, bytes: U8x32) -> [U8x32; 2] {
        [from_fn(|n| bytes[n] & 15), from_fn(|n| bytes[n] >> 4)]
    }

    #[inline(always)]
    fn totals(self, sums: [I32x8; 8]) -> I32x8 {
        from_fn(|n| sums[n].iter().sum())
    }

    #[inline(always)]
    fn any_above(self, values: I32x8, floor: i32) -> bool {
        values.iter().any(|&value| value > floor)
    }

    #[inline(always)]
    fn prefetch(self, _: *const u8) {}
}
