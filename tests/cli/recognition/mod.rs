//! Identifying, verifying and evaluating.

mod live;
mod models;
mod pictures;
mod real_data;
mod tuning;

use ninelight::generated_picture;
use serde_json::{Value, json};

use crate::support::Office;

/// An office where generated people 1 and 3 are enrolled from photos, as P1 and P3.
fn office() -> Office {
    let office = Office::practice();
    for seed in [1, 3] {
        generated_picture(seed, 0.0, 0.0)
            .save(office.path("photo.png"))
            .unwrap();
        office
            .run(&[
                "enroll",
                &format!("P{seed}"),
                "--consent",
                "--from",
                "photo.png",
            ])
            .exits(0);
    }
    office
}

fn keys(line: &Value) -> Vec<&str> {
    line.as_object()
        .unwrap()
        .keys()
        .map(String::as_str)
        .collect()
}

#[test]
fn identify_prints_a_line_for_each_picture_in_order() {
    let office = office();
    generated_picture(3, 35.0, 80.0)
        .save(office.path("known.png"))
        .unwrap();
    generated_picture(4, 35.0, 80.0)
        .save(office.path("stranger.png"))
        .unwrap();
    image::GrayImage::new(640, 480)
        .save(office.path("black.png"))
        .unwrap();

    let lines = office
        .run(&[
            "identify",
            "--json",
            "known.png",
            "stranger.png",
            "black.png",
        ])
        .exits(0)
        .json();
    let said: Vec<Value> = lines
        .iter()
        .map(|line| json!([line["image"], line["decision"], line["id"]]))
        .collect();
    assert_eq!(
        said,
        [
            json!(["known.png", "match", "P3"]),
            json!(["stranger.png", "unknown", null]),
            json!(["black.png", "unusable", null])
        ]
    );
    assert_eq!(
        keys(&lines[0]),
        ["candidates", "decision", "id", "image", "threshold"]
    );
    assert_eq!(
        keys(&lines[0]["candidates"][1]),
        ["embedding", "id", "score", "subspace"]
    );
    assert_eq!(keys(&lines[2]), ["decision", "id", "image", "reason"]);

    let lines = office
        .run(&["identify", "--json", "missing.png", "known.png"])
        .exits(1)
        .json();
    assert_eq!(
        (&lines[0]["decision"], &lines[1]["id"]),
        (&json!("unusable"), &json!("P3"))
    );
    for method in ["9pl", "min-gradient", "subspace"] {
        let lines = office
            .run(&[
                "identify",
                "--json",
                "--method",
                method,
                "black.png",
                "photo.png",
            ])
            .exits(0)
            .json();
        assert_eq!(lines[1]["id"], "P3", "{method}");
    }
}

#[test]
fn verify_exits_with_3_for_someone_else_and_is_audited() {
    let office = office();
    generated_picture(1, 30.0, -70.0)
        .save(office.path("now.png"))
        .unwrap();
    let lines = office
        .run(&["verify", "P1", "now.png", "--json"])
        .exits(0)
        .json();
    assert_eq!(
        keys(&lines[0]),
        [
            "candidates",
            "decision",
            "id",
            "image",
            "liveness",
            "not_checked_because",
            "relief",
            "threshold",
            "verified"
        ]
    );
    office
        .run(&["verify", "P3", "now.png"])
        .exits(3)
        .says("P3 is not verified");
    office
        .run(&["verify", "P9", "now.png"])
        .exits(1)
        .says("no one has the id P9");
    let (reader, closed) = std::io::pipe().unwrap();
    drop(reader);
    crate::support::Ran::of(office.command(&["verify", "P3", "now.png"]).stdout(closed)).exits(3);
    let trail = office.run(&["gallery", "audit", "--json"]).exits(0).json();
    assert_eq!(
        trail
            .iter()
            .filter(|entry| entry["action"].as_str().unwrap().contains("verif"))
            .count(),
        3
    );
}

#[test]
fn one_face_under_two_ids_is_ambiguous() {
    let office = office();
    let enroll_as_a_twin = |id| {
        office
            .run(&["enroll", id, "--consent", "--from", "photo.png"])
            .exits(3);
        for case in office.run(&["review", "list", "--json"]).json() {
            let case = case["case"].to_string();
            office
                .run(&["review", "decide", &case, "--different", "--reason=twins"])
                .exits(0);
        }
    };
    enroll_as_a_twin("TWIN");
    generated_picture(3, 20.0, 0.0)
        .save(office.path("now.png"))
        .unwrap();
    let lines = office
        .run(&["identify", "--json", "now.png"])
        .exits(0)
        .json();
    assert_eq!(
        (&lines[0]["decision"], &lines[0]["id"]),
        (&json!("ambiguous"), &Value::Null)
    );
    enroll_as_a_twin("TRIPLET");
    office.run(&["verify", "TWIN", "now.png"]).exits(0);
    let rate = &office
        .run(&["gallery", "false-matches", "--json"])
        .exits(0)
        .json()[0];
    assert_eq!(
        json!([rate["tried"], rate["matched"], rate["holds"]]),
        json!([4, 3, false])
    );
}

#[test]
fn eval_takes_a_folder_for_each_person() {
    let office = Office::new();
    for seed in 1..=3 {
        std::fs::create_dir_all(office.path(&format!("set/{seed}"))).unwrap();
        for polar in [0, 30] {
            generated_picture(seed, polar as f32, 90.0)
                .save(office.path(&format!("set/{seed}/{polar}.bmp")))
                .unwrap();
        }
    }
    let lines = office
        .run(&[
            "eval",
            "set",
            "--json",
            "--disturb",
            "probes",
            "--out",
            "plots",
            "--plot",
            "curves.png",
        ])
        .exits(0)
        .json();
    #[rustfmt::skip]
    assert_eq!(keys(&lines[0]), [
        "dataset", "disturbed", "duplicates_stopped", "enrolled_not_matched", "impostors_verified", "method",
        "missed", "newcomers_stopped", "people", "renewals_refused", "score_at_one_percent",
        "strangers_matched", "strangers_matched_live", "unusable", "wrong", "wrong_by_group",
    ]);
    let wrong = &lines[0]["wrong"];
    assert_eq!(json!([wrong["count"], wrong["of"]]), json!([0, 3]));
    assert!((wrong["interval"][1].as_f64().unwrap() - 0.56).abs() < 0.01);
    for plot in ["plots/misses.png", "curves.png"] {
        assert_eq!(image::open(office.path(plot)).unwrap().width(), 1280);
    }
    office
        .run(&["eval", "plots"])
        .exits(1)
        .says("holds no faces");
}

#[test]
fn bench_leaves_its_people_in_the_gallery_given() {
    let office = Office::new();
    let args = [
        "--gallery",
        "crowd.db",
        "--json",
        "bench",
        "--people",
        "40",
        "--save",
    ];
    let report = &office.run(&args).exits(0).json()[0];
    assert!(report["frames_matched"].as_u64().unwrap() > 50, "{report}");
    let listed = office
        .run(&["--gallery", "crowd.db", "--json", "gallery", "list"])
        .exits(0)
        .json();
    assert_eq!(listed.len(), 40);
}
