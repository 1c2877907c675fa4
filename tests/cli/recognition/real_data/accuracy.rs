//! The figures in docs/accuracy.md and docs/performance.md, each on people that were not tuned on.

use serde_json::Value;

use crate::support::{Office, real_data};

pub fn eval(set: &str, flags: &str) -> Value {
    let set = real_data(set);
    let args: Vec<&str> = ["--json", "eval", &set]
        .into_iter()
        .chain(flags.split(' '))
        .collect();
    let report = Office::with_models().run(&args).exits(0).json().remove(0);
    eprintln!("eval {set} {flags}: {report}");
    report
}

fn count(report: &Value, figure: &str) -> u64 {
    report
        .pointer(&format!("/{figure}/count"))
        .and_then(Value::as_u64)
        .unwrap()
}

#[track_caller]
pub fn assert_at_most(report: &Value, probes: u64, limits: &[(&str, u64)]) {
    assert_eq!(report["wrong"]["of"], probes);
    for (figure, limit) in limits {
        assert!(
            count(report, figure) <= *limit,
            "{figure} is over {limit}: {report}"
        );
    }
}

const NOT_MATCHED: &str = "enrolled_not_matched";
const STRANGERS: &str = "strangers_matched";

#[test]
#[ignore = "needs the research data sets"]
fn people_come_back_years_later() {
    let labels = real_data("portraits.csv");
    let report = eval(
        "portraits",
        &format!("--half report --disturb none --labels {labels}"),
    );
    assert_at_most(
        &report,
        203,
        &[
            ("wrong", 2),
            (NOT_MATCHED, 6),
            (STRANGERS, 2),
            ("renewals_refused", 3),
            ("impostors_verified", 58),
        ],
    );
    assert!(count(&report, "duplicates_stopped") >= 196, "{report}");
    assert_at_most(&report["by_label"]["gender: F"], 49, &[(NOT_MATCHED, 1)]);
}

#[test]
#[ignore = "needs the research data sets"]
fn among_thousands_the_subspace_costs_the_embedding_nothing() {
    let flags = "--half report --enroll-everyone --disturb none";
    let (both, alone) = (
        eval("lfw", flags),
        eval("lfw", &format!("{flags} --method embedding")),
    );
    let limits = [
        ("missed", count(&alone, "missed")),
        (NOT_MATCHED, count(&alone, NOT_MATCHED)),
        (STRANGERS, 4),
    ];
    assert_at_most(&both, 420, &limits);
    assert_at_most(&both, 420, &[(NOT_MATCHED, 46), ("missed", 35)]);
}

#[test]
#[ignore = "needs the research data sets"]
fn a_sweep_is_recognized_under_any_light_even_if_it_moved() {
    let report = eval("yale-b", "--people 15-29 --disturb both");
    let limits = [
        ("wrong", 0),
        ("missed", 1),
        (NOT_MATCHED, 2),
        (STRANGERS, 8),
        ("strangers_matched_live", 2),
        ("impostors_verified", 14),
    ];
    assert_at_most(&report, 820, &limits);
}

#[test]
#[ignore = "needs the research data sets"]
fn one_picture_is_recognized_under_hard_light_and_with_any_expression() {
    let report = eval("yale-b", "--people 15-29 --disturb probes --one-picture");
    assert_at_most(
        &report,
        940,
        &[
            ("wrong", 4),
            (NOT_MATCHED, 44),
            (STRANGERS, 9),
            ("strangers_matched_live", 2),
        ],
    );
    assert_at_most(
        &eval("yale-a", "--people 9-15 --disturb none"),
        67,
        &[(NOT_MATCHED, 0), (STRANGERS, 0)],
    );
    assert_at_most(
        &eval("london", "--half report --disturb none"),
        51,
        &[(NOT_MATCHED, 0), (STRANGERS, 0)],
    );
}

#[test]
#[ignore = "needs the research data sets"]
fn the_threshold_holds_in_tiny_galleries_and_on_another_camera() {
    let report = eval("yale-b", "--people 15-29 --disturb probes --gallery-size 1");
    assert_at_most(&report, 820, &[(STRANGERS, 8), (NOT_MATCHED, 12)]);
    let report = eval(
        "pie-32/lights",
        "--cropped --people 41-68 --disturb none --gallery-size 2",
    );
    assert_at_most(&report, 560, &[(STRANGERS, 5), (NOT_MATCHED, 5)]);
}

#[test]
#[ignore = "needs the research data sets"]
fn the_shortlist_costs_no_answers_among_a_hundred_thousand() {
    let (faces, padding) = (real_data("yale-b"), real_data("portraits"));
    let args = [
        "--json",
        "bench",
        "--people",
        "100000",
        "--accuracy",
        "--faces",
        &faces,
        "--padding",
        &padding,
    ];
    let report = &Office::with_models().run(&args).exits(0).json()[0];
    #[rustfmt::skip]
    assert_eq!(super::super::keys(report), [
        "accuracy", "baseline_ms", "detector", "embedding", "first_open_ms", "frame_to_decision_ms", "frames", "frames_detected",
        "frames_matched", "memory_gb_per_s", "open_ms", "people", "ratio_to_baseline",
        "resident_bytes_per_person", "scan_gb_per_s", "scan_ms", "stages",
    ]);
    let accuracy = &report["accuracy"];
    eprintln!("bench: {accuracy}");
    let probes = accuracy["wrong"]["of"].as_u64().unwrap();
    assert!(
        probes > 700 && count(accuracy, "shortlisted") * 1000 >= probes * 995,
        "{accuracy}"
    );
    assert_at_most(
        accuracy,
        probes,
        &[("wrong", probes / 200), (STRANGERS, probes / 100)],
    );
    for tail in accuracy["padding"].as_array().unwrap().iter().take(3) {
        assert!(
            (tail["real"].as_f64().unwrap() - tail["invented"].as_f64().unwrap()).abs() < 0.03,
            "{tail}"
        );
    }
}
