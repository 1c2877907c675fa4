//! The camera's tone curve and black level, from pictures of one scene at many exposures.
//!
//! A patch's light is in proportion to the exposure, so each pair of exposures says how much more
//! light one code stands for than another. Least squares joins these into one curve, after Debevec
//! and Malik, "Recovering High Dynamic Range Radiance Maps from Photographs".

use std::sync::Arc;

use image::RgbImage;
use nalgebra::{DMatrix, DVector};

use super::CalibrationError;
use super::exposure::{frames, front_lights, mean, no_light};
use crate::acquisition::Acquisition;
use crate::picture::{Plane, ToneCurve};
use crate::rig::{Response, Rig};

const POINTS: usize = 32;
/// From one exposure to the next, in turn. Even steps could not see a ripple of the same period.
const STEPS: [f32; 2] = [1.3, 1.7];
const PATCH: usize = 4;
/// How stiff the curve is, against one pair of patches. It carries on straight where none reach.
const STIFFNESS: f64 = 3.0;

/// The mean code of each patch at one exposure.
struct Exposed {
    seconds: f32,
    patches: Plane,
}

pub async fn measure(
    acquisition: &mut Acquisition,
    rig: &Rig,
) -> Result<Response, CalibrationError> {
    let (shortest, longest) = acquisition.camera.exposure_range().into_inner();
    acquisition.shoot(&front_lights(acquisition, rig)).await?;
    let mut series: Vec<Exposed> = Vec::new();
    let mut wanted = longest.min(rig.camera.frame_period());
    for step in STEPS.iter().cycle() {
        let (set, frames) = frames(acquisition, wanted, rig.timing.settle()).await?;
        series.push(Exposed {
            seconds: set.as_secs_f32(),
            patches: patches(&frames),
        });
        wanted = wanted.div_f32(*step);
        if wanted < shortest {
            break;
        }
    }
    acquisition.shoot(&[]).await?;
    let (_, dark) = frames(acquisition, shortest, rig.timing.settle()).await?;
    let black_level = patches(&dark).quantile(0.3).min(128.0);
    solve(&series, black_level).ok_or_else(|| no_light().into())
}

fn patches(frames: &[Arc<RgbImage>]) -> Plane {
    let as_they_are = ToneCurve::from_fn(|code| code);
    let each = frames
        .iter()
        .map(|frame| as_they_are.linearize(frame).binned(PATCH));
    mean(&each.collect::<Vec<_>>())
}

/// The unknowns are the logs of the light at each point. `None` if the pictures show too little.
fn solve(series: &[Exposed], black_level: f32) -> Option<Response> {
    let mut equations = Equations::default();
    let in_steps =
        |code: f32| f64::from((code - black_level) / (255.0 - black_level)) * POINTS as f64;
    // Noise is cut off near both ends, which shifts a mean.
    let usable = black_level + 5.0..248.0;
    let mut pairs = 0;
    for [longer, shorter] in series.array_windows() {
        let gain = f64::from(longer.seconds / shorter.seconds).ln();
        let codes = longer.patches.values().iter().zip(shorter.patches.values());
        for (index, (&high, &low)) in codes.enumerate() {
            if usable.contains(&high) && usable.contains(&low) && is_even(&longer.patches, index) {
                let ([a, b], [c, d]) = (between(in_steps(high)), between(in_steps(low)));
                // Dark codes are coarse steps of light, and count for less.
                let weight = (4.0 * in_steps(low) / POINTS as f64).min(1.0);
                equations.add(&[a, b, (c.0, -c.1), (d.0, -d.1)], gain, weight);
                pairs += 1;
            }
        }
    }
    for point in 1..POINTS - 1 {
        let gap = |point: usize| (1.0 / point as f64).ln_1p();
        let (below, above) = (1.0 / gap(point), 1.0 / gap(point + 1));
        let bend = [
            (point - 1, below),
            (point, -below - above),
            (point + 1, above),
        ];
        equations.add(&bend, 0.0, STIFFNESS);
    }
    equations.add(&[(POINTS - 1, 1.0)], 0.0, 1.0);
    let logs = equations.normal.cholesky()?.solve(&equations.moment);
    let light: Vec<f32> = logs
        .iter()
        .map(|log| (log - logs[POINTS - 1]).exp() as f32)
        .collect();
    let sound = pairs >= 500 && light[0] > 1e-8 && light.is_sorted_by(|a, b| a < b);
    sound.then_some(Response { black_level, light })
}

/// A patch with an edge in it mixes codes, which do not average as light does.
fn is_even(patches: &Plane, index: usize) -> bool {
    let (codes, width) = (patches.values(), patches.width());
    let beside = [
        index.wrapping_sub(1),
        index + 1,
        index.wrapping_sub(width),
        index + width,
    ];
    let alike = |&other: &usize| {
        codes
            .get(other)
            .is_some_and(|c| (c - codes[index]).abs() < 3.0)
    };
    beside.iter().all(alike)
}

/// The two points that a code lies between, with their shares, as [`Response::light_at`] joins them.
fn between(steps: f64) -> [(usize, f64); 2] {
    let below = (steps as usize).clamp(1, POINTS - 1);
    let share = (steps / below as f64).ln() / (1.0 / below as f64).ln_1p();
    [(below - 1, 1.0 - share), (below, share)]
}

struct Equations {
    normal: DMatrix<f64>,
    moment: DVector<f64>,
}

impl Default for Equations {
    fn default() -> Self {
        Self {
            normal: DMatrix::zeros(POINTS, POINTS),
            moment: DVector::zeros(POINTS),
        }
    }
}

impl Equations {
    /// Asks that the terms, each an unknown and its factor, add up to `sum`.
    fn add(&mut self, terms: &[(usize, f64)], sum: f64, weight: f64) {
        for &(row, factor) in terms {
            self.moment[row] += weight * weight * factor * sum;
            for &(column, other) in terms {
                self.normal[(row, column)] += weight * weight * factor * other;
            }
        }
    }
}
