//! The technician's commands: `rig`, `calibrate` and `doctor`.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Office, real_data};

const SHIPPED: &str = include_str!("../../rig.toml");

/// With a small camera, which is quicker to simulate.
fn office() -> Office {
    let office = Office::new();
    let rig = SHIPPED.replace("= 640", "= 320").replace("= 480", "= 240");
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
        json!({"rig": "the built-in rig", "ok": true, "lights": 9, "calibration": null})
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
        "calibration complete delay_ms findings healthy lights room_light seconds simulated"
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

/// A dark ball of radius 60 at (90, 80) on gray, with a glint at an offset from its center.
fn draw_ball(office: &Office, name: &str, glint: Option<(f32, f32)>) {
    let picture = image::GrayImage::from_fn(200, 160, |x, y| {
        let (x, y) = (x as f32 - 89.5, y as f32 - 79.5);
        let glow = glint.map_or(0.0, |at| (3.5 - (x - at.0).hypot(y - at.1)).clamp(0.0, 1.0));
        [(30.0 + 225.0 * glow + 90.0 * (x.hypot(y) - 59.5).clamp(0.0, 1.0)) as u8].into()
    });
    picture.save(office.path(name)).unwrap();
}

#[test]
fn directions_come_from_pictures_in_natural_order() {
    let office = Office::new();
    let sphere = |more: &[&str]| {
        office.run(&[&["calibrate", "sphere", "--json", "--from", "."], more].concat())
    };
    sphere(&[]).exits(1).says("holds 0 pictures");
    draw_ball(&office, "2.png", Some((30.0, 0.0)));
    draw_ball(&office, "10.png", Some((0.0, -30.0)));
    for circle in [&[][..], &["--circle", "90,80,60"]] {
        let lights = sphere(circle).exits(0).json();
        assert_eq!(
            (lights.len(), keys(&lights[0]).as_str()),
            (2, "direction image")
        );
        assert!(
            degrees_between(&lights[0]["direction"], &[0.866025, 0.0, 0.5]) < 0.7,
            "{lights:?}"
        );
        assert!(
            degrees_between(&lights[1]["direction"], &[0.0, 0.866025, 0.5]) < 0.7,
            "{lights:?}"
        );
    }
    sphere(&["--circle", "900,80,60"]).exits(1).says("200x160");
    sphere(&["--circle", "90,80,nan"]).exits(2);
    draw_ball(&office, "11.png", None);
    sphere(&[]).exits(1).says("11.png\" shows no glint");
}

#[test]
fn a_window_in_the_ball_is_never_taken_for_a_light() {
    let office = Office::new();
    let sphere = || {
        office.run(&[
            "calibrate",
            "sphere",
            "--json",
            "--from",
            ".",
            "--circle",
            "90,80,60",
        ])
    };
    let draw = |name: &str, glint| {
        draw_ball(&office, name, glint);
        let mut picture = image::open(office.path(name)).unwrap().into_luma8();
        (0..144).for_each(|at| picture.put_pixel(60 + at % 12, 95 + at / 12, [255].into()));
        picture.save(office.path(name)).unwrap();
    };
    draw("1.png", Some((30.0, 0.0)));
    sphere()
        .exits(1)
        .says("cannot be told from its light's glint");
    draw("2.png", Some((0.0, -30.0)));
    let lights = sphere().exits(0).json();
    assert!(degrees_between(&lights[0]["direction"], &[0.866025, 0.0, 0.5]) < 0.7);
    assert!(degrees_between(&lights[1]["direction"], &[0.0, 0.866025, 0.5]) < 0.7);
    draw("3.png", None);
    sphere().exits(1).says("3.png\" shows no glint");
    // Half of this one's glint is in the window.
    draw("3.png", Some((-17.0, 20.0)));
    sphere()
        .exits(1)
        .says("3.png\" shows another bright reflection");
}

mod real_data {
    use super::*;

    #[test]
    #[ignore = "needs the research data"]
    fn a_misfire_is_named_and_a_window_changes_nothing() {
        let sphere = |name: &str| {
            let folder = real_data(&format!("awkward/ball-{name}"));
            Office::new().run(&[
                "calibrate",
                "sphere",
                "--json",
                "--from",
                &folder,
                "--circle",
                "200,200,150",
            ])
        };
        sphere("misfire").exits(1).says("3.png\" shows no glint");
        let good = sphere("good").exits(0).json();
        assert_eq!((good.len(), sphere("window").exits(0).json()), (6, good));
    }

    #[test]
    #[ignore = "needs the research data"]
    fn every_direction_on_the_real_balls_is_within_one_and_a_half_degrees() {
        for (ball, circle) in [
            ("ball-1", "535.9,478.0,421.1"),
            ("ball-2", "472.3,464.9,417.5"),
        ] {
            let folder = real_data(&format!("mirror-ball/{ball}"));
            let listed = fs::read_to_string(format!("{folder}-directions.txt")).unwrap();
            let listed: Vec<f64> = listed
                .split_whitespace()
                .map(|n| n.parse().unwrap())
                .collect();
            for circle in [&[][..], &["--circle", circle]] {
                let args = [
                    &["calibrate", "sphere", "--json", "--from", &folder],
                    circle,
                ]
                .concat();
                let lights = Office::new().run(&args).exits(0).json();
                let errors = lights.iter().zip(listed.chunks(3));
                let worst = errors
                    .map(|(light, listed)| degrees_between(&light["direction"], listed))
                    .fold(0.0, f64::max);
                println!("{ball} {circle:?}: worst {worst:.2} degrees");
                assert!(
                    lights.len() == 12 && worst < 1.5,
                    "{ball} {circle:?}: {worst}"
                );
            }
        }
    }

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
