//! Vector instructions, behind one trait. A kernel is written once, for any [`Simd`].
//!
//! Another processor needs one more implementation, through pulp, and to be named as [`Native`].
//! A kernel and all that it calls must be `#[inline(always)]`, or it is compiled without the
//! instructions and runs many times slower.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod portable;

#[cfg(target_arch = "x86_64")]
pub use avx2::{Native, native};
pub use portable::Portable;

#[cfg(not(target_arch = "x86_64"))]
pub type Native = Portable;

#[cfg(not(target_arch = "x86_64"))]
pub fn native() -> Option<Native> {
    None
}

pub type F32x8 = [f32; 8];
pub type I32x8 = [i32; 8];
pub type I16x16 = [i16; 16];
pub type U8x32 = [u8; 32];
pub type I8x32 = [i8; 32];

/// Proof that the processor has a set of instructions. No integer result may overflow.
pub trait Simd: Copy + Send + Sync {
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
    fn add_i16(self, a: I16x16, b: I16x16) -> I16x16;
    /// The 32 products, two to a lane. Which two is left open, so only their total has a meaning.
    fn byte_products(self, a: U8x32, b: I8x32) -> I16x16;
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
