//! What an examiner's ruling does to the capture that its case holds.

use std::fmt;

use serde::Serialize;
use store::{Case, CaseKind, CaseNumber, CaseState, PersonRecord, Standing};

use super::standing::{cases_on, holds_up, is_adverse, ruling_against};
use crate::error::Conflict;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ruling {
    Same,
    Different,
    /// The same person as in a capture that was stopped, which is not to be held against them.
    Excused,
}

impl Ruling {
    pub fn state(self) -> CaseState {
        match self {
            Self::Same => CaseState::Same,
            Self::Different => CaseState::Different,
            Self::Excused => CaseState::Excused,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "effect", rename_all = "snake_case")]
pub enum Effect {
    /// The capture now stands, unless a new search objects.
    Enrolled,
    /// It never will.
    Refused,
    /// It waits for these cases.
    Held {
        cases: Vec<CaseNumber>,
    },
    /// It stood, and no longer does.
    Withdrawn,
    Unchanged,
}

impl fmt::Display for Effect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Enrolled => f.write_str("the applicant is enrolled"),
            Self::Refused => f.write_str("the applicant is refused"),
            Self::Held { cases } => {
                let cases: Vec<_> = cases.iter().map(|case| format!("case {case}")).collect();
                write!(f, "the applicant still waits for {}", cases.join(" and "))
            }
            Self::Withdrawn => f.write_str("the enrollment is withdrawn"),
            Self::Unchanged => f.write_str("no enrollment is changed"),
        }
    }
}

/// A closed case takes only a different ruling that is meant to `overrule` its own. `other` is the
/// record of the case's other person.
pub fn check(
    case: &Case,
    other: &PersonRecord,
    ruling: Ruling,
    overrule: bool,
) -> Result<(), Conflict> {
    let on_file = case
        .other_record
        .as_deref()
        .and_then(|capture| other.named(capture));
    let is_stopped = on_file.is_some_and(|one| one.state != Standing::Stands);
    let has_other_ruling =
        ![CaseState::Open, CaseState::Lapsed, ruling.state()].contains(&case.state);
    if overrule && !has_other_ruling {
        Err(Conflict::NothingToOverrule(case.number))
    } else if !overrule && !case.is_open() {
        Err(Conflict::CaseClosed(case.number))
    } else if ruling == Ruling::Excused && !(case.kind == CaseKind::Duplicate && is_stopped) {
        Err(Conflict::NothingToExcuse(case.number))
    } else {
        Ok(())
    }
}

/// The rulings that this one would undo: the case's own, and those that stopped the same applicant
/// for the same likeness. Each comes with the record that holds it.
pub fn undone<'a>(
    record: &'a PersonRecord,
    case: &'a Case,
    other: &'a PersonRecord,
    ruling: Ruling,
) -> Vec<(&'a PersonRecord, &'a Case)> {
    let mut undone = vec![(record, case)];
    if case.kind == CaseKind::Renewal || ruling == Ruling::Same {
        return undone;
    }
    let earlier = record.cases.iter().filter(|earlier| {
        earlier.kind != CaseKind::Renewal && earlier.other == case.other && is_adverse(earlier)
    });
    undone.extend(earlier.map(|earlier| (record, earlier)));
    if ruling == Ruling::Excused || case.other == case.id {
        let on_file = case.other_record.as_deref();
        let stopped = on_file.and_then(|capture| ruling_against(other, capture));
        undone.extend(stopped.map(|stopped| (other, stopped)));
    }
    undone
}

/// `record` has the case as it is before the ruling.
pub fn apply(record: &PersonRecord, case: &Case, ruling: Ruling) -> Effect {
    let mut after = record.clone();
    after
        .case_mut(case.number)
        .into_iter()
        .for_each(|case| case.state = ruling.state());
    let open = Vec::from_iter(
        cases_on(&after, &case.record)
            .filter(|case| holds_up(case))
            .map(|case| case.number),
    );
    let state = record.named(&case.record).map(|one| one.state);
    match (state, ruling_against(&after, &case.record)) {
        // Of two identities that a search has found, the faces do not tell which is false.
        _ if case.kind == CaseKind::Search => Effect::Unchanged,
        (Some(Standing::Held), Some(_)) => Effect::Refused,
        (Some(Standing::Stands), Some(_)) => Effect::Withdrawn,
        // What was withdrawn by hand, or replaced by a retake, is not brought back.
        (Some(Standing::Refused | Standing::Withdrawn), None) if !is_adverse(case) => {
            Effect::Unchanged
        }
        (None, _) | (_, Some(_)) => Effect::Unchanged,
        (Some(Standing::Stands), None) if !case.is_open() => Effect::Unchanged,
        _ if open.is_empty() => Effect::Enrolled,
        _ => Effect::Held { cases: open },
    }
}
