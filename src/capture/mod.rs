//! A judged set of pictures of one person, from a [`Sweep`] or from files through [`load`].

pub mod checks;
mod error;
pub mod files;
pub mod frame_set;
mod judged;
pub mod metering;
mod photo;
pub mod sweep;
mod sweep_folder;
#[cfg(test)]
pub mod tests;

use crate::matching::Matcher;
use crate::rig::Rig;

pub use checks::{Finding, Flaw, Step};
pub use error::CaptureError;
pub use files::load;
pub use judged::{Capture, Tile};
pub use photo::{Photo, Purpose, crops_and_portrait};
pub use sweep::{Halt, Plan, Progress, Sweep};
pub use sweep_folder::SweepFolder;

/// What every flow needs to know.
pub struct Setup {
    pub rig: Rig,
    pub matcher: Matcher,
}
