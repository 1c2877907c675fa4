//! What a sweep does under each fault of the devices.

use super::*;
use crate::camera::CameraError;

#[tokio::test(start_paused = true)]
async fn frames_that_still_show_the_last_light_are_never_used() {
    // The lag is longer than the rig's margin. The harness checks every kept frame against the truth.
    for faults in ["lag", "lag@4", "lag glitches", "noisy-cable"] {
        let capture = Harness::planted(faults).await.capture().await.unwrap();
        assert_eq!(
            (capture.pictures(), capture.refusal()),
            (9, None),
            "{faults}"
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_camera_that_falls_behind_just_as_the_sitter_moves_saves_no_wrong_frame() {
    // The movement passes for the change of light. The harness checks whatever would be saved.
    for faults in ["lag@3 fidget@3", "lag@5 shift@5"] {
        let mut harness = Harness::planted(faults).await;
        let (sweep, _) = harness.capture_by(Plan::default()).await.unwrap();
        assert_eq!(
            harness.mispaired(&sweep),
            [],
            "{faults}, even under an override"
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_switch_that_shows_late_does_not_pass_for_the_next_one() {
    let mut harness = Harness::planted("lag").await;
    let [first, second] = [1, 4].map(|nth| harness.setup.rig.lights[nth].channel);
    harness.acquisition.light(&[first]).await.unwrap();
    let shot = harness.acquisition.shoot(&[second]).await.unwrap();
    assert_eq!(
        harness.simulator.shown(shot.arrived),
        [Lights(1 << second.index())]
    );
}

#[tokio::test(start_paused = true)]
async fn a_broken_sweep_names_its_cause_gives_no_capture_and_ends_dark() {
    for (fault, cause) in [
        ("reset@5", DeviceError::Dome(DomeError::Restarted)),
        ("blocked-writes@5", DomeError::Lapsed.into()),
        ("unplug-board@5", DomeError::Unplugged.into()),
        ("stop-button@5", DomeError::Stopped.into()),
        ("stall@5", CameraError::Stalled.into()),
        ("damaged@5", CameraError::Damaged.into()),
        ("unplug-camera@5", CameraError::Unplugged.into()),
    ] {
        let halt = Harness::planted(fault).await.capture().await.err();
        assert_eq!(halt, Some(Halt::Device(cause)), "{fault}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_board_that_resets_when_opened_is_waited_for() {
    let mut harness = Harness::planted("reset-on-open").await;
    harness.reconnect().await;
    assert_eq!(harness.refusal().await, None);
}

#[tokio::test(start_paused = true)]
async fn an_exposure_that_is_not_obeyed_is_noticed_in_the_pixels() {
    for fault in ["exposure-ignored", "auto-exposure", "exposure-lost"] {
        for seed in 1..5 {
            let mut harness = Harness::planted(fault).await;
            harness.simulator.seat(person(seed));
            harness.reconnect().await;
            assert_eq!(
                harness.refusal().await,
                Some(Flaw::ExposureIgnored.into()),
                "{fault}, {seed}"
            );
        }
    }
    let midway = Harness::planted("auto-exposure@4")
        .await
        .refusal()
        .await
        .unwrap();
    assert!(
        midway.to_string().contains("automatic exposure"),
        "{midway}"
    );
}

#[tokio::test(start_paused = true)]
async fn banding_is_named_or_does_no_harm() {
    let pulsed = Harness::planted("pwm").await.refusal().await.unwrap();
    assert!(pulsed.to_string().contains("flicker"), "{pulsed}");
    assert_eq!(Harness::planted("flicker").await.refusal().await, None);
}

#[tokio::test(start_paused = true)]
async fn exposure_follows_the_face_whatever_its_tone_and_the_background() {
    let mut levels = Vec::new();
    for tone in [0.0, 1.0] {
        let head = Head {
            tone,
            ..Head::generate(6)
        };
        let mut harness = Harness::new(Seat::Person(Sitter::Generated(head))).await;
        let capture = harness.capture().await.unwrap();
        assert_eq!(capture.findings, [], "tone {tone}");
        levels.push(crate::capture::checks::level(&capture.pictures[0].plane));
    }
    // The lightest skin reflects about nine times as much as the darkest.
    assert!(levels[0] < 3.0 * levels[1], "{levels:?}");
}

#[tokio::test(start_paused = true)]
async fn a_cancelled_sweep_goes_dark_when_its_acquisition_is_dropped() {
    let Harness {
        mut acquisition,
        setup,
        simulator,
        ..
    } = Harness::new(person(1)).await;
    let sweep = Sweep::capture(&mut acquisition, &setup, Plan::default(), &|_| ());
    assert!(
        tokio::time::timeout(Duration::from_secs(2), sweep)
            .await
            .is_err()
    );
    assert_ne!(simulator.board().lit_at(Instant::now()), Lights::NONE);
    drop(acquisition);
    tokio::time::sleep(Duration::from_millis(20)).await;
    assert_eq!(simulator.board().lit_at(Instant::now()), Lights::NONE);
}
