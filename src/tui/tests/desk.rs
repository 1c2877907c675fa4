//! The queue, cases, history, consent wordings and the day's report.

use super::*;
use office::Outcome;
use office::queue::TicketState;
use store::{Span, Wording};

impl Operator {
    /// With one picture, up to the gallery's verdict.
    async fn submits(&mut self, answers: &str) {
        self.types(answers);
        self.sweeps("Enter save").await;
        self.saves_unchecked().await;
    }

    async fn finds_ticket(&mut self, id: &str, state: TicketState) {
        self.waits(Duration::from_millis(100)).await;
        let ticket = office::queue::ticket(&mut self.gallery, &id.parse().unwrap()).unwrap();
        assert_eq!(ticket.unwrap().state, state);
    }
}

#[tokio::test(start_paused = true)]
async fn queued_applicants_are_called_with_one_key_and_each_outcome_goes_back() {
    let mut operator = Operator::new();
    operator.simulator.seat(person(1));
    for id in ["Q1", "Q2", "Q3", "Q4", "Q5"] {
        let name = format!("Name of {id}").parse().ok();
        office::queue::add(
            &mut operator.gallery,
            &id.parse().unwrap(),
            name.as_ref(),
            None,
        )
        .unwrap();
    }
    operator.sees("5 in the queue").await;
    operator.types("c");
    assert!(operator.sees("Do you agree").await.contains("Name of Q1"));

    // The claim lives as long as the booth does.
    let file = rusqlite::Connection::open(operator.gallery.address().to_string()).unwrap();
    file.execute_batch("UPDATE queue SET lease = 0").unwrap();
    operator
        .waits(office::queue::Claim::RENEW_EVERY + Duration::from_secs(1))
        .await;
    operator.finds_ticket("Q1", TicketState::Called).await;
    operator.types("\x1b");
    operator.finds_ticket("Q1", TicketState::Waiting).await;

    for (id, answers, outcome) in [
        ("Q1", "ynn", Outcome::Enrolled),
        ("Q2", "a", Outcome::Absent),
        ("Q3", "n", Outcome::NoConsent),
        ("Q4", "ynn", Outcome::Referred),
    ] {
        operator.types("c");
        operator.sees(&format!("Name of {id}")).await;
        match outcome {
            Outcome::Enrolled | Outcome::Referred => operator.submits(answers).await,
            _ => operator.types(answers),
        }
        if outcome == Outcome::Referred {
            operator.sees("LIKELY DUPLICATE").await;
            operator.types("\n");
        }
        operator.sees("At this booth").await;
        operator
            .finds_ticket(id, TicketState::Finished(outcome))
            .await;
    }
    operator.types("d");
    let day = operator.sees("Enrollments 1").await;
    assert!(
        day.contains("Open cases 1") && day.contains("duplicate 1, no consent 1"),
        "{day}"
    );
    assert!(
        office::report::by_booth(&mut operator.gallery, Span::today()).unwrap()[0]
            .median_seconds
            .is_some()
    );

    operator.types("\x1bc");
    operator.sees("Name of Q5").await;
    operator.console.booth.close().await;
    assert_eq!(office::queue::waiting(&mut operator.gallery).unwrap(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_referred_twin_is_reviewed_side_by_side_and_enrolled_by_the_decision() {
    let mut operator = Operator::new();
    operator.simulator.seat(person(1));
    operator.submits("eA\nAnn\nynn").await;
    operator.sees("Enrolled A").await;
    operator.submits("eB\nBea\nynn").await;
    operator.sees("LIKELY DUPLICATE").await;
    operator.types("\n");
    assert!(operator.sees("1 to review").await.contains("Referred B"));
    assert!(operator.record("B").is_none());

    operator.types("r");
    assert!(operator.sees(" Bea ").await.contains(" Ann "));
    operator.types("d\n");
    operator.sees("The reason is empty").await;
    operator.types("twins, both seen\n");
    operator.sees("Closed case").await;
    assert!(operator.record("B").is_some());
    operator.types("\nf");
    assert!(
        operator
            .sees("New cases: 0")
            .await
            .contains("No case is open")
    );
}

#[tokio::test(start_paused = true)]
async fn a_wrong_renewal_is_seen_in_the_history_and_withdrawn() {
    let mut operator = Operator::new();
    operator.simulator.seat(person(1));
    operator.submits("eA\n\nynn").await;
    operator.sees("Enrolled A").await;
    operator.simulator.seat(person(2));
    // The form hears that the id is on file only after it has moved on.
    operator.scans("A\nAl\n");
    operator.sees("Is this a renewal").await;
    operator.submits("yyy").await;
    operator.sees("NOT VERIFIED").await;
    operator.types("oa mistake\n");
    operator.sees("Referred A, by override").await;
    operator.sees("UNKNOWN").await;

    operator.types("g");
    operator.sees("1 found").await;
    operator.types("h");
    assert_eq!(
        operator
            .sees("Override: a mistake")
            .await
            .matches("in force")
            .count(),
        2
    );
    operator.types("wa stranger\n");
    operator.sees("withdrawn").await;
    operator.types("\n\x1b\x1b");
    operator.sees("UNKNOWN").await;
}

#[tokio::test(start_paused = true)]
async fn the_record_keeps_the_words_that_were_read_and_that_a_guardian_agreed() {
    let mut operator = Operator::new();
    operator.simulator.seat(person(1));
    let long = format!("¿Acepta? {} Fin.", "palabra ".repeat(200));
    let spanish = Wording {
        language: "es".parse().unwrap(),
        words: long.parse().unwrap(),
        ..Wording::default()
    };
    let both = |wordings: &mut Vec<_>| *wordings = vec![Wording::default(), spanish.clone()];
    office::settings::change_wordings(&mut operator.gallery, both).unwrap();
    operator.waits(Duration::from_millis(1500)).await;
    operator.types("eA\n\nl");
    assert!(operator.sees("¿Acepta?").await.contains("more to read"));
    operator.types("↓↓↓↓↓↓");
    assert!(!operator.sees("Fin.").await.contains("more to read"));
    operator.submits("gnn").await;
    operator.sees("Enrolled A").await;
    let agreed = operator.record("A").unwrap().agreement.unwrap();
    assert_eq!((agreed.words, agreed.guardian), (Some(spanish.words), true));
}

#[tokio::test(start_paused = true)]
async fn a_booth_left_with_the_old_key_says_what_to_do() {
    let mut elsewhere = Gallery::new(Address::throwaway().unwrap());
    elsewhere.create().unwrap();
    let mut address = elsewhere.address().clone();
    address.key_file.set_file_name("copy.key");
    std::fs::copy(&elsewhere.address().key_file, &address.key_file).unwrap();
    let mut operator = Operator::at(address.clone());
    operator.sees("● ready").await;
    drop(office::settings::rekey(&mut elsewhere).unwrap());
    let screen = operator.sees("NO GALLERY").await;
    assert!(
        screen.contains("was changed") && screen.contains("copy"),
        "{screen}"
    );
    std::fs::copy(&elsewhere.address().key_file, &address.key_file).unwrap();
    operator.sees("● ready").await;
}

#[tokio::test(start_paused = true)]
async fn a_face_that_was_ruled_against_is_shown_with_its_ruling_and_cannot_be_overridden() {
    let mut operator = Operator::new();
    operator.simulator.seat(person(1));
    operator.submits("eA\n\nynn").await;
    operator.sees("Enrolled A").await;
    operator.simulator.seat(person(2));
    operator.scans("A\n\n");
    operator.sees("Is this a renewal").await;
    operator.submits("yyy").await;
    operator.sees("Referred: no card until").await;
    operator.types("\nr");
    operator.sees("Applicant: A").await;
    operator.types("da stranger\n");
    operator.sees("Closed case").await;

    operator.submits("\n\x1beC\n\nynn").await;
    let ruled = operator.sees("Refused: A").await;
    assert!(
        ruled.contains("RULED AGAINST") && ruled.contains("stranger"),
        "{ruled}"
    );
    assert!(!ruled.contains("vouch"), "{ruled}");
    operator.types("\nr");
    assert!(operator.sees("Refused: A").await.contains("but excused"));
}
