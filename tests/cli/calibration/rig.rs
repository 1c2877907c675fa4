//! The `rig` command.

use super::*;

#[test]
fn the_rig_is_found_here_then_in_the_config_folder_then_built_in() {
    let office = Office::new();
    let check = || {
        office
            .run(&["rig", "check", "--json"])
            .exits(0)
            .json()
            .remove(0)
    };
    assert_eq!(
        check(),
        json!({
            "rig": "the built-in rig", "ok": true, "lights": 9, "calibration": null,
            "checks_liveness": true,
        })
    );
    fs::create_dir_all(office.path("config/ninelight")).unwrap();
    for path in ["config/ninelight/rig.toml", "rig.toml"] {
        fs::write(office.path(path), SHIPPED).unwrap();
        assert!(office.path(check()["rig"].as_str().unwrap()) == office.path(path));
    }
    office
        .run(&["rig", "check", "--rig", "gone.toml"])
        .exits(1)
        .says("cannot read \"gone.toml\"");
}

#[test]
fn check_reports_every_mistake() {
    let office = Office::new();
    let broken = SHIPPED
        .replace("_ms = 334", "_ms = 100")
        .replace("channel = 9", "channel = 8");
    fs::write(office.path("rig.toml"), broken).unwrap();
    office
        .run(&["rig", "check"])
        .exits(1)
        .says("rig.toml, line ")
        .says("seizures")
        .says("already used");
    let report = office
        .run(&["rig", "check", "--json"])
        .exits(1)
        .json()
        .remove(0);
    assert_eq!(keys(&report), "mistakes ok rig");
    assert_eq!(keys(&report["mistakes"][1]), "line problem remedy");
}

#[test]
fn check_warns_of_a_detector_that_is_not_there() {
    let office = Office::new();
    let named = SHIPPED.replace("[recognition]", "[recognition]\ndetector = \"gone.onnx\"");
    fs::write(office.path("rig.toml"), named).unwrap();
    office
        .run(&["rig", "check"])
        .exits(0)
        .says("cannot read the face detector \"gone.onnx\"");
}

#[test]
fn more_lights_than_channels_go_in_and_out_but_drive_no_board() {
    let office = Office::new();
    let row = |n: u8| {
        format!(
            "light-{n:02}.png {:.6} 0.000000 {:.6}\n",
            (f64::from(n) / 10.0).sin(),
            (f64::from(n) / 10.0).cos()
        )
    };
    fs::write(office.path("in.lp"), (1..=12).map(row).collect::<String>()).unwrap();
    let imported = office
        .run(&["rig", "import-lp", "in.lp"])
        .exits(0)
        .says("no count line")
        .says("12 lights");
    assert!(
        imported
            .stdout
            .contains("#   around   degrees from straight up")
    );
    fs::write(office.path("rig.toml"), imported.stdout).unwrap();

    office
        .run(&["rig", "export-lp"])
        .exits(0)
        .says("12\nlight-01.png 0.0998");
    let exported = office.run(&["rig", "export-lp", "--json"]).exits(0).json();
    assert_eq!(
        (exported.len(), keys(&exported[11]).as_str()),
        (12, "channel direction")
    );
    assert!(
        degrees_between(
            &exported[11]["direction"],
            &[1.2f64.sin(), 0.0, 1.2f64.cos()]
        ) < 0.1
    );
    assert_eq!(
        keys(&office.run(&["rig", "import-lp", "in.lp", "--json"]).json()[0]),
        "lights toml warnings"
    );
    for command in [&["rig", "check"], &["doctor", "--sim"]] {
        office
            .run(command)
            .exits(1)
            .says("the rig has 12 lights, but the board has 10 channels");
    }
}

mod real_data {
    use super::*;

    #[test]
    #[ignore = "needs the research data"]
    fn the_real_light_files_go_in_and_out() {
        for (name, count, warning, first) in [
            ("dome-60", 60, "60 lights", [-0.0270679, -0.286359, 0.95774]),
            (
                "count-47-rows-48",
                48,
                "says 47, but there are 48",
                [0.341049, 0.783025, 0.520151],
            ),
            (
                "no-count-no-names",
                60,
                "no count line",
                [0.129535, 0.129535, 0.983078],
            ),
            (
                "windows-paths",
                50,
                "50 lights",
                [-0.015760, 0.196076, 0.980462],
            ),
        ] {
            let office = Office::new();
            let imported = office.run(&["rig", "import-lp", &real_data(&format!("lp/{name}.lp"))]);
            fs::write(
                office.path("rig.toml"),
                imported.exits(0).says(warning).stdout,
            )
            .unwrap();
            let lights = office.run(&["rig", "export-lp", "--json"]).exits(0).json();
            assert_eq!(lights.len(), count);
            assert!(
                degrees_between(&lights[0]["direction"], &first) < 0.15,
                "{name}"
            );
        }
    }
}
