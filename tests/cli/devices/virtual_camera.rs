//! `devices`, among the kernel's `vivid` webcams that .ci/camera provides.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::CommandExt;

use serde_json::json;

use crate::support::{Office, Ran};

#[test]
#[ignore = "needs vivid, which .ci/camera provides"]
fn cameras_are_listed_by_stable_name_with_why_they_will_not_serve() {
    let name = "/dev/v4l/by-id/usb-vivid-video-index0";
    assert!(fs::exists("/sys/module/vivid").unwrap(), "run .ci/camera");
    fs::create_dir_all("/dev/v4l/by-id").unwrap();
    symlink("../../video0", name).unwrap();

    let office = Office::new();
    let ran = office.run(&["devices", "--json", "--write", "rig.toml"]);
    let ran = ran.exits(1).says("no camera will serve");
    let told = ran.json();
    let camera = told.iter().find(|line| line["name"] == name).unwrap();
    // vivid stops short of 30 frames a second at this size.
    let nearest = json!({"encoding": "YUYV", "width": 640, "height": 480, "fps": 25});
    assert!(camera["formats"].as_array().unwrap().contains(&nearest));
    assert!(camera["problem"].as_str().unwrap().contains("exposure"));
    assert!(fs::exists("/dev/video9").unwrap() && !ran.stdout.contains("video9"));
    assert!(!office.path("rig.toml").exists());
}

#[test]
#[ignore = "needs vivid, which .ci/camera provides"]
fn a_user_outside_the_device_groups_is_told_how_to_join_them() {
    let office = Office::new();
    fs::set_permissions(office.path("."), PermissionsExt::from_mode(0o755)).unwrap();
    let ran = Ran::of(office.command(&["devices"]).uid(1000).gid(1000));
    let ran = ran.exits(0).says("usermod -aG video");
    ran.says("usermod -aG dialout");
}
