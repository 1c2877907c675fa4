//! `devices` and `light`, and the program on its real device paths.

mod emulated_firmware;
mod emulator;
mod flashing;
mod uvc_stand_in;
mod virtual_camera;

use std::fs;

use serde_json::json;
use serialport::{SerialPort, TTYPort};

use crate::support::{Office, shipped_rig};

/// An office whose rig has its board on this port.
fn office_with_port(port: &str) -> Office {
    let office = Office::new();
    let rig = shipped_rig(480).replace("\"/dev/ttyUSB0\"", &format!("{port:?}"));
    assert_ne!(rig, shipped_rig(480));
    fs::write(office.path("rig.toml"), rig).unwrap();
    office
}

#[test]
fn devices_lists_and_probes_as_json() {
    let ran = Office::new().run(&["devices", "--sim", "--probe", "--json"]);
    let port = json!({
        "kind": "port", "name": "/dev/ttyUSB0", "model": "simulated",
        "in_rig": true, "dome": true, "problem": null,
    });
    let mode = json!({"encoding": "YUYV", "width": 640, "height": 480, "fps": 30});
    let camera = json!({
        "kind": "camera", "name": "/dev/video0", "model": "simulated", "problem": null,
        "formats": [mode], "serves": true, "mode": mode,
        "notes": ["it puts only 96 pixels between the eyes, and a license portrait wants 120"],
    });
    assert_eq!(ran.exits(0).json(), [port, camera]);
}

#[test]
fn devices_names_wrong_firmware_and_a_pressed_stop_button() {
    let probe = |fault| Office::new().run(&["devices", "--sim", "--probe", "--sim-fault", fault]);
    probe("wrong-firmware").exits(0).says("firmware flash");
    probe("stop-button").exits(0).says("stop button");
}

#[test]
fn devices_writes_a_sound_rig_with_its_comments_and_never_overwrites_one() {
    let office = office_with_port("/dev/serial/by-id/a \"quoted\" name");
    let write = ["devices", "--sim", "--json", "--write", "new.toml"];
    let told = office.run(&write).exits(0).json();
    assert_eq!(told[2], json!({"kind": "rig", "path": "new.toml"}));
    office.run(&["rig", "check", "--rig", "new.toml"]).exits(0);
    let written = fs::read_to_string(office.path("new.toml")).unwrap();
    assert!(written.contains("quoted"));
    assert_eq!(written.lines().count(), shipped_rig(480).lines().count());

    fs::write(office.path("new.toml"), "calibrated").unwrap();
    office.run(&write).exits(1).says("already exists");
    assert_eq!(fs::read(office.path("new.toml")).unwrap(), b"calibrated");
}

#[test]
fn devices_writes_nothing_when_no_camera_will_serve() {
    let office = Office::new();
    let ran = office.run(&[
        "devices",
        "--sim",
        "--sim-fault",
        "unplug-camera",
        "--write",
        "new.toml",
    ]);
    ran.exits(1)
        .says("will not serve a dome")
        .says("nothing was written");
    assert!(!office.path("new.toml").exists());
}

#[test]
fn devices_works_when_the_rig_is_broken() {
    let office = Office::new();
    fs::write(office.path("rig.toml"), "[board").unwrap();
    office.run(&["devices"]).exits(0).says("without the rig");
}

#[test]
fn light_holds_one_light_and_says_where_it_is() {
    let light = |args: &[&str]| Office::new().run(&[&["light", "--sim"], args].concat());
    let told = light(&["3", "--seconds", "0.1", "--json"]).exits(0).json();
    let expected = [true, false].map(|lit| json!({"channel": 3, "lit": lit}));
    assert_eq!(told, expected);
    light(&["1", "--seconds=0"]).says("beside the lens");
    light(&["10", "--seconds=0"]).says("the backdrop");
    light(&["1", "--sim-fault", "stop-button"])
        .exits(1)
        .says("stop button");
    for wrong in ["0", "11", "-1", "two", "99999999999"] {
        light(&[wrong]).exits(2).says("from 1 to 10");
    }
    for wrong in ["--seconds=-1", "--seconds=NaN", "--seconds=1e99"] {
        light(&["1", wrong]).exits(2).says("up to 600");
    }
}

#[test]
fn light_explains_a_missing_or_busy_port_and_never_falls_back_on_the_simulator() {
    let missing = office_with_port("no-such-port").run(&["light", "1"]);
    missing.exits(1).says("no light board at no-such-port");

    let (_board, port) = TTYPort::pair().unwrap();
    let path = port.name().unwrap();
    let _other_program = serialport::new(&path, 115_200).open().unwrap();
    let busy = office_with_port(&path).run(&["light", "1"]);
    busy.exits(1).says("is busy").says("fuser");
}
