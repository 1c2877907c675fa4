//! Working with the records, and with other booths.

use super::*;
use crate::rig::Direction;
use crate::sim::heads::Head;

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

    let clear = ratatui::crossterm::event::KeyEvent::new(
        KeyCode::Char('u'),
        ratatui::crossterm::event::KeyModifiers::CONTROL,
    );
    for (key, file, done) in [("p", "out.jpg", "Wrote"), ("b", "copy.backup", "Backed up")] {
        operator.types(key);
        operator.console.press(clear);
        operator.types(&format!("{}\n", path(file)));
        operator.sees(done).await;
        operator.types("\n");
    }
    let (width, height) = image::image_dimensions(path("out.jpg")).unwrap();
    assert_eq!(width * 45, height * 35);
    assert!(std::fs::exists(path("copy.backup")).unwrap());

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
    let address = Address::throwaway().unwrap();
    let mut here = Operator::at(address.clone());
    here.simulator.seat(person(1));
    let mut there = Operator::at(address);
    there.simulator.seat(person(1));
    there.enrolls("A", "Someone").await;
    let soon = Duration::from_secs(2);
    here.sees_within("MATCH", soon).await;
    there.gallery.erase(&"A".parse().unwrap()).unwrap();
    assert!(!here.sees_within("UNKNOWN", soon).await.contains("Someone"));
}
