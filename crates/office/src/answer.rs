//! What the licensing system is told of a capture, and the feed of every answer given.

use serde::Serialize;
use store::audit::{self, Action, Entry};
use store::tables::{parts, persons};
use store::{
    Access, CaseNumber, Enrollment, Gallery, Liveness, PersonId, PersonRecord, Transaction, Waiver,
};

use crate::rules::standing::{self, cases_on, may_print};
use crate::{Outcome, Result, transact};

/// Ends the detail of the audit entry by which a token sent an applicant.
pub(crate) const BY_TOKEN: &str = ", by token";

/// Starts the detail of an enrollment's audit entry, for the report to count.
pub const UNCHECKED: &str = "liveness not checked";

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Answer {
    pub outcome: Outcome,
    /// Whether a card may be printed.
    pub enrolled: bool,
    /// The capture's number in the person's history, if one was kept.
    pub enrollment: Option<u32>,
    /// Open or closed.
    pub cases: Vec<CaseNumber>,
    pub waived: Vec<Waiver>,
    pub liveness: Liveness,
    /// Of the portrait.
    pub failed_checks: Vec<String>,
}

impl Answer {
    /// For a visit that left no capture, and so never a card.
    pub fn without_capture(outcome: Outcome) -> Self {
        Self {
            outcome: if may_print(outcome) {
                Outcome::Refused
            } else {
                outcome
            },
            enrolled: false,
            enrollment: None,
            cases: Vec::new(),
            waived: Vec::new(),
            liveness: Liveness::NotChecked,
            failed_checks: Vec::new(),
        }
    }

    pub(crate) fn of(t: &mut Transaction, record: &PersonRecord, one: &Enrollment) -> Result<Self> {
        let details =
            parts::details(t, record, &one.record)?.ok_or_else(|| record.damaged("details"))?;
        let outcome = standing::outcome(record, one);
        Ok(Self {
            outcome,
            enrolled: may_print(outcome),
            enrollment: Some(one.number),
            cases: cases_on(record, &one.record)
                .map(|case| case.number)
                .collect(),
            waived: details.waived,
            liveness: details.liveness.unwrap_or_default(),
            failed_checks: details.failed_checks,
        })
    }
}

/// An answer as it was given. A later one for the same id may change it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Announcement {
    /// Ask for those after it next time.
    pub cursor: i64,
    pub time: String,
    pub id: PersonId,
    pub outcome: Outcome,
    pub enrolled: bool,
    pub detail: String,
}

pub struct Feed {
    pub outcomes: Vec<Announcement>,
    /// Where to go on from.
    pub cursor: i64,
}

/// Up to `limit` of those after `cursor`, in order. They are entries of the audit trail. A token
/// hears only of those whom it has sent.
pub fn announcements(gallery: &mut Gallery, cursor: i64, limit: u32) -> Result<Feed> {
    let actions = [Action::Enroll, Action::Replace, Action::Outcome];
    let (entries, end) = transact::run(gallery, Access::Read, |t| {
        let entries = match transact::token(t) {
            Some(name) => audit::after_queuing(t, cursor, &actions, (name, BY_TOKEN), limit)?,
            None => audit::after(t, cursor, &actions, limit)?,
        };
        Ok((entries, t.last_entry()))
    })?;
    let last = entries.last().filter(|_| entries.len() == limit as usize);
    let cursor = last.map_or(end, |entry| entry.number);
    let read = |entry: Entry| {
        let outcome = match () {
            () if entry.is(Action::Enroll) => Outcome::Enrolled,
            () if entry.is(Action::Replace) => Outcome::Renewed,
            () => entry.detail.split(',').next()?.parse().ok()?,
        };
        let Entry {
            number,
            time,
            id,
            detail,
            ..
        } = entry;
        Some(Announcement {
            cursor: number,
            time,
            id: id?,
            outcome,
            enrolled: may_print(outcome),
            detail,
        })
    };
    let outcomes = entries.into_iter().filter_map(read).collect();
    Ok(Feed { outcomes, cursor })
}

/// The outcome of a capture of this record, to compare after a change.
pub fn outcome_of(record: &PersonRecord, capture: &str) -> Option<Outcome> {
    record
        .named(capture)
        .map(|one| standing::outcome(record, one))
}

/// Puts an outcome in the feed.
pub fn announce(t: &mut Transaction, id: &PersonId, outcome: Outcome, why: &str) -> Result<()> {
    Ok(audit::log_about(
        t,
        id,
        Action::Outcome,
        &format!("{outcome}, {why}"),
    )?)
}

/// The same, if a capture's outcome is no longer what it was `before`.
pub fn announce_change(
    t: &mut Transaction,
    record: &PersonRecord,
    capture: &str,
    before: Option<Outcome>,
    why: &str,
) -> Result<()> {
    match outcome_of(record, capture) {
        Some(outcome) if Some(outcome) != before => announce(t, &record.id, outcome, why),
        _ => Ok(()),
    }
}

/// Logs that a card may now be printed for a capture. The report counts these entries.
pub fn announce_card(
    t: &mut Transaction,
    record: &mut PersonRecord,
    capture: &str,
    liveness: Liveness,
    why: &str,
) -> Result<()> {
    let action = match outcome_of(record, capture) {
        Some(Outcome::Renewed) => Action::Replace,
        _ => Action::Enroll,
    };
    persons::note(
        t,
        record,
        action,
        &format!("liveness {liveness}, {why}"),
        None,
    )?;
    Ok(())
}
