//! A judged set of pictures of one person, from a [`Sweep`] or from files through [`load`].

pub mod checks;
mod destination;
mod error;
pub mod files;
pub mod frame_set;
mod judged;
pub mod metering;
mod photo;
mod recorded;
pub mod sweep;
#[cfg(test)]
pub mod tests;

use crate::rig::Rig;
use vision::matching::Matcher;

pub use checks::{Finding, Flaw, Step};
pub use destination::Destination;
pub use error::CaptureError;
pub use files::load;
pub use judged::{Capture, Tile};
pub use photo::{Photo, Purpose, crops_and_portrait};
pub use recorded::{Recorded, Replay};
pub use sweep::{Halt, LightChoice, Order, Plan, Progress, Sweep, finds_screen, gentle_lights};

/// What every flow needs to know.
pub struct Setup {
    pub rig: Rig,
    pub matcher: Matcher,
}
