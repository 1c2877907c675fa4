//! Exposing for this person's face, and proving from the pixels that the camera obeyed.

use std::sync::Arc;
use std::time::Duration;

use image::RgbImage;

use super::Setup;
use crate::acquisition::{Acquisition, DeviceError, Shot};
use crate::face::{Face, NoFace, guide};
use crate::picture::{Plane, Warp};
use crate::portrait;
use crate::rig::{Channel, Rig};
use crate::runtime::off_runtime;

/// Where the skin's brightest color is put, in full scales. Side lights and shine go above it.
const SKIN: f32 = 0.42;
/// Highlights are kept under this, unless that would more than halve the exposure.
const SHINE: f32 = 0.8;
/// An exposure within this factor of the ideal one will do.
const NEAR: f32 = 1.45;
/// The least step that shows whether the camera obeys.
const NUDGE: f32 = 1.3;
/// Levels between which the picture's brightness says how far off the exposure is.
const READABLE: std::ops::Range<f32> = 0.004..0.9;
const MOST_STEPS: usize = 5;

pub struct Metered {
    pub exposure: Duration,
    /// At that exposure.
    pub shot: Shot,
    pub face: Result<Face, NoFace>,
    /// Whether the picture stayed as bright when the exposure changed.
    pub ignored: bool,
}

/// The face's brightness in its brightest color, which is the first to clip.
#[derive(Clone, Copy)]
pub struct Reading {
    skin: f32,
    shine: f32,
}

impl Reading {
    pub fn of(pixels: &RgbImage, pose: &Warp, rig: &Rig) -> Self {
        let (face, curve) = (portrait::thumbnail(pixels, pose), rig.tone_curve());
        let peak = |rgb: &image::Rgb<u8>| curve.light(rgb[0].max(rgb[1]).max(rgb[2]));
        let peaks: Vec<f32> = face.pixels().map(peak).collect();
        let peaks = Plane::new(peaks.len(), 1, peaks);
        Self {
            skin: peaks.quantile(0.8),
            shine: peaks.quantile(0.98),
        }
    }

    /// The factor by which the exposure should change.
    pub fn correction(self) -> f32 {
        if self.skin >= READABLE.end {
            return 0.25;
        }
        let for_skin = SKIN / self.skin.max(READABLE.start);
        (SHINE / self.shine.max(READABLE.start)).clamp(for_skin / 2.0, for_skin)
    }
}

/// Turns `light` on and leaves it on, with the exposure locked. `face` is where the face was last
/// seen, if it is being tracked.
pub async fn meter(
    acquisition: &mut Acquisition,
    setup: &Arc<Setup>,
    light: Channel,
    face: Option<Face>,
) -> Result<Metered, DeviceError> {
    let rig = &setup.rig;
    acquisition.light(&[light]).await?;
    // Starting low keeps the first reading clear of clipping, so one step usually suffices.
    let first = rig.camera.exposure().min(rig.camera.flicker_period()) / 2;
    let mut exposure = acquisition.expose(within_range(acquisition, first)).await?;
    let mut face = face.ok_or(NoFace::NotFound);
    let mut last: Option<(Duration, Arc<RgbImage>)> = None;
    let mut steps = 1;
    loop {
        let shot = acquisition.settled().await?;
        if face.is_err() {
            let (setup, pixels) = (Arc::clone(setup), Arc::clone(&shot.pixels));
            face = off_runtime(move || {
                setup
                    .matcher
                    .finder()
                    .find(&setup.rig.tone_curve().linearize(&pixels))
            })
            .await;
        }
        let (width, height) = (shot.pixels.width() as usize, shot.pixels.height() as usize);
        let pose = face.map_or(guide(width, height), |face| face.pose);
        let reading = Reading::of(&shot.pixels, &pose, rig);
        let ignored = last.as_ref().is_some_and(|(earlier, pixels)| {
            let asked = exposure.div_duration_f32(*earlier);
            !followed(asked, Reading::of(pixels, &pose, rig), reading)
        });
        let ideal = usable(acquisition, rig, exposure.mul_f32(reading.correction()));
        let next = match (is_near(ideal, exposure), &last) {
            (false, _) => ideal,
            // Right by luck: step all the same, or an automatic camera would pass unnoticed.
            (true, None) if ideal < exposure => within_range(acquisition, exposure.div_f32(NUDGE)),
            (true, None) => within_range(acquisition, exposure.mul_f32(NUDGE)),
            (true, Some(_)) => exposure,
        };
        if ignored || next == exposure || steps == MOST_STEPS {
            return Ok(Metered {
                exposure,
                shot,
                face,
                ignored,
            });
        }
        last = Some((exposure, shot.pixels));
        exposure = acquisition.expose(next).await?;
        steps += 1;
    }
}

/// The exposure nearest to `ideal` that the camera has, in step with the mains where it can be.
pub fn usable(acquisition: &Acquisition, rig: &Rig, ideal: Duration) -> Duration {
    let flicker = rig.camera.flicker_period();
    let longest = rig.camera.frame_period().div_duration_f32(flicker).floor();
    let periods = (ideal.div_duration_f32(flicker) + 0.25)
        .floor()
        .min(longest);
    let exposure = match periods as u32 {
        0 => ideal.min(rig.camera.frame_period()),
        periods => flicker * periods,
    };
    within_range(acquisition, exposure)
}

fn within_range(acquisition: &Acquisition, exposure: Duration) -> Duration {
    let range = acquisition.camera.exposure_range();
    exposure.min(*range.end()).max(*range.start())
}

fn is_near(a: Duration, b: Duration) -> bool {
    a.max(b) < a.min(b).mul_f32(NEAR)
}

/// An uncalibrated tone curve may be well off, so a third of the change asked for is proof enough.
fn followed(asked: f32, before: Reading, after: Reading) -> bool {
    let is_telling =
        READABLE.contains(&before.skin) && READABLE.contains(&after.skin) && asked.ln().abs() > 0.2;
    !is_telling || (after.skin / before.skin).ln() / asked.ln() > 0.33
}
