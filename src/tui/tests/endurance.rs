//! An operator's whole day.

use super::*;
use crate::sim::Sitter;
use vision::generated::Head;

#[tokio::test(start_paused = true)]
#[ignore = "needs half a minute"]
async fn a_day_at_the_booth() {
    let mut operator = Operator::new();
    // Any run of seeds is spread evenly over the skin tones.
    for number in 1..=20 {
        let id = format!("D{number:02}");
        operator.simulator.seat(person(number));
        operator
            .signs_up(
                &id,
                &format!("Applicant {number}"),
                if number == 7 { "ynn" } else { "yy" },
            )
            .await;
        match number {
            1 => {
                operator.plant("blink@9");
                operator.sweeps("Blinked during light 9").await;
                operator.sees("Enter saves").await;
            }
            5 => {
                operator.plant("shift@8");
                operator.sweeps("✗ Moved during light 8: hold still").await;
                operator.simulator.seat(person(number));
                operator.types("\n");
                operator.sweeps("Enter save").await;
            }
            12 => {
                operator.plant("unplug-board@4");
                operator.sweeps("board was unplugged").await;
                operator.simulator.repair();
                operator.sees("● ready").await;
                operator.types("\n");
                operator.sees("Enter save").await;
            }
            _ => drop(operator.sweeps("Enter save").await),
        }
        operator.types(if number == 7 { "\ny" } else { "\n" });
        operator.sees(&format!("Enrolled {id}")).await;
    }

    // Applicant 4 comes back under another id.
    operator.simulator.seat(person(4));
    operator.signs_up("X1", "", "yy").await;
    operator.sweeps("Enter save").await;
    operator.types("\n");
    let pair = operator.sees("Applicant 4").await;
    assert!(
        pair.contains("Now: X1") && pair.contains("LIKELY DUPLICATE"),
        "{pair}"
    );
    operator.types("\x1b");

    // Someone holds up a print.
    operator.simulator.seat(Seat::Print(
        Sitter::Generated(Head::generate(99)),
        crate::sim::Paper::MATTE,
    ));
    operator.signs_up("X2", "", "yy").await;
    operator.sweeps("The face is flat").await;
    operator.types("\x1by");

    // The one who could not face flashes is recognized under the steady light, and applicant 9
    // renews.
    operator.simulator.seat(person(7));
    operator.simulator.set_lamp(None);
    operator.types("l");
    operator.sees("MATCH").await;
    operator.sees("Applicant 7").await;
    operator.simulator.seat(person(9));
    operator.types("D09\n");
    operator.sees("On file since").await;
    operator.types("\nyyy");
    operator.sweeps("Enter save").await;
    operator.types("\n");
    operator.sees("Renewed D09").await;
    operator.sees("MATCH").await;

    // And then asks to be erased.
    operator.types("gD09\n");
    operator.sees("1 found").await;
    operator.types("xyes\n");
    operator.sees("Erased D09").await;
    operator.types("\na");
    operator.sees("audit trail is intact").await;
    operator.types("\n\x1b");
    assert!(operator.sees("UNKNOWN").await.contains("19 enrolled"));

    let people = office::directory::everyone(&mut operator.gallery).unwrap();
    let ids: Vec<&str> = people.iter().map(|person| person.id.as_str()).collect();
    let expected: Vec<String> = (1..=20)
        .filter(|&n| n != 9)
        .map(|n| format!("D{n:02}"))
        .collect();
    assert_eq!(ids, expected);
    assert!(
        people
            .iter()
            .all(|person| person.details.override_reason.is_none())
    );
    assert!(operator.is_dark());
}
