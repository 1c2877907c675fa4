//! Recognizing and enrolling from the simulated camera.

use serde_json::{Value, json};

use crate::support::{Office, Ran};

fn office() -> Office {
    let office = Office::new();
    let rig = include_str!("../../../rig.toml")
        .replace("= 640", "= 320")
        .replace("= 480", "= 240");
    std::fs::write(office.path("rig.toml"), rig).unwrap();
    office
}

fn sim(office: &Office, line: &str) -> Ran {
    office.run(
        &["--sim", "--json"]
            .into_iter()
            .chain(line.split(' '))
            .collect::<Vec<_>>(),
    )
}

#[test]
fn the_camera_identifies_and_verifies_a_no_flash_record_without_its_relief() {
    let office = office();
    sim(&office, "enroll D1 --consent --no-flash").exits(0);
    let lines = sim(&office, "--sim-sitter D1 identify").exits(0).json();
    assert_eq!(
        (&lines[0]["image"], &lines[0]["id"]),
        (&Value::Null, &json!("D1"))
    );
    assert_eq!(
        sim(&office, "verify D1").exits(0).json()[0]["relief"],
        "not_checked"
    );
    // The board would restart, and break the command off, if light 1 came on.
    office
        .run(&["--sim", "verify", "D1", "--sim-fault", "reset@1"])
        .exits(0)
        .says("Relief was not checked");
    office
        .run(&["--sim", "gallery", "show", "D1"])
        .says("(simulated)");
    sim(&office, "--sim-sitter D2 verify D1").exits(3);
}

#[test]
fn verify_passes_the_person_and_no_print_or_screen_of_them() {
    let office = office();
    sim(&office, "enroll D1 --consent").exits(0);
    assert_eq!(
        sim(&office, "verify D1").exits(0).json()[0]["relief"],
        "passed"
    );
    for fake in ["print", "curved-print", "glossy-print", "screen"] {
        let line = &sim(&office, &format!("verify D1 --sim-seat {fake}"))
            .exits(3)
            .json()[0];
        assert!(line["relief"] == "flat" || fake != "print", "{line}");
    }
}

#[test]
fn a_webcam_alone_enrolls_identifies_and_verifies_and_the_record_says_so() {
    let office = office();
    let without_board = |line: &str| {
        sim(
            &office,
            &format!("{line} --no-dome --sim-fault unplug-board"),
        )
    };
    assert_eq!(
        without_board("enroll D1 --consent")
            .exits(0)
            .says("No dome")
            .json()[0]["pictures"],
        1
    );
    assert_eq!(
        sim(&office, "gallery show D1").exits(0).json()[0]["capture"],
        "no_dome"
    );
    assert_eq!(
        without_board("identify --sim-sitter D1").exits(0).json()[0]["id"],
        "D1"
    );
    assert_eq!(
        without_board("verify D1").exits(0).json()[0]["relief"],
        "not_checked"
    );
    without_board("verify D1 --sim-sitter D2").exits(3);
    without_board("enroll D3 --consent --sim-seat empty")
        .exits(3)
        .says("no face");
}

#[test]
fn replay_exits_as_the_sweep_did_and_saves_nothing() {
    let office = office();
    sim(&office, "enroll D1 --record none")
        .exits(3)
        .says("no consent");
    assert!(!office.path("none").exists());
    for (id, fault, code) in [
        ("D1", "blink@9", 0),
        ("D2", "restless", 3),
        ("D3", "stall@4", 1),
    ] {
        let live = sim(
            &office,
            &format!("enroll {id} --consent --record {id} --sim-fault {fault}"),
        )
        .exits(code);
        let elsewhere = Office::new();
        let again = elsewhere
            .run(&["replay", "--json", office.path(id).to_str().unwrap()])
            .exits(code);
        let findings = |ran: &Ran| ran.json().first().map(|line| line["findings"].clone());
        assert_eq!(findings(&live), findings(&again));
        assert!(!elsewhere.path("data").exists());
    }
    sim(&office, "enroll D4 --consent --record D1")
        .exits(1)
        .says("is not empty");
    office
        .run(&["replay", "."])
        .exits(1)
        .says("not a whole recording");
}
