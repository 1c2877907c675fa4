//! Devices and servers that fail under a running booth.

use super::*;

#[tokio::test(start_paused = true)]
async fn each_fault_is_named_on_screen_and_the_booth_recovers_without_a_restart() {
    let mut operator = Operator::new();
    for (fault, words) in [
        ("unplug-board", "board was unplugged"),
        ("unplug-camera", "camera was unplugged"),
        ("reset", "✗ dome"),
        ("stall", "stopped sending frames"),
        ("damaged", "only damaged frames"),
        ("blocked-writes", "✗ dome"),
    ] {
        operator.sees("● ready").await;
        operator.types("l");
        operator.sees("● light on").await;
        operator.plant(fault);
        operator.sees(words).await;
        operator.types("?");
        assert!(
            operator.screen().contains("any key closes"),
            "{fault} froze the keys"
        );
        operator.types(" ");
        operator.simulator.repair();
    }
    operator.simulator.seat(person(1));
    operator.sees("UNKNOWN").await;
}

#[tokio::test(start_paused = true)]
async fn after_the_stop_button_nothing_lights_until_the_operator_says_so() {
    let mut operator = Operator::new();
    operator.simulator.seat(person(1));
    operator.plant("stop-button@4");
    operator.signs_up("A", "", "yy").await;
    operator.sweeps("press c to continue").await;
    operator.simulator.repair();
    operator.types("\n");
    operator.waits(Duration::from_secs(3)).await;
    assert!(operator.is_dark() && operator.screen().contains("press c to continue"));
    operator.types("c");
    operator.sees("● ready").await;
    assert!(operator.is_dark());
    operator.types("\n");
    operator.sees("Enter save").await;
}

/// Holds the gallery's file as another program's long write would, until dropped.
fn lock(gallery: &Gallery) -> rusqlite::Connection {
    let connection = rusqlite::Connection::open(gallery.address().to_string()).unwrap();
    connection.busy_timeout(Duration::from_secs(60)).unwrap();
    connection.execute_batch("BEGIN EXCLUSIVE").unwrap();
    connection
}

impl Operator {
    /// A paused clock stands still while any thread is blocked, so this moves it by hand.
    async fn waits_on_a_stalled_gallery(&mut self, time: Duration) {
        let deadline = Instant::now() + time;
        while Instant::now() < deadline {
            tokio::time::advance(Duration::from_millis(20)).await;
            let _ = timeout_at(Instant::now(), self.console.hear()).await;
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_stalled_gallery_shows_within_a_second_and_leaves_no_match_standing() {
    let mut operator = Operator::new();
    operator.simulator.seat(person(1));
    operator.enrolls("A", "Someone").await;
    operator.sees("MATCH").await;
    let lock = lock(&operator.gallery);
    operator.simulator.seat(person(2));
    operator
        .waits_on_a_stalled_gallery(Duration::from_secs(1))
        .await;
    let screen = operator.screen();
    assert!(
        screen.contains("not answering") && screen.contains("NO GALLERY"),
        "{screen}"
    );
    assert!(
        !["MATCH", "Someone", "ready"]
            .iter()
            .any(|word| screen.contains(word)),
        "{screen}"
    );

    drop(lock);
    while !operator.screen().contains("UNKNOWN") {
        operator.console.hear().await;
        assert!(!operator.screen().contains("MATCH"));
    }
}

#[tokio::test(start_paused = true)]
async fn a_capture_is_kept_and_not_called_saved_while_the_gallery_is_locked() {
    let mut operator = Operator::new();
    operator.gallery.create().unwrap();
    operator.simulator.seat(person(1));
    operator.signs_up("A", "", "ynn").await;
    operator.sweeps("Enter save").await;
    let lock = lock(&operator.gallery);
    operator.types("\ny");
    operator
        .waits_on_a_stalled_gallery(Duration::from_secs(1))
        .await;
    assert!(operator.screen().contains("NOT SAVED YET"));
    drop(lock);
    operator.sees("Enrolled A").await;
    assert!(operator.record("A").is_some());
}

#[tokio::test(start_paused = true)]
async fn a_damaged_record_is_named_and_everyone_else_is_still_recognized() {
    let mut there = Operator::new();
    for (seed, id) in [(1, "A-1"), (2, "B-2")] {
        there.simulator.seat(person(seed));
        there.enrolls(id, "").await;
    }
    let address = there.gallery.address().clone();
    there.console.booth.close().await;
    let file = rusqlite::Connection::open(address.to_string()).unwrap();
    assert_eq!(
        file.execute("UPDATE keys SET wrapped = x'00' WHERE id = 'A-1'", []),
        Ok(1)
    );

    let mut operator = Operator::at(address);
    operator.simulator.seat(person(2));
    let screen = operator.sees("MATCH").await;
    assert!(
        screen.contains("Damaged record, so not recognized: A-1"),
        "{screen}"
    );
}

#[tokio::test(start_paused = true)]
async fn the_demo_can_plant_every_fault_from_its_menu() {
    let mut operator = Operator::new();
    operator.sees("● ready").await;
    operator.types("fu\n");
    operator.sees("board was unplugged").await;
    for row in 0..crate::sim::Plant::NAMES.len() + 7 {
        operator.types("f");
        (0..row).for_each(|_| operator.presses(KeyCode::Down));
        operator.types("\nf\n");
    }
    operator.sees("● ready").await;
}
