//! The capture that starts by itself.

use super::*;
use crate::tui::license_barcode::tests::SCAN;

impl Operator {
    /// Watches for longer than a countdown, in which no capture may start.
    async fn sees_no_start(&mut self, mut meanwhile: impl FnMut(&mut Self)) {
        for _ in 0..5 {
            meanwhile(self);
            self.screen();
            self.waits(Duration::from_secs(1)).await;
            let screen = self.screen();
            assert!(!screen.contains("HOLD STILL"), "{screen}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_usual_visit_is_a_scan_the_answers_and_one_key() {
    let mut operator = Operator::new();
    operator.scans(SCAN);
    operator.types("yy");
    operator.sees_no_start(|_| {}).await;
    operator.simulator.seat(person(1));
    for words in ["STARTS IN 3", "STARTS IN 1", "HOLD STILL", "Enter saves"] {
        operator.sees(words).await;
    }
    operator.types("\n");
    operator.sees("Enrolled Y7654321").await;
}

#[tokio::test(start_paused = true)]
async fn keys_and_help_hold_the_countdown_and_escape_or_a_fault_disarms_it() {
    let mut operator = Operator::new();
    operator.simulator.seat(person(1));
    operator.signs_up("A", "", "yy").await;
    operator.sees("STARTS IN").await;
    operator
        .sees_no_start(|operator| operator.scans("yy"))
        .await;
    operator.types("?");
    operator.screen();
    operator.waits(Duration::from_secs(4)).await;
    operator.types("x");
    operator.sees("STARTS IN 3").await;
    operator.types("\x1b");
    operator.sees_no_start(|_| {}).await;
    assert!(operator.is_dark());

    operator.types("a");
    operator.sees("STARTS IN").await;
    operator.plant("unplug-board");
    operator.sees("board was unplugged").await;
    operator.simulator.repair();
    assert!(
        operator
            .sees("● ready")
            .await
            .contains("Nothing starts until")
    );
}
