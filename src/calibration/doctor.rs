//! The morning check: name each fault of a rig once, and nothing that merely follows from it.

use serde::Serialize;
use tokio::time::Instant;

use super::advice::{self, IN_PLACE_DEGREES, MOUNT_TOLERANCE_DEGREES};
use super::survey::{BallObservation, Survey};
use super::{CalibrationError, Diagnosis, FaultKind, exposure, timing, wiring};
use crate::acquisition::{Acquisition, Devices};
use crate::rig::{Channel, Light, Rig};
use vision::Direction;

/// A light under this share of what it should give is dim.
const DIM: f32 = 0.55;
/// A change in brightness since calibration that is well past the error of measuring it.
const DRIFT_SHARE: f32 = 0.1;

#[derive(Debug, Default, Serialize)]
pub struct Checkup {
    pub findings: Vec<Diagnosis>,
    /// False if a fault stopped the check before it came to the lights.
    pub complete: bool,
    pub seconds: f32,
    pub delay_ms: Option<u128>,
    pub room_light: Option<f32>,
    pub lights: Vec<LightSeen>,
}

#[derive(Debug, Serialize)]
pub struct LightSeen {
    pub channel: Channel,
    #[serde(flatten)]
    pub observation: BallObservation,
}

impl Checkup {
    pub async fn of(devices: &dyn Devices, rig: &Rig) -> Self {
        let (mut checkup, started) = (Self::default(), Instant::now());
        match checkup.examine(devices, rig.clone()).await {
            Ok(()) => checkup.complete = true,
            Err(error) => checkup.findings.extend(error.findings()),
        }
        checkup.seconds = started.elapsed().as_secs_f32();
        for finding in &checkup.findings {
            tracing::warn!(fault = ?finding.fault, problem = finding.problem, "rig fault");
        }
        checkup
    }

    async fn examine(
        &mut self,
        devices: &dyn Devices,
        mut rig: Rig,
    ) -> Result<(), CalibrationError> {
        let acquisition = &mut Acquisition::connect(devices, &rig).await?;
        exposure::prove_locked(acquisition, &rig).await?;

        let delay = timing::measure(acquisition, &rig, 1).await?;
        self.delay_ms = Some(delay.estimate().as_millis());
        if delay.last_unclean >= rig.timing.settle() {
            let (late, margin) = (delay.last_unclean.as_millis(), rig.timing.settle_ms);
            self.findings.push(Diagnosis::new(
                FaultKind::LateFrames,
                format!("a frame shows the last light {late} ms after a switch, past the margin of {margin} ms"),
                "run `ninelight calibrate timing --save`",
            ));
        }
        rig.timing.settle_ms = delay.safe_settle_ms(&rig);

        let survey = Survey::take(acquisition, &rig, None).await?;
        self.room_light = survey.room_light;
        self.lights = survey
            .seen()
            .map(|(channel, observation)| LightSeen {
                channel,
                observation,
            })
            .collect();
        self.findings.extend(diagnose(&survey, &rig));
        Ok(())
    }
}

fn diagnose(survey: &Survey, rig: &Rig) -> Vec<Diagnosis> {
    let mut findings = wiring::faults(survey, rig);
    let has = |kind| findings.iter().any(|finding| finding.fault == kind);
    let (askew, stuck) = (
        has(FaultKind::Mirrored) || has(FaultKind::Rotated),
        has(FaultKind::StuckOn),
    );
    let named: Vec<_> = findings
        .iter()
        .flat_map(|finding| finding.lights.clone())
        .collect();

    // A stuck light is in every picture, which spoils the finer measurements.
    if stuck {
        return findings;
    }
    let too_bright = |share: &f32| *share > rig.checks.max_room_light;
    findings.extend(survey.room_light.filter(too_bright).map(|share| {
        let (share, limit) = (100.0 * share, 100.0 * rig.checks.max_room_light);
        let problem = format!(
            "the room gives {share:.0}% as much light as a lamp, past the limit of {limit:.0}%"
        );
        Diagnosis::new(
            FaultKind::RoomLight,
            problem,
            "close the blinds or the dome's curtain, or dim the room",
        )
    }));
    let mut drifts = Vec::new();
    for (light, (channel, seen)) in rig.lights.iter().zip(survey.lights.iter().copied()) {
        let Some(seen) = seen.filter(|_| !named.contains(&channel)) else {
            continue;
        };
        let calibrated = rig.measured(channel);
        let reference = calibrated
            .and_then(|light| light.brightness)
            .filter(|_| !survey.is_clipped());
        let share = reference.map(|before| seen.brightness / before);
        match share.or(survey.strength(&seen)) {
            Some(share) if share < DIM => findings.push(dim(channel, share)),
            Some(share) if reference.is_some() && (share - 1.0).abs() > DRIFT_SHARE => {
                let change = format!("light {channel} gives {:.0}% of what it did", 100.0 * share);
                drifts.push((channel, change));
            }
            _ => {}
        }
        let saved = calibrated.and_then(|light| light.direction());
        match saved.map(|saved| seen.direction.degrees_to(saved)) {
            _ if askew => {}
            Some(moved) if moved > IN_PLACE_DEGREES => {
                drifts.push((
                    channel,
                    format!("light {channel} has moved {moved:.0} degrees"),
                ));
            }
            _ => findings.extend(misplaced(light, seen.direction, rig)),
        }
    }
    findings.extend(survey.clipping());
    findings.extend(drift(drifts));
    findings.extend(survey.framing.fault());
    findings.extend(survey.backdrop_fault.clone());
    findings
}

fn dim(light: Channel, share: f32) -> Diagnosis {
    let problem = format!(
        "light {light} is dim, at {:.0}% of what it should give",
        100.0 * share
    );
    let remedy = "clean its diffuser, aim it at the face, and check its driver's current";
    Diagnosis::new(FaultKind::Dim, problem, remedy).about([light])
}

fn misplaced(light: &Light, seen: Direction, rig: &Rig) -> Option<Diagnosis> {
    let (advice, degrees) = (
        advice::for_mount(light, seen, rig)?,
        seen.degrees_to(light.direction),
    );
    let problem = format!(
        "light {} is {degrees:.0} degrees from its place",
        light.channel
    );
    let mut remedy = format!("move it {advice}, as the sitter faces");
    if degrees <= MOUNT_TOLERANCE_DEGREES {
        remedy += ", or accept it there with `ninelight calibrate --save`";
    }
    Some(Diagnosis::new(FaultKind::Misplaced, problem, remedy).about([light.channel]))
}

fn drift(changes: Vec<(Channel, String)>) -> Option<Diagnosis> {
    let (mut lights, changes): (Vec<_>, Vec<_>) = changes.into_iter().unzip();
    lights.dedup();
    let problem = format!(
        "the rig has drifted since calibration ({})",
        changes.join(", ")
    );
    let remedy =
        "tighten the mounts, clean the diffusers and the ball, then run `ninelight calibrate`";
    (!lights.is_empty()).then(|| Diagnosis::new(FaultKind::Drift, problem, remedy).about(lights))
}
