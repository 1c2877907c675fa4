//! A case: two faces that a reviewer must call the same person or different people.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::store::{Row, Value, values};
use super::text::{PersonId, name_of, named};

/// The number of the audit entry that opened the case, so no two ever share one.
pub type CaseNumber = i64;

/// Stored by name.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CaseKind {
    /// An applicant looked like someone who is enrolled under another id.
    Duplicate,
    /// An applicant did not look like the record that they came to renew.
    Renewal,
    /// A search of the whole gallery found two enrolled people alike.
    Search,
}

/// Stored by name.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CaseState {
    Open,
    Same,
    Different,
    /// The other person was erased before anyone decided.
    Lapsed,
}

impl fmt::Display for CaseKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for CaseState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// The grounds for a case.
#[derive(Clone, Debug, PartialEq)]
pub struct Suspicion {
    pub kind: CaseKind,
    pub other: PersonId,
    pub score: f32,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Case {
    #[serde(rename = "case")]
    pub number: CaseNumber,
    /// The applicant, in whose dossier the case is kept.
    pub id: PersonId,
    /// Whose face on file they were compared with. For a renewal, their own id.
    pub other: PersonId,
    pub score: f32,
    pub kind: CaseKind,
    pub state: CaseState,
    pub opened: Timestamp,
    pub booth: String,
    #[serde(skip)]
    pub(super) record: String,
    #[serde(skip)]
    pub(super) other_record: String,
    #[serde(skip)]
    pub(super) fingerprint: String,
    /// A sealed attestation, or empty.
    #[serde(skip)]
    pub(super) decision: Vec<u8>,
}

impl Case {
    pub fn is_open(&self) -> bool {
        self.state == CaseState::Open
    }

    /// Whether a reviewer has told these two apart, and the other is still the same person.
    pub fn tells_apart(&self) -> bool {
        self.state == CaseState::Different && self.id != self.other && !self.other_record.is_empty()
    }

    pub(super) fn read(mut row: Row) -> Self {
        Self {
            number: row.integer(),
            id: row.id(),
            other: row.id(),
            kind: named(&row.text()).unwrap_or(CaseKind::Search),
            state: named(&row.text()).unwrap_or(CaseState::Open),
            score: row.text().parse().unwrap_or_default(),
            opened: row.text().parse().unwrap_or_default(),
            booth: row.text(),
            record: row.text(),
            other_record: row.text(),
            fingerprint: row.text(),
            decision: row.bytes(),
        }
    }

    pub(super) fn columns(&self) -> Vec<Value> {
        values![
            self.number,
            &self.id,
            &self.other,
            name_of(self.kind),
            name_of(self.state),
            self.score.to_string(),
            self.opened,
            &self.booth,
            &self.record,
            &self.other_record,
            &self.fingerprint,
            self.decision.clone(),
        ]
    }
}
