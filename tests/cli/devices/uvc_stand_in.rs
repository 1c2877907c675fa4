//! `devices`, with each camera listing that tests/uvc/play.py plays.

use std::fs;

use serde_json::Value;

use crate::support::{Office, Ran};

fn camera(ran: &Ran) -> Value {
    let mut lines = ran.json().into_iter();
    lines
        .find(|line| line["kind"] == "camera")
        .expect("run .ci/camera")
}

#[test]
#[ignore = "needs the stand-in that .ci/camera builds"]
fn serves_a_dome_in_the_rig_that_is_written() {
    let office = Office::new();
    let camera = camera(
        &office
            .run(&["devices", "--json", "--write", "rig.toml"])
            .exits(0),
    );
    assert_eq!(
        (&camera["serves"], &camera["problem"]),
        (&true.into(), &Value::Null)
    );
    office.run(&["rig", "check"]).exits(0);

    let rig: toml::Table = fs::read_to_string(office.path("rig.toml"))
        .unwrap()
        .parse()
        .unwrap();
    let written = serde_json::to_value(&rig["camera"]).unwrap();
    for key in ["width", "height", "fps"] {
        assert_eq!(written[key], camera["mode"][key]);
    }
    let is_high = |mode: &Value| mode["height"].as_u64() >= Some(600);
    assert_eq!(
        is_high(&written),
        camera["formats"].as_array().unwrap().iter().any(is_high)
    );
    let full_range = std::env::var("UVC_CAMERA").unwrap().contains("full-range");
    assert_eq!(written["full_range"], full_range);
}

#[test]
#[ignore = "needs the stand-in that .ci/camera builds"]
fn is_refused_for_a_dome_with_the_reason_and_nothing_is_written() {
    let office = Office::new();
    office
        .run(&["devices"])
        .exits(0)
        .says("will not serve a dome: the camera's exposure cannot be set");
    let ran = office
        .run(&["devices", "--json", "--write", "rig.toml"])
        .exits(1);
    assert_eq!(camera(&ran)["serves"], false);
    assert!(!office.path("rig.toml").exists());
}
