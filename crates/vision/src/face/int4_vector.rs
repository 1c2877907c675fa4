//! A unit vector as long as a descriptor, in four bits a value, multiplied without being unpacked.

use super::CoarseDescriptor;
use crate::simd::{Simd, vectorized};

/// Of each 32 bytes, the low halves pair with 32 values of a descriptor and the high halves with the
/// next 32, so that one load feeds two multiplications.
const PACKED: usize = CoarseDescriptor::LEN / 2;
/// The 16 levels of a value lie evenly around zero, this many standard deviations apart.
const MIDDLE: f32 = 7.5;
const STEP: f32 = 0.4;
/// Descriptors multiplied in one pass: as many as have a register for their sum.
pub const BATCH: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub struct Int4Vector {
    levels: [u8; PACKED],
    /// What turns levels into values.
    scale: f32,
}

impl Int4Vector {
    pub const BYTES: usize = PACKED + size_of::<f32>();
    pub const ZERO: Self = Self {
        levels: [0; PACKED],
        scale: 0.0,
    };

    /// The vector that points along `direction` and is `length` long.
    pub fn new(direction: &[f32], length: f32) -> Self {
        let deviation = (direction.iter().map(|value| value * value).sum::<f32>()
            / CoarseDescriptor::LEN as f32)
            .sqrt();
        let level = |index: usize| {
            (direction[index] / (STEP * deviation) + MIDDLE + 0.5).clamp(0.0, 15.0) as u8
        };
        let energy: f32 = (0..CoarseDescriptor::LEN)
            .map(|index| (f32::from(level(index)) - MIDDLE).powi(2))
            .sum();
        let pack =
            |byte: usize| level(byte + byte / 32 * 32) | level(byte + byte / 32 * 32 + 32) << 4;
        Self {
            levels: std::array::from_fn(pack),
            scale: length / energy.sqrt(),
        }
    }

    pub fn to_bytes(vectors: &[Self]) -> Vec<u8> {
        vectors
            .iter()
            .flat_map(|vector| [&vector.levels[..], &vector.scale.to_le_bytes()].concat())
            .collect()
    }

    pub fn from_bytes<const COUNT: usize>(bytes: &[u8]) -> Option<[Self; COUNT]> {
        let (vectors, []) = bytes.as_chunks::<{ Self::BYTES }>() else {
            return None;
        };
        let read = |bytes: &[u8; Self::BYTES]| {
            Some(Self {
                levels: *bytes.first_chunk()?,
                scale: f32::from_le_bytes(*bytes.last_chunk()?),
            })
        };
        vectors
            .iter()
            .map(read)
            .collect::<Option<Vec<_>>>()?
            .try_into()
            .ok()
    }

    /// For each descriptor, its dot products with all the `vectors`, folded into one number from 0.
    #[inline]
    pub fn fold<const N: usize>(
        vectors: &[Self],
        descriptors: &[CoarseDescriptor; N],
        fold: impl Fn(f32, f32) -> f32,
    ) -> [f32; N] {
        vectorized!(|simd| fold_with(simd, vectors, descriptors, fold))
    }
}

#[inline(always)]
fn fold_with<const N: usize>(
    simd: impl Simd,
    vectors: &[Int4Vector],
    descriptors: &[CoarseDescriptor; N],
    fold: impl Fn(f32, f32) -> f32,
) -> [f32; N] {
    let mut offsets = [0.0; N];
    for (offset, descriptor) in offsets.iter_mut().zip(descriptors) {
        *offset = MIDDLE * descriptor.sum as f32;
    }
    let mut folded = [0.0; N];
    for vector in vectors {
        let dots = dots(simd, &vector.levels, descriptors);
        for index in 0..N {
            folded[index] = fold(
                folded[index],
                (dots[index] as f32 - offsets[index]) * vector.scale,
            );
        }
    }
    folded
}

/// A 16-bit lane adds 60 products of at most 15 x 31, so it cannot overflow.
#[inline(always)]
fn dots<const N: usize>(
    simd: impl Simd,
    vector: &[u8; PACKED],
    descriptors: &[CoarseDescriptor; N],
) -> [i32; N] {
    let mut sums = [[0; 16]; N];
    for (step, &packed) in vector.as_chunks::<32>().0.iter().enumerate() {
        let [low, high] = simd.nibbles(packed);
        for index in 0..N {
            let [first, second] = descriptors[index].values.as_chunks::<32>().0.as_chunks().0[step];
            let products = simd.add_i16(
                simd.byte_products(low, first),
                simd.byte_products(high, second),
            );
            sums[index] = simd.add_i16(sums[index], products);
        }
    }
    let mut widened = [[0; 8]; BATCH];
    for (widened, sum) in widened.iter_mut().zip(sums) {
        *widened = simd.add_pair_products(*widened, sum, [1; 16]);
    }
    *simd
        .totals(widened)
        .first_chunk()
        .expect("no more descriptors than a batch")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::Portable;

    #[test]
    fn vector_and_portable_products_agree_even_at_the_extremes() {
        let mut descriptors: [CoarseDescriptor; BATCH] =
            std::array::from_fn(|seed| CoarseDescriptor::noise(seed as u64));
        (descriptors[0], descriptors[1]) = (
            CoarseDescriptor::new([31; _]),
            CoarseDescriptor::new([-31; _]),
        );
        let ordinary = Int4Vector::new(&descriptors[2].values.map(f32::from), 1.0);
        let vectors = [
            ordinary,
            Int4Vector {
                levels: [0xFF; PACKED],
                scale: 1.0,
            },
        ];
        let add = |sum, dot| sum + dot;
        let portable = fold_with(Portable, &vectors, &descriptors, add);
        let extreme = 15 * 31 * CoarseDescriptor::LEN as i32;
        assert_eq!(
            dots(Portable, &vectors[1].levels, &descriptors)[..2],
            [extreme, -extreme]
        );
        assert_eq!(Int4Vector::fold(&vectors, &descriptors, add), portable);
        assert_eq!(
            descriptors.map(|descriptor| Int4Vector::fold(&vectors, &[descriptor], add)[0]),
            portable
        );
    }
}
