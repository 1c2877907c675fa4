//! What the enroller lets into the gallery, and importing a folder.

use std::ops::ControlFlow;
use std::path::Path;

use super::*;
use crate::capture::tests::setup;
use crate::capture::*;
use crate::gallery::{Address, CaseKind, Consent, Record, Ruling};
use crate::gallery_index::SharedIndex;
use crate::import::{ImportStep, import};
use vision::Direction;
use vision::generated::Head;

pub fn applicant(id: &str) -> Applicant {
    Applicant {
        id: id.parse().unwrap(),
        name: None,
        replace: false,
        consent: Some(Consent::attested()),
        enrolled: None,
    }
}

fn write_photo(seed: u64, path: &Path) {
    let crop = Head::generate(seed).face(1.0).crop(Direction::FRONTAL);
    crop.map(f32::sqrt).to_gray().save(path).unwrap();
}

fn photo(seed: u64) -> Capture {
    let file = tempfile::Builder::new().suffix(".png").tempfile().unwrap();
    write_photo(seed, file.path());
    load(file.path(), true, &setup(240))
        .unwrap()
        .capture
        .unwrap()
}

fn new_index() -> SharedIndex {
    SharedIndex::new(Address::throwaway().unwrap(), &setup(240).matcher)
}

fn admit(index: &SharedIndex, who: &Applicant, seed: u64, compared: Option<&[&str]>) -> Verdict {
    let overridden = compared.map(|ids| Override {
        reason: "twins".parse().unwrap(),
        compared: Some(ids.iter().map(|id| id.parse().unwrap()).collect()),
    });
    Enroller::new(index)
        .admit(&mut EnrollRequest::new(who, &photo(seed), overridden))
        .unwrap()
}

pub const NEW: Verdict = Verdict::Saved {
    replaced: false,
    waived: Vec::new(),
    cases: Vec::new(),
};

#[test]
fn an_override_covers_only_the_records_that_the_operator_compared() {
    let index = new_index();
    assert_eq!(admit(&index, &applicant("A"), 1, None), NEW);
    assert_eq!(
        admit(&index, &applicant("A"), 2, Some(&[])),
        Verdict::IdTaken
    );
    let verdict = admit(&index, &applicant("B"), 1, Some(&[]));
    assert!(matches!(verdict, Verdict::Duplicate { other, .. } if other.as_str() == "A"));
    assert_eq!(
        admit(&index, &applicant("B"), 1, Some(&["A"])).refusal(),
        None
    );
    let verdict = admit(&index, &applicant("C"), 1, Some(&["A"]));
    assert!(matches!(verdict, Verdict::Duplicate { other, .. } if other.as_str() == "B"));
}

#[test]
fn a_renewal_must_be_the_same_face_and_keeps_the_name() {
    let index = new_index();
    let named = Applicant {
        name: "Zoë".parse().ok(),
        ..applicant("A")
    };
    assert_eq!(admit(&index, &named, 1, None), NEW);
    let renewal = Applicant {
        replace: true,
        ..applicant("A")
    };
    assert!(matches!(
        admit(&index, &renewal, 2, None),
        Verdict::NotVerified { .. }
    ));
    assert_eq!(
        admit(&index, &renewal, 1, None),
        Verdict::Saved {
            replaced: true,
            waived: Vec::new(),
            cases: Vec::new()
        }
    );
    assert_eq!(
        index.person(&named.id).unwrap().unwrap().details.name,
        named.name
    );
    let trail = index.gallery().audit_after(0).unwrap();
    let actions: Vec<_> = trail.iter().map(|entry| entry.action.as_str()).collect();
    assert_eq!(actions, ["enroll", "verify", "case", "verify", "replace"]);
}

fn renewal(id: &str) -> Applicant {
    Applicant {
        replace: true,
        ..applicant(id)
    }
}

fn case_of(verdict: Verdict) -> i64 {
    match verdict {
        Verdict::Duplicate { case, .. } | Verdict::NotVerified { case, .. } => case,
        Verdict::Saved { cases, .. } if cases.len() == 1 => cases[0],
        other => panic!("{other:?} is not one case"),
    }
}

fn decide(index: &SharedIndex, case: i64, ruling: Ruling) -> Effect {
    let reason = "as the papers show".parse().unwrap();
    Enroller::new(index).decide(case, ruling, &reason).unwrap()
}

fn matched(index: &SharedIndex, seed: u64) -> Option<String> {
    index.refresh().unwrap();
    let found = index.recognize(&photo(seed).probe, None).unwrap();
    found.matched().map(ToString::to_string)
}

#[test]
fn nothing_is_kept_without_consent() {
    let (index, mut unwilling) = (new_index(), applicant("A"));
    unwilling.consent = None;
    assert_eq!(admit(&index, &unwilling, 1, Some(&[])), Verdict::NoConsent);
    assert!(!index.gallery().exists().unwrap());
}

#[test]
fn one_capture_has_one_case_however_often_it_is_submitted_or_overridden() {
    let index = new_index();
    assert_eq!(admit(&index, &applicant("A"), 1, None), NEW);
    let cases =
        [None, None, Some(&["A"][..])].map(|o| case_of(admit(&index, &applicant("B"), 1, o)));
    assert_eq!(cases, [cases[0]; 3]);
    assert_eq!(
        index
            .gallery()
            .history(&"B".parse().unwrap())
            .unwrap()
            .len(),
        1
    );
    assert_eq!(decide(&index, cases[0], Ruling::Same), Effect::Withdrawn);
    assert_eq!(matched(&index, 1).as_deref(), Some("A"));
}

#[test]
fn twins_are_stopped_once_and_a_held_capture_is_compared_again() {
    let index = new_index();
    assert_eq!(admit(&index, &applicant("A"), 1, None), NEW);
    let [twin, third] = ["B", "C"].map(|id| case_of(admit(&index, &applicant(id), 1, None)));
    assert_eq!(decide(&index, twin, Ruling::Different), Effect::Enrolled);
    for id in ["A", "B"] {
        assert_eq!(admit(&index, &renewal(id), 1, None).refusal(), None);
    }
    let Effect::Held { cases } = decide(&index, third, Ruling::Different) else {
        panic!("C was not compared with B");
    };
    assert_eq!(decide(&index, cases[0], Ruling::Same), Effect::Refused);
    assert_eq!(index.refresh().unwrap().1, 2);
}

#[test]
fn every_standing_enrollment_is_matched_until_a_reviewer_withdraws_it() {
    let index = new_index();
    assert_eq!(admit(&index, &applicant("A"), 1, None), NEW);
    let aged = case_of(admit(&index, &renewal("A"), 2, None));
    assert_eq!(matched(&index, 2), None);
    assert_eq!(decide(&index, aged, Ruling::Same), Effect::Enrolled);
    let stranger = case_of(admit(&index, &renewal("A"), 4, Some(&["A"])));
    assert_eq!(
        [1, 2, 4].map(|seed| matched(&index, seed).is_some()),
        [true; 3]
    );
    assert_eq!(
        decide(&index, stranger, Ruling::Different),
        Effect::Withdrawn
    );
    assert_eq!(
        [1, 2, 4].map(|seed| matched(&index, seed).is_some()),
        [true, true, false]
    );
}

#[test]
fn a_search_of_everyone_opens_one_case_for_a_second_identity() {
    let index = new_index();
    let let_in = |(id, seed): (&str, u64)| {
        let Capture {
            kind,
            pictures,
            model,
            ..
        } = photo(seed);
        Record::new(
            id.parse().unwrap(),
            kind,
            Consent::attested(),
            pictures,
            model,
        )
    };
    let records = [("A", 1), ("B", 2), ("C", 1), ("D", 4)].map(let_in);
    index.gallery().save_batch(&records).unwrap();
    let search = || {
        Enroller::new(&index)
            .find_duplicates(|_, _| ControlFlow::Continue(()))
            .unwrap()
            .cases
    };
    let [case] = <[_; 1]>::try_from(search()).unwrap();
    assert_eq!(
        (case.id.as_str(), case.other.as_str(), case.kind),
        ("C", "A", CaseKind::Search)
    );
    assert_eq!(search(), []);
    assert_eq!(decide(&index, case.number, Ruling::Same), Effect::Unchanged);
    assert_eq!(search(), []);
}

#[test]
fn a_save_that_is_sent_again_is_stored_once() {
    let index = new_index();
    let mut request = EnrollRequest::new(&applicant("A"), &photo(1), None);
    assert_eq!(
        [(); 2].map(|()| Enroller::new(&index).admit(&mut request).unwrap()),
        [NEW; 2]
    );
    assert_eq!(index.refresh().unwrap().1, 1);
}

#[test]
fn an_import_reports_each_refusal_resumes_and_revives_no_one() {
    let (index, folder) = (new_index(), tempfile::tempdir().unwrap());
    for (name, seed) in [
        ("A.png", 1),
        ("B.bmp", 2),
        ("B.png", 3),
        ("C.png", 1),
        ("E.png", 4),
    ] {
        write_photo(seed, &folder.path().join(name));
    }
    std::fs::write(folder.path().join("D.png"), "not a picture").unwrap();
    let run = |stop_after| {
        let mut outcomes = Vec::new();
        let report = |step: ImportStep| {
            outcomes.push(format!("{:?}", step.outcome));
            if step.done == stop_after {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        let tally = import(folder.path(), &setup(240), &index, true, report).unwrap();
        (tally.to_string(), outcomes)
    };
    assert_eq!(run(2).0, "2 enrolled, 0 skipped, 0 refused");
    index.gallery().erase(&"B".parse().unwrap()).unwrap();
    let (tally, outcomes) = run(6);
    assert_eq!(tally, "1 enrolled, 2 skipped, 3 refused");
    let expected = [
        "already enrolled",
        "erased",
        "another photo",
        "looks like A",
        "not a picture",
        "Enrolled",
    ];
    for (outcome, words) in outcomes.iter().zip(expected) {
        assert!(outcome.contains(words), "{outcome} lacks {words}");
    }
}
