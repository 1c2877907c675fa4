//! The commands on real faces, with the published models.

mod accuracy;
mod gallery_model;

use std::path::PathBuf;

use serde_json::Value;

use super::models::{FETCHED, breaking_server, fetch_from, served};
use crate::support::{Office, Ran, real_data};
use accuracy::{assert_at_most, eval};

const MODELS: [&str; 2] = [
    "models/face_detection_yunet_2023mar.onnx",
    "models/face_recognition_sface_2021dec_int8bq.onnx",
];

fn identify(office: &Office, pictures: impl IntoIterator<Item = PathBuf>) -> Vec<Value> {
    Ran::of(office.command(&["identify", "--json"]).args(pictures))
        .exits(0)
        .json()
}

fn files(folder: &str) -> Vec<PathBuf> {
    let found = walkdir::WalkDir::new(real_data(folder))
        .sort_by_file_name()
        .into_iter();
    found
        .map(|entry| entry.unwrap().into_path())
        .filter(|path| path.is_file())
        .collect()
}

#[test]
#[ignore = "needs the research data sets"]
fn nine_points_of_light_matches_the_paper_in_eval_and_through_a_gallery() {
    let report = &eval("yale-b", "--method 9pl --people 1-10 --disturb none");
    let subsets = [
        "wrong_by_group/subset 1",
        "wrong_by_group/subset 2",
        "wrong_by_group/subset 3",
    ]
    .map(|subset| (subset, 0));
    assert_at_most(
        report,
        550,
        &[&subsets[..], &[("wrong_by_group/subset 4", 2)]].concat(),
    );

    let office = Office::with_models();
    let mut wrong = 0;
    let people: Vec<String> = (1..=10).map(|number| format!("yaleB{number:02}")).collect();
    for person in &people {
        office
            .run(&[
                "enroll",
                person,
                "--consent",
                "--cropped",
                "--from",
                &real_data(&format!("yale-b/{person}")),
            ])
            .exits(0);
    }
    for person in &people {
        let flashes = files(&format!("yale-b/{person}"))
            .into_iter()
            .filter(|path| path.to_str().unwrap().contains("P00A"));
        let lines = Ran::of(
            office
                .command(&["identify", "--json", "--cropped", "--method", "9pl"])
                .args(flashes),
        )
        .exits(0)
        .json();
        wrong += lines
            .iter()
            .filter(|line| line["candidates"][0]["id"] != *person)
            .count();
    }
    assert_eq!(report["wrong"]["count"], wrong);
}

#[test]
#[ignore = "needs the research data sets"]
fn the_first_real_face_fetches_the_models_which_find_every_dome_frame_and_a_second_face() {
    let office = Office::new();
    let photo = real_data("yale-a/subject01.normal");
    let answers = MODELS.map(|model| ("200 OK", std::fs::read(real_data(model)).unwrap()));
    let (ran, requests) = served(
        &office,
        &["enroll", "A1", "--consent", "--from", &photo],
        answers.into(),
    );
    ran.exits(0).says("Downloading the face embedding");
    assert!(requests[1].starts_with("GET /opencv/face_recognition_sface/resolve/main/face_recognition_sface_2021dec_int8bq.onnx "));
    assert_eq!(
        office.run(&["models", "fetch", "--json"]).exits(0).json()[0]["path"],
        office.path(FETCHED).to_str().unwrap()
    );

    let lines = identify(&office, files("yale-b-uncropped"));
    assert_eq!(
        lines
            .iter()
            .filter(|line| line["decision"] == "unknown")
            .count(),
        24
    );

    // In a corner, a face is beyond the search around the guide.
    let face = |name: &str| {
        image::load_from_memory(&std::fs::read(real_data(name)).unwrap())
            .unwrap()
            .to_luma8()
    };
    let mut frame = image::GrayImage::from_pixel(1000, 750, [255].into());
    image::imageops::replace(&mut frame, &face("yale-a/subject09.normal"), 0, 0);
    frame.save(office.path("corner.png")).unwrap();
    office
        .run(&[
            "enroll",
            "A9",
            "--consent",
            "--from",
            &real_data("yale-a/subject09.happy"),
        ])
        .exits(0);
    office.run(&["verify", "A9", "corner.png"]).exits(0);
    image::imageops::replace(&mut frame, &face("yale-a/subject10.normal"), 280, 0);
    frame.save(office.path("two.png")).unwrap();
    office
        .run(&["identify", "two.png"])
        .exits(0)
        .says("a second face");
}

#[test]
#[ignore = "needs the research data sets"]
fn the_models_arrive_whole_over_a_connection_that_keeps_breaking() {
    let office = Office::new();
    let bodies = MODELS.map(|model| std::fs::read(real_data(model)).unwrap());
    let (endpoint, starts) = breaking_server(bodies.into(), 1 << 20);
    fetch_from(&office, &endpoint).exits(0);
    assert_eq!(starts.try_iter().count(), 1 + 11);
    assert_eq!(office.path("data/ninelight").read_dir().unwrap().count(), 2);
}

#[test]
#[ignore = "needs the research data sets"]
fn photos_and_sweeps_share_a_gallery() {
    let office = Office::with_models();
    let photo = |number: u32, kind: &str| real_data(&format!("yale-a/subject{number:02}.{kind}"));
    let mut probes = Vec::new();
    for number in 9..=14 {
        let (id, path) = (format!("A{number}"), photo(number, "normal"));
        let args = ["enroll", &id, "--consent", "--from", &path];
        office.run(&args).exits(0);
        probes.push((id, photo(number, "sleepy")));
    }
    for number in 15..=22 {
        let id = format!("yaleB{number}");
        office
            .run(&[
                "enroll",
                &id,
                "--consent",
                "--cropped",
                "--from",
                &real_data(&format!("yale-b/{id}")),
            ])
            .exits(0);
        let crop = real_data(&format!("yale-b/{id}/{id}_P00A-050E+00.pgm"));
        assert_eq!(
            office
                .run(&["identify", "--json", "--cropped", &crop])
                .exits(0)
                .json()[0]["id"],
            id
        );
    }
    for (id, path) in probes {
        assert_eq!(identify(&office, [path.into()])[0]["id"], id);
    }
}

#[test]
#[ignore = "needs the research data sets"]
fn a_mask_or_dark_glasses_is_refused_and_if_overridden_matches_no_stranger() {
    let (office, masked) = (
        Office::with_models(),
        real_data("awkward/mask/gallery/002.jpg"),
    );
    let enroll = |id, photo: &str, more: &[&str]| {
        office.run(&[&["enroll", id, "--consent", "--from", photo], more].concat())
    };
    enroll("G", &real_data("yale-a/subject03.glasses"), &[])
        .exits(3)
        .says("dark glasses");
    enroll("M", &masked, &[]).exits(3).says("mask");
    enroll("M", &masked, &["--override", "cannot take it off"]).exits(0);
    let strangers = files("awkward/mask/strangers-same-mask");
    let lines = identify(&office, strangers.clone());
    assert!(
        lines.len() == 20 && lines.iter().all(|line| line["id"].is_null()),
        "{lines:?}"
    );
    enroll("S", strangers[7].to_str().unwrap(), &[])
        .exits(3)
        .says("mask");
    office
        .run(&["verify", "M", strangers[4].to_str().unwrap()])
        .exits(3);
}

#[test]
#[ignore = "needs the research data sets"]
fn a_gallery_of_the_first_release_knows_its_people_years_later() {
    let office = Office::with_models();
    std::fs::create_dir_all(office.path("config/ninelight")).unwrap();
    for (name, folder) in [("gallery.db", "data"), ("gallery.key", "config")] {
        let copy = office.path(&format!("{folder}/ninelight/{name}"));
        std::fs::write(
            &copy,
            std::fs::read(real_data(&format!("release-1/{name}"))).unwrap(),
        )
        .unwrap();
        std::fs::set_permissions(copy, std::os::unix::fs::PermissionsExt::from_mode(0o600))
            .unwrap();
    }
    let listed = office.run(&["gallery", "list", "--json"]).exits(0).json();
    let later = |person: &Value| match person["id"].as_str().unwrap() {
        "yaleB01" => real_data("yale-b/yaleB01/yaleB01_P00A-070E+00.pgm").into(),
        id => real_data(&format!("portraits/{id}/2.jpg")).into(),
    };
    // A kill in the middle of the rebuild loses nothing.
    let mut killed = office
        .command(&["identify"])
        .arg::<PathBuf>(later(&listed[0]))
        .stdout(std::process::Stdio::null())
        .spawn()
        .unwrap();
    std::thread::sleep(std::time::Duration::from_millis(350));
    killed.kill().unwrap();
    killed.wait().unwrap();
    let found = identify(&office, listed.iter().map(later));
    assert_eq!(found.len(), 12);
    for (person, line) in listed.iter().zip(&found) {
        assert!(
            line["id"] == person["id"] && line["candidates"][0]["embedding"].is_number(),
            "{line}"
        );
    }
    office.run(&["gallery", "audit", "--verify"]).exits(0);
}
