//! Frauds as an examiner would try them.

use office::rules::retention::Spared;

use crate::support::*;
use crate::world::Face::{Blend, Of};
use crate::world::World;

on_both_stores!(
    an_override_is_referred_until_it_is_decided,
    a_refused_face_is_remembered_under_any_id,
    a_ruling_yields_only_to_another_supervisors,
    an_id_with_an_open_case_is_kept_for_its_applicant,
    a_blend_lets_only_one_of_its_people_renew,
    evidence_is_kept_until_a_supervisor_says_otherwise,
    a_card_and_a_legal_hold_outlast_the_period,
);

/// A has face 1.
fn world(site: &Site) -> World {
    let mut world = World::new(site);
    assert_eq!(world.apply("A", Of(1), false).refusal(), None);
    world
}

fn case_of(verdict: Verdict) -> CaseNumber {
    let [case] = verdict.answer().cases[..] else {
        panic!("{verdict:?} has not one case")
    };
    case
}

fn an_override_is_referred_until_it_is_decided(site: Site) {
    let mut world = world(&site);
    for (who, face, against) in [("B", 1, Ruling::Same), ("A", 2, Ruling::Different)] {
        let verdict = world.apply(who, Of(face), true);
        let answer = verdict.answer();
        assert_eq!(
            (verdict.refusal(), answer.outcome, answer.waived.len()),
            (Some("referred"), Outcome::Referred, 1)
        );
        let portrait = |world: &mut World| {
            crate::daily_work::card_portrait(&mut world.gallery, who, answer.enrollment)
        };
        assert_eq!(world.outcome(who), Some(Outcome::Referred));
        assert_fails!(portrait(&mut world), NoCard);
        assert_eq!(world.rule(case_of(verdict), against), Effect::Withdrawn);
        assert_eq!(
            [world.outcome(who), world.announced(who)],
            [Some(Outcome::Refused); 2]
        );
        assert_fails!(portrait(&mut world), NoCard);
    }
    assert_eq!(
        report::by_booth(&mut world.gallery, Span::default()).unwrap()[0].enrollments,
        1
    );
    // The victim of both renews as usual.
    assert_eq!(
        world.apply("A", Of(1), false).answer().outcome,
        Outcome::Renewed
    );
}

fn a_refused_face_is_remembered_under_any_id(site: Site) {
    let mut world = world(&site);
    let first = case_of(world.apply("A", Of(2), false));
    assert_eq!(world.apply("C", Of(2), false).refusal(), Some("duplicate"));
    assert_eq!(world.rule(first, Ruling::Different), Effect::Refused);

    let verdict = world.apply("D", Of(2), true);
    assert_eq!(
        (verdict.refusal(), verdict.answer().waived),
        (Some("ruled"), vec![])
    );
    let file = cases::file(&mut world.gallery, verdict.answer().cases[0]).unwrap();
    let (earlier, by) = file.earlier.unwrap();
    assert_eq!((earlier.number, by.unwrap().reason), (first, reason()));
    assert_eq!(file.on_file.enrollment.unwrap().state, Standing::Refused);
}

fn a_ruling_yields_only_to_another_supervisors(site: Site) {
    let mut world = world(&site);
    settings::change_supervisors(&mut world.gallery, &["one".into(), "two".into()], &[]).unwrap();
    let operator = world.gallery.address().account.clone();
    let mut request = record("B");
    request.overridden = Some(Override {
        reason: reason(),
        compared: vec![id("A")],
    });
    let case = case_of(world.submit(&request, Of(1)));
    assert_fails!(
        world.decide(&operator, &decision(case, Ruling::Different)),
        Overrode
    );
    world.decide("one", &decision(case, Ruling::Same)).unwrap();

    let mut same_pictures = Request::new(request.applicant, request.capture);
    same_pictures.overridden = request.overridden;
    let again = world.submit(&same_pictures, Of(1));
    assert_eq!(
        (again.refusal(), again.answer().outcome),
        (Some("ruled"), Outcome::Refused)
    );
    assert_fails!(
        world.decide("two", &decision(case, Ruling::Different)),
        CaseClosed
    );
    let overruling = review::Decision {
        overrule: true,
        ..decision(case, Ruling::Different)
    };
    assert_fails!(world.decide("one", &overruling), Ruled);
    assert_eq!(world.decide("two", &overruling).unwrap(), Effect::Enrolled);
    assert_eq!(world.announced("B"), Some(Outcome::Enrolled));
}

fn an_id_with_an_open_case_is_kept_for_its_applicant(site: Site) {
    let mut world = world(&site);
    let case = case_of(world.apply("B", Of(1), false));
    for overriding in [false, true] {
        assert_eq!(
            world.submit(&record("B"), Of(2)),
            Verdict::IdUnderReview(case)
        );
        assert_eq!(case_of(world.apply("B", Of(1), overriding)), case);
    }
    assert_eq!(world.rule(case, Ruling::Different), Effect::Enrolled);
    assert_eq!(world.outcome("B"), Some(Outcome::Enrolled));
    // Twins are stopped once.
    for who in ["A", "B"] {
        assert_eq!(
            world.apply(who, Of(1), false).answer().outcome,
            Outcome::Renewed
        );
    }
}

fn a_blend_lets_only_one_of_its_people_renew(site: Site) {
    let mut world = World::new(&site);
    for face in [Blend(1, 2), Of(1), Blend(1, 2)] {
        assert_eq!(world.apply("A", face, false).refusal(), None);
    }
    assert_eq!(
        world.apply("A", Of(2), false).refusal(),
        Some("not_verified")
    );
    assert_eq!(world.apply("A", Of(1), false).refusal(), None);
}

fn purged(world: &mut World) -> (Vec<PersonId>, Vec<Spared>) {
    // Entries are dated to the millisecond.
    std::thread::sleep(std::time::Duration::from_millis(2));
    let purged = purge::purge(&mut world.gallery, 0).unwrap();
    (
        purged.ids,
        purged.spared.into_iter().map(|(_, why)| why).collect(),
    )
}

fn evidence_is_kept_until_a_supervisor_says_otherwise(site: Site) {
    let mut world = world(&site);
    let case = case_of(world.apply("B", Of(1), true));
    assert_eq!(
        purged(&mut world),
        (vec![], vec![Spared::OpenCase { case }; 2])
    );
    let mut erase = |who, evidence| office::erase::erase(&mut world.gallery, &id(who), evidence);
    for who in ["A", "B"] {
        assert_fails!(erase(who, Evidence::Keep { days: Some(0) }), Evidence);
    }
    assert_eq!(erase("A", Evidence::Erase).unwrap().lapsed, [case]);
    assert_eq!(
        [world.outcome("B"), world.announced("B")],
        [Some(Outcome::Refused); 2]
    );
    assert_eq!(
        world.apply("B", Of(1), false).answer().outcome,
        Outcome::Enrolled
    );

    let mut old = [record("C"), record("D")];
    old.iter_mut()
        .for_each(|one| one.applicant.enrolled = Some(jiff::Timestamp::UNIX_EPOCH));
    let case = old.map(|one| world.submit(&one, Of(3)))[1].answer().cases[0];
    world.rule(case, Ruling::Same);
    let spared = purge::expired(&mut world.gallery, 30).unwrap().spared;
    assert_eq!(
        spared,
        ["C", "D"].map(|who| (id(who), Spared::Ruling { case }))
    );
    assert_eq!(purged(&mut world).0.len(), 3);
}

fn a_card_and_a_legal_hold_outlast_the_period(site: Site) {
    let mut world = world(&site);
    let years_ago = |years: i32| {
        jiff::ZonedDateTime::now()
            .date()
            .saturating_sub(jiff::ToSpan::years(years))
    };
    amend::set_card_expiry(&mut world.gallery, &id("A"), years_ago(1)).unwrap();
    assert!(matches!(purged(&mut world).1[..], [Spared::Card { .. }]));
    amend::set_card_expiry(&mut world.gallery, &id("A"), years_ago(3)).unwrap();
    amend::set_legal_hold(&mut world.gallery, &id("A"), Some(&reason())).unwrap();
    assert_eq!(purged(&mut world).1, [Spared::LegalHold]);
    assert_fails!(erase(&mut world.gallery, &id("A")), OnHold);
    amend::set_legal_hold(&mut world.gallery, &id("A"), None).unwrap();
    assert_eq!(purged(&mut world).0, [id("A")]);
}

#[test]
fn someone_who_mistyped_their_id_can_be_excused_but_not_into_a_second_one() {
    let site = Site::with_files();
    let mut world = world(&site);
    let typo = case_of(world.apply("A", Of(2), false));
    world.rule(typo, Ruling::Different);
    let case = case_of(world.apply("C", Of(2), false));
    assert_eq!(world.rule(case, Ruling::Excused), Effect::Enrolled);
    assert_eq!(
        world.apply("C", Of(2), false).answer().outcome,
        Outcome::Renewed
    );

    let second = case_of(world.apply("D", Of(1), false));
    assert_fails!(
        decide(&mut world.gallery, &decision(second, Ruling::Excused)),
        NothingToExcuse
    );
}

#[test]
fn an_impostors_later_renewal_falls_with_the_ruling_that_let_them_in() {
    let site = Site::with_files();
    let mut world = world(&site);
    let case = case_of(world.apply("A", Of(2), false));
    assert_eq!(world.rule(case, Ruling::Same), Effect::Enrolled);
    assert_eq!(world.apply("A", Of(2), false).refusal(), None);
    let overruling = review::Decision {
        overrule: true,
        ..decision(case, Ruling::Different)
    };
    let account = world.gallery.address().account.clone();
    assert_eq!(
        world.decide(&account, &overruling).unwrap(),
        Effect::Withdrawn
    );
    assert_eq!(world.outcome("A"), Some(Outcome::Refused));
    assert_eq!(world.apply("A", Of(1), false).refusal(), None);
}

#[test]
fn a_new_picture_does_not_let_a_supervisor_undo_their_own_ruling() {
    let site = Site::with_files();
    let mut world = world(&site);
    settings::change_supervisors(&mut world.gallery, &["one".into(), "two".into()], &[]).unwrap();
    let first = case_of(world.apply("B", Of(1), false));
    world.decide("one", &decision(first, Ruling::Same)).unwrap();
    let cases = world.apply("B", Of(1), false).answer().cases;
    assert_eq!(cases.len(), 2);
    for case in cases {
        let clearing = decision(case, Ruling::Different);
        assert_fails!(world.decide("one", &clearing), Ruled);
        world.decide("two", &clearing).unwrap();
    }
    assert_eq!(world.outcome("B"), Some(Outcome::Enrolled));
}
