//! A booth whose gallery server really goes away. The clock is real, as the server's is.

use super::*;

/// A new, empty database on the server that `.ci/postgres` starts.
pub fn new_database(name: &str, keys: &Address) -> Address {
    let at = |database: &str| {
        Address::new(
            Some(&format!("postgres://booth@localhost/{database}")),
            true,
        )
        .unwrap()
    };
    let mut admin = at("template1").place.connect(false).unwrap().unwrap();
    admin.script(&format!("CREATE DATABASE {name}")).unwrap();
    let mut address = keys.clone();
    address.place = at(name).place;
    address
}

fn control(arguments: &[&str]) {
    let mut pg_ctl = std::process::Command::new(std::env::var("NINELIGHT_TEST_PG_CTL").unwrap());
    assert!(pg_ctl.args(arguments).status().unwrap().success());
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs the server that .ci/postgres starts"]
async fn a_capture_is_kept_while_the_server_is_away_and_saved_once_when_it_is_back() {
    let address = new_database("booth_screen", &practice());
    Gallery::new(address.clone()).create().unwrap();
    let mut operator = Operator::at(address);
    operator.simulator.seat(person(1));
    operator.signs_up("A", "", "ynn").await;
    operator.sweeps("Enter save").await;

    control(&["stop", "--mode=immediate"]);
    operator.types("\ny");
    let deadline = Instant::now() + Duration::from_secs(15);
    while !operator.screen().contains("NOT SAVED YET") && Instant::now() < deadline {
        operator.waits(Duration::from_millis(200)).await;
    }
    // Judged once the server is back, so that a failure here does not fail the other tests.
    let while_away = operator.screen();
    control(&["start"]);
    assert!(while_away.contains("NOT SAVED YET"), "{while_away}");

    operator.sees("Enrolled A").await;
    assert_eq!(
        office::people::history(&mut operator.gallery, &"A".parse().unwrap())
            .unwrap()
            .len(),
        1
    );
}
