//! How each light shades a surface, whatever its color, and the slopes that this shows.

use std::sync::LazyLock;

use nalgebra::Vector2;

use super::typical_face::{CELL, millimeters};
use crate::face::window;
use crate::picture::Plane;

/// In cells: the detail that is kept lies between these two blurs. A sheet bends more slowly.
const FINEST: f32 = 1.0;
const COARSEST: f32 = 3.0;
/// Added before the log, as a share of a picture's level, so that a shadow's noise stays small.
const FLOOR: f32 = 0.3;
/// The share of the mean level that is added to each picture's own, so that a dim one counts less.
const DIM: f32 = 0.5;
/// How much of what stays the same all down a column is dropped. An upright fold or a streak of
/// gloss is all of that kind, and a nose, which ends, is not.
const UPRIGHT: f32 = 0.6;

/// Most on the nose and the eye sockets, which hair, a beard or a covering does not hide.
static ATTENTION: LazyLock<Plane> = LazyLock::new(|| {
    Plane::from_fn(
        window::WIDTH / CELL,
        window::HEIGHT / CELL,
        |column, row| {
            let (x, y) = millimeters(column, row, CELL);
            (-(x / 35.0).powi(2) - ((y - 15.0) / 45.0).powi(2)).exp()
        },
    )
});

/// The log of each picture, less what all of them share. That takes out the skin's or the ink's
/// color, and each light's strength. The pictures are in cells.
pub fn shading(pictures: &[Plane]) -> Vec<Plane> {
    let count = pictures.len() as f32;
    let usual = pictures.iter().map(Plane::mean).sum::<f32>() / count;
    let log = |picture: &Plane| {
        let level = (picture.mean() + DIM * usual).max(f32::MIN_POSITIVE);
        let log = (picture.blurred(FINEST)).map(|light| (light.max(0.0) / level + FLOOR).ln());
        let mean = log.mean();
        log.map(|value| value - mean)
    };
    let logs: Vec<Plane> = pictures.iter().map(log).collect();
    let shared = weighted_sum(&logs, |_| 1.0 / count);
    let own = |log: &Plane| log.zip(&shared, |log, shared| log - shared);
    logs.iter().map(own).collect()
}

/// The sharp part of each picture's shading, such as the edge of the nose's shadow.
pub fn edges(shading: &[Plane]) -> Vec<Plane> {
    let sharp = |plane: &Plane| plane.zip(&plane.blurred(FINEST), |all, smooth| all - smooth);
    shading.iter().map(sharp).collect()
}

/// A correlation that also asks for depth: 0.71 for the very planes that were expected, and near 0
/// for others, or for the same ones much fainter.
pub fn likeness(seen: &[Plane], expected: &[Plane]) -> f32 {
    let product = |a: &[Plane], b: &[Plane]| -> f32 {
        let of_pair = |(a, b): (&Plane, &Plane)| dot(&a.zip(b, |a, b| a * b), &ATTENTION);
        a.iter().zip(b).map(of_pair).sum()
    };
    let full = product(expected, expected);
    product(seen, expected) / (full * (product(seen, seen) + full)).sqrt()
}

pub fn dot(a: &Plane, b: &Plane) -> f32 {
    a.values().iter().zip(b.values()).map(|(a, b)| a * b).sum()
}

fn weighted_sum(planes: &[Plane], weight: impl Fn(usize) -> f32) -> Plane {
    let add = |sum: Plane, (nth, plane): (usize, &Plane)| {
        let weight = weight(nth);
        sum.zip(plane, |sum, value| sum + weight * value)
    };
    planes.iter().enumerate().fold(planes[0].map(|_| 0.0), add)
}

/// How much brighter each cell gets as the light moves right, and as it moves up.
pub struct Slopes([Plane; 2]);

impl Slopes {
    pub fn of(shading: &[Plane], weights: &[Vector2<f32>]) -> Self {
        Self([0, 1].map(|axis| weighted_sum(shading, |nth| weights[nth][axis])))
    }

    /// Without what a bent or folded sheet could give.
    pub fn detail(&self) -> Self {
        Self(self.0.each_ref().map(|slope| {
            let fine = slope.zip(&slope.blurred(COARSEST), |all, coarse| all - coarse);
            let column_mean = |x: usize| {
                let cells = (0..fine.height()).map(|y| (fine.at(x, y), ATTENTION.at(x, y)));
                let (sum, weight) = cells.fold((0.0, 0.0), |(sum, total), (value, weight)| {
                    (sum + value * weight, total + weight)
                });
                sum / weight
            };
            let upright: Vec<f32> = (0..fine.width()).map(column_mean).collect();
            Plane::from_fn(fine.width(), fine.height(), |x, y| {
                fine.at(x, y) - UPRIGHT * upright[x]
            })
        }))
    }

    pub fn likeness(&self, expected: &Self) -> f32 {
        likeness(&self.0, &expected.0)
    }

    /// The face window in plain gray, lit from the upper left, on the scale of the expected slopes.
    pub fn side_lit(&self, expected: &Self) -> Plane {
        const CONTRAST: f32 = 0.2;
        let lit = |Self([right, up]): &Self| right.zip(up, |right, up| 0.6 * up - 0.8 * right);
        let usual = lit(expected).map(|value| value * value).mean().sqrt();
        let large = lit(self).resized(window::WIDTH, window::HEIGHT);
        (large.blurred(2.0)).map(|value| (0.5 + CONTRAST * value / usual).clamp(0.0, 1.0))
    }
}
