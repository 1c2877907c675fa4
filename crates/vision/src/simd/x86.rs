//! AVX2 and FMA, and for 16-bit products AVX-512 VNNI where the processor has it.
//!
//! Where pulp has no name for an operation, its safe wrapper of the instruction serves.

use std::arch::x86_64::{__m512i, _MM_HINT_T0, _mm512_dpwssd_epi32, _mm512_set1_epi32};
use std::mem::transmute;
use std::ops::Deref;

use pulp::cast;
use pulp::x86::V3;

use super::{F32x8, I8x32, I16x16, I32x8, Simd, U8x32};

#[derive(Clone, Copy)]
pub struct Avx<const WIDE: bool>(V3);

pub type Native = Avx<false>;

/// `None` if the processor lacks them.
#[inline]
pub fn native() -> Option<Native> {
    V3::try_new().map(Avx)
}

pub fn wide() -> Option<Avx<true>> {
    let has_them = is_x86_feature_detected!("avx512vnni")
        && is_x86_feature_detected!("avx512vl")
        && is_x86_feature_detected!("avx512bw");
    V3::try_new().filter(|_| has_them).map(Avx)
}

#[target_feature(enable = "avx2,fma,avx512bw,avx512vl,avx512vnni")]
fn with_avx512<T>(kernel: impl FnOnce() -> T) -> T {
    kernel()
}

impl<const WIDE: bool> Deref for Avx<WIDE> {
    type Target = V3;

    #[inline(always)]
    fn deref(&self) -> &V3 {
        &self.0
    }
}

impl<const WIDE: bool> Simd for Avx<WIDE> {
    const IS_WIDE: bool = WIDE;

    #[inline(always)]
    #[expect(unsafe_code, reason = "pulp has no VNNI")]
    fn vectorize<T>(self, kernel: impl FnOnce() -> T) -> T {
        match WIDE {
            // SAFETY: only `wide` makes one, and it has detected these features.
            true => unsafe { with_avx512(kernel) },
            false => self.0.vectorize(kernel),
        }
    }

    #[inline(always)]
    #[expect(unsafe_code, reason = "pulp has no VNNI")]
    fn add_wide_times_pair(self, sums: [I32x8; 2], values: [I16x16; 2], pair: i32) -> [I32x8; 2] {
        if !WIDE {
            return [
                self.add_times_pair(sums[0], values[0], pair),
                self.add_times_pair(sums[1], values[1], pair),
            ];
        }
        // SAFETY: as above. Any 64 bytes are valid as either type.
        unsafe {
            let sums = transmute::<[I32x8; 2], __m512i>(sums);
            let values = transmute::<[I16x16; 2], __m512i>(values);
            transmute::<__m512i, [I32x8; 2]>(_mm512_dpwssd_epi32(
                sums,
                values,
                _mm512_set1_epi32(pair),
            ))
        }
    }

    #[inline(always)]
    fn splat(self, value: f32) -> F32x8 {
        cast(self.splat_f32x8(value))
    }

    #[inline(always)]
    fn add(self, a: F32x8, b: F32x8) -> F32x8 {
        cast(self.add_f32x8(cast(a), cast(b)))
    }

    #[inline(always)]
    fn mul(self, a: F32x8, b: F32x8) -> F32x8 {
        cast(self.mul_f32x8(cast(a), cast(b)))
    }

    #[inline(always)]
    fn mul_add(self, a: F32x8, b: F32x8, c: F32x8) -> F32x8 {
        cast(self.mul_add_f32x8(cast(a), cast(b), cast(c)))
    }

    #[inline(always)]
    fn prelu(self, values: F32x8, slopes: F32x8) -> F32x8 {
        let negative = cast(self.mul(values, slopes));
        // The instruction reads only the sign bit, so the values are their own mask.
        cast(
            self.avx
                ._mm256_blendv_ps(cast(values), negative, cast(values)),
        )
    }

    #[inline(always)]
    fn to_floats(self, values: I32x8) -> F32x8 {
        cast(self.convert_i32x8_to_f32x8(cast(values)))
    }

    #[inline(always)]
    fn round_to_i16(self, low: F32x8, high: F32x8) -> I16x16 {
        let low = cast(self.avx._mm256_cvtps_epi32(cast(low)));
        let high = cast(self.avx._mm256_cvtps_epi32(cast(high)));
        // Packing interleaves the two registers' halves; the permutation undoes that.
        let packed = cast(self.pack_with_signed_saturation_i32x8(low, high));
        cast(self.avx2._mm256_permute4x64_epi64::<0b11_01_10_00>(packed))
    }

    #[inline(always)]
    fn splat_pair(self, pair: i32) -> I16x16 {
        cast(self.splat_i32x8(pair))
    }

    #[inline(always)]
    fn add_pair_products(self, sums: I32x8, a: I16x16, b: I16x16) -> I32x8 {
        let products = self.multiply_wrapping_add_adjacent_i16x16(cast(a), cast(b));
        cast(self.wrapping_add_i32x8(cast(sums), products))
    }

    #[inline(always)]
    fn add_i16(self, a: I16x16, b: I16x16) -> I16x16 {
        cast(self.wrapping_add_i16x16(cast(a), cast(b)))
    }

    #[inline(always)]
    fn byte_products(self, a: U8x32, b: I8x32) -> I16x16 {
        cast(self.multiply_saturating_add_adjacent_i8x32(cast(a), cast(b)))
    }

    #[inline(always)]
    fn nibbles(self, bytes: U8x32) -> [U8x32; 2] {
        let (shifted, mask) = (
            self.shr_const_u16x16::<4>(cast(bytes)),
            self.splat_u8x32(15),
        );
        [
            cast(self.and_u8x32(cast(bytes), mask)),
            cast(self.and_u8x32(cast(shifted), mask)),
        ]
    }

    #[inline(always)]
    fn totals(self, [a, b, c, d, e, f, g, h]: [I32x8; 8]) -> I32x8 {
        let (first, last) = (
            cast(half_totals(self.0, [a, b, c, d])),
            cast(half_totals(self.0, [e, f, g, h])),
        );
        let low = self.avx2._mm256_permute2x128_si256::<0x20>(first, last);
        let high = self.avx2._mm256_permute2x128_si256::<0x31>(first, last);
        cast(self.wrapping_add_i32x8(cast(low), cast(high)))
    }

    #[inline(always)]
    fn any_above(self, values: I32x8, floor: i32) -> bool {
        let above = self.cmp_gt_i32x8(cast(values), self.splat_i32x8(floor));
        self.avx2._mm256_movemask_epi8(cast(above)) != 0
    }

    #[inline(always)]
    fn prefetch(self, address: *const u8) {
        self.sse._mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
}

/// The totals of each vector's low half, and then of each one's high half.
#[inline(always)]
fn half_totals(simd: V3, [a, b, c, d]: [I32x8; 4]) -> pulp::i32x8 {
    simd.horizontal_add_pack_i32x8(
        simd.horizontal_add_pack_i32x8(cast(a), cast(b)),
        simd.horizontal_add_pack_i32x8(cast(c), cast(d)),
    )
}
