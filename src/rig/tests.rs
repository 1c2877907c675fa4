//! Rig files, as people write them and as they break them.

use std::fs;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const FIRST_RELEASE: &str = include_str!("../../tests/fixtures/rig-format-1.toml");
const ONE_LIGHT: &str = "[[light]]\nchannel = 1\npolar = 0\naround = 0\n";

fn file(text: &str) -> RigFile {
    RigFile {
        path: None,
        text: text.into(),
    }
}

fn mistakes(text: &str) -> Vec<String> {
    match file(text).parse_for_board() {
        Err(RigError::Mistaken { mistakes, .. }) => {
            mistakes.iter().map(Mistake::to_string).collect()
        }
        other => panic!("{text:?} gave {other:?}"),
    }
}

#[test]
fn the_shipped_file_shows_the_defaults_and_the_papers_nine() {
    let shipped = Rig::built_in();
    let bare = file(&format!("format = 1\n{ONE_LIGHT}")).parse().unwrap();
    assert_eq!(bare.camera.size(), (640, 480));
    assert_eq!(
        shipped,
        Rig {
            lights: shipped.lights.clone(),
            backdrop: shipped.backdrop,
            camera: CameraSettings {
                width: 1024,
                height: 768,
                ..bare.camera.clone()
            },
            ..bare
        }
    );
    let angles = |light: &Light| {
        [light.direction.polar(), light.direction.around()].map(|a| a.round() as i32)
    };
    let papers = [
        [0, 0],
        [68, 90],
        [74, 108],
        [80, 52],
        [85, -42],
        [85, -137],
        [85, 146],
        [85, -4],
        [51, 67],
    ];
    assert_eq!(
        shipped.lights.iter().map(angles).collect::<Vec<_>>(),
        papers
    );
}

#[test]
fn each_mistake_is_reported_once_with_its_line_and_a_remedy() {
    let light = |channel: u16, polar: &str| {
        format!("[[light]]\nchannel = {channel}\npolar = {polar}\naround = 0")
    };
    let calibration = "[calibration]\nid = 'a'\ndate = '2026-01-01T00:00:00Z'";
    for (lines, expected) in [
        (
            "[camera]\nwidht = 640",
            "line 7: unknown key `widht`; write `width`",
        ),
        ("[Camera]", "line 6: unknown key `Camera`; write `camera`"),
        (
            "[camera]\nfps = 0",
            "line 7: `fps` is 0, which is out of range; use 5 to 240",
        ),
        (
            "[camera]\nwidth = -3",
            "line 7: invalid value: integer `-3`, expected a whole number",
        ),
        (
            "[camera]\ngain = 2.5",
            "line 7: this setting takes no fraction",
        ),
        (
            "[camera]\ncrop = [800, 600]",
            "line 7: the crop is larger than the 640x480",
        ),
        (
            "[camera.controls]\nzom = 2",
            "line 7: unknown key `zom`; write `zoom`",
        ),
        (
            "[backdrop]\nchannel = 1",
            "line 7: the backdrop is on channel 1, which a light uses",
        ),
        (
            "[backdrop]\nchannel = 11",
            "line 7: the backdrop is on channel 11, which the board",
        ),
        (
            "[light]\nchannel = 2",
            "line 6: each light needs double brackets",
        ),
        ("[camera]\ngamma = nan", "line 7: `gamma` is NaN"),
        ("[camera]\ngamma = 2,2", "line 7: "),
        (
            "[camera]\nmains_hz = 55",
            "line 7: `mains_hz` is 55; use 50 or 60",
        ),
        (
            "[camera]\nexposure_ms = 40",
            "line 7: the exposure is longer than a frame",
        ),
        (
            "[camera]\nfps = 30\nfps = 25",
            "line 8: this key is given twice",
        ),
        (
            "[timing]\nswitch_interval_ms = 333",
            "line 7: `switch_interval_ms` is 333, which is unsafe",
        ),
        (
            "[timing]\nsettle_ms = 20",
            "line 7: `settle_ms` is 20, which is unsafe",
        ),
        (
            "[records]\nbooth = \"a\\u001b[2J\"",
            "line 7: `booth` is empty, too long or not plain text",
        ),
        ("[[timing]]", "line 6: "),
        ("[board]\nport = “a”", "line 7: the line has a curly quote"),
        (
            "[board]\rport = 'a'",
            "line 6: a line ends in a lone carriage return",
        ),
        (
            "[[light]]\nchannel = 2\npolar = 5",
            "line 6: `around` is missing",
        ),
        (
            &light(1, "40"),
            "line 7: channel 1 is already used on line 3",
        ),
        (
            &light(0, "40"),
            "line 7: there is no channel 0; use 1 to 10",
        ),
        (
            &light(11, "40"),
            "line 7: a light is on channel 11, but the board has 10",
        ),
        (
            &light(2, "0.0"),
            "line 8: light 2 has the same direction as light 1",
        ),
        (&light(2, "181"), "line 8: `polar` is 181"),
        (
            &format!("{calibration}\n[[calibration.light]]\nchannel = 2"),
            "line 10: light 2 is calibrated, but",
        ),
        (
            &format!("{calibration}\n[calibration.response]\nblack_level = 0\nlight = [1]"),
            "line 11: the tone curve",
        ),
    ] {
        let found = mistakes(&format!("format = 1\n{ONE_LIGHT}{lines}\n"));
        assert!(
            found.len() == 1 && found[0].starts_with(expected),
            "{lines}: {found:?}"
        );
    }
    assert!(mistakes("format = 2\nlasers = 3")[0].ends_with("upgrade ninelight"));
    assert!(mistakes(ONE_LIGHT)[0].contains("put `format = 1`"));
    assert!(mistakes("format = 1")[0].contains("has no lights"));
    assert!(mistakes("format = 1\nlight = [[1, 999, 0]]")[0].starts_with("line 2"));
}

#[test]
fn a_file_saved_on_windows_is_the_same_rig_and_stays_as_saved() {
    let windows = file(&format!(
        "\u{FEFF}{}",
        RigFile::built_in().text.replace('\n', "\r\n")
    ));
    assert_eq!(windows.parse().unwrap(), Rig::built_in());
    let edited = windows.with_lights(&[Direction::FRONTAL]).unwrap();
    assert_eq!(edited.matches('\n').count(), edited.matches("\r\n").count());
}

#[test]
fn the_first_releases_calibrated_rig_still_opens() {
    let rig = file(FIRST_RELEASE).parse_for_board().unwrap();
    let calibration = rig.calibration.as_ref().unwrap();
    assert_eq!(
        (rig.backdrop, rig.camera.size()),
        (
            None,
            (rig.camera.width as usize, rig.camera.height as usize)
        )
    );
    let week_later = calibration.date + jiff::SignedDuration::from_hours(7 * 24);
    assert_eq!(
        rig.calibration_label(week_later),
        "calibration sim-ca8eb9, 7 days old"
    );
    let light = rig.measured(Channel::new(4).unwrap()).unwrap();
    assert_eq!((light.strength, rig.timing.settle_ms), (Some(0.847), 130));
    assert!(rig.directions()[3].degrees_to(Direction::from_polar(79.94, 43.2)) < 0.01);
    assert!((rig.tone_curve().light(128) - 0.2110).abs() < 0.001);
}

#[test]
fn a_measured_power_law_comes_back_at_every_code() {
    let light = (1..=16)
        .map(|step| (step as f32 / 16.0).powf(1.8))
        .collect();
    let measured = Response {
        black_level: 12.0,
        light,
    }
    .tone_curve();
    let exact = ToneCurve::gamma(1.8, 12.0);
    assert!((0..=255).all(|code| (measured.light(code) - exact.light(code)).abs() < 1e-4));
}

#[test]
fn saving_keeps_comments_and_undoing_keeps_later_edits() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("rig.toml");
    let original = RigFile::built_in()
        .text
        .replace("settle_ms = 200", "settle_ms = 200 # a guess")
        + "# the end\n";
    fs::write(&path, &original).unwrap();
    let mut saved = RigFile::read(&path).unwrap();
    let mut measured = file(FIRST_RELEASE).parse().unwrap();
    let first = saved.save_calibration(&measured, false).unwrap();
    let lights = |rig: Rig| rig.calibration.map(|calibration| calibration.lights);
    assert_eq!(lights(saved.parse().unwrap()), lights(measured.clone()));

    let edit = |text: &str| {
        text.replace("fps = 30", "fps = 25")
            .replace("\nid =", "\n# new ball\nid =")
    };
    fs::write(&path, edit(&saved.text)).unwrap();
    measured.timing.settle_ms = 310;
    measured.camera.crop = Some([240, 180]);
    assert!(
        saved
            .save_calibration(&measured, true)
            .unwrap()
            .starts_with("sim-")
    );
    let text = fs::read_to_string(&path).unwrap();
    assert!(
        text.contains("settle_ms = 310 # a guess") && text.contains("# new ball"),
        "{text}"
    );

    assert_eq!(saved.parse().unwrap().camera.size(), (240, 180));

    saved.undo_calibration().unwrap();
    assert_eq!(saved.parse().unwrap().calibration.unwrap().id, first);
    saved.undo_calibration().unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), edit(&original));
    assert!(matches!(
        saved.undo_calibration(),
        Err(RigError::NothingToUndo { .. })
    ));
}

#[test]
fn a_calibration_can_be_saved_into_any_layout() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("rig.toml");
    let inline = "light = [{ channel = 1, polar = 0, around = 0 }]";
    let old = "calibration = { id = 'a', date = '2026-01-01T00:00:00Z' }";
    for rest in [
        ONE_LIGHT,
        inline,
        &format!("timing = {{}}\n{old}\n{inline}"),
        &format!("timing.settle_ms = 90\n{ONE_LIGHT}"),
    ] {
        fs::write(&path, format!("format = 1\n{rest}")).unwrap();
        let mut saved = RigFile::read(&path).unwrap();
        let mut rig = saved.parse().unwrap();
        rig.timing.settle_ms = 150;
        rig.calibration
            .get_or_insert_default()
            .light(rig.lights[0].channel)
            .strength = Some(1.25);
        saved.save_calibration(&rig, false).unwrap();
        let back = RigFile::read(&path).unwrap().parse().unwrap();
        assert_eq!(
            (back.timing, back.calibration.unwrap().lights),
            (rig.timing, rig.calibration.unwrap().lights)
        );
        assert_eq!(
            file(&saved.with_lights(&[Direction::FRONTAL; 2]).unwrap())
                .parse()
                .unwrap()
                .lights
                .len(),
            2
        );
    }
}

#[test]
fn an_endless_file_is_refused() {
    let endless = std::path::Path::new("/dev/zero");
    assert!(matches!(
        RigFile::read(endless),
        Err(RigError::TooLarge { .. })
    ));
    assert!(matches!(lp::read(endless), Err(RigError::TooLarge { .. })));
    let too_many = lp::parse(&"0 0 1\n".repeat(1001)).unwrap_err();
    assert_eq!(
        (too_many.line, too_many.problem.as_str()),
        (1001, "there are more than 1000 lights")
    );
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(9),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn lights_survive_both_formats(angles in prop::collection::vec((0f32..180.0, -180f32..180.0), 1..14)) {
        let lights: Vec<_> = angles.iter().map(|&(polar, around)| Direction::from_polar(polar, around)).collect();
        let rig = file(&file(FIRST_RELEASE).with_lights(&lights).unwrap()).parse().unwrap();
        let entry = |direction| lp::Entry { picture: Some("my picture.png".into()), direction };
        let read = lp::parse(&lp::write(&rig.directions().into_iter().map(entry).collect::<Vec<_>>())).unwrap();
        prop_assert_eq!((read.entries.len(), read.warnings.len()), (lights.len(), 0));
        for (entry, light) in read.entries.iter().zip(lights) {
            prop_assert!(entry.direction.degrees_to(light) < 0.002);
        }
    }

    #[test]
    fn any_light_file_gives_unit_vectors_or_a_line(text in "([-0-9.,;e\"# \t]{0,16}(nan|inf|é|a.jpg)?[ \r\n]){0,12}") {
        match lp::parse(&text) {
            Ok(read) => prop_assert!(read.entries.iter().all(|e| (e.direction.vector().norm() - 1.0).abs() < 1e-5)),
            Err(mistake) => prop_assert!((1..=text.len() + 1).contains(&mistake.line)),
        }
    }

    #[test]
    fn a_rig_with_any_value_changed_is_usable_or_refused(
        nth: prop::sample::Index,
        value in "-?[0-9]{1,11}|-?[0-9]\\.[0-9]e-?[0-9]{1,2}|nan|-inf|\\[\\]|\\[1, 1\\]|\\{\\}|''|\\PC{0,6}",
    ) {
        let mut lines: Vec<String> = FIRST_RELEASE.lines().map(Into::into).collect();
        let settings: Vec<_> = (0..lines.len()).filter(|&at| lines[at].contains(" = ")).collect();
        let line = &mut lines[*nth.get(&settings)];
        *line = format!("{} = {value}", line.split(" = ").next().unwrap());
        match file(&lines.join("\n")).parse() {
            Ok(rig) => {
                prop_assert!(rig.timing.switch_interval_ms >= 334 && rig.camera.exposure() <= rig.camera.frame_period());
                prop_assert!((0..=255).all(|code| rig.tone_curve().light(code).is_finite()));
                prop_assert!(rig.directions().iter().all(|light| light.polar().is_finite()));
            }
            Err(error) => prop_assert!(error.to_string().contains(", line ")),
        }
    }
}
