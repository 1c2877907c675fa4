//! A gallery's model and its thresholds, with SFace fed in other ways as the other models.

use serde_json::Value;

use super::MODELS;
use crate::support::{Office, Ran, real_data};

fn describe(office: &Office, name: &str, channels: &str, scale: f32) {
    std::os::unix::fs::symlink(real_data(MODELS[1]), office.path(&format!("{name}.onnx"))).ok();
    let text =
        format!("[input]\nchannels = {channels:?}\nlayout = \"NCHW\"\nmean = 0\nscale = {scale}\n");
    std::fs::write(office.path(&format!("{name}.toml")), text).unwrap();
}

/// Imports these of the London people, who sat before one camera.
fn import(office: &Office, people: std::ops::Range<usize>) {
    let labels = std::fs::read_to_string(real_data("london.csv")).unwrap();
    let ids = labels
        .lines()
        .skip(1 + people.start)
        .take(people.len())
        .map(|line| &line[..3]);
    let rows = ids.map(|id| format!("{id},{}\n", real_data(&format!("london/{id}/neutral.jpg"))));
    std::fs::write(
        office.path("list.csv"),
        format!("id,photo\n{}", String::from_iter(rows)),
    )
    .unwrap();
    office.run(&["gallery", "import", "list.csv", "--consent"]);
}

fn trail(office: &Office) -> Vec<Value> {
    office.run(&["gallery", "audit", "--json"]).exits(0).json()
}

fn entries(office: &Office, action: &str, start: &str) -> usize {
    let is_it = |entry: &Value| {
        entry["action"] == action && entry["detail"].as_str().unwrap_or("").starts_with(start)
    };
    trail(office).into_iter().filter(is_it).count()
}

#[test]
#[ignore = "needs the research data sets"]
fn a_model_is_changed_only_on_purpose_and_only_for_one_that_tells_people_apart() {
    let office = Office::with_models();
    let smiling = real_data("london/001/smiling.jpg");
    let verify = |model: &str| {
        Ran::of(
            office
                .command(&["verify", "001", &smiling])
                .env("NINELIGHT_EMBEDDING", model),
        )
    };
    let change = |model: &str| office.run(&["gallery", "model", model]);
    describe(&office, "bgr", "BGR", 1.0);
    describe(&office, "dark", "RGB", 1.0 / 255.0);
    import(&office, 0..3);
    change("bgr.onnx").exits(1).says("at least 30");
    import(&office, 3..36);
    office.run(&["report"]).exits(0).says("it assumes");

    verify("bgr.onnx").exits(1).says("gallery model");
    change("dark.onnx").exits(1).says("does not tell");
    std::fs::write(office.path("bare.onnx"), "anything").unwrap();
    change("bare.onnx").exits(1).says("bare.toml");
    assert_eq!(
        entries(&office, "rebuild", "") + entries(&office, "settings", "model"),
        0
    );

    change("bgr.onnx").exits(0).says("The model is bgr.onnx");
    let rebuilt = entries(&office, "rebuild", "");
    assert!(rebuilt >= 30);
    verify("bgr.onnx").exits(0);
    verify("").exits(1).says("gallery model");
    assert_eq!(entries(&office, "rebuild", ""), rebuilt);

    change(&real_data(MODELS[1]))
        .exits(0)
        .says("The model is SFace");
    verify("").exits(0);
    assert_eq!(entries(&office, "settings", "model"), 2);
    office.run(&["gallery", "audit", "--verify"]).exits(0);
}

#[test]
#[ignore = "needs the research data sets"]
fn a_gallery_of_a_hundred_measures_its_impostors_once_and_reports_them() {
    let office = Office::with_models();
    import(&office, 0..102);
    office
        .run(&["identify", &real_data("london/001/smiling.jpg")])
        .exits(0);
    assert_eq!(entries(&office, "settings", "impostors"), 1);
    let report = office.run(&["report", "--json"]).exits(0).json().remove(0);
    let impostors = &report["matching"]["impostors"];
    assert!(impostors["rate"].as_f64().unwrap() <= 0.001, "{report}");
    assert_eq!(impostors["raised_by"], 0.0);
}
