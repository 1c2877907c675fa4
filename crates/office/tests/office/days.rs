//! Seeded random days at an office, against what may never happen.

use office::rules::standing::{cases_on, is_adverse, may_print, outcome, references};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use crate::support::*;
use crate::world::{Face, World};

on_both_stores!(no_day_breaks_a_rule);

const IDS: [&str; 5] = ["A", "B", "C", "D", "E"];
const PEOPLE: u8 = 5;

fn no_day_breaks_a_rule(site: Site) {
    let mut seen = std::collections::BTreeSet::new();
    for seed in 0..8 {
        let (mut world, mut rng, mut backups) =
            (World::new(&site), Pcg64::seed_from_u64(seed), Vec::new());
        world.gallery.create().unwrap();
        for step in 0..50 {
            let before = World::records(&mut world.gallery);
            let act = act(&mut world, &mut rng, &mut backups, &site);
            check(
                &mut world,
                &before,
                &act,
                &format!("seed {seed}, step {step}, {act}"),
            );
            seen.insert(act);
        }
        audit::verify(&mut world.gallery).unwrap();
    }
    let wanted = [
        "enrolled",
        "duplicate",
        "not_verified",
        "referred",
        "ruled",
        "id_in_use",
        "ruling",
        "erase",
        "purge",
        "restore",
    ];
    assert!(wanted.iter().all(|act| seen.contains(*act)), "{seen:?}");
}

/// Does something, and names it.
fn act(world: &mut World, rng: &mut Pcg64, backups: &mut Vec<PathBuf>, site: &Site) -> String {
    let nth = rng.random_range(0..IDS.len());
    let (who, anyone) = (IDS[nth], rng.random_range(0..PEOPLE));
    let open = cases::open(&mut world.gallery).unwrap();
    match (rng.random_range(0..20), open.choose(rng)) {
        (0..=6, Some(case)) => {
            // The examiner sees the truth, and takes a blend for neither of its people.
            let record = record_of(&mut world.gallery, case.id.as_str());
            let case = record
                .cases
                .iter()
                .find(|one| one.number == case.number)
                .unwrap();
            let faces = [&case.record, case.other_record.as_ref().unwrap()]
                .map(|name| world.faces.get(name).copied());
            let is_same = faces[0].zip(faces[1]).is_some_and(|(a, b)| a.matches(b));
            world.rule(
                case.number,
                if is_same {
                    Ruling::Same
                } else {
                    Ruling::Different
                },
            );
            "ruling"
        }
        (7, _) => {
            match office::erase::erase(&mut world.gallery, &id(who), Evidence::Keep { days: None })
            {
                Ok(_) => "erase",
                Err(error) => error.kind(),
            }
        }
        (8, _) => {
            purge::purge(&mut world.gallery, 30).unwrap().wipe.unwrap();
            "purge"
        }
        (9, _) => {
            backups.push(back_up(
                &mut world.gallery,
                site.file(&rand::random::<u64>().to_string()),
            ));
            "backup"
        }
        (10, _) => backups.choose(rng).map_or("nothing", |file| {
            restore(&mut world.gallery, file)
                .map(|_| "restore")
                .unwrap()
        }),
        (kind, _) => {
            let face = match kind {
                11 => Face::Blend(nth as u8, anyone),
                12..=15 => Face::Of(anyone),
                _ => Face::Of(nth as u8),
            };
            let mut request = record(who);
            request.capture.kind = if kind <= 12 {
                CaptureKind::Files
            } else {
                CaptureKind::Sweep
            };
            request.applicant.enrolled =
                rng.random_bool(0.5).then_some(jiff::Timestamp::UNIX_EPOCH);
            request.overridden = rng.random_bool(0.4).then(|| Override {
                reason: reason(),
                compared: IDS.map(id).into(),
            });
            queue::add(&mut world.gallery, &id(who), None, None).unwrap();
            let verdict = world.submit(&request, face);
            if let Verdict::Kept { answer, .. } = &verdict {
                assert_eq!(world.outcome(who), Some(answer.outcome));
                assert_eq!(world.announced(who), Some(answer.outcome));
            }
            verdict.refusal().unwrap_or("enrolled")
        }
    }
    .into()
}

fn check(world: &mut World, before: &[PersonRecord], act: &str, when: &str) {
    let records = World::records(&mut world.gallery);
    let face = |capture: &str| world.faces[capture];
    let cards = |record: &PersonRecord| -> Vec<Face> {
        let printable = record
            .enrollments
            .iter()
            .filter(|one| may_print(outcome(record, one)));
        printable.map(|one| face(&one.record)).collect()
    };
    for record in &records {
        assert!(!record.is_damaged(), "{when}");
        let own = cards(record);
        let people = Vec::from_iter(own.iter().filter(|face| matches!(face, Face::Of(_))));
        assert!(
            people.windows(2).all(|two| two[0] == two[1]),
            "{when}: two people have had cards as {}",
            record.id
        );
        for other in records.iter().filter(|other| other.id != record.id) {
            let shared = cards(other)
                .into_iter()
                .any(|theirs| own.iter().any(|ours| ours.matches(theirs)));
            assert!(
                !shared,
                "{when}: one face has cards as {} and {}",
                record.id, other.id
            );
        }
        for one in record
            .enrollments
            .iter()
            .filter(|one| may_print(outcome(record, one)))
        {
            let is_clean =
                cases_on(record, &one.record).all(|case| !case.is_open() && !is_adverse(case));
            assert!(is_clean, "{when}: a card despite a case");
        }
        let must_match = references(record, |_| false);
        assert!(
            own.is_empty() || must_match.iter().all(|one| may_print(outcome(record, one))),
            "{when}: an override verifies"
        );
    }
    for (record, case) in before
        .iter()
        .flat_map(|record| record.cases.iter().map(move |case| (record, case)))
    {
        let find = |who: &PersonId| records.iter().find(|now| now.id == *who);
        let now =
            find(&record.id).and_then(|now| now.cases.iter().find(|now| now.number == case.number));
        if case.is_open() || is_adverse(case) {
            let on_file = case.other_record.as_ref().is_none_or(|name| {
                find(&case.other).is_some_and(|other| other.named(name).is_some())
            });
            assert!(
                now.is_some() && on_file,
                "{when}: the evidence of case {} is gone",
                case.number
            );
            assert!(
                now.unwrap().state == case.state || act == "ruling" && case.is_open(),
                "{when}: case {} changed",
                case.number
            );
        }
    }
    for who in IDS {
        let is_card = world.outcome(who).is_some_and(may_print);
        assert!(
            !is_card || people::is_enrolled(&mut world.gallery, &id(who)).unwrap(),
            "{when}: {who}"
        );
    }
}
