//! Who is in the seat: another person at a retake, a restless one, a wheelchair user, or a print.

use super::*;
use crate::sim::Paper;

#[tokio::test(start_paused = true)]
async fn a_retake_of_someone_else_or_no_one_is_dropped_and_named() {
    for step in [Step::Portrait, light(5), light(1)] {
        let mut harness = Harness::new(person(1)).await;
        let (mut sweep, first) = harness.capture_by(Plan::default()).await.unwrap();
        for other in [person(2), Seat::Empty] {
            harness.simulator.seat(other);
            let capture = sweep
                .retake(&mut harness.acquisition, step, &|_| ())
                .await
                .unwrap();
            assert_eq!(capture.refusal(), Some(Flaw::OtherFace.at(step)));
            // So an override would save the first person, untouched.
            assert!(
                capture.portrait == first.portrait
                    && capture.model.template == first.model.template
            );
        }
        harness.simulator.seat(person(1));
        let capture = sweep
            .retake(&mut harness.acquisition, step, &|_| ())
            .await
            .unwrap();
        assert_eq!(capture.refusal(), None, "{step}");
        assert!(
            capture.portrait != first.portrait || capture.model.template != first.model.template
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_retake_without_flashes_flashes_nothing_and_checks_the_sitter_too() {
    let mut harness = Harness::new(person(1)).await;
    let (mut sweep, _) = harness
        .capture_by(Plan {
            no_flash: true,
            ..Plan::default()
        })
        .await
        .unwrap();
    for (seed, refusal) in [(2, Some(Flaw::OtherFace.at(Step::Portrait))), (1, None)] {
        harness.simulator.seat(person(seed));
        let capture = sweep
            .retake(&mut harness.acquisition, Step::Portrait, &|_| ())
            .await
            .unwrap();
        assert_eq!(capture.refusal(), refusal);
    }
    // The frontal light and the backdrop.
    assert!(
        harness
            .switch_ons()
            .iter()
            .all(|(_, lights)| *lights == Lights(1 | 1 << 9))
    );
}

#[tokio::test(start_paused = true)]
async fn a_restless_sitter_is_told_once_and_can_use_the_steady_light() {
    for (seed, fault) in [(1, "restless"), (2, "restless"), (3, "restless@2")] {
        let mut harness = Harness::new(person(seed)).await;
        harness.simulator.plant(fault.parse().unwrap());
        let findings = match harness.capture().await {
            Ok(capture) => capture.findings,
            Err(Halt::Refused(finding)) => vec![finding],
            Err(Halt::Device(error)) => panic!("{error}"),
        };
        assert_eq!(findings, [Flaw::Restless.into()], "{seed}");
        let (_, steady) = harness
            .capture_by(Plan {
                no_flash: true,
                ..Plan::default()
            })
            .await
            .unwrap();
        assert_eq!(steady.refusal(), None, "{seed}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_wheelchair_user_enrolls_from_the_seven_lights_that_reach_them() {
    for faults in ["wheelchair", "dead:6 dead:7", "wheelchair room-light"] {
        let capture = Harness::planted(faults).await.capture().await.unwrap();
        assert_eq!(
            (capture.pictures(), capture.refusal()),
            (7, None),
            "{faults}"
        );
        assert_eq!(
            [6, 7].map(|number| capture.flaw_at(light(number))),
            [Some(Flaw::Shadowed); 2]
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_dead_frontal_light_is_named_and_no_face_is_called_flat_for_it() {
    let mut harness = Harness::planted("dead:1").await;
    let checked = check_relief(&mut harness.acquisition, &harness.setup).await;
    assert_eq!(
        checked.unwrap().err(),
        Some(vision::matching::Unusable::FrontalLightOut)
    );
}

#[tokio::test(start_paused = true)]
async fn relief_passes_faces_and_no_print_or_screen_and_changes_a_light_once_a_second() {
    let sitter = |seed| Sitter::Generated(Head::generate(seed));
    let prints =
        [Paper::MATTE, Paper::CURVED, Paper::GLOSSY].map(|paper| Seat::Print(sitter(2), paper));
    let fakes = prints
        .into_iter()
        .chain([Seat::Screen(sitter(2))])
        .map(|seat| (seat, Relief::Flat));
    for (nth, (seat, expected)) in (1..5)
        .map(|seed| (person(seed), Relief::Passed))
        .chain(fakes)
        .enumerate()
    {
        let mut harness = Harness::new(seat).await;
        let relief = check_relief(&mut harness.acquisition, &harness.setup)
            .await
            .unwrap();
        // Glare may hide a fake's face altogether.
        assert_eq!(
            relief.map_or(Relief::Flat, |(relief, _)| relief),
            expected,
            "seat {nth}"
        );
        let changes = harness.simulator.board().changes();
        let first_on = changes
            .iter()
            .position(|(_, lights)| *lights != Lights::NONE)
            .unwrap();
        assert_eq!(changes[first_on..].len(), 4);
        assert!(
            changes[first_on..]
                .windows(2)
                .all(|pair| pair[1].0 - pair[0].0 >= Duration::from_secs(1))
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_replay_reaches_the_recorded_verdict_from_the_same_frames() {
    use std::os::unix::fs::PermissionsExt;
    for faults in [
        "fidget@6",
        "shift@8",
        "off-guide",
        "exposure-ignored",
        "stall@5",
    ] {
        let (mut harness, folder) = (Harness::planted(faults).await, tempfile::tempdir().unwrap());
        let path = folder.path().join("sweep");
        let claimed = RecordingFolder::claim(&path, &crate::rig::RigFile::built_in()).unwrap();
        let (live, written) = claimed
            .capture(
                &mut harness.acquisition,
                &harness.setup,
                Plan::default(),
                &|_| (),
            )
            .await;
        written.unwrap();
        let replay = Replay::read(&path).unwrap();
        assert_eq!(replay.fault.is_some(), faults == "stall@5");
        let gist = |captured: Result<(Sweep, Capture), Halt>| match captured {
            Ok((_, capture)) => Some((capture.findings, capture.model.template)),
            Err(Halt::Refused(finding)) => Some((vec![finding], Vec::new())),
            Err(Halt::Device(_)) => None,
        };
        assert!(
            gist(live) == gist(replay.run(&harness.setup, &|_| ()).await),
            "{faults}"
        );
        assert!(
            std::fs::read_to_string(path.join("serial.log"))
                .unwrap()
                .contains(" < ")
        );
        let entries = path.read_dir().unwrap().map(|entry| entry.unwrap().path());
        assert!(
            entries
                .chain([path])
                .all(|path| path.metadata().unwrap().permissions().mode() & 0o077 == 0)
        );
    }
}
