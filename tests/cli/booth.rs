//! `enroll`, `demo` and `booth`, as a script or a terminal meets them.

use std::fs::{self, File};
use std::io::Read;
use std::process::Stdio;
use std::time::Duration;

use nix::sys::signal::{Signal, kill};
use nix::sys::termios::tcgetattr;
use nix::unistd::Pid;
use serde_json::json;

use crate::support::{Office, Ran, real_data};
use crate::terminal::{pseudo_terminal, start_booth};

/// The shipped rig with a smaller camera.
fn office() -> Office {
    with_small_camera(Office::practice())
}

fn with_small_camera(office: Office) -> Office {
    fs::write(office.path("rig.toml"), crate::support::shipped_rig(240)).unwrap();
    office
}

fn enroll(office: &Office, line: &str) -> Ran {
    let args: Vec<&str> = ["enroll", "--consent", "--json"]
        .into_iter()
        .chain(line.split(' '))
        .collect();
    office.run(&args)
}

#[test]
fn the_headless_demo_passes_and_leaves_nothing_behind() {
    let office = with_small_camera(Office::new());
    let lines = office
        .run(&["demo", "--headless", "--json"])
        .exits(0)
        .json();
    let steps: Vec<_> = lines
        .iter()
        .map(|line| line["step"].as_str().unwrap())
        .collect();
    assert_eq!(
        steps,
        [&["enroll"; 4][..], &["recognize"; 5], &["done"]].concat()
    );
    assert_eq!(
        (&lines[0]["id"], &lines[0]["pictures"]),
        (&json!("SIM-1"), &json!(9))
    );
    let outcome = |nth: usize| {
        json!(["sitter", "stranger", "decision", "id", "right"].map(|key| &lines[nth][key]))
    };
    assert_eq!(outcome(4), json!(["SIM-1", false, "match", "SIM-1", true]));
    assert_eq!(outcome(8), json!(["SIM-5", true, "unknown", null, true]));
    assert!(!office.path("data").exists() && !office.path("config").exists());
}

#[test]
fn the_headless_demo_fails_when_something_goes_wrong() {
    let demo = |flag, value| office().run(&["demo", "--headless", flag, value]).exits(1);
    demo("--sim-fault", "stall@3").says("stopped sending frames");
    demo("--sim-sitter", "someone else").says("WRONG");
    demo("--replay", ".").says("fewer than two Yale B people");
}

#[test]
fn a_sweep_is_saved_as_pictures_and_every_form_of_from_reads_it_back() {
    let office = office();
    let mut lines = enroll(&office, "A --sim --name Zoë --save-sweep sweep")
        .exits(0)
        .json();
    let enrolled = json!({
        "id": "A", "outcome": "enrolled", "enrolled": true, "enrollment": 1, "cases": [], "waived": [],
        "liveness": "passed", "failed_checks": ["eye_distance"], "findings": [],
        "replaced": false, "pictures": 9,
    });
    assert!(lines[0].as_object_mut().unwrap().remove("checks").is_some());
    assert_eq!(lines, [enrolled]);
    enroll(&office, "B --sim --save-sweep sweep")
        .exits(1)
        .says("is not empty");

    let renewed_from = |path: &str| {
        let line = &enroll(&office, &format!("A --replace --from {path}"))
            .exits(0)
            .json()[0];
        assert_eq!(line["replaced"], true);
        line["pictures"].as_u64().unwrap()
    };
    assert_eq!(
        ["sweep", "sweep/sweep.lp", "sweep/light-01.png"].map(renewed_from),
        [9, 9, 1]
    );
    fs::rename(office.path("sweep/light-09.png"), office.path("9.png")).unwrap();
    enroll(&office, "B --from sweep")
        .exits(1)
        .says("light-09.png");
    fs::remove_file(office.path("sweep/sweep.lp")).unwrap();
    enroll(&office, "B --from sweep")
        .exits(1)
        .says("holds 8 pictures and the rig has 9 lights");
    fs::rename(office.path("9.png"), office.path("sweep/light-9.png")).unwrap();
    assert_eq!(renewed_from("sweep"), 9);

    let refusal = |line| enroll(&office, line).exits(3).json().remove(0);
    assert_eq!(refusal("A --from sweep")["refusal"], "id_in_use");
    let duplicate = refusal("B --from sweep");
    assert_eq!(
        (&duplicate["refusal"], &duplicate["duplicate"]["id"]),
        (&json!("duplicate"), &json!("A"))
    );
    assert_eq!(
        refusal("A --replace --sim --no-flash --sim-sitter C")["refusal"],
        "not_verified"
    );
    let case = duplicate["case"].to_string();
    office
        .run(&["review", "show", &case, "--out", "faces.png"])
        .exits(0);
    enroll(&office, "B --from sweep --override twins")
        .exits(3)
        .says("no card may be printed");
    office.run(&["gallery", "show", "B"]).exits(0).says("twins");
    office.run(&["gallery", "show", "A"]).exits(0).says("Zoë");
}

#[test]
fn a_failed_check_exits_with_3_until_it_is_overridden() {
    let office = office();
    let empty_seat = "A --sim --no-flash --sim-seat empty";
    let message = "no face found: face the camera, inside the guide";
    let refused = json!({
        "id": "A", "enrolled": false, "refusal": "failed_check", "reason": message,
        "outcome": "refused", "enrollment": null, "cases": [], "waived": [],
        "liveness": "not_checked", "not_checked_because": "no face was found", "failed_checks": [],
        "findings": [{"check": "no_face", "light": null, "refuses": true, "message": message}],
    });
    assert_eq!(enroll(&office, empty_seat).exits(3).json(), [refused]);
    let blurred = "A --sim --no-flash --sim-fault blur";
    enroll(&office, blurred).exits(3).says("check the focus");
    enroll(&office, &format!("{blurred} --override tremor")).exits(0);
}

#[test]
fn nothing_is_opened_without_consent_and_bad_input_is_named() {
    let office = office();
    let refused = office
        .run(&["enroll", "A", "--json"])
        .exits(3)
        .says("--consent");
    assert_eq!(refused.json()[0]["refusal"], "no_consent");
    enroll(&office, "A --cropped").exits(2);
    enroll(&office, "A --from absent.png")
        .exits(1)
        .says("absent.png");
    image::GrayImage::new(168, 192)
        .save(office.path("black.png"))
        .unwrap();
    enroll(&office, "A --from black.png --cropped --override anyway")
        .exits(3)
        .says("blank or black");
    assert_eq!(office.run(&["gallery", "list", "--json"]).stdout, "");
}

#[test]
fn a_signal_in_mid_sweep_saves_nothing() {
    let office = office();
    let mut command = office.command(&["enroll", "A", "--consent", "--sim"]);
    let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
    // It says that it is simulating once it has begun to catch signals.
    let mut said = child.stderr.take().unwrap();
    said.read_exact(&mut [0]).unwrap();
    std::thread::sleep(Duration::from_secs(1));
    kill(Pid::from_raw(child.id() as i32), Signal::SIGTERM).unwrap();
    assert!(
        std::io::read_to_string(said)
            .unwrap()
            .contains("nothing was saved")
    );
    assert_eq!(child.wait().unwrap().code(), Some(1));
    assert_eq!(office.run(&["gallery", "list", "--json"]).stdout, "");
}

#[test]
fn the_screens_need_a_terminal_and_say_what_does_not() {
    office().run(&["demo"]).exits(1).says("demo --headless");
    office().run(&["booth", "--sim"]).exits(1).says("terminal");
}

#[test]
fn the_booth_sends_no_color_when_asked_and_restores_the_terminal_on_a_signal() {
    let terminal = pseudo_terminal();
    let (office, before) = (office(), tcgetattr(&terminal.master).unwrap());
    let mut child = start_booth(&office, &[], terminal.slave);

    let (mut screen, mut sent, mut chunk) = (File::from(terminal.master), Vec::new(), [0; 4096]);
    while !String::from_utf8_lossy(&sent).contains("UNKNOWN") {
        let length = screen.read(&mut chunk).unwrap();
        sent.extend(&chunk[..length]);
    }
    assert_ne!(tcgetattr(&screen).unwrap(), before);
    kill(Pid::from_raw(child.id() as i32), Signal::SIGTERM).unwrap();
    // A terminal whose program has ended gives an error, not an end of file.
    let _ = screen.read_to_end(&mut sent);
    assert!(child.wait().unwrap().success());
    assert_eq!(tcgetattr(&screen).unwrap(), before);
    let sent = String::from_utf8_lossy(&sent);
    assert!(sent.contains("\x1b[?1049l") && !sent.contains("38;"));
}

mod real_data {
    use super::*;

    #[test]
    #[ignore = "needs ../shared/data"]
    fn the_headless_demo_passes_with_real_faces() {
        let demo =
            Office::with_models().run(&["demo", "--headless", "--replay", &real_data("yale-b")]);
        demo.exits(0).says("matched yaleB04");
    }

    #[test]
    #[ignore = "needs ../shared/data"]
    fn every_ordinary_photo_of_yale_a_enrolls_and_none_is_a_false_duplicate() {
        let office = Office::with_models();
        for subject in 1..=15 {
            let photo = real_data(&format!("yale-a/subject{subject:02}.normal"));
            let mut command = office.command(&[
                "enroll",
                &subject.to_string(),
                "--consent",
                "--from",
                &photo,
            ]);
            Ran::of(&mut command).exits(0);
        }
    }
}
