//! Templates, search and the decision, behind one [`Matcher`].
//!
//! An enrollment becomes a [`Template`], and a picture to recognize a [`Probe`]. Each has two
//! descriptors: an `embedding`, which carries across age, pose and expression, and a `subspace`,
//! which carries across lighting. The [`Index`] holds everyone's small [`Code`] and draws up a
//! shortlist. Only those few templates are fetched and compared. A [`Comparison`] fuses the two
//! scores into a [`Recognition`], and a [`Vote`] steadies that from frame to frame.
//!
//! Scores are relative to a `cohort` of the gallery's own people. The weights and thresholds are a
//! model's [`Calibration`], which [`tune`] finds.

mod audition;
mod calibration;
mod cohort;
mod comparison;
mod decision;
mod embedding;
mod fusion;
mod index;
mod linear_subspace;
mod matcher;
mod memory_gallery;
mod papers;
mod probe;
#[cfg(test)]
mod processor_tests;
pub mod subspace;
mod tail;
mod template;
#[cfg(test)]
mod tests;
mod tuning;
mod version;
mod vote;

pub use audition::{Audition, Pictures, Sitter};
pub use calibration::{Calibration, Fusion, Thresholds};
pub use comparison::Comparison;
pub use decision::{Candidate, Decision, Parts, Recognition};
pub use embedding::{Embedder, EmbedderError, Embedding, Preprocessing};
pub use index::{Index, PairSearch, Search, Shortlist, Templates};
pub use linear_subspace::Subspace;
pub use matcher::Matcher;
pub use memory_gallery::MemoryGallery;
pub use papers::{PaperMethod, PaperModel, log_derivative, min_similarity};
pub use probe::{Probe, Unusable};
pub use template::{Code, LitPicture, StoredTemplate, Template};
pub use tuning::{Sample, tune};
pub use version::Version;
pub use vote::Vote;
