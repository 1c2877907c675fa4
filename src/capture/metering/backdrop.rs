//! Exposing for the face and the lit backdrop at once.
//!
//! The backdrop is as bright for everyone. An exposure that brings dark skin to the level of light
//! skin burns it white, and the light then eats into the hair's outline.

use std::time::Duration;

use image::RgbImage;

use super::{Sample, within_range};
use crate::acquisition::{Acquisition, DeviceError, Settled};
use crate::rig::Rig;
use vision::face::{portrait_frame, window};
use vision::picture::{Plane, Point, Warp};

/// Codes: where a bright backdrop is put, and where it has lost its detail.
const BRIGHT: u8 = 238;
const BURNT: u8 = 250;
/// Codes of the face's 90th percentile: the least that is aimed for, and the least that will do.
/// The portrait's check asks for 61. The face comes first, if the two cannot both be had.
const DIM: u8 = 68;
const TOO_DARK: u8 = 63;
/// The rig's exposure suits light skin, and a backdrop of the designed brightness bears this much more.
const USUAL_HEADROOM: f32 = 1.4;
/// Changes of exposure that are not worth another frame.
const NEAR: std::ops::Range<f32> = 0.7..1.3;
/// A step up on a camera that has one exposure a stop, and rounds down.
const STOP_UP: f32 = 2.1;
const MOST_STEPS: usize = 4;

/// The longest exposure that is likely to keep the backdrop in range, before it has been seen.
pub fn usual_limit(rig: &Rig) -> Duration {
    rig.camera.exposure().mul_f32(USUAL_HEADROOM)
}

/// Brings the exposure as near to `for_face` as the backdrop allows. The lights stay as they are.
pub async fn balance(
    acquisition: &mut Acquisition,
    rig: &Rig,
    pose: &Warp,
    for_face: Duration,
    mut now: Sample,
) -> Result<Sample, DeviceError> {
    let curve = rig.tone_curve();
    for _ in 0..MOST_STEPS {
        let (face, backdrop) = levels(&now.shot.pixels, pose);
        let to = |code, from| curve.light(code) / curve.light(from).max(1e-4);
        let for_backdrop = match backdrop {
            BURNT.. => usual_limit(rig).div_duration_f32(now.exposure).min(0.7),
            _ => to(BRIGHT, backdrop),
        };
        let most = for_face.div_duration_f32(now.exposure);
        let factor = for_backdrop.max(to(DIM, face)).min(most);
        let is_dark = face < TOO_DARK && most > 1.05;
        let is_burnt = backdrop >= BURNT && factor < 0.95;
        let will_do = NEAR.contains(&factor) && !is_dark && !is_burnt;
        if will_do || now.shot.settled != Settled::Clean || !acquisition.can_expose() {
            break;
        }
        let mut expose = async |factor| {
            let exposure = within_range(acquisition, now.exposure.mul_f32(factor));
            acquisition.expose(exposure).await
        };
        let mut exposure = expose(factor).await?;
        let is_coarse = exposure == now.exposure;
        if is_coarse && is_dark {
            exposure = expose(STOP_UP).await?;
        }
        if exposure != now.exposure {
            let shot = acquisition.settled().await?;
            now = Sample { exposure, shot };
        }
        if is_coarse {
            break;
        }
    }
    Ok(now)
}

/// The 90th percentiles, as codes, of the face's brightness and of the backdrop's brightest color.
fn levels(pixels: &RgbImage, pose: &Warp) -> (u8, u8) {
    const SAMPLES: usize = 32;
    let level = |to_window: Warp, place: fn(f32, f32) -> Point, code: fn([f32; 3]) -> f32| {
        let codes = Plane::from_fn(SAMPLES, SAMPLES, |x, y| {
            let [x, y] = [x, y].map(|nth| (nth as f32 + 0.5) / SAMPLES as f32);
            let at = pose.after(&to_window).apply(place(x, y));
            let x = (at.x as u32).min(pixels.width() - 1);
            let y = (at.y as u32).min(pixels.height() - 1);
            code(pixels[(x, y)].0.map(f32::from))
        });
        codes.quantile(0.9).round() as u8
    };
    let face = level(
        Warp::scaling(window::WIDTH as f32, window::HEIGHT as f32),
        Point::new,
        |[red, green, blue]| 0.299 * red + 0.587 * green + 0.114 * blue,
    );
    // The outer tenth of each side of the portrait, above the shoulders.
    let backdrop = level(
        portrait_frame::to_window(portrait_frame::USUAL_HEIGHT),
        |x, y| Point::new(0.2 * x + 0.8 * x.round(), 0.7 * y),
        |[red, green, blue]| red.max(green).max(blue),
    );
    (face, backdrop)
}
