//! The doctor names each planted fault, and nothing else.

use super::*;

const PLANTED: [(&str, &str); 29] = [
    ("dead:1", "Dead [1]"),
    ("dead:6", "Dead [6]"),
    ("dim:1", "Dim [1]"),
    ("dim:7", "Dim [7]"),
    ("stuck:1", "StuckOn [1]"),
    ("stuck:5", "StuckOn [5]"),
    ("swapped:2,3", "Swapped [2, 3]"),
    ("swapped:1,8", "Swapped [1, 8]"),
    ("dead:10", "Dead [10]"),
    ("dim:10", "Dim [10]"),
    ("stuck:10", "StuckOn [10]"),
    ("exposure-stops exposure-late", ""),
    ("exposure-stops dim:9", "Dim [9]"),
    ("mirrored", "Mirrored"),
    ("rotated:180", "Rotated"),
    ("rotated:-15", "Rotated"),
    ("auto-exposure", "AutoExposure"),
    ("exposure-ignored", "AutoExposure"),
    ("pwm", "Banding"),
    ("flicker", "Banding"),
    ("room-light", "RoomLight"),
    ("wrong-firmware", "WrongFirmware"),
    ("lag", "LateFrames"),
    ("stall@4", "Camera"),
    ("damaged", "Camera"),
    ("reset@4", "Board"),
    ("stop-button", "Board"),
    ("reset-on-open glitches noisy-cable", ""),
    (
        "dead:3 rotated:90 swapped:5,6",
        "Rotated, Dead [3], Swapped [5, 6]",
    ),
];

const DRIFTS: [(&str, &str); 3] = [
    ("", ""),
    ("faded:4", "Drift [4]"),
    ("knocked:9", "Drift [9]"),
];

async fn names_only_what_was_planted(simulator: &Simulator, rig: &Rig, cases: &[(&str, &str)]) {
    let mut wrong = Vec::new();
    for (faults, expected) in cases {
        simulator.repair();
        // A repair takes a moment in the dark. Without it, the board's limit on time lit runs out.
        tokio::time::sleep(Duration::from_secs(3)).await;
        faults
            .split_whitespace()
            .for_each(|fault| simulator.plant(fault.parse().unwrap()));
        let checkup = Checkup::of(simulator, rig).await;
        assert!(
            checkup
                .findings
                .iter()
                .all(|finding| !finding.remedy.is_empty())
        );
        if named(&checkup.findings) != *expected {
            wrong.push(format!("{faults}: {:?}", checkup.findings));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[tokio::test(start_paused = true)]
async fn the_doctor_names_each_planted_fault_and_only_that_one() {
    let rig = rig(240);
    names_only_what_was_planted(&built(&rig, 5, 1.5, 0.15), &rig, &PLANTED).await;
}

#[tokio::test(start_paused = true)]
async fn the_doctor_notices_drift_since_calibration() {
    let mut rig = rig(240);
    let simulator = built(&rig, 6, 10.0, 0.3);
    calibrate(&simulator, &mut rig, &CalibrationStep::ALL)
        .await
        .unwrap();
    simulator.seat(Seat::Target);
    names_only_what_was_planted(&simulator, &rig, &DRIFTS).await;
}

#[tokio::test(start_paused = true)]
async fn the_doctor_asks_for_the_ball_when_something_else_is_in_the_seat() {
    let rig = rig(240);
    for seat in [Seat::GrayCard, Seat::Empty, Seat::person_named("D1")] {
        let simulator = Simulator::new(&rig);
        simulator.seat(seat);
        let checkup = Checkup::of(&simulator, &rig).await;
        assert_eq!(
            (named(&checkup.findings).as_str(), checkup.complete),
            ("NoBall", false)
        );
    }
}

#[tokio::test(start_paused = true)]
async fn the_doctor_says_how_to_move_a_mount_that_is_far_out() {
    let rig = rig(240);
    let simulator = built(&rig, 0, 0.0, 0.0);
    let mut build = simulator.build();
    build.mounts[1].direction = Direction::from_polar(68.0, 75.0);
    simulator.rebuild(build);
    let findings = Checkup::of(&simulator, &rig).await.findings;
    assert_eq!(named(&findings), "Misplaced [2]");
    assert!(findings[0].remedy.contains(" mm down"), "{findings:?}");
}

#[tokio::test(start_paused = true)]
async fn the_doctor_faults_exactly_the_mounts_that_calibration_would_move() {
    let mut rig = rig(240);
    let simulator = built(&rig, 1, 10.0, 0.3);
    let mut build = simulator.build();
    build.mounts[1].direction = Direction::from_polar(68.0, 75.0);
    simulator.rebuild(build);
    // Saving accepts all but the one that is far out.
    for expected in [5..=9, 1..=1] {
        let findings = Checkup::of(&simulator, &rig).await.findings;
        let mut acquisition = Acquisition::connect(&simulator, &rig).await.unwrap();
        let measured = CalibrationStep::Sphere(None)
            .run(&mut acquisition, &rig)
            .await
            .unwrap();
        let Measurement::Sphere(_, lights, _) = &measured else {
            panic!("{measured:?}");
        };
        let moves = lights.iter().filter(|light| light.advice.is_some());
        let moves: Vec<_> = moves
            .map(|light| format!("Misplaced [{}]", light.channel))
            .collect();
        assert_eq!(named(&findings), moves.join(", "));
        assert!(expected.contains(&moves.len()), "{moves:?}");
        measured.apply(&mut rig);
    }
}

mod endurance {
    use super::*;

    #[tokio::test(start_paused = true)]
    #[ignore = "needs about 30 s"]
    async fn the_doctor_passes_100_healthy_rigs_in_under_15_seconds_each() {
        let (rig, mut slowest) = (rig(240), 0.0f32);
        for seed in 100..200 {
            let simulator = built(&rig, seed, 1.0, 0.2);
            simulator.plant("reset-on-open".parse().unwrap());
            let checkup = Checkup::of(&simulator, &rig).await;
            assert_eq!(
                (&checkup.findings[..], checkup.lights.len()),
                (&[][..], 9),
                "seed {seed}"
            );
            slowest = slowest.max(checkup.seconds);
        }
        println!("slowest: {slowest} s");
        assert!(slowest < 15.0, "{slowest}");
    }

    #[tokio::test(start_paused = true)]
    #[ignore = "needs about 10 s"]
    async fn the_doctor_names_each_fault_of_a_calibrated_rig() {
        let mut rig = rig(240);
        let simulator = built(&rig, 7, 4.0, 0.3);
        calibrate(&simulator, &mut rig, &CalibrationStep::ALL)
            .await
            .unwrap();
        names_only_what_was_planted(&simulator, &rig, &PLANTED).await;
    }
}
