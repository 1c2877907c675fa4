//! The nine-light subspace descriptor.

mod coarse_subspace;
mod common;
mod mean_face;

pub use coarse_subspace::CoarseSubspace;
pub use common::Common;
pub use mean_face::MeanFace;
