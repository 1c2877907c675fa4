//! What holds for the program and its source as a whole.

use std::path::Path;
use std::process::Stdio;

use crate::support::{Office, Ran};

/// A folder may import from the rows above its own, and from nothing else.
const LAYERS: &[&[&str]] = &[
    &["cause", "runtime"],
    &["rig"],
    &["dome", "camera"],
    &["acquisition"],
    &["capture", "models"],
    &["submission", "calibration"],
    &["import"],
    &["booth"],
    &["sim"],
    &["tui"],
    &["recognizer"],
    &["research"],
    &["cli"],
];

#[test]
fn imports_run_one_way() {
    let layer = |name: &str| LAYERS.iter().position(|row| row.contains(&name));
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut imports = 0;
    for entry in walkdir::WalkDir::new(&source) {
        let path = entry.unwrap().into_path();
        let name = path.strip_prefix(&source).unwrap().to_str().unwrap();
        let for_tests = ["tests", "training.rs", "conformance"]
            .iter()
            .any(|part| name.contains(part));
        if !name.ends_with(".rs") || for_tests || ["lib.rs", "main.rs"].contains(&name) {
            continue;
        }
        let folder = name.split(['/', '.']).next().unwrap();
        let own = layer(folder).unwrap_or_else(|| panic!("{folder} has no place in LAYERS"));
        let text = std::fs::read_to_string(&path).unwrap();
        for import in text
            .split("mod tests {")
            .next()
            .unwrap()
            .split("crate::")
            .skip(1)
        {
            let used = import
                .split(|c: char| !c.is_ascii_lowercase() && c != '_')
                .next()
                .unwrap();
            assert!(
                used == folder || layer(used).is_some_and(|used| used < own),
                "{name} imports crate::{used}"
            );
            imports += 1;
        }
    }
    assert!(imports > 100, "only {imports} imports were seen");
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let office = Office::new();
    for args in [
        &["rig", "export-lp"][..],
        &["completions", "bash"],
        &["--json", "rig", "check"],
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ran = Ran::of(office.command(args).stdout(Stdio::from(writer))).exits(0);
        assert_eq!(ran.stderr, "");
    }
}

#[test]
fn wrong_usage_exits_with_2() {
    let office = Office::new();
    office
        .run(&["identify", "--method", "guess", "a.png"])
        .exits(2)
        .says("9pl, min-gradient");
    office.run(&["bench", "--save"]).exits(2).says("--gallery");
    office.run(&["bench", "--people", "0"]).exits(2);
}

#[test]
fn there_is_a_man_page_for_a_subcommand() {
    let office = Office::new();
    office.run(&["man", "--out", "pages"]).exits(0);
    let page = std::fs::read_to_string(office.path("pages/ninelight-gallery-erase.1")).unwrap();
    assert!(page.contains(r"\-\-yes"), "{page}");
}
