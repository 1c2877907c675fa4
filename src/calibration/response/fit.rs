//! Fitting a tone curve to pictures of one scene at many exposures.
//!
//! A patch's light is in proportion to the exposure, so each pair of exposures says how much more
//! light one code stands for than another. Least squares joins these into one curve, after Debevec
//! and Malik, "Recovering High Dynamic Range Radiance Maps from Photographs".

use nalgebra::{DMatrix, DVector};

use crate::calibration::statistics::median;
use crate::rig::Response;
use vision::picture::Plane;

/// The unknowns are the logs of the light at this many codes.
const POINTS: usize = 32;
/// How stiff the curve is, against one pair of patches. It carries on straight where none reach.
const STIFFNESS: f64 = 3.0;
/// A pair of pictures needs this many patches in range, and a fit this many over all pairs.
const LEAST_PATCHES: (usize, usize) = (30, 500);
/// Codes above black that differ by less than this factor come from the same exposure.
const UNCHANGED: f32 = 1.03;
/// A pair contradicts the curve if their ratios of light differ by this share.
const MOST_MISFIT: f64 = 0.04;

/// What two pictures say about the curve, whatever the ratio of their exposures turns out to be.
pub struct ExposurePair {
    /// The normal equations for a log ratio of 1.
    equations: Equations,
    weight: f64,
    patches: usize,
}

impl ExposurePair {
    /// From the mean code of each patch. `None` if too few are in range, or the pictures are alike.
    pub fn new(longer: &Plane, shorter: &Plane, black_level: f32) -> Option<Self> {
        let in_steps =
            |code: f32| f64::from((code - black_level) / (255.0 - black_level)) * POINTS as f64;
        let codes = longer.values().iter().zip(shorter.values()).enumerate();
        let usable: Vec<(f32, f32)> = codes
            .filter(|&(index, (&high, &low))| {
                in_range(high, black_level) && in_range(low, black_level) && is_even(longer, index)
            })
            .map(|(_, (&high, &low))| (high, low))
            .collect();
        let ratios = usable
            .iter()
            .map(|(high, low)| (high - black_level) / (low - black_level));
        if median(ratios)? < UNCHANGED || usable.len() < LEAST_PATCHES.0 {
            return None;
        }
        let mut pair = Self {
            equations: Equations::default(),
            weight: 0.0,
            patches: usable.len(),
        };
        for (high, low) in usable {
            let ([a, b], [c, d]) = (between(in_steps(high)), between(in_steps(low)));
            // Dark codes are coarse steps of light, and count for less.
            let weight = (4.0 * in_steps(low) / POINTS as f64).min(1.0);
            pair.equations
                .add(&[a, b, (c.0, -c.1), (d.0, -d.1)], 1.0, weight);
            pair.weight += weight * weight;
        }
        Some(pair)
    }

    /// The log of the ratio of the two pictures' light, by this curve.
    fn log_ratio(&self, logs: &DVector<f64>) -> f64 {
        self.equations.moment.dot(logs) / self.weight
    }
}

/// Whether there is enough to fit at all.
pub fn is_enough<'a>(pairs: impl Iterator<Item = &'a ExposurePair>) -> bool {
    pairs.map(|pair| pair.patches).sum::<usize>() >= LEAST_PATCHES.1
}

/// The curve, given each pair's ratio of exposures. A camera's longest and shortest exposures are
/// often not what it says, so up to a third of the pairs may be left out. `None` if the rest still
/// contradict the curve.
pub fn fit(mut pairs: Vec<(&ExposurePair, f64)>, black_level: f32) -> Option<Response> {
    let fewest = (2 * pairs.len()).div_ceil(3).max(2);
    while pairs.len() >= fewest && is_enough(pairs.iter().map(|pair| pair.0)) {
        let logs = solve(&pairs)?;
        let misfits = pairs
            .iter()
            .map(|(pair, ratio)| (pair.log_ratio(&logs) - ratio.ln()).abs());
        let (worst, misfit) = misfits.enumerate().max_by(|a, b| a.1.total_cmp(&b.1))?;
        if misfit <= MOST_MISFIT {
            let light = logs.iter().map(|log| (log - logs[POINTS - 1]).exp() as f32);
            let light: Vec<f32> = light.collect();
            let rises = light[0] > 1e-8 && light.is_sorted_by(|a, b| a < b);
            return rises.then_some(Response { black_level, light });
        }
        pairs.remove(worst);
    }
    None
}

fn solve(pairs: &[(&ExposurePair, f64)]) -> Option<DVector<f64>> {
    let mut all = Equations::default();
    for (pair, ratio) in pairs {
        all.normal += &pair.equations.normal;
        all.moment += &pair.equations.moment * ratio.ln();
    }
    for point in 1..POINTS - 1 {
        let gap = |point: usize| (1.0 / point as f64).ln_1p();
        let (below, above) = (1.0 / gap(point), 1.0 / gap(point + 1));
        let bend = [
            (point - 1, below),
            (point, -below - above),
            (point + 1, above),
        ];
        all.add(&bend, 0.0, STIFFNESS);
    }
    all.add(&[(POINTS - 1, 1.0)], 0.0, 1.0);
    Some(all.normal.cholesky()?.solve(&all.moment))
}

/// Noise is cut off near both ends, which shifts a mean.
pub fn in_range(code: f32, black_level: f32) -> bool {
    (black_level + 5.0..248.0).contains(&code)
}

/// A patch with an edge in it mixes codes, which do not average as light does.
pub fn is_even(patches: &Plane, index: usize) -> bool {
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
