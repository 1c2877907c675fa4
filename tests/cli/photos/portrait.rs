//! The portrait, from the simulated dome to a file.

use std::os::unix::fs::PermissionsExt;

use super::*;

fn export(office: &Office, words: &[&str]) -> Ran {
    practice(
        office,
        &[&["gallery", "portrait", "D1", "--out"], words].concat(),
    )
}

#[test]
fn a_sweeps_portrait_passes_every_check_and_no_face_is_left_for_others_to_read() {
    let office = Office::new();
    let enrolled = practice(
        &office,
        &["enroll", "D1", "--consent", "--save-sweep", "sweep"],
    )
    .exits(0)
    .json();
    let exported = export(&office, &["d1.png"]).exits(0).json();
    assert_eq!(failed(&exported[0]), [""; 0]);
    assert_eq!(exported[0]["checks"], enrolled[0]["checks"]);

    practice(
        &office,
        &["inspect", "D1", "--out", "model", "--light", "0,0"],
    )
    .exits(0);
    for name in ["d1.png", "sweep", "model"] {
        for entry in walkdir::WalkDir::new(office.path(name)) {
            let path = entry.unwrap().into_path();
            assert_eq!(
                path.metadata().unwrap().permissions().mode() & 0o077,
                0,
                "{path:?}"
            );
        }
    }
}

#[test]
fn a_dark_backdrop_is_noted_and_stops_no_one() {
    let office = Office::new();
    let enroll = [
        "enroll",
        "D1",
        "--consent",
        "--no-flash",
        "--sim-fault",
        "dead:10",
    ];
    let line = &practice(&office, &enroll)
        .exits(0)
        .says("the background is dark")
        .json()[0];
    assert_eq!(failed(line), ["background_light"]);
    let lit = practice(&office, &["enroll", "D2", "--consent", "--no-flash"]).exits(0);
    assert_eq!(failed(&lit.json()[0]), [""; 0]);
}

#[test]
fn a_tight_photo_is_enrolled_with_a_note_and_exported_at_any_size() {
    let office = Office::new();
    generated_picture(1, 0.0, 0.0)
        .crop_imm(200, 0, 240, 480)
        .save(office.path("tight.png"))
        .unwrap();
    practice(
        &office,
        &["enroll", "D1", "--consent", "--from", "tight.png"],
    )
    .exits(0)
    .says("cut too tight");

    for (name, size, dpi) in [
        ("a.png", (413, 531), 300),
        ("b.JPG", (600, 600), 339),
        ("c.jpg", (240, 320), 181),
    ] {
        let line = &export(
            &office,
            &[name, "--size", &format!("{}x{}", size.0, size.1)],
        )
        .exits(0)
        .json()[0];
        assert_eq!(image::image_dimensions(office.path(name)).unwrap(), size);
        assert_eq!(line["dpi"], dpi);
        assert!(failed(line).contains(&"framing"));
        assert_eq!(
            line["warning"].to_string().contains("export it larger"),
            name == "c.jpg"
        );
    }
    let png = png::Decoder::new(std::io::Cursor::new(
        fs::read(office.path("a.png")).unwrap(),
    ));
    assert_eq!(
        png.read_info().unwrap().info().pixel_dims.unwrap().yppu,
        11811
    );

    export(&office, &["d.gif"])
        .exits(1)
        .says(".jpg, .png or .iso");
    for size in ["531x413", "0x0", "99999x99999", "413"] {
        export(&office, &["d.png", "--size", size])
            .exits(2)
            .says("413x531");
    }
}
