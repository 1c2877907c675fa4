//! The morning check: name each fault of a rig once, and nothing that merely follows from it.

use serde::Serialize;
use serde_json::{Value, json};
use tokio::time::Instant;

use super::survey::{BallObservation, Survey};
use super::wiring::{self, MOUNT_TOLERANCE_DEGREES, Placed};
use super::{CalibrationError, Finding, Kind, advice, exposure, timing};
use crate::acquisition::{Acquisition, Devices};
use crate::rig::{Channel, Rig};

/// A light under this share of what it should give is dim.
const DIM: f32 = 0.55;
/// Changes since calibration that are well past the error of measuring them.
const DRIFT_SHARE: f32 = 0.1;
const DRIFT_DEGREES: f32 = 2.5;

#[derive(Debug, Default, Serialize)]
pub struct Checkup {
    pub findings: Vec<Finding>,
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
    pub sighting: BallObservation,
}

impl Checkup {
    pub async fn of(devices: &dyn Devices, rig: &Rig) -> Self {
        let (mut checkup, started) = (Self::default(), Instant::now());
        match checkup.examine(devices, rig.clone()).await {
            Ok(()) => checkup.complete = true,
            Err(error) => checkup.findings.extend(error.findings()),
        }
        checkup.seconds = started.elapsed().as_secs_f32();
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
            self.findings.push(Finding::new(
                Kind::LateFrames,
                format!("a frame shows the last light {late} ms after a switch, past the margin of {margin} ms"),
                "run `ninelight calibrate timing --save`",
            ));
        }
        rig.timing.settle_ms = delay.safe_settle_ms(&rig);

        let survey = Survey::take(acquisition, &rig, None).await?;
        self.room_light = survey.room_light;
        self.lights = survey
            .seen()
            .map(|(channel, sighting)| LightSeen { channel, sighting })
            .collect();
        self.findings.extend(diagnose(&survey, &rig));
        Ok(())
    }
}

fn diagnose(survey: &Survey, rig: &Rig) -> Vec<Finding> {
    let mut findings = wiring::faults(survey, rig);
    let has = |kind| findings.iter().any(|finding| finding.fault == kind);
    let (askew, stuck) = (
        has(Kind::Mirrored) || has(Kind::Rotated),
        has(Kind::StuckOn),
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
        Finding::new(
            Kind::RoomLight,
            problem,
            "close the blinds or the dome's curtain, or dim the room",
        )
    }));
    let clipping = survey.clipping();
    let mut drifts = Vec::new();
    let placed = wiring::placed(survey, &rig.directions());
    for (place, (channel, seen)) in placed.iter().zip(survey.seen()) {
        if named.contains(&channel) {
            continue;
        }
        let calibrated = rig.measured(channel);
        let reference = calibrated.and_then(|light| light.brightness);
        let share = seen.brightness / reference.unwrap_or(survey.median_brightness());
        if clipping.is_none() && share < DIM {
            findings.push(dim(channel, share));
        } else if clipping.is_none() && reference.is_some() && (share - 1.0).abs() > DRIFT_SHARE {
            drifts.push((
                channel,
                format!("light {channel} gives {:.0}% of what it did", 100.0 * share),
            ));
        }
        let was_measured = calibrated.is_some_and(|light| light.direction().is_some());
        if !askew && was_measured && place.error() > DRIFT_DEGREES {
            drifts.push((
                channel,
                format!("light {channel} has moved {:.0} degrees", place.error()),
            ));
        } else if !askew && place.error() > MOUNT_TOLERANCE_DEGREES {
            findings.push(misplaced(place, rig));
        }
    }
    findings
        .into_iter()
        .chain(clipping)
        .chain(drift(drifts))
        .collect()
}

fn dim(light: Channel, share: f32) -> Finding {
    let problem = format!(
        "light {light} is dim, at {:.0}% of what it should give",
        100.0 * share
    );
    let remedy = "clean its diffuser, aim it at the face, and check its driver's current";
    Finding::new(Kind::Dim, problem, remedy).about([light])
}

fn misplaced(light: &Placed, rig: &Rig) -> Finding {
    let problem = format!(
        "light {} is {:.0} degrees from its place",
        light.channel,
        light.error()
    );
    let advice = advice::how_to_move(light.seen, light.expected, rig.dome).unwrap_or_default();
    let remedy = format!("move it {advice}, as the sitter faces");
    Finding::new(Kind::Misplaced, problem, remedy).about([light.channel])
}

fn drift(changes: Vec<(Channel, String)>) -> Option<Finding> {
    let (mut lights, changes): (Vec<_>, Vec<_>) = changes.into_iter().unzip();
    lights.dedup();
    let problem = format!(
        "the rig has drifted since calibration ({})",
        changes.join(", ")
    );
    let remedy =
        "tighten the mounts, clean the diffusers and the ball, then run `ninelight calibrate`";
    (!lights.is_empty()).then(|| Finding::new(Kind::Drift, problem, remedy).about(lights))
}

/// What someone far away needs in order to help. It is built from numbers and device names alone,
/// so it holds no picture, nothing from the gallery, and neither the booth's name nor any comment.
pub fn support_report(checkup: &Checkup, rig: &Rig, simulated: bool) -> Value {
    let lights = rig.lights.iter();
    let lights =
        lights.map(|light| json!({"channel": light.channel, "direction": light.direction}));
    json!({
        "format": 1,
        "version": env!("CARGO_PKG_VERSION"),
        "system": format!("{} {}", std::env::consts::OS, std::env::consts::ARCH),
        "date": jiff::Timestamp::now(),
        "simulated": simulated,
        "checkup": checkup,
        "rig": {
            "board": rig.board,
            "camera": rig.camera,
            "dome": rig.dome,
            "timing": rig.timing,
            "checks": rig.checks,
            "lights": lights.collect::<Vec<_>>(),
            "calibration": rig.calibration,
        },
    })
}
