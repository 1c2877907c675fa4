//! The reflectance image, from pictures under unknown lights.
//!
//! A log picture's derivative is the reflectance's plus the irradiance's. The first is the same in
//! every picture, and the second is mostly near zero, so a vote among the pictures finds the first.

use super::ShapeError;
use super::integrate::integrate;
use super::stereo::SHADOW;
use crate::picture::Plane;

/// Added so that black has a log, as a share of the brightest picture's mean.
const FLOOR: f32 = 0.01;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operator {
    /// The second paper's: the derivative nearest zero.
    Min,
    /// Weiss's.
    Median,
}

impl Operator {
    /// The reflectance, scaled to a geometric mean of 1. A pixel in shadow has no vote: the dark
    /// has no edges, so it would win every min.
    pub fn reflectance(self, pictures: &[&Plane]) -> Result<Plane, ShapeError> {
        let least = match self {
            Self::Min => 2,
            Self::Median => 3,
        };
        if pictures.len() < least {
            return Err(ShapeError::TooFewPictures(least));
        }
        let level = pictures
            .iter()
            .map(|picture| picture.mean())
            .fold(1e-6, f32::max);
        let log = |value: f32| (value.max(0.0) + FLOOR * level).ln();
        let step = |from: (usize, usize), to: (usize, usize)| {
            let pairs = pictures
                .iter()
                .map(|p| (p.at(from.0, from.1), p.at(to.0, to.1)));
            let brightest = pairs.clone().map(|(a, b)| a + b).fold(0.0, f32::max);
            let lit = pairs.filter(|(a, b)| a + b > SHADOW * brightest);
            self.choose(lit.map(|(a, b)| log(b) - log(a)).collect())
        };
        let size = (pictures[0].width(), pictures[0].height());
        let logs = integrate(
            size,
            |x, y| step((x, y), (x + 1, y)),
            |x, y| step((x, y), (x, y + 1)),
        );
        Ok(logs.map(f32::exp))
    }

    fn choose(self, mut steps: Vec<f32>) -> f32 {
        if steps.is_empty() {
            return 0.0;
        }
        match self {
            Self::Min => {
                steps.sort_by(|a, b| a.abs().total_cmp(&b.abs()));
                steps[0]
            }
            Self::Median => {
                steps.sort_by(f32::total_cmp);
                0.5 * (steps[(steps.len() - 1) / 2] + steps[steps.len() / 2])
            }
        }
    }
}
