//! The rules of enrollment: consent, overrides, duplicates, renewal and import.

mod enroller;
mod import;
#[cfg(test)]
pub mod tests;

use crate::gallery::{Name, PersonId};

pub use enroller::{DUPLICATE_STRICTNESS, EnrollRequest, Enroller, Override, Verdict};
pub use import::{ImportStep, Imported, import};

/// Who is being enrolled, with their consent.
#[derive(Clone, Debug, PartialEq)]
pub struct Applicant {
    pub id: PersonId,
    pub name: Option<Name>,
    /// Whether this takes the place of a record under the same id.
    pub replace: bool,
}
