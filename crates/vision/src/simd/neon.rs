//! NEON, with the dot-product instruction where the processor has it. A vector is two registers.

use std::arch::aarch64::{float32x4_t, int8x16_t, int16x8_t, int32x4_t, uint8x16_t, uint16x8_t};
use std::arch::{asm, is_aarch64_feature_detected};

use pulp::cast;
use pulp::core_arch::aarch64::Neon;

use super::{F32x8, I8x32, I16x16, I32x8, Simd, U8x32};

#[derive(Clone, Copy)]
pub struct Native {
    neon: Neon,
    /// A Raspberry Pi 5 has it, and a Pi 4 does not.
    has_dot_product: bool,
}

#[inline]
pub fn native() -> Option<Native> {
    Some(Native {
        neon: pulp::aarch64::Neon::try_new()?.neon,
        has_dot_product: is_aarch64_feature_detected!("dotprod"),
    })
}

/// Evaluates the body for the low registers of the vectors named, and for the high ones.
macro_rules! by_halves {
    (|$($name:ident: $register:ty),*| $body:expr) => {{
        $(let $name: [$register; 2] = cast($name);)*
        cast([{ $(let $name = $name[0];)* $body }, { $(let $name = $name[1];)* $body }])
    }};
}

impl Simd for Native {
    /// NEON is part of every 64-bit ARM.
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
        by_halves!(|a: float32x4_t, b: float32x4_t| self.neon.vaddq_f32(a, b))
    }

    #[inline(always)]
    fn mul(self, a: F32x8, b: F32x8) -> F32x8 {
        by_halves!(|a: float32x4_t, b: float32x4_t| self.neon.vmulq_f32(a, b))
    }

    #[inline(always)]
    fn mul_add(self, a: F32x8, b: F32x8, c: F32x8) -> F32x8 {
        by_halves!(|a: float32x4_t, b: float32x4_t, c: float32x4_t| self.neon.vfmaq_f32(c, a, b))
    }

    #[inline(always)]
    fn prelu(self, values: F32x8, slopes: F32x8) -> F32x8 {
        let neon = self.neon;
        by_halves!(|values: float32x4_t, slopes: float32x4_t| {
            neon.vbslq_f32(
                neon.vcltzq_f32(values),
                neon.vmulq_f32(values, slopes),
                values,
            )
        })
    }

    #[inline(always)]
    fn to_floats(self, values: I32x8) -> F32x8 {
        by_halves!(|values: int32x4_t| self.neon.vcvtq_f32_s32(values))
    }

    #[inline(always)]
    fn round_to_i16(self, low: F32x8, high: F32x8) -> I16x16 {
        let neon = self.neon;
        let low: [i16; 8] =
            by_halves!(|low: float32x4_t| neon.vqmovn_s32(neon.vcvtnq_s32_f32(low)));
        let high: [i16; 8] =
            by_halves!(|high: float32x4_t| neon.vqmovn_s32(neon.vcvtnq_s32_f32(high)));
        cast([low, high])
    }

    #[inline(always)]
    fn splat_pair(self, pair: i32) -> I16x16 {
        cast([pair; 8])
    }

    #[inline(always)]
    fn add_pair_products(self, sums: I32x8, a: I16x16, b: I16x16) -> I32x8 {
        let neon = self.neon;
        by_halves!(|sums: int32x4_t, a: int16x8_t, b: int16x8_t| {
            let low = neon.vmull_s16(neon.vget_low_s16(a), neon.vget_low_s16(b));
            neon.vaddq_s32(sums, neon.vpaddq_s32(low, neon.vmull_high_s16(a, b)))
        })
    }

    /// Half the instructions of the general way: a kernel sorts the values once for many pairs.
    #[inline(always)]
    fn add_times_pair(self, sums: I32x8, values: I16x16, pair: i32) -> I32x8 {
        let (neon, [first, second]) = (self.neon, cast::<_, [i16; 2]>(pair));
        let ([low, high], [a, b]) = (
            cast::<_, [int32x4_t; 2]>(sums),
            cast::<_, [int16x8_t; 2]>(values),
        );
        let (even, odd) = (neon.vuzp1q_s16(a, b), neon.vuzp2q_s16(a, b));
        let low = neon.vmlal_n_s16(low, neon.vget_low_s16(even), first);
        let high = neon.vmlal_high_n_s16(high, even, first);
        cast([
            neon.vmlal_n_s16(low, neon.vget_low_s16(odd), second),
            neon.vmlal_high_n_s16(high, odd, second),
        ])
    }

    #[inline(always)]
    fn add_i16(self, a: I16x16, b: I16x16) -> I16x16 {
        by_halves!(|a: int16x8_t, b: int16x8_t| self.neon.vaddq_s16(a, b))
    }

    #[inline(always)]
    fn byte_products(self, a: U8x32, b: I8x32) -> I16x16 {
        let neon = self.neon;
        by_halves!(|a: uint16x8_t, b: int16x8_t| {
            let even = (
                cast(neon.vandq_u16(a, neon.vdupq_n_u16(0xFF))),
                neon.vshrq_n_s16::<8>(neon.vshlq_n_s16::<8>(b)),
            );
            let odd = (cast(neon.vshrq_n_u16::<8>(a)), neon.vshrq_n_s16::<8>(b));
            neon.vmlaq_s16(neon.vmulq_s16(even.0, even.1), odd.0, odd.1)
        })
    }

    #[inline(always)]
    fn add_byte_products(self, sums: I32x8, a: U8x32, b: I8x32) -> I32x8 {
        let neon = self.neon;
        if !self.has_dot_product {
            let products = self.byte_products(a, b);
            return by_halves!(
                |sums: int32x4_t, products: int16x8_t| neon.vpadalq_s16(sums, products)
            );
        }
        // The instruction takes signed bytes, so 128 is taken off and its products are put back.
        let least = neon.vdupq_n_s8(i8::MIN);
        by_halves!(|sums: int32x4_t, a: int8x16_t, b: int8x16_t| {
            let taken = self.dot(neon.vdupq_n_s32(0), least, b);
            self.dot(neon.vsubq_s32(sums, taken), neon.veorq_s8(a, least), b)
        })
    }

    #[inline(always)]
    fn nibbles(self, bytes: U8x32) -> [U8x32; 2] {
        let neon = self.neon;
        [
            by_halves!(|bytes: uint8x16_t| neon.vandq_u8(bytes, neon.vdupq_n_u8(15))),
            by_halves!(|bytes: uint8x16_t| neon.vshrq_n_u8::<4>(bytes)),
        ]
    }

    #[inline(always)]
    fn totals(self, sums: [I32x8; 8]) -> I32x8 {
        let neon = self.neon;
        by_halves!(|sums: [[int32x4_t; 2]; 4]| {
            let [a, b, c, d] = sums.map(|[low, high]| neon.vaddq_s32(low, high));
            neon.vpaddq_s32(neon.vpaddq_s32(a, b), neon.vpaddq_s32(c, d))
        })
    }

    #[inline(always)]
    fn any_above(self, values: I32x8, floor: i32) -> bool {
        let [low, high] = cast::<_, [int32x4_t; 2]>(values);
        self.neon.vmaxvq_s32(self.neon.vmaxq_s32(low, high)) > floor
    }

    /// Rust has no stable intrinsic for it.
    #[inline(always)]
    fn prefetch(self, _: *const u8) {}
}

impl Native {
    /// Rust has no stable intrinsic for this either.
    #[inline(always)]
    #[expect(unsafe_code)]
    fn dot(self, mut sums: int32x4_t, a: int8x16_t, b: int8x16_t) -> int32x4_t {
        assert!(self.has_dot_product);
        // SAFETY: the processor has the instruction, which touches only these registers.
        unsafe {
            asm!(
                ".arch_extension dotprod",
                "sdot {0:v}.4s, {1:v}.16b, {2:v}.16b",
                inout(vreg) sums,
                in(vreg) a,
                in(vreg) b,
                options(pure, nomem, nostack, preserves_flags),
            );
        }
        sums
    }
}
