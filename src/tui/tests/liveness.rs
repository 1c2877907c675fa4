//! The questions about the lights, what the review shows, and the applicant's say in the portrait.

use store::{Lighting, Liveness, Wording};

use super::*;
use crate::sim::{Paper, Sitter};
use vision::generated::Head;

impl Operator {
    fn lighting(&mut self, id: &str) -> Option<Lighting> {
        office::people::lighting(&mut self.gallery, &id.parse().unwrap()).unwrap()
    }
}

#[tokio::test(start_paused = true)]
async fn a_no_to_flashes_is_asked_in_the_offices_words_kept_shown_and_obeyed() {
    let mut operator = Operator::new();
    operator.simulator.seat(person(1));
    let spanish = Wording {
        language: "es".parse().unwrap(),
        words: "¿Acepta?".parse().unwrap(),
        flashes: "¿Destellos?".parse().ok(),
        gentle: "¿Luz lenta?".parse().ok(),
    };
    let both = |wordings: &mut Vec<_>| *wordings = vec![Wording::default(), spanish.clone()];
    office::settings::change_wordings(&mut operator.gallery, both).unwrap();
    operator.waits(Duration::from_millis(1500)).await;
    for (keys, words) in [
        ("eA\n\nyl", "¿Destellos?"),
        ("n", "¿Luz lenta?"),
        ("y", "slowly"),
    ] {
        operator.types(keys);
        operator.sees(words).await;
    }
    operator.sees("HOLD STILL").await;
    operator
        .sees_within("✓ a live face", Duration::from_secs(30))
        .await;
    operator.types("\n");
    operator.sees("Enrolled A").await;
    let record = operator.record("A").unwrap();
    assert_eq!(record.liveness, Some(Liveness::Passed));
    assert_eq!(
        record.agreement.unwrap().words,
        Some(Wording::default().words)
    );

    operator.scans("A\n\n");
    operator.sees("NO FLASHES, slow changes only").await;
    operator.types("yyy");
    operator.sees("slowly").await;
    // A further no counts even though this visit is cancelled.
    operator.types("\x1b\x1b");
    operator.scans("A\n\n");
    operator.sees("Is this a renewal").await;
    operator.types("yynnn\x1b\x1b");
    operator.waits(Duration::from_millis(500)).await;
    assert_eq!(operator.lighting("A"), Some(Lighting::Steady));
}

#[tokio::test(start_paused = true)]
async fn an_unchecked_capture_is_saved_only_on_the_operators_word() {
    let mut operator = Operator::new();
    operator.simulator.seat(person(1));
    operator.signs_up("A", "", "ynn").await;
    operator.sweeps("Liveness not checked").await;
    operator.types("\n\nn");
    operator.waits(Duration::from_millis(500)).await;
    assert!(operator.record("A").is_none());
    operator.saves_unchecked().await;
    operator.sees("Enrolled A, liveness not").await;
    let notes = operator.record("A").unwrap().notes;
    assert!(notes.iter().any(|note| note.contains("operator confirmed")));

    operator.scans("A\n\n");
    operator.sees("one steady light").await;
    operator.types("yyy");
    let review = operator.sweeps("Enter save").await;
    assert!(
        review.contains("╭ On file") && review.contains("╭ Portrait"),
        "{review}"
    );
}

#[tokio::test(start_paused = true)]
async fn a_refusal_names_the_kind_of_attack() {
    let sitter = || Sitter::Generated(Head::generate(1));
    for (seat, words) in [
        (Seat::Print(sitter(), Paper::MATTE), "REFUSED: A PRINT"),
        (Seat::Screen(sitter()), "REFUSED: A SCREEN"),
        (Seat::Replay(sitter(), 0), "REFUSED: A REPLAY"),
    ] {
        let mut operator = Operator::new();
        operator.simulator.seat(seat);
        operator.signs_up("A", "", "yy").await;
        assert!(!operator.sweeps(words).await.contains("Enter save"));
    }
}

#[tokio::test(start_paused = true)]
async fn the_applicant_is_shown_the_portrait_and_gets_another_without_a_new_sweep() {
    let mut operator = Operator::new();
    operator.simulator.seat(person(1));
    operator.signs_up("A", "", "yy").await;
    operator.sweeps("✓ a live face").await;
    let switches = operator.simulator.board().changes().len();
    for (keys, words) in [
        ("z", "portrait all right?"),
        ("p", "STARTS IN"),
        ("", "portrait all right?"),
        ("\n", "Enrolled A"),
    ] {
        operator.types(keys);
        operator.sees(words).await;
    }
    assert!((1..9).contains(&(operator.simulator.board().changes().len() - switches)));
}
