//! Whole calibrations through cameras with the quirks that owners report.

use super::*;
use crate::sim::Fault;

fn with_quirks(rig: &Rig, seed: u64, quirks: &str) -> Simulator {
    let simulator = built(rig, seed, 1.5, 0.2);
    quirks
        .split_whitespace()
        .for_each(|quirk| simulator.plant(quirk.parse().unwrap()));
    simulator
}

fn tone_error(rig: &Rig, truth: &Build) -> f32 {
    let response = rig.calibration.as_ref().unwrap().response.as_ref().unwrap();
    let gain = |light: f32| response.light_at(truth.tone.code(light)) / light;
    worst(
        [0.02, 0.05, 0.1, 0.4, 0.7]
            .into_iter()
            .map(|l| gain(l) / gain(0.2) - 1.0),
    )
}

fn direction_error(rig: &Rig, truth: &Build) -> f32 {
    let lights = rig.directions().into_iter().zip(&truth.mounts);
    worst(lights.map(|(seen, mount)| seen.degrees_to(mount.direction)))
}

fn tone_limit(quirks: &str) -> f32 {
    if quirks.contains("unreported") {
        // The stops are taken for exact doublings, which they are not.
        0.06
    } else if quirks.contains("ceiling") {
        // The card never passes a sixth of full scale, so the top of the curve is extrapolated.
        0.09
    } else {
        0.03
    }
}

async fn calibrates_and_is_then_healthy(mut rig: Rig, seed: u64, quirks: &str) {
    let simulator = with_quirks(&rig, seed, quirks);
    let calibrated = calibrate(&simulator, &mut rig, &CalibrationStep::ALL).await;
    assert_eq!(calibrated, Ok(()), "{quirks}");
    let truth = simulator.build();
    let tone = tone_error(&rig, &truth);
    let strengths = truth.mounts.iter().filter_map(|mount| {
        let (measured, first) = (
            rig.measured(mount.channel)?,
            rig.measured(truth.mounts[0].channel)?,
        );
        Some(
            measured.strength? / first.strength? / (mount.strength / truth.mounts[0].strength)
                - 1.0,
        )
    });
    let (count, strength) = (strengths.clone().count(), worst(strengths));
    let degrees = direction_error(&rig, &truth);
    let errors = format!(
        "{quirks}: tone {tone:.4}, strength {strength:.3} on {count} lights, {degrees:.2} degrees"
    );
    println!("{errors}");
    assert!(
        tone < tone_limit(quirks) && count >= 3 && strength < 0.08 && degrees < 1.5,
        "{errors}"
    );
    assert_eq!(
        named(&Checkup::of(&simulator, &rig).await.findings),
        "",
        "{quirks}"
    );
}

#[tokio::test(start_paused = true)]
async fn a_camera_with_one_exposure_a_stop_that_reports_late_is_calibrated() {
    calibrates_and_is_then_healthy(rig(240), 2, "exposure-stops exposure-late blank-frames").await;
}

#[tokio::test(start_paused = true)]
async fn a_camera_that_misstates_its_exposures_is_calibrated_from_its_pixels() {
    for (seed, quirks) in (3..).zip([
        "exposure-stops exposure-unreported",
        "exposure-offset",
        "exposure-ceiling mono",
    ]) {
        let mut rig = rig(240);
        let simulator = with_quirks(&rig, seed, quirks);
        let calibrated = calibrate(&simulator, &mut rig, &[CalibrationStep::Response]).await;
        assert_eq!(calibrated, Ok(()), "{quirks}");
        let error = tone_error(&rig, &simulator.build());
        assert!(error < tone_limit(quirks), "{quirks}: {error}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_curve_that_the_pictures_contradict_is_refused() {
    let mut rig = rig(240);
    let simulator = built(&rig, 1, 0.0, 0.0);
    // The lights fade to 80% and come back, all through the exposure steps.
    let flickering = async {
        tokio::time::sleep(Duration::from_secs(3)).await;
        loop {
            for light in [1, 2, 9] {
                simulator.plant(format!("faded:{light}").parse().unwrap());
            }
            tokio::time::sleep(Duration::from_millis(450)).await;
            simulator.rebuild(built(&self::rig(120), 1, 0.0, 0.0).build());
            tokio::time::sleep(Duration::from_millis(450)).await;
        }
    };
    let refusal = tokio::select! {
        calibrated = calibrate(&simulator, &mut rig, &[CalibrationStep::Response]) => calibrated.unwrap_err(),
        never = flickering => never,
    };
    assert_eq!(
        (named(&refusal.findings()).as_str(), rig.calibration),
        ("InconsistentResponse", None)
    );
}

#[tokio::test(start_paused = true)]
async fn at_120_frames_a_second_the_rooms_flicker_is_no_fault_and_a_pulsed_light_is() {
    let mut rig = rig(240);
    (rig.camera.fps, rig.camera.exposure_ms) = (120.0, 8.0);
    for (fault, expected) in [("", ""), ("pwm", "Banding")] {
        let simulator = with_quirks(&rig, 0, fault);
        let mut build = simulator.build();
        (build.room_light, build.flicker.0) = (0.15, 0.4);
        simulator.rebuild(build);
        assert_eq!(
            named(&Checkup::of(&simulator, &rig).await.findings),
            expected
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_wide_lens_is_named_then_cropped_to_fit() {
    let mut rig = rig(480);
    let simulator = with_quirks(&rig, 4, "wide-lens");
    assert_eq!(
        named(&Checkup::of(&simulator, &rig).await.findings),
        "Framing"
    );
    calibrate(
        &simulator,
        &mut rig,
        &[CalibrationStep::Strength, CalibrationStep::Sphere(None)],
    )
    .await
    .unwrap();
    // 315 mm of the 591 that it takes in.
    assert!(
        rig.camera.size().1.abs_diff(256) <= 6,
        "{:?}",
        rig.camera.crop
    );

    let cropped = with_quirks(&rig, 4, "wide-lens");
    assert_eq!(named(&Checkup::of(&cropped, &rig).await.findings), "");
    let falloff = |rig: &Rig| {
        rig.measured(rig.lights[1].channel)
            .unwrap()
            .falloff
            .unwrap()[0]
    };
    let scaled = falloff(&rig);
    calibrate(&cropped, &mut rig, &[CalibrationStep::Strength])
        .await
        .unwrap();
    assert!(
        (scaled - falloff(&rig)).abs() < 0.08,
        "{scaled} {}",
        falloff(&rig)
    );
}

mod endurance {
    use super::*;

    #[tokio::test(start_paused = true)]
    #[ignore = "needs about 15 s"]
    async fn a_wide_webcam_is_measured_in_each_usual_mode() {
        for (seed, height) in [(0, 1080), (3, 720), (6, 600)] {
            let mut rig = rig(height);
            let simulator = with_quirks(&rig, seed, "wide-lens exposure-stops exposure-late");
            if seed == 0 {
                simulator.rebuild(Build::as_drawn(&rig).with(Fault::WideLens));
            }
            let calibrated =
                calibrate(&simulator, &mut rig, &[CalibrationStep::Sphere(None)]).await;
            assert_eq!(calibrated, Ok(()), "seed {seed}");
            let view_mm = 591.0 * rig.camera.size().1 as f32 / height as f32;
            let degrees = direction_error(&rig, &simulator.build());
            println!("{height} rows: cropped to {view_mm:.0} mm, {degrees:.2} degrees");
            assert!(
                (view_mm - 315.0).abs() < 6.0 && degrees < 1.5,
                "seed {seed}"
            );
        }
    }

    #[tokio::test(start_paused = true)]
    #[ignore = "needs about 15 s"]
    async fn every_quirk_is_calibrated_at_640x480() {
        for (seed, quirks) in (10..).zip([
            "exposure-stops",
            "exposure-stops exposure-late blank-frames",
            "exposure-stops exposure-unreported",
            "exposure-offset",
            "exposure-offset exposure-late",
            "exposure-ceiling mono",
        ]) {
            calibrates_and_is_then_healthy(rig(480), seed, quirks).await;
        }
    }
}
