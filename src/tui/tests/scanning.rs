//! Scanned and pasted text fills in fields, and does nothing else.

use super::*;
use crate::tui::license_barcode::tests::{SCAN, barcode};

#[tokio::test(start_paused = true)]
async fn a_license_fills_in_the_id_and_name_and_answers_no_question() {
    let mut operator = Operator::new();
    operator.simulator.seat(person(1));
    for first in ["", "\x1be"] {
        operator.types(first);
        operator.scans(SCAN);
        let screen = operator.sees("Do you agree").await;
        assert!(
            screen.contains("Id    Y7654321") && screen.contains("YVETTE YARROW"),
            "{screen}"
        );
    }
    operator.types("\n\n");
    operator.waits(Duration::from_secs(2)).await;
    assert!(operator.screen().contains("Do you agree") && operator.never_lit());
}

#[tokio::test(start_paused = true)]
async fn a_bad_barcode_is_refused_by_name_and_opens_no_form() {
    let mut operator = Operator::new();
    for (scan, words) in [
        (&*SCAN.to_lowercase(), "Caps Lock"),
        (&SCAN.replace("765", "75"), "barcode is damaged"),
        (&SCAN[..55], "cut short"),
        (&SCAN[55..], "Only part of a license barcode"),
    ] {
        operator.scans(scan);
        assert!(operator.sees(words).await.contains("At this booth"));
    }
}

#[tokio::test(start_paused = true)]
async fn another_issuers_card_does_not_renew_the_record_of_its_number() {
    let mut operator = Operator::new();
    operator.simulator.seat(person(1));
    operator.enrolls("77", "Zoë O'Brién").await;
    let card = |issuer, family| {
        barcode(
            &format!("ANSI {issuer}090001"),
            &format!("DAQ77\nDCS{family}"),
        )
    };
    operator.scans(&card(636998, "YARROW"));
    assert!(
        operator
            .sees("Id    636998-77")
            .await
            .contains("Do you agree")
    );
    operator.types("\x1b");
    operator.scans(&card(636997, "OBRIEN"));
    operator.sees("Look at the card").await;
    operator.types("n");
    assert!(
        operator
            .sees("Id    636997-77")
            .await
            .contains("Do you agree")
    );
}

#[tokio::test(start_paused = true)]
async fn a_scanned_id_keeps_its_first_letter_even_if_that_is_a_command() {
    let mut operator = Operator::new();
    for id in ["q1234567", "e1234567", "l1234567", "f1234567", "11234567"] {
        operator.scans(&format!("\x02{id}\n"));
        operator.sees(&format!("Id    {id}")).await;
        operator.types("\x1b");
    }
    operator.types("g");
    operator.scans("x1234567\n");
    operator.sees("Search  x1234567").await;
    assert!(!operator.console.app.has_quit && operator.never_lit());
}

#[tokio::test(start_paused = true)]
async fn no_burst_answers_a_question_fires_a_light_or_confirms_anything() {
    let mut operator = Operator::new();
    operator.simulator.seat(person(1));
    operator.scans("A\nAl\nyy\n\n");
    // Each step is reached by a person's keys, and must outlast every burst.
    for (keys, words) in [
        ("", "Do you agree"),
        ("y", "lights flash"),
        ("n", "nothing will flash"),
        ("n", "● light on"),
        ("\n", "Enter saves"),
        ("\x1b", "DISCARD?"),
        ("n\n", "LOOK AT THE SEAT"),
        ("y", "Enrolled A"),
    ] {
        operator.types(keys);
        operator.sees(words).await;
        if words.starts_with("Enrolled") {
            break;
        }
        let switches = operator.simulator.board().changes().len();
        for burst in [SCAN, "yy", "y\n", "\n\n", "r5\n", "nn", "1y"] {
            operator.scans(burst);
        }
        operator.waits(Duration::from_millis(300)).await;
        assert!(operator.screen().contains(words), "{}", operator.screen());
        assert_eq!(operator.simulator.board().changes().len(), switches);
    }

    operator.types("g");
    operator.sees("1 found").await;
    operator.types("x");
    operator.scans("yes\n");
    operator.waits(Duration::from_millis(300)).await;
    assert!(operator.screen().contains("Now press Enter") && operator.record("A").is_some());
    operator.types("\n");
    operator.sees("Erased A").await;
}
