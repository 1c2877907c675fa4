//! Who is in the seat: another person at a retake, a restless one, or a wheelchair user.

use super::*;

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
            lights: LightChoice::Steady,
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
    for (seed, fault) in [(1, "restless"), (2, "restless"), (3, "restless@6")] {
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
                lights: LightChoice::Steady,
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
        let (acquisition, rig) = (&mut harness.acquisition, crate::rig::RigFile::built_in());
        let (live, recorded) =
            Recorded::capture(acquisition, &harness.setup, Plan::default(), &|_| ()).await;
        recorded
            .keep(&rig, &Destination::folder(&path).unwrap())
            .unwrap();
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

#[tokio::test(start_paused = true)]
async fn a_recording_in_a_gallery_is_encrypted_replays_once_exported_and_is_erased() {
    let (mut harness, folder) = (Harness::new(person(1)).await, tempfile::tempdir().unwrap());
    let (address, id) = (store::Address::throwaway().unwrap(), "D1".parse().unwrap());
    let (acquisition, rig) = (&mut harness.acquisition, crate::rig::RigFile::built_in());
    let (live, recorded) =
        Recorded::capture(acquisition, &harness.setup, Plan::default(), &|_| ()).await;
    // Under an id that was never enrolled, as after a refusal.
    let destination = Destination::gallery(&address, &id, "recording");
    recorded.keep(&rig, &destination).unwrap();
    for file in address.key_file.parent().unwrap().read_dir().unwrap() {
        let bytes = std::fs::read(file.unwrap().path()).unwrap_or_default();
        assert!(!bytes.windows(8).any(|eight| eight == b"\0\0\0\rIHDR"));
    }

    let gallery = &mut store::Gallery::new(address.clone());
    let copy = folder.path().join("copy");
    office::export::export(gallery, &id, &copy).unwrap();
    let replay = Replay::read(&copy.join(destination.path())).unwrap();
    let (_, again) = replay.run(&harness.setup, &|_| ()).await.unwrap();
    assert!(live.unwrap().1.portrait == again.portrait);

    let erased = office::erase::erase(gallery, &id, office::erase::Evidence::Erase).unwrap();
    erased.wipe.unwrap();
    let left = gallery.read(|t| store::tables::attachments::names(t, &id));
    assert_eq!(left.unwrap(), [""; 0]);
}
