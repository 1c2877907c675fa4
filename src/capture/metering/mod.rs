//! Exposing for this person's face, and proving from the pixels that the camera obeyed.

pub mod backdrop;

use std::sync::Arc;
use std::time::Duration;

use image::RgbImage;

use super::Setup;
use crate::acquisition::{Acquisition, DeviceError, Shot};
use crate::rig::{Channel, Rig};
use crate::runtime::off_runtime;
use vision::face::{Face, NoFace, guide};
use vision::picture::{Plane, Warp};
use vision::portrait;

/// Where the skin's brightest color is put, in full scales. Side lights and shine go above it.
const SKIN: f32 = 0.42;
/// Highlights are kept under this, unless that would more than halve the exposure.
const SHINE: f32 = 0.8;
/// An exposure within this factor of the ideal one will do.
const NEAR: f32 = 1.45;
/// The least step that shows whether the camera obeys.
const NUDGE: f32 = 1.3;
/// A step that shows it on a camera with one exposure a stop.
const STOP_DOWN: f32 = 0.48;
/// Levels between which the picture's brightness says how far off the exposure is.
const READABLE: std::ops::Range<f32> = 0.004..0.9;
const MOST_STEPS: usize = 4;

pub struct Metered {
    pub exposure: Duration,
    /// At that exposure.
    pub shot: Shot,
    pub face: Result<Face, NoFace>,
    /// Whether the picture stayed as bright however the exposure changed.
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

/// Turns `lights` on and leaves them on, with the exposure locked. `face` is where the face was last
/// seen, if it is being tracked.
pub async fn meter(
    acquisition: &mut Acquisition,
    setup: &Arc<Setup>,
    lights: &[Channel],
    face: Option<Face>,
) -> Result<Metered, DeviceError> {
    acquisition.light(lights).await?;
    let mut metered = meter_face(acquisition, setup, face).await?;
    let has_backdrop = (setup.rig.backdrop).is_some_and(|panel| lights.contains(&panel.channel));
    if let (Ok(face), true) = (metered.face, has_backdrop && !metered.ignored) {
        let (exposure, shot) = (metered.exposure, metered.shot);
        let first = Sample { exposure, shot };
        let last = backdrop::balance(acquisition, &setup.rig, &face.pose, exposure, first).await?;
        (metered.exposure, metered.shot) = (last.exposure, last.shot);
    }
    Ok(metered)
}

async fn meter_face(
    acquisition: &mut Acquisition,
    setup: &Arc<Setup>,
    face: Option<Face>,
) -> Result<Metered, DeviceError> {
    let rig = &setup.rig;
    // Starting low keeps the first reading clear of clipping, so one step usually suffices.
    let first = rig.camera.exposure().min(rig.camera.flicker_period()) / 2;
    let mut meter = Meter {
        acquisition,
        setup,
        face: face.ok_or(NoFace::NotFound),
    };
    let mut now = meter.sample(first).await?;
    let mut obeyed = false;
    for _ in 0..MOST_STEPS {
        let ideal = now.exposure.mul_f32(meter.read(&now).correction());
        let ideal = usable(meter.acquisition, rig, ideal);
        if is_near(ideal, now.exposure) {
            break;
        }
        let before = std::mem::replace(&mut now, meter.sample(ideal).await?);
        match meter.followed(&before, &now) {
            // The camera has nothing nearer.
            None => break,
            Some(true) => obeyed = true,
            Some(false) => return meter.after_no_change(before, now).await,
        }
    }
    if obeyed {
        return Ok(meter.finish(now, false));
    }
    // Right by luck: step all the same, or an automatic camera would pass unnoticed.
    let nudge = if meter.read(&now).correction() < 1.0 {
        1.0 / NUDGE
    } else {
        NUDGE
    };
    meter.prove(&now, &[nudge, STOP_DOWN], now.exposure).await
}

/// A settled frame, and the exposure that the camera says it had.
pub struct Sample {
    pub exposure: Duration,
    pub shot: Shot,
}

struct Meter<'a> {
    acquisition: &'a mut Acquisition,
    setup: &'a Arc<Setup>,
    face: Result<Face, NoFace>,
}

impl Meter<'_> {
    async fn sample(&mut self, exposure: Duration) -> Result<Sample, DeviceError> {
        let exposure = within_range(self.acquisition, exposure);
        let exposure = self.acquisition.expose(exposure).await?;
        let shot = self.acquisition.settled().await?;
        if self.face.is_err() {
            let (setup, pixels) = (Arc::clone(self.setup), Arc::clone(&shot.pixels));
            self.face = off_runtime(move || {
                setup
                    .matcher
                    .finder()
                    .find(&setup.rig.tone_curve().linearize(&pixels))
            })
            .await;
        }
        Ok(Sample { exposure, shot })
    }

    fn read(&self, sample: &Sample) -> Reading {
        let pixels = &sample.shot.pixels;
        let seat = guide(pixels.width() as usize, pixels.height() as usize);
        Reading::of(
            pixels,
            &self.face.map_or(seat, |face| face.pose),
            &self.setup.rig,
        )
    }

    /// Whether the picture changed with the exposure. `None` if the exposure did not change.
    fn followed(&self, before: &Sample, after: &Sample) -> Option<bool> {
        let asked = after.exposure.div_duration_f32(before.exposure);
        (after.exposure != before.exposure)
            .then(|| followed(asked, self.read(before), self.read(after)))
    }

    /// A step that changed little may only have passed the longest exposure that acts, or fallen
    /// between two of the few that the camera has. The pixels then say what the longer was worth.
    async fn after_no_change(self, a: Sample, b: Sample) -> Result<Metered, DeviceError> {
        let (shorter, longer) = if a.exposure < b.exposure {
            (a, b)
        } else {
            (b, a)
        };
        let gain = (self.read(&longer).skin / self.read(&shorter).skin).max(1.0);
        let acting = shorter.exposure.mul_f32(gain).min(longer.exposure);
        self.prove(&shorter, &[STOP_DOWN], acting).await
    }

    /// Changes the exposure by each factor until the picture follows, and ends near `exposure`.
    async fn prove(
        mut self,
        from: &Sample,
        factors: &[f32],
        exposure: Duration,
    ) -> Result<Metered, DeviceError> {
        let mut ignored = false;
        for factor in factors {
            let step = self.sample(from.exposure.mul_f32(*factor)).await?;
            match self.followed(from, &step) {
                Some(true) if is_near(step.exposure, exposure) => {
                    return Ok(self.finish(step, false));
                }
                Some(true) => {
                    ignored = false;
                    break;
                }
                Some(false) => ignored = true,
                None => {}
            }
        }
        let last = self.sample(exposure).await?;
        Ok(self.finish(last, ignored))
    }

    fn finish(self, Sample { exposure, shot }: Sample, ignored: bool) -> Metered {
        tracing::debug!(?exposure, ignored, "metered");
        Metered {
            exposure,
            shot,
            face: self.face,
            ignored,
        }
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
