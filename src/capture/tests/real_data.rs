//! The checks, on the 28 real people of Yale B and on prints of them.

use std::path::Path;

use super::*;
use store::Address;
use vision::liveness::{Attack, Liveness};
use vision::yale_b::Person;

fn with_models() -> Setup {
    Setup {
        rig: setup(480).rig.clone(),
        matcher: crate::models::shared_matcher(),
    }
}

fn yale_b() -> Vec<Person> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data/yale-b");
    let people = Person::read_all(&folder).unwrap();
    assert_eq!(people.len(), 28);
    people
}

#[test]
#[ignore = "needs ../shared/data"]
fn everyone_enrolls_from_files_with_no_override() {
    let setup = with_models();
    let index = SharedIndex::new(Address::throwaway().unwrap(), &setup.matcher);
    for person in yale_b() {
        let folder = person.flashes[0].path.parent().unwrap();
        let capture = load(folder, true, &setup).unwrap().capture.unwrap();
        let visit = office::Visit::begin(crate::import::tests::applicant(&person.name));
        let verdict = crate::import::tests::submit(&index, &visit, &capture);
        assert_eq!(verdict.refusal(), None, "{}", person.name);
        if !capture.findings.is_empty() {
            eprintln!("noted or retaken: {} {:?}", person.name, capture.findings);
        }
        assert_eq!(capture.liveness, Liveness::Passed, "{}", person.name);
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn real_flat_objects_and_replays_never_pass_and_a_face_under_close_lights_does() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data/real-light");
    let rows = crate::research::liveness::real_rows(&folder, None, &with_models()).unwrap();
    assert_eq!(rows.len(), 5);
    for row in rows {
        assert_eq!(row.apcer.or(row.bpcer), Some(0.0), "{row:?}");
    }
}

#[tokio::test(start_paused = true)]
#[ignore = "needs ../shared/data"]
async fn in_the_simulated_dome_everyone_passes_and_prints_of_them_do_not() {
    let mut harness = Harness::with(with_models().into(), Seat::Empty).await;
    for (number, person) in yale_b().into_iter().enumerate() {
        let (name, sitter) = (person.name.clone(), Sitter::Replayed(Arc::new(person)));
        harness.simulator.seat(Seat::Person(sitter.clone()));
        assert_eq!(harness.refusal().await, None, "{name}");
        if !harness.retaken.is_empty() {
            eprintln!("noted or retaken: {} {:?}", name, harness.retaken);
        }
        if number % 4 == 0 {
            harness
                .simulator
                .seat(Seat::Print(sitter, crate::sim::Paper::GLOSSY));
            let print = Flaw::Attack(Attack::Print).into();
            assert_eq!(harness.refusal().await, Some(print), "{name}");
        }
    }
}
