//! A booth whose gallery server really goes away. The clock is real, as the server's is.

use super::*;
use crate::gallery::tests::postgres_server::{control, new_database};

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs the server that .ci/postgres starts"]
async fn a_capture_is_kept_while_the_server_is_away_and_saved_once_when_it_is_back() {
    let keys = practice();
    let mut address = Address::new(Some(&new_database("booth_screen")), true).unwrap();
    address.key_file = keys.key_file.clone();
    Gallery::new(address.clone()).create().unwrap();
    let mut operator = Operator::at(address);
    operator.simulator.seat(person(1));
    operator.signs_up("A", "", "yn").await;
    operator.sweeps("Enter save").await;

    control(&["stop", "--mode=immediate"]);
    operator.types("\n");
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
        operator
            .gallery
            .history(&"A".parse().unwrap())
            .unwrap()
            .len(),
        1
    );
}
