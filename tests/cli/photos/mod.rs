//! Portraits and old photos.

mod import;
mod portrait;
mod real_data;

use std::fs;

use ninelight::generated_picture;
use serde_json::{Value, json};

use crate::support::{Office, Ran};

/// Runs in the practice gallery, which needs no model.
fn practice(office: &Office, words: &[&str]) -> Ran {
    office.run(&[&["--sim", "--json"], words].concat())
}

fn write_photo(office: &Office, name: &str, seed: u64) {
    let path = office.path(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    generated_picture(seed, 0.0, 0.0).save(path).unwrap();
}

fn column<'a>(lines: &'a [Value], field: &str) -> Vec<&'a str> {
    lines
        .iter()
        .map(|line| line[field].as_str().unwrap_or("-"))
        .collect()
}

/// The names of the checks that a line's portrait fails.
fn failed(line: &Value) -> Vec<&str> {
    let checks = line["checks"].as_array().unwrap().iter();
    checks
        .filter(|one| one["passed"] == false)
        .map(|one| one["check"].as_str().unwrap())
        .collect()
}
