//! The technician's commands: `rig`, `calibrate` and `doctor`.

mod ball_photos;
mod rig;

use std::fs;

use serde_json::{Value, json};

use crate::support::{Office, real_data};

const SHIPPED: &str = include_str!("../../../rig.toml");

/// With a small camera, which is quicker to simulate.
fn office() -> Office {
    let office = Office::new();
    let rig = crate::support::shipped_rig(240);
    fs::write(office.path("rig.toml"), rig.replace("# booth =", "booth =")).unwrap();
    office
}

fn keys(object: &Value) -> String {
    let mut keys: Vec<_> = object.as_object().unwrap().keys().cloned().collect();
    keys.sort();
    keys.join(" ")
}

fn degrees_between(direction: &Value, other: &[f64]) -> f64 {
    let cosine: f64 = (0..3)
        .map(|axis| direction[axis].as_f64().unwrap() * other[axis])
        .sum();
    cosine.min(1.0).acos().to_degrees()
}

#[test]
fn calibration_is_shown_saved_checked_and_undone() {
    let office = office();
    let rig = || fs::read_to_string(office.path("rig.toml")).unwrap();
    let (before, crooked) = (rig(), ["--sim", "--sim-fault", "crooked:1", "--json"]);
    let run = |args: &[&str]| office.run(&[args, &crooked].concat()).exits(0);
    let lights = run(&["calibrate", "sphere"])
        .says("Nothing was saved")
        .json();
    assert_eq!((lights.len(), rig()), (9, before.clone()));
    assert_eq!(
        keys(&lights[8]),
        "channel degrees_off direction intended move"
    );

    let results = run(&["calibrate", "--save"])
        .says("Saved as calibration sim-")
        .json();
    let shapes = [
        "delay_ms settle_ms",
        "black_level gamma light",
        "channel falloff strength",
    ];
    assert_eq!(
        (results.len(), [0, 1, 2].map(|nth| keys(&results[nth]))),
        (20, shapes.map(String::from))
    );
    assert!(rig().contains(run(&["doctor"]).json()[0]["calibration"].as_str().unwrap()));
    office
        .run(&["doctor"])
        .exits(3)
        .says("measured on the simulator");
    // A practice gallery needs no model.
    run(&["gallery", "create", "--gallery", "trial.db"]);
    office
        .run(&["identify", "--gallery", "trial.db"])
        .exits(1)
        .says("would spoil real pictures");

    assert_eq!(
        run(&["calibrate", "undo"]).json(),
        [json!({"rig": "rig.toml", "calibration": null})]
    );
    assert_eq!(rig(), before);
}

#[test]
fn calibration_of_a_faulty_rig_is_refused_and_saves_nothing() {
    let office = office();
    let args = [
        "calibrate",
        "strength",
        "--save",
        "--sim",
        "--sim-fault",
        "dead:3",
    ];
    office.run(&args).exits(3).says("light 3 is dead");
    office
        .run(&["rig", "check"])
        .exits(0)
        .says("not calibrated");
    office
        .run(&["calibrate", "--sim"])
        .exits(1)
        .says("terminal");
}

#[test]
fn the_doctors_report_names_the_fault_and_nobody() {
    let office = office();
    let args = [
        "doctor",
        "--sim",
        "--sim-fault",
        "dim:4",
        "--json",
        "--report",
        "report.json",
    ];
    let checkup = office.run(&args).exits(3).json().remove(0);
    assert_eq!(
        keys(&checkup),
        "calibration checks_liveness complete delay_ms findings healthy lights room_light seconds simulated"
    );
    assert_eq!(
        keys(&checkup["lights"][0]),
        "brightness channel clipped direction falloff"
    );
    let finding = &checkup["findings"][0];
    assert_eq!(keys(finding), "fault lights problem remedy");
    assert_eq!(
        (&finding["fault"], &finding["lights"]),
        (&json!("dim"), &json!([4]))
    );

    let report = fs::read_to_string(office.path("report.json")).unwrap();
    assert!(report.contains("light 4 is dim") && report.contains("\"exposure_ms\""));
    assert!(!report.contains("Window 3") && report.len() < 10_000);
}

#[test]
fn the_simulator_is_never_a_fallback() {
    let office = office();
    let rig = SHIPPED.replace("/dev/ttyUSB0", "no-such-port");
    fs::write(office.path("rig.toml"), rig).unwrap();
    office
        .run(&["doctor"])
        .exits(3)
        .says("no light board at no-such-port");
    office
        .run(&["doctor", "--sim-fault", "dead:3"])
        .exits(1)
        .says("add --sim");
    office
        .run(&["doctor", "--sim", "--sim-fault", "list"])
        .exits(2)
        .says("swapped:2,5");
}

#[test]
fn a_wide_lens_is_cropped_by_calibration_and_undoing_brings_the_frame_back() {
    let office = Office::new();
    let before = crate::support::shipped_rig(480);
    fs::write(office.path("rig.toml"), &before).unwrap();
    let run = |args: &[&str]| office.run(&[args, &["--sim", "--sim-fault", "wide-lens"]].concat());
    run(&["doctor"]).exits(3).says("crops the picture to fit");
    let told = run(&["calibrate", "sphere", "--save", "--json"])
        .exits(0)
        .json();
    assert_eq!(keys(&told[9]), "crop eye_pixels too_narrow view_mm");
    run(&["doctor"]).exits(0);
    run(&["calibrate", "undo"]).exits(0);
    assert_eq!(fs::read_to_string(office.path("rig.toml")).unwrap(), before);
}
