//! What each of a person's captures counts for.

use store::{Case, CaseKind, CaseState, Enrollment, PersonRecord, Standing};

use crate::Outcome;

/// The cases about one capture.
pub fn cases_on<'a>(record: &'a PersonRecord, capture: &'a str) -> impl Iterator<Item = &'a Case> {
    record
        .cases
        .iter()
        .filter(move |case| case.record == capture)
}

/// Whether the case was decided against its applicant.
pub fn is_adverse(case: &Case) -> bool {
    match case.kind {
        CaseKind::Renewal => case.state == CaseState::Different,
        CaseKind::Duplicate | CaseKind::Search => case.state == CaseState::Same,
    }
}

/// The ruling by which a capture was refused or withdrawn.
pub fn ruling_against<'a>(record: &'a PersonRecord, capture: &'a str) -> Option<&'a Case> {
    cases_on(record, capture).find(|case| case.kind != CaseKind::Search && is_adverse(case))
}

/// Whether the case is open, and asks if its capture should have been let in.
pub fn holds_up(case: &Case) -> bool {
    case.is_open() && case.kind != CaseKind::Search
}

/// It stands, and not merely by an override that is yet to be reviewed.
pub fn is_confirmed(record: &PersonRecord, one: &Enrollment) -> bool {
    one.state == Standing::Stands && !cases_on(record, &one.record).any(holds_up)
}

/// Whether a search should name the person for this face. An override counts only for someone who
/// has nothing else, so that no stranger passes for them.
pub fn is_matched(record: &PersonRecord, one: &Enrollment) -> bool {
    is_confirmed(record, one)
        || one.state == Standing::Stands
            && !record.standing().any(|other| is_confirmed(record, other))
}

/// The faces that a renewal or a verification must match, every one, newest first.
///
/// An older face alone does not serve, as it may be a blend of two people. A file may be a blend too,
/// so it takes the place of no earlier face unless an examiner has vouched for it.
pub fn references(
    record: &PersonRecord,
    is_live: impl Fn(&Enrollment) -> bool,
) -> Vec<&Enrollment> {
    let mut references = Vec::new();
    for one in record
        .standing()
        .rev()
        .filter(|one| is_matched(record, one))
    {
        references.push(one);
        if is_live(one) || is_vouched_for(record, one) {
            break;
        }
    }
    references
}

fn is_vouched_for(record: &PersonRecord, one: &Enrollment) -> bool {
    cases_on(record, &one.record)
        .any(|case| case.kind == CaseKind::Renewal && case.state == CaseState::Same)
}

/// The later enrollments that fall with `one`, if a case of this kind is decided against it. All
/// fall with a false identity. With a false renewal, those fall that were verified against it.
pub fn dependents<'a>(
    record: &'a PersonRecord,
    one: &Enrollment,
    kind: CaseKind,
) -> Vec<&'a Enrollment> {
    let later = record.standing().filter(|later| later.number > one.number);
    match kind {
        _ if !is_confirmed(record, one) => Vec::new(),
        CaseKind::Renewal => later
            .filter(|later| is_confirmed(record, later))
            .take_while(|later| !is_vouched_for(record, later))
            .collect(),
        CaseKind::Duplicate | CaseKind::Search => later.collect(),
    }
}

/// The one answer that every front end gives about a capture.
pub fn outcome(record: &PersonRecord, one: &Enrollment) -> Outcome {
    // A search's case is about the whole identity, whichever capture it found.
    let bears_on = |case: &&Case| case.record == one.record || case.kind == CaseKind::Search;
    let cases = || record.cases.iter().filter(bears_on);
    // A search's ruling withdraws no one, and lasts until one of the two identities is erased.
    let is_second_identity = |case: &Case| is_adverse(case) && case.other_record.is_some();
    let renews =
        |earlier: &Enrollment| earlier.number < one.number && is_confirmed(record, earlier);
    match one.state {
        Standing::Refused | Standing::Withdrawn => Outcome::Refused,
        Standing::Held => Outcome::Referred,
        Standing::Stands if cases().any(is_second_identity) => Outcome::Refused,
        Standing::Stands if cases().any(Case::is_open) => Outcome::Referred,
        Standing::Stands if record.standing().any(renews) => Outcome::Renewed,
        Standing::Stands => Outcome::Enrolled,
    }
}

pub fn may_print(outcome: Outcome) -> bool {
    matches!(outcome, Outcome::Enrolled | Outcome::Renewed)
}

/// The capture whose portrait is the person's: the newest that is confirmed, if there is one.
pub fn card_capture(record: &PersonRecord) -> Option<&Enrollment> {
    let confirmed = record.standing().rfind(|one| is_confirmed(record, one));
    confirmed.or(record.enrollments.last())
}
