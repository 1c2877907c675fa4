//! Finding and aligning a face. No I/O.
//!
//! Everything is measured in the face [`window`]. A picture becomes a [`Region`] around its face,
//! and from that [`Gradients`], which change little with lighting. Those are summed up coarsely in a
//! [`CoarseDescriptor`], to seek a face by, and finely in [`Patches`], to align and score it. For an
//! embedding network, a face is cut out in color as a [`Chip`].

mod alignment;
mod chip;
mod close_look;
pub mod coarse_descriptor;
mod covering;
mod detector;
mod finder;
pub mod gradients;
pub mod int4_vector;
mod linear_detector;
pub mod patch_correlation;
pub mod patches;
pub mod portrait_frame;
pub mod register;
pub mod search;
mod seating;
pub mod window;

pub use alignment::{align, aligned_crops};
pub use chip::Chip;
pub use coarse_descriptor::{Canvas, CoarseDescriptor};
pub use covering::Covering;
pub use detector::{Detection, Detector, Landmarks};
pub use finder::{Face, Finder, NoFace};
pub use gradients::{Gradients, Region};
pub use linear_detector::LinearDetector;
pub use patches::{Evidence, Patches};
pub use seating::{Prompt, guide};
