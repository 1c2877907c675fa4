//! The checks, on the 28 real people of Yale B and on prints of them.

use std::path::Path;

use super::checks::printed;
use super::*;
use crate::capture::checks::relief;
use crate::gallery::Address;
use crate::picture::Plane;
use crate::yale_b::Person;

fn yale_b() -> Vec<Person> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data/yale-b");
    let people = Person::read_all(&folder).unwrap();
    assert_eq!(people.len(), 28);
    people
}

#[test]
#[ignore = "needs ../shared/data"]
fn everyone_enrolls_from_files_with_no_override_and_no_print_of_them_does() {
    let setup = setup(240);
    let index = SharedIndex::new(Address::throwaway().unwrap(), &setup.matcher);
    let (mut least_of_faces, mut most_of_prints) = (f32::MAX, 0.0f32);
    let relief_of = |capture: &Capture| {
        let planes: Vec<&Plane> = capture
            .pictures
            .iter()
            .map(|picture| &picture.plane)
            .collect();
        relief(planes[0], &planes[1..])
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
        least_of_faces = least_of_faces.min(relief_of(&capture));

        let prints = tempfile::tempdir().unwrap();
        for (number, light) in setup.rig.directions().into_iter().enumerate() {
            let print = printed(&capture.pictures[0].plane, light).to_gray();
            print
                .save(prints.path().join(format!("{number}.pgm")))
                .unwrap();
        }
        let print = load(prints.path(), true, &setup).unwrap().capture.unwrap();
        assert_eq!(print.refusal(), Some(Flaw::Flat.into()), "{}", person.name);
        most_of_prints = most_of_prints.max(relief_of(&print));
    }
    eprintln!("relief: faces {least_of_faces:.2} or more, prints {most_of_prints:.2} or less");
}

#[tokio::test(start_paused = true)]
#[ignore = "needs ../shared/data"]
async fn in_the_simulated_dome_everyone_passes_and_prints_of_them_do_not() {
    let mut bench = Harness::new(Seat::Empty).await;
    for (number, person) in yale_b().into_iter().enumerate() {
        let (name, sitter) = (person.name.clone(), Sitter::Replayed(Arc::new(person)));
        bench.simulator.seat(Seat::Person(sitter.clone()));
        assert_eq!(bench.refusal().await, None, "{name}");
        if !bench.retaken.is_empty() {
            eprintln!("noted or retaken: {} {:?}", name, bench.retaken);
        }
        if number % 4 == 0 {
            bench.simulator.seat(Seat::Print(sitter));
            assert_eq!(bench.refusal().await, Some(Flaw::Flat.into()), "{name}");
        }
    }
}
