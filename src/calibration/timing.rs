//! Timing the camera: how long after a switch its frames show only the new light.

use std::time::Duration;

use tokio::time::sleep;

use super::exposure::{front_lights, in_step, no_light};
use super::{CalibrationError, Diagnosis, FaultKind};
use crate::acquisition::Acquisition;
use crate::camera::Frame;
use crate::dome::{Dome, DomeError};
use crate::rig::Rig;
use vision::picture::ToneCurve;

/// How long frames are watched after a switch. The last fifth shows what they come to rest at.
const WATCH: Duration = Duration::from_millis(900);
/// A frame is clean when each band of rows is within this share of the switch of its final value.
const CLEAN: f32 = 0.03;
const BANDS: usize = 12;

/// The delay lies between these two times from a switch, which are at most a frame apart.
#[derive(Clone, Copy, Debug)]
pub struct Delay {
    pub last_unclean: Duration,
    pub first_clean: Duration,
}

impl Delay {
    pub fn estimate(self) -> Duration {
        (self.last_unclean + self.first_clean) / 2
    }

    /// A frame's time is added for rows that show no card, and for a busy computer.
    pub fn safe_settle_ms(self, rig: &Rig) -> u32 {
        let margin = self.first_clean.max(self.last_unclean) + rig.camera.frame_period();
        (margin.as_millis() as u32).next_multiple_of(10)
    }
}

/// Each switch falls at another moment of the camera's frame, which narrows the delay down.
pub async fn measure(
    acquisition: &mut Acquisition,
    rig: &Rig,
    switches: u32,
) -> Result<Delay, CalibrationError> {
    // A long exposure reaches furthest back, and a sweep uses one for dark skin.
    acquisition
        .expose(in_step(acquisition, rig, Duration::MAX))
        .await?;
    acquisition.darken();
    let mut delay = Delay {
        last_unclean: Duration::ZERO,
        first_clean: WATCH,
    };
    for switch in 0..switches {
        acquisition.during(sleep(WATCH * 2 / 3)).await?;
        let one = time_one(
            acquisition,
            rig,
            rig.camera.frame_period() * switch / switches,
        )
        .await?;
        delay.last_unclean = delay.last_unclean.max(one.last_unclean);
        delay.first_clean = delay.first_clean.min(one.first_clean);
    }
    acquisition
        .during(sleep(delay.first_clean + rig.camera.frame_period()))
        .await?;
    Ok(delay)
}

async fn time_one(
    acquisition: &mut Acquisition,
    rig: &Rig,
    phase: Duration,
) -> Result<Delay, CalibrationError> {
    let tone = rig.tone_curve();
    let dark = bands(&acquisition.camera.frame().await?, &tone);
    sleep(phase).await;
    let lit = dome(acquisition)?
        .light(&front_lights(acquisition, rig))
        .await?;
    let mut seen: Vec<(Duration, [f32; BANDS])> = Vec::new();
    while seen.last().is_none_or(|(after, _)| *after < WATCH) {
        let frame = acquisition.camera.frame_after(lit.since).await?;
        seen.push((frame.arrived - lit.since, bands(&frame, &tone)));
    }
    acquisition.frame().await?;
    dome(acquisition)?.off().await?;

    let rest = seen[seen.len() - 1].1;
    let apart = |other: &[f32; BANDS]| {
        (0..BANDS)
            .map(|b| (other[b] - rest[b]).abs())
            .fold(0.0, f32::max)
    };
    let step = apart(&dark);
    if step < 0.1 * rest.into_iter().fold(0.01, f32::max) {
        return Err(no_light().into());
    }
    let unclean = seen
        .iter()
        .rposition(|(_, bands)| apart(bands) > CLEAN * step);
    let delay = Delay {
        last_unclean: unclean.map_or(Duration::ZERO, |nth| seen[nth].0),
        first_clean: seen[unclean.map_or(0, |nth| nth + 1)].0,
    };
    if delay.last_unclean > WATCH * 4 / 5 {
        return Err(Diagnosis::new(
            FaultKind::LateFrames,
            format!(
                "the picture is still changing {} ms after a switch",
                delay.last_unclean.as_millis()
            ),
            "keep everything in view still, and turn off the camera's noise reduction",
        )
        .into());
    }
    Ok(delay)
}

/// Brightness from top to bottom, since a rolling shutter shows a switch in its last rows first.
fn bands(frame: &Frame, tone: &ToneCurve) -> [f32; BANDS] {
    let codes = frame.pixels.as_raw();
    let mut bands = codes.chunks(codes.len() / BANDS);
    std::array::from_fn(|_| {
        let samples = bands.next().unwrap_or_default().iter().step_by(7);
        samples.clone().map(|&code| tone.light(code)).sum::<f32>() / samples.len() as f32
    })
}

fn dome(acquisition: &Acquisition) -> Result<&Dome, DomeError> {
    acquisition.dome().ok_or(DomeError::Unplugged)
}
