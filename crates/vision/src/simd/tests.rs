//! The processor's instructions against plain arithmetic.

use std::array::from_fn;

use rand::{RngExt, SeedableRng};

use super::*;

type Results = ([F32x8; 6], [I16x16; 4], [I32x8; 6], [U8x32; 2], bool);

/// Every operation, on values that are the same for a seed.
#[inline(always)]
fn results(simd: impl Simd, seed: u64) -> Results {
    let mut random = rand_pcg::Pcg32::seed_from_u64(seed);
    // Halves, so that no product or sum is rounded, and rounding has ties.
    let [a, b, c]: [F32x8; 3] = from_fn(|_| from_fn(|_| random.random_range(-99..99) as f32 / 2.0));
    let sums: [I32x8; 8] = from_fn(|_| from_fn(|_| random.random_range(-99_999..99_999)));
    let [p, q]: [I16x16; 2] = from_fn(|_| from_fn(|_| random.random_range(-30_000..30_000)));
    let (bytes, pair): (U8x32, i32) = (random.random(), pulp::cast([q[0], q[1]]));
    let wide = simd.add_wide_times_pair([sums[0], sums[1]], [p, q], pair);
    let signed: I8x32 = from_fn(|_| random.random_range(-63..=63));
    (
        [
            simd.splat(a[0]),
            simd.add(a, b),
            simd.mul(a, b),
            simd.mul_add(a, b, c),
            simd.prelu(a, b),
            simd.to_floats(sums[0]),
        ],
        [
            simd.round_to_i16(a, b),
            simd.splat_pair(pair),
            simd.add_i16(p, q),
            simd.byte_products(bytes, signed),
        ],
        [
            simd.add_pair_products(sums[0], p, q),
            simd.add_times_pair(sums[0], p, pair),
            simd.add_byte_products(sums[0], bytes, signed),
            simd.totals(sums),
            wide[0],
            wide[1],
        ],
        simd.nibbles(bytes),
        simd.any_above(sums[0], 80_000),
    )
}

#[test]
fn every_operation_gives_what_plain_arithmetic_does() {
    assert!(native().is_some() || !cfg!(target_arch = "aarch64"));
    for seed in 0..200 {
        assert_eq!(
            vectorized!(|simd| results(simd, seed)),
            results(Portable, seed)
        );
        if let Some(simd) = wide() {
            assert_eq!(results(simd, seed), results(Portable, seed));
        }
    }
}
