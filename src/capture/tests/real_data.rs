//! The checks, on the 28 real people of Yale B and on prints of them.

use std::path::Path;

use super::checks::{papers, printed};
use super::*;
use crate::capture::checks::{LEAST_RELIEF, relief};
use crate::gallery::Address;
use vision::picture::Plane;
use vision::yale_b::Person;

fn with_models() -> Setup {
    Setup {
        rig: Rig::built_in(),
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
fn everyone_enrolls_from_files_with_no_override_and_their_prints_lack_relief() {
    let setup = with_models();
    let index = SharedIndex::new(Address::throwaway().unwrap(), &setup.matcher);
    let (mut least_of_faces, mut most_of_prints) = (f32::MAX, 0.0);
    let lights = setup.rig.directions();
    // Under all the lights, as in a sweep, and under the three that `verify` uses.
    let relief_of = |planes: &[Plane]| {
        let others: Vec<&Plane> = planes[1..].iter().collect();
        [
            relief(&planes[0], &others),
            relief(&planes[0], &[&planes[8], &planes[4]]),
        ]
    };
    for person in yale_b() {
        let folder = person.flashes[0].path.parent().unwrap();
        let capture = load(folder, true, &setup).unwrap().capture.unwrap();
        let verdict = Enroller::new(&index).admit(&mut EnrollRequest::new(
            &crate::enrollment::tests::applicant(&person.name),
            &capture,
            None,
        ));
        assert_eq!(
            verdict.unwrap(),
            crate::enrollment::tests::NEW,
            "{}",
            person.name
        );
        if !capture.findings.is_empty() {
            eprintln!("noted or retaken: {} {:?}", person.name, capture.findings);
        }
        let faces: Vec<Plane> = person
            .nearest(&lights)
            .iter()
            .map(|flash| flash.picture().unwrap())
            .collect();
        least_of_faces = relief_of(&faces).into_iter().fold(least_of_faces, f32::min);
        for paper in papers() {
            let prints: Vec<Plane> = lights
                .iter()
                .map(|&light| printed(&faces[0], &paper, light))
                .collect();
            most_of_prints = relief_of(&prints)
                .into_iter()
                .fold(most_of_prints, f32::max);
        }
    }
    eprintln!("relief: faces {least_of_faces:.3} or more, and prints {most_of_prints:.3} or less");
    assert!(least_of_faces > LEAST_RELIEF && most_of_prints < LEAST_RELIEF);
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
            assert_eq!(harness.refusal().await, Some(Flaw::Flat.into()), "{name}");
        }
    }
}
