//! Vector instructions, behind one trait. A kernel is written once, for any [`Simd`].
//!
//! Another processor needs one more implementation, through pulp, and to be named as [`Native`].
//! A kernel and all that it calls must be `#[inline(always)]`, or it is compiled without the
//! instructions and runs many times slower.

#[cfg(target_arch = "aarch64")]
mod neon;
mod portable;
#[cfg(test)]
mod tests;
#[cfg(target_arch = "x86_64")]
mod x86;

#[cfg(target_arch = "aarch64")]
pub use neon::{Native, native};
pub use portable::Portable;
#[cfg(target_arch = "x86_64")]
pub use x86::{Native, native, wide};

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
pub type Native = Portable;

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
pub fn native() -> Option<Native> {
    None
}

/// Instructions that take a whole [`Simd::add_wide_times_pair`] at once.
#[cfg(not(target_arch = "x86_64"))]
pub fn wide() -> Option<Native> {
    None
}

/// Adding 1.5 x 2^23 rounds a float to a whole number, left in its low bits. Unlike a cast, that
/// needs no range check, so it vectorizes.
pub const ROUNDER: f32 = 12_582_912.0;

pub type F32x8 = [f32; 8];
pub type I32x8 = [i32; 8];
pub type I16x16 = [i16; 16];
pub type U8x32 = [u8; 32];
pub type I8x32 = [i8; 32];

/// Proof that the processor has a set of instructions. Only `add_i16` may overflow.
pub trait Simd: Copy + Send + Sync {
    /// Whether two vectors fit one register.
    const IS_WIDE: bool = false;

    /// Runs a kernel, compiled with these instructions. Each thread must enter it anew.
    fn vectorize<T>(self, kernel: impl FnOnce() -> T) -> T;

    fn splat(self, value: f32) -> F32x8;
    fn add(self, a: F32x8, b: F32x8) -> F32x8;
    fn mul(self, a: F32x8, b: F32x8) -> F32x8;
    /// `a * b + c`, which may be rounded once or twice.
    fn mul_add(self, a: F32x8, b: F32x8, c: F32x8) -> F32x8;
    /// The parametric ReLU. A slope of 0 makes it the plain one, and a slope of 1 the identity.
    fn prelu(self, values: F32x8, slopes: F32x8) -> F32x8;
    fn to_floats(self, values: I32x8) -> F32x8;
    /// To the nearest, and from halfway to the even one.
    fn round_to_i16(self, low: F32x8, high: F32x8) -> I16x16;

    /// Repeats the two 16-bit values in `pair`.
    fn splat_pair(self, pair: i32) -> I16x16;
    /// Adds the products of lanes `2n` and `2n + 1` to sum `n`.
    fn add_pair_products(self, sums: I32x8, a: I16x16, b: I16x16) -> I32x8;
    /// The same, with the two values in `pair` as every pair of the other side.
    #[inline(always)]
    fn add_times_pair(self, sums: I32x8, values: I16x16, pair: i32) -> I32x8 {
        self.add_pair_products(sums, self.splat_pair(pair), values)
    }
    /// The same for two vectors.
    #[inline(always)]
    fn add_wide_times_pair(self, sums: [I32x8; 2], values: [I16x16; 2], pair: i32) -> [I32x8; 2] {
        [
            self.add_times_pair(sums[0], values[0], pair),
            self.add_times_pair(sums[1], values[1], pair),
        ]
    }
    /// It wraps.
    fn add_i16(self, a: I16x16, b: I16x16) -> I16x16;
    /// Lane `n` is the sum of the products of bytes `2n` and `2n + 1`.
    fn byte_products(self, a: U8x32, b: I8x32) -> I16x16;
    /// Adds the products of bytes `4n` to `4n + 3` to sum `n`.
    #[inline(always)]
    fn add_byte_products(self, sums: I32x8, a: U8x32, b: I8x32) -> I32x8 {
        self.add_pair_products(sums, self.byte_products(a, b), [1; 16])
    }
    /// Each byte's low four bits, and its high four.
    fn nibbles(self, bytes: U8x32) -> [U8x32; 2];
    /// The total of each vector.
    fn totals(self, sums: [I32x8; 8]) -> I32x8;
    fn any_above(self, values: I32x8, floor: i32) -> bool;

    /// Asks for memory that will be read soon. The address need not be valid.
    fn prefetch(self, address: *const u8);
}

/// Evaluates the body with the best instructions that the processor has.
macro_rules! vectorized {
    (|$simd:ident| $body:expr) => {
        match $crate::simd::native() {
            Some($simd) => $crate::simd::Simd::vectorize(
                $simd,
                #[inline(always)]
                || $body,
            ),
            None => {
                let $simd = $crate::simd::Portable;
                $body
            }
        }
    };
}
pub(crate) use vectorized;
