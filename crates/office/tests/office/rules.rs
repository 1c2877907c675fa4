//! The rules alone, on records that no database has seen.

use office::rules::access::{Involved, must_be_impartial};
use office::rules::{ruling, standing};
use store::{Case, CaseKind, Enrollment};

use crate::support::*;

/// Each capture is named by its number, and has the cases given.
fn person(captures: &[(Standing, &[(CaseKind, CaseState)])]) -> PersonRecord {
    let mut record = PersonRecord::new(id("A"));
    for (number, &(state, cases)) in (1..).zip(captures) {
        record.enrollments.push(Enrollment {
            number,
            state,
            record: number.to_string(),
            code: Vec::new(),
        });
        for &(kind, state) in cases {
            record.cases.push(Case {
                number: record.cases.len() as i64,
                id: id("A"),
                other: id("B"),
                score: 1.0,
                kind,
                state,
                opened: jiff::Timestamp::UNIX_EPOCH,
                booth: String::new(),
                record: number.to_string(),
                other_record: Some("theirs".into()),
                fingerprint: String::new(),
                decision: Vec::new(),
            });
        }
    }
    record
}

#[test]
fn a_ruling_acts_on_its_capture_as_the_manual_says() {
    use {CaseKind::*, CaseState::Open, Ruling::*, Standing::*};
    let waiting = Effect::Held { cases: vec![1] };
    for (state, cases, ruled, effect) in [
        (Held, &[(Duplicate, Open)][..], Different, Effect::Enrolled),
        (Held, &[(Duplicate, Open)], Same, Effect::Refused),
        (Held, &[(Renewal, Open)], Same, Effect::Enrolled),
        (Held, &[(Renewal, Open), (Duplicate, Open)], Same, waiting),
        (Stands, &[(Renewal, Open)], Different, Effect::Withdrawn),
        (Stands, &[(Search, Open)], Same, Effect::Unchanged),
        (Withdrawn, &[(Renewal, Open)], Same, Effect::Unchanged),
        (
            Refused,
            &[(Duplicate, CaseState::Same)],
            Different,
            Effect::Enrolled,
        ),
        (
            Refused,
            &[(Duplicate, CaseState::Same); 2],
            Different,
            Effect::Unchanged,
        ),
    ] {
        let record = person(&[(state, cases)]);
        assert_eq!(
            ruling::apply(&record, &record.cases[0], ruled),
            effect,
            "{state} {cases:?}"
        );
    }
}

#[test]
fn a_face_must_match_back_to_the_last_live_or_vouched_enrollment() {
    use {CaseKind::Renewal, CaseState::*, Standing::Stands};
    let numbers = |record: &PersonRecord, live: u32| {
        Vec::from_iter(
            standing::references(record, |one| one.number == live)
                .iter()
                .map(|one| one.number),
        )
    };
    let plain = person(&[
        (Stands, &[]),
        (Stands, &[]),
        (Stands, &[]),
        (Stands, &[(Renewal, Open)]),
    ]);
    assert_eq!(
        [0, 2, 3].map(|live| numbers(&plain, live)),
        [vec![3, 2, 1], vec![3, 2], vec![3]]
    );
    assert_eq!(
        numbers(&person(&[(Stands, &[]), (Stands, &[(Renewal, Same)])]), 0),
        [2]
    );
}

#[test]
fn a_second_identity_that_a_search_finds_gets_no_card() {
    for (state, outcome) in [
        (CaseState::Open, Outcome::Referred),
        (CaseState::Same, Outcome::Refused),
        (CaseState::Different, Outcome::Enrolled),
    ] {
        let found = (Standing::Stands, &[(CaseKind::Search, state)][..]);
        let record = person(&[found, (Standing::Stands, &[])]);
        let [first, renewal] =
            [0, 1].map(|nth| standing::outcome(&record, &record.enrollments[nth]));
        assert_eq!(first, outcome);
        assert_eq!(standing::may_print(renewal), standing::may_print(first));
    }
}

#[test]
fn another_spelling_of_a_name_does_not_judge_its_own_override() {
    let involved = Involved {
        overriders: vec!["Rene\u{301}".into()],
        ..Involved::default()
    };
    let all = ["rené".to_owned(), "two".into()];
    assert!(must_be_impartial("rené", &all, 7, &involved).is_err());
}

#[test]
fn a_lone_supervisor_may_judge_their_own_override() {
    let involved = Involved {
        overriders: vec!["one".into()],
        ..Involved::default()
    };
    let all = ["one".to_owned(), "two".into()];
    assert_eq!(
        [1, 2].map(|count| must_be_impartial("one", &all[..count], 7, &involved).is_ok()),
        [true, false]
    );
}
