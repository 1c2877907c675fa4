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

#[test]
fn a_portrait_that_fails_the_offices_checks_reaches_no_card_without_an_override() {
    let office = Office::new();
    let run = |line: &str| practice(&office, &Vec::from_iter(line.split(' ')));
    run("gallery create").exits(0);
    let [gray, dark, tight] = [1, 2, 3].map(|seed| generated_picture(seed, 0.0, 0.0));
    let mut dark = dark.into_rgb8();
    dark.iter_mut().for_each(|code| *code /= 5);
    for (id, photo, check) in [
        ("gray", gray.grayscale(), "color"),
        ("dark", dark.into(), "exposure"),
        ("tight", tight.crop_imm(200, 0, 240, 480), "framing"),
    ] {
        photo.save(office.path("photo.png")).unwrap();
        run(&format!("queue add {id}")).exits(0);
        let enrolled = run(&format!("enroll {id} --consent --from photo.png")).exits(0);
        let checks = enrolled.json().remove(0)["checks"].clone();
        let mut remedies = checks
            .as_array()
            .unwrap()
            .iter()
            .filter_map(|one| one["remedy"].as_str());
        assert!(remedies.all(|remedy| remedy.contains("photo")), "{checks}");
        let withheld = run(&format!("queue wait {id} --portrait card.jpg"))
            .exits(3)
            .says("--override");
        let line = &withheld.json()[0];
        assert!(
            line["unmet"].as_array().unwrap().contains(&check.into()),
            "{line}"
        );
        assert!(line["enrolled"] == true && !office.path("card.jpg").exists());
    }

    // Looking at it is no override.
    run("gallery portrait gray --out look.jpg")
        .exits(0)
        .says("may not go on a card");
    run("queue wait gray --portrait card.jpg").exits(3);
    run("gallery portrait gray --out look.jpg --override monochrome").exits(0);
    run("queue wait gray --portrait card.jpg").exits(0);
    assert!(office.path("card.jpg").exists());
    run("gallery audit --id gray")
        .exits(0)
        .says("not for a card: color")
        .says("monochrome");
    run("gallery audit --verify").exits(0);

    run("gallery card-checks --remove framing").exits(0);
    run("queue wait tight --portrait card.jpg")
        .exits(0)
        .says("cut too tight");
    run("gallery card-checks --add background_light").exits(0);
    run("queue wait gray --portrait card.jpg")
        .exits(3)
        .says("background_light");
    run("gallery card-checks --add smile")
        .exits(2)
        .says("mouth_closed");
}

#[test]
fn the_shipped_rigs_portrait_is_full_frontal_and_each_record_of_it_verifies() {
    let office = Office::new();
    fs::write(office.path("rig.toml"), include_str!("../../../rig.toml")).unwrap();
    let enrolled = practice(&office, &["enroll", "D1", "--consent", "--no-flash"]).exits(0);
    assert_eq!(failed(&enrolled.json()[0]), [""; 0]);
    assert!(export(&office, &["d.jpg"]).exits(0).json()[0]["eye_distance"].as_u64() >= Some(120));
    for standard in ["19794-5:2005", "19794-5:2011", "39794-5"] {
        let words = ["d.iso", "--standard", standard, "--max-bytes", "15000"];
        let line = &export(&office, &words).exits(0).json()[0];
        assert!(
            line["full_frontal"] == true && line["warning"].is_null(),
            "{line}"
        );
        assert!(office.path("d.iso").metadata().unwrap().len() <= 15000);
        practice(&office, &["verify", "D1", "d.iso"]).exits(0);
    }
    let square = &export(&office, &["d.iso", "--size", "600x600"])
        .exits(0)
        .json()[0];
    assert!(failed(square) == ["framing"] && square["full_frontal"] == false);
    export(&office, &["e.jpg", "--standard", "39794-5"])
        .exits(1)
        .says(".iso");
    export(&office, &["e.jpg", "--max-bytes", "100"])
        .exits(1)
        .says("does not fit");
    assert!(!office.path("e.jpg").exists());
}
