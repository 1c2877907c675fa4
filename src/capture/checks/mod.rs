//! Judging a capture's quality. No I/O.
//!
//! Turning a real face away is the worse fault. So each measure is relative to the sitter's own
//! pictures, never to a skin tone or an eye shape, and only a [`Flaw`] that would spoil the
//! template refuses. The rest are shown to the operator and noted in the record.

mod exposure;
mod eyes;
mod flaw;
mod seating;
mod sharpness;

pub use exposure::{clipping, highlight, is_noisy, level};
pub use eyes::{Irises, has_glare};
pub use flaw::{Finding, Flaw, Step};
pub use seating::{MM_A_UNIT, is_low, seating};
pub use sharpness::blur;
