//! The rules of enrollment: consent, overrides, duplicates, renewal, review and import.
//!
//! The [`Enroller`] holds them all, so that the booth, the commands and an import only ask and show.

mod duplicate_scan;
mod enroller;
mod export;
mod identity_checks;
mod patience;
mod request;
mod review;
#[cfg(test)]
pub mod tests;
mod verdict;
mod visit;

pub use duplicate_scan::Found;
pub use enroller::Enroller;
pub use export::export;
pub use identity_checks::DUPLICATE_STRICTNESS;
pub use patience::Patience;
pub use request::{Applicant, EnrollRequest, Override};
pub use review::Effect;
pub use verdict::Verdict;
pub use visit::Visit;
