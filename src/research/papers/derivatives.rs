//! The second paper's Figure 2: how the vertical derivative of log irradiance is distributed.

use std::f32::consts::TAU;
use std::path::Path;

use indicatif::ProgressBar;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use rayon::prelude::*;
use serde::Serialize;

use super::methods::LAST_TESTED_SUBSET;
use super::{Result, YalePerson};
use crate::research::plot;
use crate::research::plot::{Axis, Curve};
use vision::Direction;
use vision::matching::log_derivative;
use vision::picture::Plane;
use vision::shape::{Relief, Shadows, Vector, dot, hemisphere};

/// The paper turns each of nine light probes to twelve headings.
const ROOMS: usize = 9 * 12;
const SOURCES_IN_A_ROOM: usize = 6;
/// The histogram's bin, and its reach to each side, in standard deviations.
const BIN: f32 = 0.2;
const REACH: f32 = 6.0;

pub const GAUSSIAN_KURTOSIS: f32 = 3.0;
pub const GAUSSIAN_PERCENT_NEAR_ZERO: f32 = 7.97;

#[derive(Debug, Serialize)]
pub struct Distribution {
    pub lighting: &'static str,
    pub pictures: usize,
    /// In natural logs a pixel, at 84x96.
    pub standard_deviation: f32,
    pub kurtosis: f32,
    /// Within a tenth of a standard deviation of zero.
    pub percent_near_zero: f32,
    #[serde(skip)]
    density: Vec<(f32, f32)>,
}

/// On the sitters' mean face, under the first one's flashes and under generated rooms.
pub fn measure(sitters: &[YalePerson], progress: &ProgressBar) -> Result<[Distribution; 3]> {
    progress.set_length(sitters.len() as u64);
    let depth = |sitter: &YalePerson| {
        let depth = sitter.surface(LAST_TESTED_SUBSET)?.relief.depth;
        progress.inc(1);
        Ok(depth)
    };
    let depths: Vec<Plane> = sitters.par_iter().map(depth).collect::<Result<_>>()?;
    let add = |sum: Plane, depth| sum.zip(depth, |sum, depth| sum + depth / depths.len() as f32);
    let face = Relief::from_depth(depths.iter().fold(depths[0].map(|_| 0.0), add));

    let flashes = || sitters[0].0.flashes.iter().map(|flash| flash.direction);
    let mut random = Pcg32::seed_from_u64(2);
    Ok([
        Distribution::of(
            "smooth lighting",
            (0..ROOMS).map(|_| room(&face, &mut random)),
        ),
        Distribution::of(
            "point lights",
            flashes().map(|light| smoothly_lit(&face, light)),
        ),
        Distribution::of(
            "point lights, cast shadows",
            flashes().map(|light| face.irradiance(light, Shadows::Cast)),
        ),
    ])
}

/// The paper's Equation 4 for one source: irradiance from the nine lowest harmonics alone.
fn smoothly_lit(face: &Relief, light: Direction) -> Plane {
    let toward: Vector = light.vector().into();
    face.shade(|normal| {
        let cosine = dot(normal, toward);
        3.0 / 32.0 + cosine / 2.0 + 15.0 / 32.0 * cosine * cosine
    })
}

/// An even glow, and a few sources of random strength anywhere above the horizon.
fn room(face: &Relief, random: &mut Pcg32) -> Plane {
    let sky = hemisphere(200, 90.0);
    let mut irradiance = face.shade(|_| 0.1);
    for _ in 0..SOURCES_IN_A_ROOM {
        let overhead = sky[random.random_range(0..sky.len())].vector().xzy();
        let strength = random.random::<f32>().powi(2);
        if let Some(light) = Direction::from_vector(overhead) {
            irradiance =
                irradiance.zip(&smoothly_lit(face, light), |sum, lit| sum + strength * lit);
        }
    }
    irradiance
}

impl Distribution {
    fn of(lighting: &'static str, irradiances: impl Iterator<Item = Plane>) -> Self {
        let derivatives: Vec<Plane> = irradiances
            .map(|picture| log_derivative(&picture))
            .collect();
        let values: Vec<f32> = derivatives
            .iter()
            .flat_map(Plane::values)
            .copied()
            .collect();
        let values = Plane::new(values.len(), 1, values);
        let mean = values.mean();
        let moment = |power| values.map(|value| (value - mean).powi(power)).mean();
        let standard_deviation = moment(2).sqrt().max(1e-9);

        let middle = (REACH / BIN).round();
        let mut shares = vec![0.0; 2 * middle as usize + 1];
        for value in values.values() {
            let bin = (value / standard_deviation / BIN + middle).round();
            if let Some(share) = shares.get_mut(bin as usize).filter(|_| bin >= 0.0) {
                *share += 1.0;
            }
        }
        shares
            .iter_mut()
            .for_each(|share| *share /= values.width() as f32);
        let point = |(bin, share): (usize, &f32)| ((bin as f32 - middle) * BIN, share / BIN);
        Self {
            lighting,
            pictures: derivatives.len(),
            standard_deviation,
            kurtosis: moment(4) / standard_deviation.powi(4),
            percent_near_zero: 100.0 * shares[middle as usize],
            density: shares.iter().enumerate().map(point).collect(),
        }
    }
}

pub fn plot(path: &Path, distributions: &[Distribution]) -> Result<()> {
    const LOWEST: f32 = -4.0;
    let curve = |label: &str, density: &mut dyn Iterator<Item = (f32, f32)>| Curve {
        label: label.into(),
        points: density
            .map(|(x, p)| (x, p.log10()))
            .filter(|point| point.1 >= LOWEST)
            .collect(),
    };
    let measured = |found: &Distribution| curve(found.lighting, &mut found.density.iter().copied());
    let mut curves: Vec<Curve> = distributions.iter().map(measured).collect();
    let bell = |x: f32| (x, (-0.5 * x * x).exp() / TAU.sqrt());
    curves.push(curve(
        "Gaussian",
        &mut (-100..=100).map(|step| bell(step as f32 * REACH / 100.0)),
    ));
    let x = Axis {
        label: "Vertical derivative of log irradiance, in standard deviations",
        range: -REACH..REACH,
    };
    let y = Axis {
        label: "Density, log 10",
        range: LOWEST..1.0,
    };
    Ok(plot::curves(
        path,
        "Irradiance on a mean face is sparse in its derivative",
        x,
        y,
        &curves,
    )?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gaussian_steps_measure_as_gaussian() {
        let mut random = Pcg32::seed_from_u64(1);
        let mut step = || 0.05 * random.sample::<f32, _>(rand_distr::StandardNormal);
        let picture = Plane::from_fn(50_000, 2, |_, y| if y == 0 { 1.0 } else { step().exp() });
        let found = Distribution::of("", [picture].into_iter());
        assert!((found.standard_deviation - 0.05).abs() < 0.001, "{found:?}");
        assert!(
            (found.kurtosis - GAUSSIAN_KURTOSIS).abs() < 0.1,
            "{found:?}"
        );
        assert!(
            (found.percent_near_zero - GAUSSIAN_PERCENT_NEAR_ZERO).abs() < 0.4,
            "{found:?}"
        );
    }
}
