//! Calibration and the doctor against simulated rigs, whose truth is known.

mod cameras;
mod doctor;

use std::time::Duration;

use nalgebra::Vector3;

use super::*;
use crate::acquisition::Acquisition;
use crate::rig::Rig;
use crate::sim::{Build, Seat, Simulator};
use vision::Direction;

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
    steps: &[CalibrationStep],
) -> Result<(), CalibrationError> {
    let mut acquisition = Acquisition::connect(simulator, rig).await?;
    for step in steps {
        step.run(&mut acquisition, rig).await?.apply(rig);
    }
    Ok(())
}

/// Each finding as its kind and its lights, like `Swapped [2, 5]`.
fn named(findings: &[Diagnosis]) -> String {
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
        let median = statistics::median(truth.mounts.iter().map(|mount| mount.strength)).unwrap();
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
        let calibrated = calibrate(&simulator, &mut rig, &CalibrationStep::ALL).await;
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
    calibrate(
        &simulator,
        &mut rig,
        &[CalibrationStep::Response, CalibrationStep::Strength],
    )
    .await
    .unwrap();
    let evened = |even_out: bool| {
        let mounts = simulator.build().mounts.into_iter();
        let pictures = mounts.map(|mount| {
            // What this light gives over a face, in millimeters.
            let mut picture = vision::picture::Plane::from_fn(420, 315, |x, y| {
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
    let simulator = built(&rig, 1, 1.5, 0.1);
    simulator.plant("lag".parse().unwrap());
    calibrate(&simulator, &mut rig, &[CalibrationStep::Timing])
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
        let refusal = CalibrationStep::Sphere(None)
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

mod endurance {
    use super::*;

    #[tokio::test(start_paused = true)]
    #[ignore = "needs about 20 s"]
    async fn calibration_recovers_ten_crooked_rigs() {
        calibrates_crooked_rigs(1..11).await;
    }
}
