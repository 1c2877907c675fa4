//! What the office makes of pictures through the real matcher, and importing a folder.

use std::ops::ControlFlow;
use std::path::Path;

use office::enroll::{self, Verdict};
use office::review::{self, Decision};
use office::rules::ruling::{Effect, Ruling};
use office::{Applicant, Outcome, RetryPolicy, SharedIndex, Visit, duplicates, people};
use store::{Address, CaseKind, Consent, Gallery};
use vision::Direction;
use vision::generated::Head;

use super::{ImportStep, import};
use crate::capture::tests::setup;
use crate::capture::{Capture, load};
use crate::submission::Submission;

pub fn applicant(id: &str) -> Applicant {
    Applicant::new(id.parse().unwrap(), Some(Consent::attested()))
}

pub fn submit(index: &SharedIndex, visit: &Visit, capture: &Capture) -> Verdict {
    let submission = Submission::new(visit, capture);
    submission
        .submit(index, RetryPolicy::BeforeCapture, |_| ())
        .unwrap()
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
    let mut visit = Visit::begin(who.clone());
    if let Some(ids) = compared {
        let ids = ids.iter().map(|id| id.parse().unwrap());
        visit
            .override_with("twins".parse().unwrap(), ids.collect())
            .unwrap();
    }
    submit(index, &visit, &photo(seed))
}

/// With A enrolled.
fn index_with_a() -> SharedIndex {
    let index = new_index();
    let named = Applicant {
        name: "Zoë".parse().ok(),
        ..applicant("A")
    };
    assert_eq!(
        admit(&index, &named, 1, None).answer().outcome,
        Outcome::Enrolled
    );
    index
}

fn renewal(id: &str) -> Applicant {
    Applicant {
        replace: true,
        ..applicant(id)
    }
}

fn case_of(verdict: Verdict) -> i64 {
    let [case] = verdict.answer().cases[..] else {
        panic!("{verdict:?} is not one case")
    };
    case
}

fn decide(index: &SharedIndex, case: i64, ruling: Ruling) -> Effect {
    let reason = "as the papers show".parse().unwrap();
    review::decide(
        index,
        &Decision {
            case,
            ruling,
            reason,
            overrule: false,
            seen: None,
        },
    )
    .unwrap()
}

/// Whom a search names, and whether the face verifies as A.
fn recognized(index: &SharedIndex, seed: u64) -> (Option<String>, bool) {
    index.refresh().unwrap();
    let (probe, a) = (photo(seed).probe, "A".parse().unwrap());
    let [found, verified] =
        [None, Some(&a)].map(|claimed| index.recognize(&probe, claimed).unwrap());
    (
        found.matched().map(ToString::to_string),
        verified.matched().is_some(),
    )
}

#[test]
fn an_override_covers_only_the_records_that_the_operator_compared() {
    let index = index_with_a();
    assert_eq!(
        admit(&index, &applicant("A"), 2, Some(&[])),
        Verdict::IdTaken
    );
    assert_eq!(
        admit(&index, &applicant("B"), 1, Some(&[])).refusal(),
        Some("duplicate")
    );
    assert_eq!(
        admit(&index, &applicant("B"), 1, Some(&["A"])).refusal(),
        Some("referred")
    );
    assert_eq!(
        admit(&index, &applicant("C"), 1, Some(&["A"])).refusal(),
        Some("duplicate")
    );
}

#[test]
fn a_renewal_must_be_the_same_face_and_keeps_the_name() {
    let index = index_with_a();
    assert_eq!(
        admit(&index, &renewal("A"), 2, None).refusal(),
        Some("not_verified")
    );
    assert_eq!(
        admit(&index, &renewal("A"), 1, None).answer().outcome,
        Outcome::Renewed
    );
    let person = people::find(&mut index.gallery(), &"A".parse().unwrap());
    assert_eq!(person.unwrap().unwrap().details.name, "Zoë".parse().ok());
    // The stranger is remembered.
    assert_eq!(
        admit(&index, &applicant("C"), 2, None).refusal(),
        Some("duplicate")
    );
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
    let index = index_with_a();
    let cases =
        [None, None, Some(&["A"][..])].map(|o| case_of(admit(&index, &applicant("B"), 1, o)));
    assert_eq!(cases, [cases[0]; 3]);
    assert_eq!(
        people::history(&mut index.gallery(), &"B".parse().unwrap())
            .unwrap()
            .len(),
        1
    );
    assert_eq!(decide(&index, cases[0], Ruling::Same), Effect::Withdrawn);
    assert_eq!(recognized(&index, 1).0.as_deref(), Some("A"));
}

#[test]
fn twins_are_stopped_once_and_a_third_is_compared_with_both() {
    let index = index_with_a();
    let twin = case_of(admit(&index, &applicant("B"), 1, None));
    let third = admit(&index, &applicant("C"), 1, None).answer().cases;
    assert_eq!(decide(&index, twin, Ruling::Different), Effect::Enrolled);
    for id in ["A", "B"] {
        assert_eq!(admit(&index, &renewal(id), 1, None).refusal(), None);
    }
    assert_eq!(
        decide(&index, third[0], Ruling::Different),
        Effect::Held {
            cases: third[1..].into()
        }
    );
    assert_eq!(decide(&index, third[1], Ruling::Same), Effect::Refused);
    index.refresh().unwrap();
    assert_eq!(index.lock().enrolled(), 2);
}

#[test]
fn only_the_face_that_an_examiner_last_vouched_for_verifies() {
    let (index, a) = (index_with_a(), || Some("A".to_owned()));
    let aged = case_of(admit(&index, &renewal("A"), 2, None));
    assert_eq!(recognized(&index, 2), (None, false));
    assert_eq!(decide(&index, aged, Ruling::Same), Effect::Enrolled);
    let stranger = case_of(admit(&index, &renewal("A"), 4, Some(&["A"])));
    let expected = [(a(), false), (a(), true), (None, false)];
    assert_eq!([1, 2, 4].map(|seed| recognized(&index, seed)), expected);
    assert_eq!(
        decide(&index, stranger, Ruling::Different),
        Effect::Withdrawn
    );
    assert_eq!([1, 2, 4].map(|seed| recognized(&index, seed)), expected);
}

#[test]
fn a_search_of_everyone_opens_one_case_for_a_second_identity() {
    let index = new_index();
    let let_in = |(id, seed)| Submission::new(&Visit::begin(applicant(id)), &photo(seed)).request;
    let requests = [("A", 1), ("B", 2), ("C", 1), ("D", 4)].map(let_in);
    enroll::save_unsearched(&mut index.gallery(), &requests).unwrap();
    let search = || {
        duplicates::find(&index, |_, _| ControlFlow::Continue(()))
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
fn a_search_of_everyone_resumes_and_then_looks_only_at_who_is_new() {
    let index = new_index();
    let let_in = |(id, seed)| Submission::new(&Visit::begin(applicant(id)), &photo(seed)).request;
    enroll::save_unsearched(
        &mut index.gallery(),
        &[("A", 1), ("B", 2), ("C", 4)].map(let_in),
    )
    .unwrap();
    let search = |stop_after: usize| {
        let mut searched = String::new();
        let search = |id: &store::PersonId| {
            searched += id.as_str();
            duplicates::full_search(&index, id)
        };
        let progress = |done, _| {
            if done < stop_after {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        };
        let found = duplicates::find_with(&index, usize::MAX, search, progress).unwrap();
        (searched, found.cases.len())
    };
    assert_eq!(
        [search(1), search(9), search(9)],
        [("A".into(), 0), ("BC".into(), 0), (String::new(), 0)]
    );
    enroll::save_unsearched(&mut index.gallery(), &[("D", 2)].map(let_in)).unwrap();
    assert_eq!(search(9), ("D".into(), 1));
}

#[test]
#[ignore = "needs ../shared/data"]
fn real_data_the_product_of_codes_finds_every_pair_that_searching_for_each_person_does() {
    let setup = crate::capture::Setup {
        rig: setup(240).rig.clone(),
        matcher: crate::models::shared_matcher(),
    };
    let index = SharedIndex::new(Address::throwaway().unwrap(), &setup.matcher);
    let portraits = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data/portraits");
    let people = vision::picture::folders_in(&portraits).unwrap();
    let photos = people
        .iter()
        .rev()
        .take(150)
        .flat_map(|person| vision::picture::pictures_in(person).unwrap());
    let let_in = |(number, photo): (usize, std::path::PathBuf)| {
        let capture = load(&photo, false, &setup).unwrap().capture.ok()?;
        Some(Submission::new(&Visit::begin(applicant(&number.to_string())), &capture).request)
    };
    enroll::save_unsearched(
        &mut index.gallery(),
        &Vec::from_iter(photos.enumerate().filter_map(let_in)),
    )
    .unwrap();

    let cases_when = |most_in_full| {
        let start_over = |settings: &mut store::Settings| {
            settings.searched = None;
            Ok(String::new())
        };
        office::settings::change(&mut index.gallery(), start_over).unwrap();
        let search = |id: &store::PersonId| duplicates::full_search(&index, id);
        duplicates::find_with(&index, most_in_full, search, |_, _| {
            ControlFlow::Continue(())
        })
        .unwrap()
        .cases
    };
    let by_codes = cases_when(0).len();
    eprintln!("{by_codes} pairs by their codes");
    assert!(by_codes > 80);
    assert_eq!(cases_when(usize::MAX), []);
}

/// A copy of a released gallery, with its key.
fn released(folder: &str) -> Gallery {
    let (address, fixtures) = (
        Address::throwaway().unwrap(),
        Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures"),
    );
    std::fs::copy(
        fixtures.join(folder).join("gallery.db"),
        address.to_string(),
    )
    .unwrap();
    std::fs::copy(fixtures.join(folder).join("gallery.key"), &address.key_file).unwrap();
    Gallery::new(address)
}

#[test]
fn a_released_face_is_recognized_even_if_its_template_is_damaged() {
    let (setup, photo) = (
        setup(480),
        Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/records/G1.jpg"),
    );
    let probe = load(&photo, false, &setup).unwrap().capture.unwrap().probe;
    for column in ["portrait", "template"] {
        let gallery = released("records");
        let damage = format!(
            "UPDATE records SET {column} = x'00' WHERE id = 'G1'; UPDATE people SET record_key = x'01' WHERE id = 'G2'"
        );
        gallery
            .address()
            .place
            .connect(false)
            .unwrap()
            .unwrap()
            .script(&damage)
            .unwrap();
        let mut index = office::FaceIndex::new(gallery, &setup.matcher);
        index.refresh().unwrap();
        assert_eq!(
            index.identify(&probe, None).unwrap().matched(),
            "G1".parse().ok().as_ref()
        );
        assert_eq!(index.damaged(), ["G2".parse().unwrap()]);
    }
}

#[test]
fn the_stopped_captures_of_a_released_gallery_are_searched() {
    let mut index = office::FaceIndex::new(released("records-2"), &setup(240).matcher);
    let a = "A".parse().unwrap();
    let capture = duplicates::standing_captures(&mut index.gallery, &a)
        .unwrap()
        .remove(0);
    let found = index.likenesses_of_kept(&a, &capture).unwrap().others;
    let found = std::collections::BTreeSet::from_iter(found.iter().map(|one| one.id.as_str()));
    assert_eq!(found, ["FRAUD", "HELD", "OVER"].into());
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
    let erased = office::erase::erase(
        &mut index.gallery(),
        &"B".parse().unwrap(),
        office::erase::Evidence::Erase,
    );
    erased.unwrap().wipe.unwrap();
    let (tally, outcomes) = run(6);
    assert_eq!(tally, "1 enrolled, 2 skipped, 3 refused");
    let report = office::report::by_booth(&mut index.gallery(), store::Span::default()).unwrap();
    assert_eq!(
        Vec::from_iter(report[0].refusals.keys()),
        ["bad_entry", "duplicate", "unreadable"]
    );
    let expected = [
        "already enrolled",
        "erased",
        "another photo",
        "duplicate of A",
        "not a picture",
        "Enrolled",
    ];
    for (outcome, words) in outcomes.iter().zip(expected) {
        assert!(outcome.contains(words), "{outcome} lacks {words}");
    }
}
