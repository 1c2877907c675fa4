//! Photometric stereo: albedo, normals and depth from pictures under known lights.

use nalgebra::{Matrix3, Vector3};

use super::integrate::integrate;
use super::{Relief, ShapeError, Surface, Vector, dot};
use crate::Direction;
use crate::picture::Plane;

/// A reading under this share of the pixel's brightest is taken to be in shadow.
pub(super) const SHADOW: f32 = 0.08;
/// A reading this near full scale may have been clipped.
const CLIPPED: f32 = 0.99;
/// A reading counts half when it misses the fit by this share of the albedo.
const OUTLIER: f32 = 0.05;
const REWEIGHINGS: usize = 4;
/// The pull toward the expected normal, as a share of one reading. It decides only what the
/// readings leave open, as where all but two lights are shadowed.
const PULL: f32 = 0.02;
/// Slopes are capped at about 75 degrees, since noise in a grazing normal would tear the depth.
const LEAST_FACING: f32 = 0.25;

impl Surface {
    /// The pictures must be aligned, linear and of one size, and the lights equally strong.
    pub fn recover(shots: &[(Direction, &Plane)]) -> Result<Self, ShapeError> {
        let outer = |(light, _): &(Direction, _)| light.vector() * light.vector().transpose();
        if shots.iter().map(outer).sum::<Matrix3<f32>>().determinant() < 1e-3 {
            return Err(ShapeError::LightsInOnePlane);
        }
        let size = (shots[0].1.width(), shots[0].1.height());
        let lights: Vec<Vector> = shots.iter().map(|shot| shot.0.vector().into()).collect();
        let fit_all = |expected: &dyn Fn(usize) -> Vector| -> Vec<Vector> {
            let fit_one = |pixel| {
                let readings: Vec<f32> = shots.iter().map(|shot| shot.1.values()[pixel]).collect();
                fit(&lights, &readings, expected(pixel))
            };
            (0..size.0 * size.1).map(fit_one).collect()
        };
        let plane = |values: Vec<f32>| Plane::new(size.0, size.1, values);

        // The first pass expects a flat face, and the second each pixel to be like its neighbors.
        let rough = fit_all(&|_| [0.0, 0.0, 1.0]);
        let smooth = [0, 1, 2].map(|axis| {
            plane(rough.iter().map(|&scaled| unit(scaled)[axis]).collect())
                .blurred(size.0 as f32 / 60.0)
        });
        let scaled = fit_all(&|pixel| unit([0, 1, 2].map(|axis| smooth[axis].values()[pixel])));

        let normals: Vec<Vector> = scaled.iter().map(|&scaled| unit(scaled)).collect();
        let slope = |x: usize, y: usize, axis: usize| {
            let normal = normals[y * size.0 + x];
            normal[axis] / normal[2].max(LEAST_FACING)
        };
        let depth = integrate(
            size,
            |x, y| -0.5 * (slope(x, y, 0) + slope(x + 1, y, 0)),
            |x, y| 0.5 * (slope(x, y, 1) + slope(x, y + 1, 1)),
        );
        Ok(Self {
            relief: Relief { depth, normals },
            albedo: plane(scaled.iter().map(|&b| dot(b, b).sqrt()).collect()),
        })
    }
}

/// One pixel's normal times its albedo. Shadows and clipped readings are left out at once.
/// Highlights and half shadows then lose their weight, by missing the fit to the rest.
fn fit(lights: &[Vector], readings: &[f32], expected: Vector) -> Vector {
    let unclipped = readings
        .iter()
        .copied()
        .filter(|&reading| reading < CLIPPED);
    let brightest = unclipped.fold(0.0, f32::max);
    let mut best: Option<Vector> = None;
    for _ in 0..=REWEIGHINGS {
        // Only the part of the answer across `expected` is pulled, so the albedo is not shrunk.
        let mut normal: [Vector; 3] = std::array::from_fn(|row| {
            std::array::from_fn(|column| {
                PULL * (f32::from(row == column) - expected[row] * expected[column])
            })
        });
        let mut moment = [0.0; 3];
        for (&light, &reading) in lights.iter().zip(readings) {
            if reading <= SHADOW * brightest || reading >= CLIPPED {
                continue;
            }
            let miss = best.map_or(0.0, |b| {
                (reading - dot(b, light)) / (OUTLIER * dot(b, b).sqrt())
            });
            let weight = 1.0 / (1.0 + miss * miss);
            for row in 0..3 {
                moment[row] += weight * reading * light[row];
                for column in 0..3 {
                    normal[row][column] += weight * light[row] * light[column];
                }
            }
        }
        match Matrix3::from(normal).try_inverse() {
            Some(inverse) if moment != [0.0; 3] => {
                best = Some((inverse * Vector3::from(moment)).into())
            }
            _ => break,
        }
    }
    let level = readings.iter().copied().fold(0.0, f32::max);
    best.filter(|b| b.iter().all(|c| c.is_finite()))
        .unwrap_or(expected.map(|component| component * level))
}

/// A black pixel has no normal of its own, and faces the camera.
fn unit(vector: Vector) -> Vector {
    match dot(vector, vector).sqrt() {
        0.0 => [0.0, 0.0, 1.0],
        length => vector.map(|component| component / length),
    }
}
