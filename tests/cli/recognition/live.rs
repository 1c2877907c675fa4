//! Recognizing and enrolling from the simulated camera.

use serde_json::{Value, json};

use crate::support::{Office, Ran};

fn office() -> Office {
    let office = Office::new();
    let rig = crate::support::shipped_rig(240);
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
fn the_camera_identifies_and_verifies_a_steady_light_record_only_if_no_check_is_asked_for() {
    let office = office();
    sim(&office, "enroll D1 --consent --no-flash").exits(0);
    let lines = sim(&office, "--sim-sitter D1 identify").exits(0).json();
    assert_eq!(
        (&lines[0]["image"], &lines[0]["id"]),
        (&Value::Null, &json!("D1"))
    );
    let line = &sim(&office, "verify D1").exits(3).json()[0];
    assert_eq!(
        [
            &line["verified"],
            &line["id"],
            &line["liveness"],
            &line["relief"]
        ],
        [
            &json!(false),
            &json!("D1"),
            &json!("not_checked"),
            &json!("not_checked")
        ]
    );
    sim(&office, "verify D1 --sim-seat print").exits(3);
    // The board would restart, and break the command off, if light 5 came on.
    office
        .run(&[
            "--sim",
            "verify",
            "D1",
            "--no-flash",
            "--sim-fault",
            "reset@5",
        ])
        .exits(0)
        .says("Liveness was not checked");
    office
        .run(&["--sim", "gallery", "show", "D1"])
        .says("(simulated)");
    sim(&office, "--sim-sitter D2 verify D1 --no-flash").exits(3);
}

#[test]
fn verify_passes_the_person_and_no_print_or_screen_of_them() {
    let office = office();
    sim(&office, "enroll D1 --consent").exits(0);
    assert_eq!(
        sim(&office, "verify D1").exits(0).json()[0]["relief"],
        "passed"
    );
    assert_eq!(
        sim(&office, "verify D1 --gentle").exits(0).json()[0]["liveness"],
        "passed"
    );
    for (fake, attack) in [
        ("crumpled-print", "print"),
        ("screen", "screen"),
        ("replay", "replay"),
    ] {
        let line = &sim(&office, &format!("verify D1 --sim-seat {fake}"))
            .exits(3)
            .json()[0];
        assert_eq!(
            [&line["liveness"], &line["attack"], &line["relief"]],
            ["failed", attack, "flat"]
        );
    }
}

#[test]
fn no_to_flashes_is_obeyed_until_the_person_says_otherwise() {
    let office = office();
    let line = |words: &str, code| sim(&office, words).exits(code).json().remove(0);
    let refused = line("enroll D1 --consent --gentle --sim-seat print", 3);
    assert_eq!(
        [&refused["liveness"], &refused["attack"]],
        ["failed", "print"]
    );
    assert_eq!(
        line("enroll D1 --consent --gentle", 0)["liveness"],
        "passed"
    );
    // The gentle check leaves light 9 out, and the board would restart if a sweep lit it.
    assert_eq!(
        line("verify D1 --sim-fault reset@9", 0)["liveness"],
        "passed"
    );

    let steady = line("enroll D1 --consent --replace --no-flash", 0);
    assert_eq!(steady["liveness"], "not_checked");
    let renewal = "enroll D1 --consent --replace --sim-fault reset@5";
    assert_eq!(line(renewal, 0)["pictures"], 1);
    line("verify D1 --gentle --sim-fault reset@5", 3);

    sim(&office, "gallery edit D1 --lighting flashes").exits(0);
    assert_eq!(line("enroll D1 --consent --replace", 0)["pictures"], 9);
    assert_eq!(line("gallery show D1", 0)["liveness"], "passed");
}

#[test]
fn a_saved_sweep_passes_in_its_own_order_only_and_each_sweep_has_another() {
    let office = office();
    let seeds = ["A", "B"].map(|id| {
        let line = format!("--sim enroll {id} --consent --record {id} --save-sweep {id}-sweep");
        let mut command = office.command(&line.split(' ').collect::<Vec<_>>());
        // Whatever the verdict, the recording is written.
        command.env_remove("NINELIGHT_SIM_SEED").output().unwrap();
        let index = std::fs::read(office.path(id).join("recording.json")).unwrap();
        serde_json::from_slice::<Value>(&index).unwrap()["seed"]
            .as_u64()
            .unwrap()
    });
    assert_ne!(seeds[0], seeds[1]);

    sim(&office, "enroll D1 --consent --save-sweep sweep").exits(0);
    let verdict = |code| sim(&office, "liveness sweep").exits(code).json().remove(0);
    assert_eq!(verdict(0)["liveness"], "passed");
    let picture = |name: &str| office.path("sweep").join(format!("light-{name}.png"));
    for (from, to) in [("02", "xx"), ("05", "02"), ("xx", "05")] {
        std::fs::rename(picture(from), picture(to)).unwrap();
    }
    assert_eq!(verdict(3)["attack"], "replay");
    std::fs::remove_file(office.path("sweep").join("sweep.lp")).unwrap();
    std::fs::remove_file(picture("09")).unwrap();
    assert_eq!(verdict(3)["liveness"], "not_checked");
}

#[test]
fn rig_check_and_doctor_say_when_the_lights_cannot_check_liveness() {
    let office = office();
    assert_eq!(
        sim(&office, "rig check").exits(0).json()[0]["checks_liveness"],
        true
    );
    let dead = "doctor --sim-fault dead:2 --sim-fault dead:4 --sim-fault dead:5 --sim-fault dead:6";
    let rig = std::fs::read_to_string(office.path("rig.toml")).unwrap();
    sim(&office, dead)
        .exits(3)
        .says("liveness will not be checked");
    let three = &rig[..rig.find("[[light]]\nchannel = 4").unwrap()];
    std::fs::write(office.path("rig.toml"), three).unwrap();
    let checked = sim(&office, "rig check")
        .exits(0)
        .says("liveness will not be checked");
    assert_eq!(checked.json()[0]["checks_liveness"], false);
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
