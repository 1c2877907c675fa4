//! Who must be kept, although their retention period has ended.

use std::fmt;

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};
use serde::Serialize;
use store::{Case, CaseNumber, PersonRecord};

use super::standing::is_adverse;

/// 6 CFR 37.11(a) keeps a photograph this long past its card's expiry.
const YEARS_PAST_EXPIRY: i32 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(tag = "spared", rename_all = "snake_case")]
pub enum Spared {
    LegalHold,
    OpenCase {
        case: CaseNumber,
    },
    Ruling {
        case: CaseNumber,
    },
    Card {
        until: Date,
    },
    /// It may hide any of the others.
    Damaged,
}

impl fmt::Display for Spared {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::LegalHold => f.write_str("under a legal hold"),
            Self::OpenCase { case } => write!(f, "evidence in the open case {case}"),
            Self::Ruling { case } => write!(f, "evidence for the fraud ruling in case {case}"),
            Self::Card { until } => {
                write!(f, "kept until {until}, two years past the card's expiry")
            }
            Self::Damaged => f.write_str("damaged, so its cases and holds cannot be read"),
        }
    }
}

/// `cases` are the person's, on either side, each with when it was decided. A fraud ruling is kept
/// if it was made at or after `cutoff`.
pub fn as_evidence(
    record: &PersonRecord,
    cases: &[(Case, Option<Timestamp>)],
    cutoff: Timestamp,
) -> Option<Spared> {
    let open = cases.iter().find(|(case, _)| case.is_open());
    let ruled = cases
        .iter()
        .find(|(case, decided)| is_adverse(case) && decided.is_none_or(|time| time >= cutoff));
    (record.terms.legal_hold.as_ref().map(|_| Spared::LegalHold))
        .or(open.map(|(case, _)| Spared::OpenCase { case: case.number }))
        .or(ruled.map(|(case, _)| Spared::Ruling { case: case.number }))
}

pub fn for_card(record: &PersonRecord, now: Timestamp) -> Option<Spared> {
    let until = record
        .terms
        .card_expires?
        .saturating_add(YEARS_PAST_EXPIRY.years());
    (TimeZone::system().to_datetime(now).date() <= until).then_some(Spared::Card { until })
}
