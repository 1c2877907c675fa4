//! A judged set of pictures of one person, from a [`Sweep`] or from files through [`load`].

pub mod checks;
mod error;
pub mod files;
pub mod frame_set;
mod judged;
pub mod metering;
pub mod sweep;
#[cfg(test)]
pub mod tests;

use crate::matching::Matcher;
use crate::rig::Rig;

pub use checks::{Finding, Flaw, Step};
pub use error::CaptureError;
pub use files::{SweepFolder, load};
pub use judged::{Capture, Tile};
pub use sweep::{Halt, Plan, Progress, Sweep};

/// What every flow needs to know.
pub struct Setup {
    pub rig: Rig,
    pub matcher: Matcher,
}
