//! Measuring the camera's tone curve and black level.
//!
//! The curve is fitted to exposure steps, and is wrong by a power if the camera misstates them. So
//! it is checked against something that owes nothing to the camera: light adds, and the picture
//! under two lamps must be the sum of those under each.

mod fit;

use std::time::Duration;

use tracing::info;

use super::exposure::{frames, front_lights, no_light};
use super::statistics::{mean, median};
use super::{CalibrationError, Diagnosis, FaultKind};
use crate::acquisition::Acquisition;
use crate::rig::{Channel, Response, Rig};
use fit::ExposurePair;
use vision::picture::{Plane, ToneCurve};

/// From one exposure to the next, in turn. Even steps could not see a ripple of the same period.
const STEPS: [f32; 2] = [1.3, 1.7];
/// A patch's side, in pixels.
const PATCH: usize = 4;
/// Lights that add up to within the first share are as good as the measurement. Past the second,
/// which is a gamma about 0.1 out, the curve is refused.
const SUM_ERROR: (f32, f32) = (0.01, 0.03);

/// The mean code of each patch at one exposure.
struct Exposed {
    asked: Duration,
    reported: Duration,
    patches: Plane,
}

/// What the ratio of two exposures might really have been, the likeliest first: as the camera
/// reported it, as it was asked for, or the one stop of a camera that has no finer step.
const RATIOS: [fn(&Exposed, &Exposed) -> f64; 3] = [
    |longer, shorter| longer.reported.div_duration_f64(shorter.reported),
    |longer, shorter| longer.asked.div_duration_f64(shorter.asked),
    |_, _| 2.0,
];

pub async fn measure(
    acquisition: &mut Acquisition,
    rig: &Rig,
) -> Result<Response, CalibrationError> {
    let series = exposure_series(acquisition, rig).await?;
    let bright = series
        .iter()
        .find(|step| step.patches.quantile(0.85) < 200.0);
    let exposure = bright.map_or(rig.camera.exposure(), |step| step.reported);
    let sum = LightSum::take(acquisition, rig, exposure).await?;
    let shortest = *acquisition.camera.exposure_range().start();
    let dark = patches(acquisition, rig, &[], shortest).await?;
    let black_level = dark.quantile(0.3).min(128.0);

    let pairs: Vec<_> = (series.array_windows())
        .filter_map(|[longer, shorter]| {
            let pair = ExposurePair::new(&longer.patches, &shorter.patches, black_level)?;
            Some((pair, longer, shorter))
        })
        .collect();
    if !fit::is_enough(pairs.iter().map(|pair| &pair.0)) {
        return Err(no_light().into());
    }
    let curves = RATIOS.iter().enumerate().filter_map(|(nth, ratio)| {
        let pairs = pairs.iter().map(|(pair, a, b)| (pair, ratio(a, b)));
        let curve = fit::fit(pairs.collect(), black_level)?;
        let error = sum.error(&curve);
        info!(nth, gamma = curve.gamma(), ?error, "fitted a tone curve");
        // With no second light to check by, only the camera's own word will do.
        let error = error.or((nth == 0).then_some(0.0))?;
        (error <= SUM_ERROR.1).then_some((curve, error.max(SUM_ERROR.0)))
    });
    let best = curves.min_by(|a, b| a.1.total_cmp(&b.1));
    best.map(|(curve, _)| curve).ok_or_else(|| {
        let problem = "no one tone curve fits the pictures";
        let remedy = "keep everything in view still and the room's light steady, and turn off the \
                      camera's HDR or enhancement; if it recurs, use another camera";
        Diagnosis::new(FaultKind::InconsistentResponse, problem, remedy).into()
    })
}

/// Under the front lights, from the longest exposure down, each that the camera has only once.
async fn exposure_series(
    acquisition: &mut Acquisition,
    rig: &Rig,
) -> Result<Vec<Exposed>, CalibrationError> {
    let (shortest, mut asked) = acquisition.camera.exposure_range().into_inner();
    let lights = front_lights(acquisition, rig);
    acquisition.shoot(&lights).await?;
    let mut series: Vec<Exposed> = Vec::new();
    for step in STEPS.iter().cycle() {
        let reported = acquisition.expose(asked).await?;
        if series.last().is_none_or(|last| reported < last.reported) {
            let patches = patches(acquisition, rig, &lights, reported).await?;
            series.push(Exposed {
                asked,
                reported,
                patches,
            });
        }
        asked = asked.div_f32(*step);
        if asked < shortest {
            break;
        }
    }
    Ok(series)
}

async fn patches(
    acquisition: &mut Acquisition,
    rig: &Rig,
    lights: &[Channel],
    exposure: Duration,
) -> Result<Plane, CalibrationError> {
    if acquisition.showing() != lights {
        acquisition.shoot(lights).await?;
    }
    let (_, frames) = frames(acquisition, exposure, rig.timing.settle()).await?;
    let as_they_are = ToneCurve::from_fn(|code| code);
    let each = frames
        .iter()
        .map(|frame| as_they_are.linearize(frame).binned(PATCH));
    Ok(mean(&each.collect::<Vec<_>>()))
}

/// Patches under all the front lights, the first, the others, and none, at one exposure.
struct LightSum(Vec<Plane>);

impl LightSum {
    async fn take(
        acquisition: &mut Acquisition,
        rig: &Rig,
        exposure: Duration,
    ) -> Result<Self, CalibrationError> {
        let all = front_lights(acquisition, rig);
        let mut pictures = Vec::new();
        for lights in [&all[..], &all[..1], &all[1..], &[]] {
            pictures.push(patches(acquisition, rig, lights, exposure).await?);
        }
        Ok(Self(pictures))
    }

    /// The share by which the lights fail to add up. `None` if too little is lit by both parts.
    fn error(&self, curve: &Response) -> Option<f32> {
        let errors = (0..self.0[0].values().len()).filter_map(|index| {
            let codes = [0, 1, 2, 3].map(|nth| self.0[nth].values()[index]);
            let [all, first, others, dark] = codes.map(|code| curve.light_at(code));
            let (all, first, others) = (all - dark, first - dark, others - dark);
            let tells = codes[..3]
                .iter()
                .all(|&code| fit::in_range(code, curve.black_level))
                && fit::is_even(&self.0[0], index)
                && first.min(others) > 0.2 * all.max(0.02)
                // Lamps that do not add at all share a weak supply, and no curve is to blame.
                && all > 1.05 * first.max(others);
            tells.then(|| all / (first + others) - 1.0)
        });
        let errors: Vec<f32> = errors.collect();
        median(errors.iter().copied())
            .filter(|_| errors.len() >= 50)
            .map(f32::abs)
    }
}
