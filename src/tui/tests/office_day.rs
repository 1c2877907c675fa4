//! An office's day, on two booths that share one gallery, each with its own copy of the key.

use std::fs;

use super::*;
use office::Outcome;
use office::queue::TicketState;
use store::{PersonId, Span, Standing};

/// The generated people who come. Ann's twin has Ann's face, and Ben comes again as someone else.
const ANN: u64 = 1;
const BEN: u64 = 2;
const CAL: u64 = 3;
const STRANGER: u64 = 4;

/// The answers to the form: consent and one steady light, after "is this a renewal?" if it is one.
const NEW: &str = "ynn";
const RENEWAL: &str = "yyy";

fn id(text: &str) -> PersonId {
    text.parse().unwrap()
}

impl Operator {
    /// Calls the next applicant, and takes them as far as the gallery's verdict.
    async fn serves(&mut self, face: u64, answers: &str, verdict: &str) {
        self.simulator.seat(person(face));
        self.sees("in the queue").await;
        self.types("c");
        let question = if answers == RENEWAL {
            "Is this a renewal"
        } else {
            "Do you agree"
        };
        self.sees(question).await;
        self.types(answers);
        self.sweeps("Enter save").await;
        self.saves_unchecked().await;
        self.sees(verdict).await;
        self.simulator.seat(Seat::Empty);
    }

    /// Leaves the case to a reviewer.
    async fn refers(&mut self, who: &str) {
        self.types("\n");
        self.sees(&format!("Referred {who}")).await;
        self.waits(Duration::from_secs(1)).await;
    }

    /// Decides the one open case.
    async fn reviews(&mut self, ruling: char, reason: &str) {
        self.sees("1 to review").await;
        self.types("r");
        self.sees("On file").await;
        self.types(&format!("{ruling}{reason}\n"));
        self.sees("Closed case").await;
        self.types("\n\x1b");
    }
}

async fn play_a_day(mut address: Address) {
    (address.simulated, address.booth) = (true, "Back office".into());
    let mut back_office = Gallery::new(address.clone());
    back_office.create().unwrap();
    let copied_key = address.key_file.with_file_name("window 2.key");
    fs::copy(&address.key_file, &copied_key).unwrap();
    let [mut one, mut two] = [("1", &address.key_file), ("2", &copied_key)].map(|(name, key)| {
        let mut address = address.clone();
        (address.booth, address.key_file) = (format!("Window {name}"), key.clone());
        Operator::at(address)
    });
    let mut licensing = Gallery::new(address.clone());
    let mut send = |who: &str, name: &str, booth| {
        let name = name.parse().ok();
        office::queue::add(&mut licensing, &id(who), name.as_ref(), booth).unwrap();
    };

    // Ben is first in the queue, but is sent to the second window.
    send("BEN", "Bne", Some("Window 2"));
    send("ANN", "Ann", None);
    one.serves(ANN, NEW, "Enrolled ANN").await;
    two.serves(BEN, NEW, "Enrolled BEN").await;
    office::amend::rename(&mut back_office, &id("BEN"), &"Ben".parse().unwrap()).unwrap();

    send("ALIAS", "Not Ben", None);
    one.serves(BEN, NEW, "LIKELY DUPLICATE").await;
    one.refers("ALIAS").await;
    two.reviews('s', "one man, two names").await;

    send("TWIN", "Amy", None);
    two.serves(ANN, NEW, "LIKELY DUPLICATE").await;
    two.refers("TWIN").await;
    one.reviews('d', "twins, both seen").await;

    office::settings::rekey(&mut back_office)
        .unwrap()
        .wipe
        .unwrap();
    assert!(two.sees("NO GALLERY").await.contains("The key of"));
    fs::copy(&address.key_file, &copied_key).unwrap();
    two.sees("● ready").await;

    // Ann renews, and is not stopped for her twin.
    send("ANN", "", None);
    two.serves(ANN, RENEWAL, "Renewed ANN").await;

    send("BEN", "", None);
    one.serves(STRANGER, RENEWAL, "NOT VERIFIED").await;
    one.types("ohe has grown a beard\n");
    one.sees("Referred BEN, by override").await;
    let reason = "not Ben at all".parse().unwrap();
    office::amend::withdraw(&mut back_office, &id("BEN"), None, &reason).unwrap();
    two.simulator.seat(person(STRANGER));
    two.sees("UNKNOWN").await;

    send("CAL", "Cal", None);
    two.serves(CAL, NEW, "Enrolled CAL").await;
    erase(&mut back_office, &id("CAL")).unwrap();
    for mut window in [one, two] {
        window.waits(Duration::from_secs(1)).await;
        window.console.booth.close().await;
    }
    check_the_day(&mut back_office);
}

fn check_the_day(gallery: &mut Gallery) {
    let people = office::directory::everyone(gallery).unwrap();
    let names = people
        .iter()
        .map(|person| person.details.name.as_ref().unwrap().as_str());
    assert_eq!(names.collect::<Vec<_>>(), ["Ann", "Ben", "Amy"]);
    for (who, standings, outcome) in [
        ("ANN", &[Standing::Stands; 2][..], Some(Outcome::Renewed)),
        (
            "BEN",
            &[Standing::Stands, Standing::Withdrawn],
            Some(Outcome::Refused),
        ),
        ("ALIAS", &[Standing::Refused], Some(Outcome::Refused)),
        ("TWIN", &[Standing::Stands], Some(Outcome::Enrolled)),
        ("CAL", &[], None),
    ] {
        let history = office::people::history(gallery, &id(who)).unwrap();
        assert_eq!(
            Vec::from_iter(history.iter().map(|one| one.state)),
            standings,
            "{who}"
        );
        let ticket = office::queue::ticket(gallery, &id(who)).unwrap();
        assert_eq!(
            ticket.map(|ticket| ticket.state),
            outcome.map(TicketState::Finished)
        );
    }

    let report = office::report::by_booth(gallery, Span::default()).unwrap();
    let (back_office, windows) = report.split_first().unwrap();
    assert_eq!((back_office.withdrawn, back_office.enrollments), (1, 0));
    let figures = windows.iter().map(|booth| {
        assert!(booth.median_seconds.is_some() && booth.last_seen.is_some());
        let refusals = Vec::from_iter(booth.refusals.iter().map(|(why, &count)| (&**why, count)));
        (
            [
                booth.enrollments,
                booth.renewals,
                booth.overrides,
                booth.open_cases,
            ],
            refusals,
        )
    });
    assert_eq!(
        figures.collect::<Vec<_>>(),
        [
            // Ann, and the twin after review. The stranger's case is still open.
            ([2, 0, 1, 1], vec![("duplicate", 1), ("not_verified", 1)]),
            // Ben, Ann's renewal, and Cal.
            ([3, 1, 0, 0], vec![("duplicate", 1)]),
        ]
    );
    assert_eq!(store::audit::verify(gallery).unwrap().people, 3);
}

#[tokio::test(start_paused = true)]
#[ignore = "needs the server that .ci/postgres starts"]
async fn on_a_postgres_server() {
    play_a_day(super::postgres_server::new_database("a_day", &practice())).await;
}

#[tokio::test(start_paused = true)]
#[ignore = "needs ten seconds"]
async fn endurance_on_a_file() {
    play_a_day(practice()).await;
}
