//! Calibration and the doctor against simulated rigs, whose truth is known.

use std::time::Duration;

use nalgebra::Vector3;

use super::*;
use crate::acquisition::Acquisition;
use crate::rig::{Direction, Rig};
use crate::sim::{Build, Seat, Simulator};

fn rig(height: u32) -> Rig {
    let mut rig = Rig::built_in();
    (rig.camera.width, rig.camera.height) = (height * 4 / 3, height);
    rig
}

/// A rig with the target in its seat. The seed also moves the target a little.
fn built(rig: &Rig, seed: u64, degrees: f32, share: f32) -> Simulator {
    let simulator = Simulator::new(rig);
    simulator.rebuild(simulator.build().roughened(seed, degrees, share));
    (0..=seed % 16).for_each(|_| simulator.seat(Seat::Target));
    simulator
}

async fn calibrate(
    simulator: &Simulator,
    rig: &mut Rig,
    steps: &[Step],
) -> Result<(), CalibrationError> {
    let mut acquisition = Acquisition::connect(simulator, rig).await?;
    for step in steps {
        step.run(&mut acquisition, rig).await?.apply(rig);
    }
    Ok(())
}

/// Each finding as its kind and its lights, like `Swapped [2, 5]`.
fn named(findings: &[Finding]) -> String {
    let each = findings.iter().map(|finding| {
        let lights: Vec<_> = finding.lights.iter().map(|light| light.number()).collect();
        format!("{:?} {lights:?}", finding.fault).replace(" []", "")
    });
    each.collect::<Vec<_>>().join(", ")
}

fn worst(errors: impl Iterator<Item = f32>) -> f32 {
    errors.map(f32::abs).max_by(f32::total_cmp).unwrap()
}

/// The worst error of each thing that calibration measures.
#[derive(Debug, Default)]
struct Errors {
    degrees: f32,
    strength: f32,
    falloff: f32,
    delay_ms: f32,
    tone: f32,
    black_level: f32,
}

impl Errors {
    fn include(&mut self, rig: &Rig, truth: &Build) {
        let calibration = rig.calibration.as_ref().unwrap();
        let median = optics::median(truth.mounts.iter().map(|mount| mount.strength)).unwrap();
        let note = |worst: &mut f32, error: f32| *worst = worst.max(error.abs());
        for mount in &truth.mounts {
            let measured = rig.measured(mount.channel).unwrap();
            note(
                &mut self.degrees,
                measured.direction().unwrap().degrees_to(mount.direction),
            );
            note(
                &mut self.strength,
                measured.strength.unwrap() * median / mount.strength - 1.0,
            );
            // The card cannot show the beam of a light that is level with it.
            if mount.direction.polar() > 88.0 {
                continue;
            }
            for (axis, slope) in [Vector3::<f32>::x(), Vector3::y()]
                .iter()
                .zip(measured.falloff.unwrap())
            {
                // From one side of a face to the other: a third of the picture's height.
                let across =
                    mount.reach(axis * 52.5, truth.dome) / mount.reach(axis * -52.5, truth.dome);
                note(&mut self.falloff, (slope / 3.0).exp() / across - 1.0);
            }
        }
        // The readout takes 25 ms, and the longest exposure in step with the mains is 30 ms.
        let delay = truth.latency + Duration::from_millis(25 + 30);
        assert!(
            rig.timing.settle() > delay,
            "{:?} is no margin for {delay:?}",
            rig.timing
        );
        note(
            &mut self.delay_ms,
            calibration.delay_ms.unwrap() - delay.as_millis() as f32,
        );
        let response = calibration.response.as_ref().unwrap();
        note(
            &mut self.black_level,
            response.black_level - truth.tone.black_level,
        );
        let gain = |light: f32| response.light_at(truth.tone.code(light)) / light;
        note(
            &mut self.tone,
            worst(
                [0.02, 0.05, 0.1, 0.4, 0.7]
                    .into_iter()
                    .map(|l| gain(l) / gain(0.2) - 1.0),
            ),
        );
    }
}

async fn calibrates_crooked_rigs(seeds: std::ops::Range<u64>) {
    let mut errors = Errors::default();
    for seed in seeds {
        let mut rig = rig(480);
        let simulator = built(&rig, seed, 10.0, 0.3);
        let calibrated = calibrate(&simulator, &mut rig, &Step::ALL).await;
        assert_eq!(calibrated, Ok(()), "seed {seed}");
        errors.include(&rig, &simulator.build());
    }
    println!("worst: {errors:?}");
    assert!(
        errors.degrees < 1.0 && errors.strength < 0.02 && errors.delay_ms < 33.3,
        "{errors:?}"
    );
    assert!(errors.tone < 0.03 && errors.black_level < 1.0, "{errors:?}");
    assert!(errors.falloff < 0.02, "{errors:?}");
}

#[tokio::test(start_paused = true)]
async fn calibration_recovers_a_crooked_rig() {
    calibrates_crooked_rigs(0..1).await;
}

#[tokio::test(start_paused = true)]
async fn calibration_evens_out_the_sweeps_pictures() {
    let mut rig = rig(240);
    let simulator = built(&rig, 3, 0.0, 0.3);
    calibrate(&simulator, &mut rig, &[Step::Response, Step::Strength])
        .await
        .unwrap();
    let evened = |even_out: bool| {
        let mounts = simulator.build().mounts.into_iter();
        let pictures = mounts.map(|mount| {
            // What this light gives over a face, in millimeters.
            let mut picture = crate::picture::Plane::from_fn(420, 315, |x, y| {
                let at = Vector3::new(x as f32 - 209.5, 157.0 - y as f32, 0.0);
                mount.strength * mount.reach(at, rig.dome)
            });
            if even_out {
                rig.even_out(mount.channel, &mut picture);
            }
            [(160, 157), (260, 157), (210, 107), (210, 207)].map(|(x, y)| picture.at(x, y))
        });
        let values: Vec<f32> = pictures.flatten().collect();
        worst(values.iter().copied()) * worst(values.iter().map(|value| 1.0 / value))
    };
    assert!(
        evened(false) > 1.5 && evened(true) < 1.08,
        "{} {}",
        evened(false),
        evened(true)
    );
}

#[tokio::test(start_paused = true)]
async fn a_slow_camera_gets_a_longer_margin_and_is_then_healthy() {
    let mut rig = rig(240);
    let simulator = built(&rig, 1, 2.0, 0.1);
    simulator.plant("lag".parse().unwrap());
    calibrate(&simulator, &mut rig, &[Step::Timing])
        .await
        .unwrap();
    assert!(
        (350..480).contains(&rig.timing.settle_ms),
        "{:?}",
        rig.timing
    );
    assert_eq!(named(&Checkup::of(&simulator, &rig).await.findings), "");
}

#[tokio::test(start_paused = true)]
async fn calibration_refuses_to_write_a_fault_into_the_rig_and_ends_dark() {
    for (fault, expected) in [
        ("swapped:2,5", "Swapped [2, 5]"),
        ("auto-exposure", "AutoExposure"),
    ] {
        let rig = rig(240);
        let simulator = built(&rig, 2, 2.0, 0.1);
        simulator.plant(fault.parse().unwrap());
        let mut acquisition = Acquisition::connect(&simulator, &rig).await.unwrap();
        let refusal = Step::Sphere(None)
            .run(&mut acquisition, &rig)
            .await
            .unwrap_err();
        assert_eq!(named(&refusal.findings()), expected);
        tokio::time::sleep(Duration::from_millis(20)).await;
        assert_eq!(
            simulator
                .board()
                .lit_at(tokio::time::Instant::now())
                .count(),
            0
        );
    }
}

const PLANTED: [(&str, &str); 24] = [
    ("dead:1", "Dead [1]"),
    ("dead:6", "Dead [6]"),
    ("dim:1", "Dim [1]"),
    ("dim:7", "Dim [7]"),
    ("stuck:1", "StuckOn [1]"),
    ("stuck:5", "StuckOn [5]"),
    ("swapped:2,3", "Swapped [2, 3]"),
    ("swapped:1,8", "Swapped [1, 8]"),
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
        // Mending takes a moment in the dark. Without it, the board's limit on time lit runs out.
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
    names_only_what_was_planted(&built(&rig, 5, 3.0, 0.15), &rig, &PLANTED).await;
}

#[tokio::test(start_paused = true)]
async fn the_doctor_notices_drift_since_calibration() {
    let mut rig = rig(240);
    let simulator = built(&rig, 6, 10.0, 0.3);
    calibrate(&simulator, &mut rig, &Step::ALL).await.unwrap();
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

mod endurance {
    use super::*;

    #[tokio::test(start_paused = true)]
    #[ignore = "needs about 20 s"]
    async fn calibration_recovers_ten_crooked_rigs() {
        calibrates_crooked_rigs(1..11).await;
    }

    #[tokio::test(start_paused = true)]
    #[ignore = "needs about 30 s"]
    async fn the_doctor_passes_100_healthy_rigs_in_under_15_seconds_each() {
        let (rig, mut slowest) = (rig(240), 0.0f32);
        for seed in 100..200 {
            let simulator = built(&rig, seed, 6.0, 0.2);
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
        calibrate(&simulator, &mut rig, &Step::ALL).await.unwrap();
        names_only_what_was_planted(&simulator, &rig, &PLANTED).await;
    }
}
