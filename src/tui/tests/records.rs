//! Working with the records, and with other booths.

use super::*;
use vision::Direction;
use vision::generated::Head;

#[tokio::test(start_paused = true)]
async fn records_are_imported_found_exported_backed_up_checked_and_erased() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name).to_str().unwrap().to_owned();
    for seed in [1, 2] {
        let crop = Head::generate(seed).face(1.0).crop(Direction::FRONTAL);
        crop.to_gray().save(path(&format!("P{seed}.png"))).unwrap();
    }
    std::fs::write(path("torn.png"), "").unwrap();
    let mut operator = Operator::new();
    operator.types(&format!("gi{}\n", path("")));
    let report = operator.sees("2 enrolled, 0 skipped, 1 refused").await;
    assert!(
        report.contains("3 of 3") && report.contains("✗ torn.png"),
        "{report}"
    );
    operator.types("\n");
    operator.sees("2 found").await;
    operator.types("/p2\n");
    assert!(!operator.sees("1 found").await.contains("P1"));

    for (key, file, done) in [
        ("p", "out.jpg", "Wrote"),
        ("e", "all", "not encrypted"),
        ("b", "copy.backup", "Backed up"),
    ] {
        operator.types(key);
        // Ctrl-U clears the suggestion.
        operator.types(&format!("\x15{}\n", path(file)));
        operator.sees(done).await;
        operator.types("\n");
    }
    let (width, height) = image::image_dimensions(path("out.jpg")).unwrap();
    assert_eq!(width * 45, height * 35);
    assert!(std::fs::exists(path("copy.backup")).unwrap());
    assert!(std::fs::read_dir(path("all")).unwrap().count() > 1);

    operator.types("nAda Obi\n");
    operator.sees("Corrected the name of P2").await;
    assert_eq!(
        operator.record("P2").unwrap().name.unwrap().as_str(),
        "Ada Obi"
    );
    operator.types("\n");

    operator.types("xy\n");
    operator.sees("Type yes, or press Esc").await;
    operator.types("es\n");
    operator.sees("Erased P2").await;
    assert!(operator.record("P2").is_none() && operator.record("P1").is_some());
    operator.types("\na");
    operator.sees("audit trail is intact").await;
}

#[tokio::test(start_paused = true)]
async fn another_booths_enrollment_and_erasure_take_effect_within_two_seconds() {
    let address = practice();
    let mut here = Operator::at(address.clone());
    here.simulator.seat(person(1));
    let mut there = Operator::at(address);
    there.simulator.seat(person(1));
    there.enrolls("A", "Someone").await;
    let soon = Duration::from_secs(2);
    here.sees_within("MATCH", soon).await;
    erase(&mut there.gallery, &"A".parse().unwrap()).unwrap();
    assert!(!here.sees_within("UNKNOWN", soon).await.contains("Someone"));
}

#[tokio::test(start_paused = true)]
async fn a_list_longer_than_one_fetch_scrolls_to_its_end() {
    let mut operator = Operator::new();
    let template = vision::matching::StoredTemplate {
        version: 0,
        template: Vec::new(),
        code: Vec::new(),
    };
    let capture = office::NewCapture::new(store::CaptureKind::Files, Vec::new(), template);
    let request = |n| {
        office::Request::new(
            crate::import::tests::applicant(&format!("N{n}")),
            capture.clone(),
        )
    };
    office::enroll::save_unsearched(
        &mut operator.gallery,
        &Vec::from_iter((1..=600).map(request)),
    )
    .unwrap();
    operator.types("g");
    operator.sees("N600, ").await;
    (0..30).for_each(|_| operator.presses(KeyCode::PageDown));
    operator.sees("N300, ").await;
    operator.presses(KeyCode::End);
    assert!(operator.sees("N1, ").await.contains("600 found"));
}
