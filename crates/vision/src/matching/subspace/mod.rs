//! The nine-light subspace descriptor: a face's log gradients under every lighting.
//!
//! A template has two sizes of it. The coarse one finds the pose, and the fine one, a mosaic of
//! patches, gives the score.

mod coarse_subspace;
mod mean_face;
mod poses;
mod probe;
mod score;
mod shortlist;
mod template;

pub use coarse_subspace::CoarseSubspace;
pub use mean_face::MeanFace;
pub use poses::Poses;
pub use probe::{LEAST_EYE_PIXELS, SubspaceProbe};
pub use score::{Lead, compare};
pub use shortlist::shortlist;
pub use template::{Kind, SubspaceCode, SubspaceTemplate, usable};
