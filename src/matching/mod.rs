//! Templates, search and the decision. No I/O.
//!
//! An enrollment becomes a [`Template`], and a picture to recognize a [`Probe`]. The [`Index`] holds
//! everyone's small [`Code`] and draws up a shortlist. Only those few templates are fetched, for
//! [`compare`] to align and score. Scores and a [`threshold`] make a [`Recognition`], and a [`Vote`]
//! steadies it from frame to frame.

mod decision;
mod gallery_index;
mod index;
mod linear_subspace;
mod matcher;
mod papers;
mod poses;
mod probe;
mod score;
mod search;
mod shared_index;
pub mod subspace;
mod template;
mod vote;

pub use decision::{Candidate, Decision, Recognition, threshold};
pub use gallery_index::GalleryIndex;
pub use index::{Index, Lead};
pub use linear_subspace::Subspace;
pub use matcher::Matcher;
pub use papers::{Method, PaperModel, log_derivative, min_similarity};
pub use probe::{Probe, Unusable};
pub use score::compare;
pub use shared_index::{IndexedGallery, SharedIndex};
pub use template::{Code, Kind, TEMPLATE_VERSION, Template};
pub use vote::Vote;
