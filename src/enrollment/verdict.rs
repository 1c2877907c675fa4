//! What the enroller answers.

use crate::capture::checks::Finding;
use crate::gallery::{CaseNumber, PersonId, Waiver};

#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    /// Committed.
    Saved {
        /// Whether it renewed a record.
        replaced: bool,
        /// Everything that an override let pass.
        waived: Vec<Waiver>,
        /// A reviewer will still see each likeness that was waived.
        cases: Vec<CaseNumber>,
    },
    NoConsent,
    Refused(Finding),
    IdTaken,
    /// The face is likely this other person's. The capture is kept in the case.
    Duplicate {
        other: PersonId,
        score: f32,
        case: CaseNumber,
    },
    /// The face is not that of the record it would renew. The capture is kept in the case.
    NotVerified {
        score: f32,
        case: CaseNumber,
    },
}

impl Verdict {
    /// The cause of a refusal, as the day's report counts it.
    pub fn refusal(&self) -> Option<&'static str> {
        Some(match self {
            Self::Saved { .. } => return None,
            Self::NoConsent => "no_consent",
            Self::Refused(finding) => finding.flaw.name(),
            Self::IdTaken => "id_in_use",
            Self::Duplicate { .. } => "duplicate",
            Self::NotVerified { .. } => "not_verified",
        })
    }
}
