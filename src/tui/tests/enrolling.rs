//! Recognizing and enrolling.

use super::*;
use crate::sim::Sitter;
use store::CaptureKind;
use vision::generated::Head;

#[tokio::test(start_paused = true)]
async fn a_stranger_is_enrolled_and_then_recognized_as_the_lamp_moves() {
    let mut operator = Operator::new();
    let screen = operator.sees("● ready").await;
    assert!(
        ["SIMULATED", "not calibrated", "NO ONE"]
            .iter()
            .all(|words| screen.contains(words)),
        "{screen}"
    );
    operator.simulator.seat(person(1));
    operator.sees("UNKNOWN").await;

    // As a scanner would, with no key first.
    operator.scans("D123\n");
    operator.types("Zoë Ng\n");
    operator.sees("Do you agree").await;
    operator.types("y");
    operator.sees("lights flash").await;
    assert!(operator.never_lit());
    operator.types("y");
    let sweeping = operator.sweeps("4* lit").await;
    assert!(
        sweeping.contains("3· taken") && sweeping.contains("HOLD STILL"),
        "{sweeping}"
    );
    let review = operator.sees("Enter saves").await;
    assert!(
        (1..=9).all(|light| review.contains(&format!("{light}✓ ok"))),
        "{review}"
    );
    assert!(operator.record("D123").is_none());
    // This camera is too small for a license, which is noted with the value and the remedy.
    assert!(
        review.contains("Too few pixels lie between the eyes (") && review.contains(" px)"),
        "{review}"
    );
    assert!(
        review.contains("closer") && !review.contains("Every check passed"),
        "{review}"
    );
    operator.presses(KeyCode::Tab);
    let checks = operator.screen();
    assert!(
        checks.contains("✓ eyes open") && checks.contains("! eye distance"),
        "{checks}"
    );

    operator.types("6");
    operator.sees("6* lit").await;
    operator.sees("Enter saves").await;
    operator.types("\n");
    assert!(operator.sees("MATCH").await.contains("Zoë Ng"));
    assert!(operator.is_dark());
    for _ in 0..4 {
        operator.presses(KeyCode::Right);
        operator.waits(Duration::from_millis(150)).await;
        assert!(
            operator.screen().contains("MATCH"),
            "the decision flickered"
        );
    }

    operator.simulator.seat(person(2));
    assert!(!operator.sees("UNKNOWN").await.contains("MATCH"));
    operator.types("v");
    operator.sees("NO ONE").await;
}

#[tokio::test(start_paused = true)]
async fn without_consent_nothing_fires_and_without_flashes_one_light_stays_steady() {
    let mut operator = Operator::new();
    operator.simulator.seat(person(1));
    operator.types("e\n");
    operator.sees("The id is empty").await;
    operator.types("A\n\nn");
    operator.sees("No consent").await;

    operator.signs_up("A", "", "ynn").await;
    operator.sweeps("Enter save").await;
    operator.saves_unchecked().await;
    operator.sees("Enrolled A").await;
    assert_eq!(
        operator.record("A").unwrap().capture,
        CaptureKind::SteadyLight
    );
    let changes = operator.simulator.board().changes();
    let lit = changes
        .iter()
        .map(|(_, lit)| *lit)
        .filter(|lit| *lit != Lights::NONE);
    // The frontal light stays on from seating, and only the backdrop joins it.
    assert_eq!(lit.collect::<Vec<_>>(), [Lights(1), Lights(1 | 1 << 9)]);
}

#[tokio::test(start_paused = true)]
async fn escape_stops_a_sweep_from_every_screen_with_nothing_saved() {
    let mut operator = Operator::new();
    operator.simulator.seat(person(1));
    operator.signs_up("A", "", "yy").await;
    operator.sees("● light on").await;
    // By itself, with help open, and in the midst of a scan.
    for (first, escape) in [("", "\x1b"), ("?", "\x1b"), ("", "12\x1b34")] {
        operator.types("\n");
        operator.sees("4* lit").await;
        operator.types(first);
        operator.scans(escape);
        operator.waits(Duration::from_millis(30)).await;
        assert!(operator.is_dark());
        operator.sees("Stopped").await;
    }
    operator.types("\x1b");
    operator.sees("A cancelled").await;
    assert!(operator.record("A").is_none());
}

#[tokio::test(start_paused = true)]
async fn a_restless_sitter_is_asked_once_to_hold_still_and_offered_the_steady_light() {
    let mut operator = Operator::new();
    operator.simulator.seat(person(1));
    operator.signs_up("A", "", "yy").await;
    operator.plant("restless");
    let refused = operator.sweeps("l use the steady light").await;
    assert_eq!(refused.matches("hold still").count(), 1, "{refused}");
    assert!(!refused.contains("doctor"), "{refused}");
    operator.types("l");
    operator.sweeps("Enter save").await;
    operator.saves_unchecked().await;
    operator.sees("Enrolled A").await;
    assert_eq!(
        operator.record("A").unwrap().capture,
        CaptureKind::SteadyLight
    );
}

#[tokio::test(start_paused = true)]
async fn an_override_is_offered_only_after_two_refusals_and_is_recorded() {
    let mut operator = Operator::new();
    operator.simulator.seat(Seat::Print(
        Sitter::Generated(Head::generate(1)),
        crate::sim::Paper::MATTE,
    ));
    operator.signs_up("A", "", "yy").await;
    assert!(
        !operator
            .sweeps("The face is flat")
            .await
            .contains("override")
    );
    operator.types("o\n");
    operator.sweeps("o override").await;
    operator.types("o\n");
    operator.sees("The reason is empty").await;
    operator.types("seen in person\n");
    operator.sees("Enrolled A, by override").await;
    let record = operator.record("A").unwrap();
    assert_eq!(record.override_reason.unwrap().as_str(), "seen in person");
    assert!(record.notes.iter().any(|note| note.contains("flat")));
}

#[tokio::test(start_paused = true)]
async fn every_screen_survives_any_window() {
    let mut operator = Operator::new();
    operator.simulator.seat(person(1));
    operator.enrolls("A", &"名".repeat(300)).await;
    for (keys, words) in [
        ("", "MATCH"),
        ("?", "any key closes"),
        (" f", "Make something happen"),
        ("\x1bg", "1 found"),
        ("x", "Type yes"),
        ("\x1bh", "in force"),
        ("\x1b\x1bd", "Enrollments 1"),
        ("\x1beB\n\ny", "lights flash"),
        ("y", "● light on"),
        ("\n", "HOLD STILL"),
        ("", "Enter save"),
        ("\n", "LIKELY DUPLICATE"),
        ("o", "How do you know"),
        ("\x1b\nr", "Applicant"),
        ("s", "how do you know"),
    ] {
        operator.types(keys);
        operator.sees(words).await;
        for (width, height) in [(1, 1), (60, 20), (61, 70), (250, 20), (200, 60)] {
            operator.screen_at(width, height);
        }
        assert!(operator.screen_at(50, 10).contains("Enlarge this window"));
    }
}
