//! Awkward copies of one real photo, with both models.

use image::RgbImage;

use super::*;
use crate::support::real_data;

fn run(office: &Office, words: &[&str]) -> Ran {
    Ran::of(
        office
            .command(&["--json"])
            .args(words)
            .env("NINELIGHT_MODELS", real_data("models")),
    )
}

fn enroll(office: &Office, name: &str) -> Ran {
    run(
        office,
        &[
            "enroll",
            "D1",
            "--consent",
            "--from",
            &real_data(&format!("awkward/{name}")),
        ],
    )
}

/// Enrolls it, sees that the plain photo matches it, and gives its portrait with the failed checks.
fn portrait_of(name: &str) -> (RgbImage, Vec<String>) {
    let office = Office::new();
    enroll(&office, name).exits(0);
    run(
        &office,
        &["verify", "D1", &real_data("awkward/upright.jpg")],
    )
    .exits(0);
    let export = [
        "gallery", "portrait", "D1", "--out", "d1.png", "--size", "70x90",
    ];
    let line = &run(&office, &export).exits(0).json()[0];
    let failed = failed(line).into_iter().map(Into::into).collect();
    (
        image::open(office.path("d1.png")).unwrap().into_rgb8(),
        failed,
    )
}

fn mean_color(image: &RgbImage) -> [f32; 3] {
    [0, 1, 2].map(|band| {
        image
            .pixels()
            .map(|pixel| f32::from(pixel[band]))
            .sum::<f32>()
            / (70.0 * 90.0)
    })
}

#[test]
#[ignore = "needs ../shared/data"]
fn turned_and_converted_copies_give_the_plain_photos_portrait() {
    let (plain, failed) = portrait_of("upright.jpg");
    // The checks are of the file, which is a thumbnail.
    assert_eq!(failed, ["eye_distance"]);
    let copies = [
        "rot90.jpg",
        "rot180.jpg",
        "rot270.jpg",
        "adobe-rgb.jpg",
        "prophoto.jpg",
        "photo.jp2",
        "photo.webp",
        "scanner-ycbcr.tif",
        "unequal-dpi.tif",
        "bigtiff.tif",
    ];
    for name in copies {
        let (copy, _) = portrait_of(name);
        let apart = plain
            .iter()
            .zip(copy.iter())
            .map(|(a, b)| f32::from(a.abs_diff(*b)));
        assert!(apart.sum::<f32>() / (plain.len() as f32) < 4.0, "{name}");
        let tints = mean_color(&plain).into_iter().zip(mean_color(&copy));
        assert!(
            tints.map(|(a, b)| (a - b).abs()).all(|tint| tint < 1.5),
            "{name}"
        );
    }
    for name in ["palette.tif", "12-in-16-bit.png"] {
        assert!(
            (mean_color(&portrait_of(name).0)[1] - mean_color(&plain)[1]).abs() < 6.0,
            "{name}"
        );
    }
    assert_eq!(portrait_of("cutout.png").0[(0, 0)].0, [255; 3]);
}

#[test]
#[ignore = "needs ../shared/data"]
fn tight_copies_are_noted_and_what_is_not_one_real_face_is_refused() {
    for name in ["tight-35x45.jpg", "near-edge.jpg", "close-up.jpg"] {
        assert_eq!(portrait_of(name).1[0], "framing", "{name}");
    }
    for (name, cause) in [
        ("no-face.jpg", "no face"),
        ("cartoon.png", "a drawing"),
        ("two-faces.jpg", "second face"),
    ] {
        let refused = enroll(&Office::new(), name).exits(3).says(cause);
        assert!(!refused.stderr.contains("models fetch"));
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn thumbnails_of_a_crops_size_are_recognized() {
    let office = Office::new();
    fs::create_dir(office.path("old")).unwrap();
    let ids = ["002", "004", "006", "008", "010", "012"];
    for id in ids {
        let photo = image::open(real_data(&format!("london/{id}/neutral.jpg"))).unwrap();
        let thumbnail = photo.crop_imm(120, 70, 570, 651).thumbnail_exact(168, 192);
        thumbnail
            .save(office.path(&format!("old/{id}.jpg")))
            .unwrap();
    }
    run(&office, &["gallery", "import", "old", "--consent"]).exits(0);
    let probes = ids.map(|id| real_data(&format!("london/{id}/smiling.jpg")));
    let identify = [&["identify"][..], &probes.each_ref().map(String::as_str)].concat();
    assert_eq!(column(&run(&office, &identify).exits(0).json(), "id"), ids);
}
