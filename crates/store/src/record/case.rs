//! A case: two faces that an examiner must call the same person or different people.

use jiff::Timestamp;
use serde::Serialize;
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

use super::text::PersonId;
use crate::backend::{named_column, table_row};

/// The number of the audit entry that opened the case, so no two ever share one.
pub type CaseNumber = i64;

/// A record's digest covers the place of each variant, so new ones go last.
#[derive(
    Clone, Copy, Debug, PartialEq, Serialize, Display, EnumString, IntoStaticStr, VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum CaseKind {
    /// An applicant looked like a face on file under another id, or like one that was refused.
    Duplicate,
    /// An applicant did not look like the record that they came to renew.
    Renewal,
    /// A search of the whole gallery found two enrolled people alike.
    Search,
}

/// New variants go last here too.
#[derive(
    Clone, Copy, Debug, PartialEq, Serialize, Display, EnumString, IntoStaticStr, VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum CaseState {
    Open,
    Same,
    Different,
    /// The other person was erased before anyone decided.
    Lapsed,
    /// The same person, whose earlier capture is not held against them.
    Excused,
}

named_column!(CaseKind, CaseState);

table_row! {
    #[derive(Clone, Debug, PartialEq, Serialize)]
    pub struct Case {
        #[serde(rename = "case")]
        pub number: CaseNumber,
        /// The applicant, in whose record the case is kept.
        pub id: PersonId,
        /// Whose face on file they were compared with. For a renewal, their own id.
        pub other: PersonId,
        pub score: f32,
        pub kind: CaseKind,
        pub state: CaseState,
        pub opened: Timestamp,
        pub booth: String,
        /// The applicant's capture, by its [`Enrollment::record`](super::Enrollment::record).
        #[serde(skip)]
        pub record: String,
        /// The capture on file. `None` once that person is erased.
        #[serde(skip)]
        pub other_record: Option<String>,
        /// Tells the same pictures when they are submitted again.
        #[serde(skip)]
        pub fingerprint: String,
        /// Sealed, or empty: see [`PersonRecord::decision`](super::PersonRecord::decision).
        #[serde(skip)]
        pub decision: Vec<u8>,
    }
}

impl Case {
    pub fn is_open(&self) -> bool {
        self.state == CaseState::Open
    }
}
