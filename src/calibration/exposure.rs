//! Taking measured pictures, and making sure first that the camera's exposure can be trusted.

use std::f32::consts::{FRAC_1_SQRT_2, PI};
use std::sync::Arc;
use std::time::Duration;

use image::RgbImage;
use nalgebra::DVector;
use tokio::time::sleep;

use super::statistics::{mean, median};
use super::{CalibrationError, Diagnosis, FaultKind};
use crate::acquisition::Acquisition;
use crate::rig::{Channel, Light, Rig};
use vision::picture::Plane;

/// Lit together, so that one dead light does not stop the camera from being tested.
const FRONT_LIGHTS: usize = 3;
/// Long enough for a slow camera to obey, and for an automatic one to undo the change.
const EXPOSURE_WAIT: Duration = Duration::from_millis(600);
/// Much shorter, and an automatic camera would run out of gain and seem to obey.
const SHORTEST_TRIED: Duration = Duration::from_millis(3);
/// Twice the exposure must give at least this much more light, whatever the tone curve.
const LEAST_GAIN: f32 = 1.3;
/// Bands of this share of one light's brightness, as a root mean square, are a fault.
const MOST_BANDING: f32 = 0.01;
/// In full scales: under this, there is nothing to measure.
const BLACK: f32 = 0.002;

fn nearest_the_axis(rig: &Rig) -> Vec<Light> {
    let mut lights = rig.lights.clone();
    lights.sort_by(|a, b| a.direction.polar().total_cmp(&b.direction.polar()));
    lights.truncate(FRONT_LIGHTS);
    lights
}

pub fn front_lights(acquisition: &Acquisition, rig: &Rig) -> Vec<Channel> {
    let allowed = nearest_the_axis(rig)
        .into_iter()
        .take(acquisition.most_lit().into());
    allowed.map(|light| light.channel).collect()
}

/// The longest exposure up to `most` that is in step with the mains, if the camera has one.
pub fn in_step(acquisition: &Acquisition, rig: &Rig, most: Duration) -> Duration {
    let (longest, period) = (
        *acquisition.camera.exposure_range().end(),
        rig.camera.flicker_period(),
    );
    let periods = (most.min(longest).div_duration_f32(period) + 0.01) as u32;
    (period * periods.max(1)).min(longest)
}

/// Three frames running at an exposure, and that exposure as the camera set it.
pub async fn frames(
    acquisition: &mut Acquisition,
    exposure: Duration,
    wait: Duration,
) -> Result<(Duration, Vec<Arc<RgbImage>>), CalibrationError> {
    let set = acquisition.expose(exposure).await?;
    acquisition.during(sleep(wait)).await?;
    let first = acquisition.settled().await?.pixels;
    Ok((
        set,
        vec![
            first,
            acquisition.frame().await?,
            acquisition.frame().await?,
        ],
    ))
}

/// Three linear pictures at one exposure, at a quarter of their size.
struct Burst {
    exposure: Duration,
    pictures: Vec<Plane>,
    mean: Plane,
}

impl Burst {
    async fn take(
        acquisition: &mut Acquisition,
        rig: &Rig,
        exposure: Duration,
    ) -> Result<Self, CalibrationError> {
        let (exposure, frames) = frames(acquisition, exposure, EXPOSURE_WAIT).await?;
        let tone = rig.tone_curve();
        let pictures: Vec<_> = frames
            .iter()
            .map(|frame| tone.linearize(frame).binned(4))
            .collect();
        Ok(Self {
            exposure,
            mean: mean(&pictures),
            pictures,
        })
    }

    fn card_level(&self) -> f32 {
        self.mean.quantile(0.85)
    }

    fn is_brighter_than(&self, shorter: &Self) -> bool {
        // Clipped pixels cannot brighten.
        let unclipped = |picture: &Plane| {
            picture
                .zip(&shorter.mean, |v, short| if short < 0.5 { v } else { 0.0 })
                .mean()
        };
        unclipped(&self.mean) > LEAST_GAIN * unclipped(&shorter.mean)
    }

    /// The share of the mains' flicker that this exposure lets through: none, if it is in step.
    fn flicker_passed(&self, rig: &Rig) -> f32 {
        let half_turns = PI * self.exposure.div_duration_f32(rig.camera.flicker_period());
        (half_turns.sin() / half_turns).abs()
    }
}

/// Fails unless brightness follows the exposure that is set, evenly down the picture.
pub async fn prove_locked(
    acquisition: &mut Acquisition,
    rig: &Rig,
) -> Result<(), CalibrationError> {
    acquisition.shoot(&front_lights(acquisition, rig)).await?;
    let longest = in_step(acquisition, rig, 2 * rig.camera.flicker_period());
    let mut long = Burst::take(acquisition, rig, longest).await?;
    if long.card_level() < BLACK {
        return Err(no_light().into());
    }
    // Some cameras state long exposures that do nothing, so shorter ones are tried too.
    loop {
        let short = Burst::take(acquisition, rig, long.exposure / 2).await?;
        if long.is_brighter_than(&short) {
            return prove_unbanded(acquisition, rig, &short, &long).await;
        }
        if short.exposure <= SHORTEST_TRIED || short.exposure >= long.exposure {
            return Err(Diagnosis::new(
                FaultKind::AutoExposure,
                "the picture does not follow the exposure that is set, so automatic exposure is still on",
                "replug the camera and close other programs that use it; \
                 if that fails, use a camera with manual exposure",
            )
            .into());
        }
        long = short;
    }
}

/// A fast camera, or one with few exposures, cannot keep in step with the mains. The bands that the
/// ambient light then draws are no fault: `max_room_light` is what bounds them.
async fn prove_unbanded(
    acquisition: &mut Acquisition,
    rig: &Rig,
    short: &Burst,
    long: &Burst,
) -> Result<(), CalibrationError> {
    let bands = short
        .pictures
        .iter()
        .map(|picture| banding(picture, &long.mean));
    let bands = bands.fold(0.0, f32::max);
    // How many times one light's brightness the front lights give together.
    let lights = nearest_the_axis(rig).into_iter();
    let lit: f32 = lights
        .map(|light| light.direction.vector().z.max(0.3))
        .sum();
    if lit * bands <= MOST_BANDING {
        return Ok(());
    }
    acquisition.shoot(&[]).await?;
    let ambient = Burst::take(acquisition, rig, long.exposure)
        .await?
        .card_level()
        / long.card_level();
    let from_mains =
        ambient * (short.flicker_passed(rig) + long.flicker_passed(rig)) * FRAC_1_SQRT_2;
    if lit * (bands - from_mains) <= MOST_BANDING {
        return Ok(());
    }
    Err(Diagnosis::new(
        FaultKind::Banding,
        format!("bands of {:.1}% cross the picture, so some light flickers", 100.0 * lit * bands),
        format!(
            "check that the mains here is {} Hz, as `mains_hz` says, and that no LED driver dims by PWM",
            rig.camera.mains_hz
        ),
    )
    .into())
}

pub fn no_light() -> Diagnosis {
    Diagnosis::new(
        FaultKind::NoLight,
        "the camera sees no light from the dome",
        "check the LED supply and its fuse, take off the lens cap, and put the target in place",
    )
}

/// How unevenly a picture's rows compare with a reference at another exposure. Bands may stand
/// still from frame to frame, but they change with the exposure. Only cells about as bright as the
/// card count, since an unknown tone curve would treat others differently.
fn banding(picture: &Plane, reference: &Plane) -> f32 {
    let card = reference.quantile(0.85);
    let rows = (0..reference.height()).filter_map(|y| {
        let cells = picture.row(y).iter().zip(reference.row(y));
        let on_card = cells.filter(|cell| (0.7 * card..1.3 * card).contains(cell.1));
        let ratios: Vec<f32> = on_card
            .map(|(value, reference)| value / reference)
            .collect();
        let usual = median(ratios.iter().copied())?;
        let scatter = median(ratios.iter().map(|ratio| (ratio - usual).abs()))?;
        (ratios.len() >= reference.width() / 8).then_some((usual, scatter))
    });
    let (rows, scatters): (Vec<f32>, Vec<f32>) = rows.unzip();
    let (rows, scatters) = (DVector::from_vec(rows), DVector::from_vec(scatters));
    // A band is even along its row. Something that moved is not.
    match rows.variance().sqrt() {
        swing if swing > 1.5 * scatters.mean() => swing / rows.mean(),
        _ => 0.0,
    }
}
