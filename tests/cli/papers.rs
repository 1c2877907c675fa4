//! `inspect`, `design`, and the papers' tables under `eval --paper`.

use std::path::Path;

use serde_json::{Value, json};

use crate::support::{Office, real_data};

/// Writes a bumpy dome with a pattern of its own, lit from `toward`, as a face crop.
fn write_crop(path: &Path, person: usize, toward: [f32; 3]) {
    let crop = image::GrayImage::from_fn(84, 96, |x, y| {
        let (right, up) = ((x as f32 - 42.0) / 70.0, (48.0 - y as f32) / 80.0);
        let facing =
            right * toward[0] + up * toward[1] + (1.0 - right * right - up * up).sqrt() * toward[2];
        let pattern = (x as f32 * (0.3 + 0.1 * person as f32)).sin()
            * (y as f32 * (0.7 - 0.1 * person as f32)).sin();
        [(facing.max(0.0) * (150.0 + 60.0 * pattern)) as u8].into()
    });
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    crop.save(path).unwrap();
}

/// A folder named like Yale B's, with 35 flashes a person.
fn write_yale(office: &Office, people: usize) {
    for person in 0..people {
        for azimuth in [-70, -40, -15, 0, 15, 40, 70] {
            for elevation in [-35, -15, 0, 15, 45] {
                let (a, e) = (
                    (azimuth as f32).to_radians(),
                    (elevation as f32).to_radians(),
                );
                let name = format!(
                    "yale/yaleB0{person}/yaleB0{person}_P00A{azimuth:+04}E{elevation:+03}.png"
                );
                write_crop(
                    &office.path(&name),
                    person,
                    [-a.sin() * e.cos(), e.sin(), a.cos() * e.cos()],
                );
            }
        }
    }
}

fn enroll(office: &Office, id: &str, from: &str) {
    office
        .run(&[
            "enroll",
            id,
            "--consent",
            "--cropped",
            "--from",
            from,
            "--override",
            "a test pattern",
        ])
        .exits(0);
}

fn keys(object: &Value) -> String {
    let mut keys: Vec<&str> = object
        .as_object()
        .unwrap()
        .keys()
        .map(String::as_str)
        .collect();
    keys.sort_unstable();
    keys.join(" ")
}

fn percent(count: &Value) -> f64 {
    100.0 * count["count"].as_f64().unwrap() / count["of"].as_f64().unwrap()
}

#[track_caller]
fn assert_drawn(path: &Path) {
    let page = image::open(path).unwrap().to_luma8();
    assert!(
        page.iter().filter(|&&gray| gray < 200).count() > 2000,
        "{path:?} is blank"
    );
}

#[test]
fn design_prints_a_valid_rig_that_keeps_and_avoids_what_it_was_told_to() {
    let office = Office::new();
    let args = "design --person 3 --lights 5 --keep 2,9 --avoid 90,180,60 --out plots";
    let ran = office
        .run(&args.split(' ').collect::<Vec<_>>())
        .exits(0)
        .says("Equation 9")
        .says("current");
    std::fs::write(office.path("new.toml"), &ran.stdout).unwrap();
    office
        .run(&["rig", "check", "--rig", "new.toml"])
        .exits(0)
        .says("5 lights");
    assert!(
        ran.stdout.contains("channel = 2\npolar = 68\naround = 90"),
        "{}",
        ran.stdout
    );
    assert!(
        ran.stdout.contains("polar = 51\naround = 67"),
        "{}",
        ran.stdout
    );
    assert_drawn(&office.path("plots/lights.png"));

    let report = &office
        .run(&format!("{args} --json").split(' ').collect::<Vec<_>>())
        .exits(0)
        .json()[0];
    assert_eq!(
        keys(report),
        "current designed designed_from lights pattern rig scored_on"
    );
    assert_eq!(keys(&report["designed"]), "mean_distance people wrong");
    assert_eq!(
        keys(&report["pattern"]),
        "above_or_below degrees_from_paper first_polar inner sides"
    );
    assert_eq!(keys(&report["lights"][1]), "channel direction kept");
    assert_eq!(report["lights"][1]["kept"], true);
    let height = |light: &Value| light["direction"][1].as_f64().unwrap();
    assert!(
        report["lights"]
            .as_array()
            .unwrap()
            .iter()
            .all(|light| height(light) > -0.5)
    );
    let distance = |rig: &str| report[rig]["mean_distance"].as_f64().unwrap();
    assert!(
        distance("designed") > distance("current"),
        "five lights span less than nine"
    );
}

#[test]
fn design_says_what_is_wrong_with_a_request() {
    let office = Office::new();
    for (args, code, words) in [
        ("--lights 11", 2, "1..=10"),
        ("--avoid 85,20", 2, "as in 85,-137,25"),
        ("--avoid 85,nan,5", 2, "as in 85,-137,25"),
        ("--avoid 200,0,5", 2, "polar runs from 0 to 180"),
        ("--avoid 0,0,90", 1, "avoid less"),
        ("--keep 10", 1, "no light on channel 10"),
        ("--keep 1,2,3 --lights 2", 1, "keep fewer"),
        ("--person Ada", 1, "--from-gallery"),
        ("--from-gallery", 1, "no one enrolled"),
        (".", 1, "is not Yale B"),
    ] {
        let args: Vec<&str> = ["design"].into_iter().chain(args.split(' ')).collect();
        assert_eq!(office.run(&args).exits(code).says(words).stdout, "");
    }
}

#[test]
fn a_swept_person_can_be_inspected_and_designed_for() {
    let office = Office::practice();
    write_yale(&office, 1);
    enroll(&office, "D1", "yale/yaleB00");
    let ran = office
        .run(&[
            "inspect", "D1", "--out", "model", "--light", "40,-90", "--json",
        ])
        .exits(0);
    let files = [
        "frames",
        "basis",
        "shape",
        "harmonics",
        "relit",
        "reflectance",
    ]
    .map(|name| format!("model/{name}.png"));
    assert_eq!(
        ran.json(),
        [json!({"id": "D1", "files": files, "skipped": []})]
    );
    files
        .iter()
        .for_each(|file| assert_drawn(&office.path(file)));
    office
        .run(&["gallery", "audit"])
        .exits(0)
        .says("model pictures");
    office
        .run(&["design", "--from-gallery", "--lights", "3"])
        .exits(0)
        .says("one person");
}

#[test]
fn inspect_says_what_one_photo_cannot_give() {
    let office = Office::practice();
    write_crop(&office.path("photo.png"), 0, [0.0, 0.0, 1.0]);
    enroll(&office, "D1", "photo.png");
    let ran = office
        .run(&["inspect", "D1", "--out", "model"])
        .exits(0)
        .says("three lights or more");
    assert_eq!(ran.stdout, "model/frames.png\nmodel/basis.png\n");
    office
        .run(&["inspect", "D2", "--out", "other"])
        .exits(1)
        .says("D2");
    assert!(!office.path("other").exists());
    office
        .run(&["inspect", "D1", "--out", "photo.png"])
        .exits(1)
        .says("cannot write");
}

#[test]
fn each_table_keeps_its_json_and_refuses_the_wrong_data_set() {
    let office = Office::new();
    write_yale(&office, 2);
    for name in [
        "illum/a/f11",
        "illum/a/f02",
        "illum/b/F11",
        "Lights/a/f11",
        "Lights/b/f11",
        "Lights/b/f03",
    ] {
        write_crop(
            &office.path(&format!("pie/{name}.png")),
            usize::from(name.contains("/b/")),
            [0.0, 0.0, 1.0],
        );
    }
    let rows = |dir, paper| {
        office
            .run(&["eval", dir, "--paper", paper, "--out", "plots", "--json"])
            .exits(0)
            .json()
    };
    assert_eq!(
        keys(&rows("yale", "methods")[0]),
        "method paper_percent wrong"
    );
    let dimensions = rows("yale", "dimensions");
    assert_eq!(
        keys(&dimensions[0]),
        "default_not_matched default_wrong lights real_9pl_wrong rendered_9pl_wrong"
    );
    assert_eq!(
        keys(&dimensions[9]),
        "dead_light default_not_matched default_wrong real_9pl_wrong"
    );
    assert_eq!(
        keys(&rows("yale", "derivatives")[0]),
        "kurtosis lighting percent_near_zero pictures standard_deviation"
    );
    let min = json!({"set": "illum", "measure": "min", "wrong": {"count": 0, "of": 1}, "paper_percent": 9.6});
    assert_eq!(rows("pie", "measures")[2], min);
    assert_drawn(&office.path("plots/dimensions.png"));
    assert_drawn(&office.path("plots/derivatives.png"));

    office
        .run(&["eval", "pie", "--paper", "methods"])
        .exits(1)
        .says("is not Yale B");
    office
        .run(&["eval", "yale", "--paper", "measures"])
        .exits(1)
        .says("is not PIE");
    std::fs::remove_file(office.path("pie/illum/a/f11.png")).unwrap();
    office
        .run(&["eval", "pie", "--paper", "measures"])
        .exits(1)
        .says("no picture f11");
}

/// Holds the figures in docs/methods.md.
mod real_data {
    use super::*;

    fn rows(office: &Office, folder: &str, paper: &str) -> Vec<Value> {
        office
            .run(&["eval", folder, "--paper", paper, "--json"])
            .exits(0)
            .json()
    }

    #[test]
    #[ignore = "needs ../shared/data"]
    fn table_1_ranks_the_methods_as_the_first_paper_does() {
        let rows = rows(&Office::new(), &real_data("yale-b"), "methods");
        let expected = [
            ("correlation", 35.0..38.0),
            ("correlation, not normalized", 64.0..67.0),
            ("eigenfaces", 46.0..50.0),
            ("eigenfaces without the first 3", 55.0..59.0),
            ("3-D linear subspace", 2.0..3.0),
            ("cones, attached shadows", 2.0..3.0),
            ("cones, cast shadows", 0.0..0.1),
            ("harmonic subspace", 0.0..0.1),
            ("9PL, rendered", 0.0..0.1),
            ("9PL, real", 0.0..1.3),
            ("ninelight's subspace", 0.0..0.1),
        ];
        assert_eq!(rows.len(), expected.len());
        for (row, (method, subset_4)) in rows.iter().zip(expected) {
            assert_eq!(
                (&row["method"], percent(&row["wrong"][0])),
                (&json!(method), 0.0)
            );
            assert!(subset_4.contains(&percent(&row["wrong"][2])), "{row}");
        }
        let probes = |row: &Value| [0, 1, 2].map(|nth| row["wrong"][nth]["of"].as_u64().unwrap());
        assert_eq!(
            (probes(&rows[0]), probes(&rows[9])),
            ([190, 120, 140], [180, 120, 80])
        );
    }

    #[test]
    #[ignore = "needs ../shared/data"]
    fn error_falls_with_more_lights_and_a_lone_light_costs_more_than_one_with_neighbors() {
        let office = Office::new();
        for person in (15..23).map(|number| format!("yaleB{number}")) {
            std::os::unix::fs::symlink(
                real_data(&format!("yale-b/{person}")),
                office.path(&person),
            )
            .unwrap();
        }
        let rows = rows(&office, ".", "dimensions");
        let (first, dead) = rows.split_at(9);
        for column in ["rendered_9pl_wrong", "real_9pl_wrong"] {
            let [one, five, nine] = [0, 4, 8].map(|nth| percent(&first[nth][column]));
            assert!(
                one > 10.0 && five < 0.5 * one && nine <= 1.0,
                "{column}: {one}, {five}, {nine}"
            );
        }
        let cost = |light: usize| percent(&dead[light]["real_9pl_wrong"]);
        assert!(cost(6) > 2.0 * cost(2), "{dead:?}");
        assert_eq!(percent(&dead[0]["default_wrong"]), 0.0);
    }

    #[test]
    #[ignore = "needs ../shared/data"]
    fn gradients_beat_correlation_on_pie() {
        let rows = rows(&Office::new(), &real_data("pie-32"), "measures");
        let wrong: Vec<_> = rows
            .iter()
            .map(|row| row["wrong"]["count"].as_u64().unwrap())
            .collect();
        assert_eq!(wrong, [488, 2, 0, 0, 5, 32, 0, 0, 0, 0]);
        assert!(rows.iter().all(|row| row["wrong"]["of"] == 68 * 20));
    }

    #[test]
    #[ignore = "needs ../shared/data"]
    fn log_irradiance_on_the_mean_face_has_sparse_derivatives() {
        let rows = rows(&Office::new(), &real_data("yale-b"), "derivatives");
        assert_eq!(rows.len(), 3);
        for (row, (kurtosis, near_zero)) in
            rows.iter().zip([(11.0, 18.0), (54.0, 44.0), (97.0, 65.0)])
        {
            assert!(row["kurtosis"].as_f64().unwrap() > kurtosis, "{row}");
            assert!(
                row["percent_near_zero"].as_f64().unwrap() > near_zero,
                "{row}"
            );
        }
    }

    #[test]
    #[ignore = "needs ../shared/data"]
    fn a_design_from_ten_real_people_has_the_papers_pattern_and_recognizes_the_others() {
        let report = &Office::new()
            .run(&["design", &real_data("yale-b"), "--json"])
            .exits(0)
            .json()[0];
        let pattern =
            ["first_polar", "inner", "sides"].map(|key| report["pattern"][key].as_f64().unwrap());
        assert_eq!(pattern, [0.0, 2.0, 4.0]);
        assert_eq!(report["designed"]["people"], 18);
        assert!(percent(&report["designed"]["wrong"]) < 5.0, "{report}");
    }
}
