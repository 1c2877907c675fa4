//! Affine maps between pictures, and resampling through them.

use nalgebra::{Matrix2, Vector2};

use super::Plane;
use crate::simd::ROUNDER;

/// A position or displacement in pixels: x to the right, y down.
pub type Point = Vector2<f32>;

/// An affine map. For resampling, it leads from the new picture to the source.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Warp {
    pub linear: Matrix2<f32>,
    pub offset: Point,
}

impl Warp {
    pub fn identity() -> Self {
        Self::scaling(1.0, 1.0)
    }

    pub fn scaling(x: f32, y: f32) -> Self {
        Self {
            linear: Matrix2::new(x, 0.0, 0.0, y),
            offset: Point::zeros(),
        }
    }

    pub fn shift(offset: Point) -> Self {
        Self {
            linear: Matrix2::identity(),
            offset,
        }
    }

    /// Scales and turns (clockwise, radians) about `center`, then shifts.
    pub fn about(center: Point, scale: f32, turn: f32, shift: Point) -> Self {
        let (sin, cos) = turn.sin_cos();
        let linear = Matrix2::new(cos, -sin, sin, cos) * scale;
        Self {
            linear,
            offset: center + shift - linear * center,
        }
    }

    /// The least-squares shift, turn and scale that takes each first point to its second.
    pub fn fit_similarity(pairs: &[(Point, Point)]) -> Self {
        let count = pairs.len() as f32;
        let from_mean = pairs.iter().map(|pair| pair.0).sum::<Point>() / count;
        let to_mean = pairs.iter().map(|pair| pair.1).sum::<Point>() / count;
        let (mut along, mut across, mut spread) = (0.0, 0.0, f32::EPSILON);
        for (from, to) in pairs {
            let (from, to) = (from - from_mean, to - to_mean);
            along += from.dot(&to);
            across += from.perp(&to);
            spread += from.norm_squared();
        }
        let linear = Matrix2::new(along, -across, across, along) / spread;
        Self {
            linear,
            offset: to_mean - linear * from_mean,
        }
    }

    #[inline]
    pub fn apply(&self, point: Point) -> Point {
        Point::new(
            self.linear.m11 * point.x + self.linear.m12 * point.y + self.offset.x,
            self.linear.m21 * point.x + self.linear.m22 * point.y + self.offset.y,
        )
    }

    /// The map that applies `first`, then this one.
    pub fn after(&self, first: &Self) -> Self {
        Self {
            linear: self.linear * first.linear,
            offset: self.apply(first.offset),
        }
    }

    pub fn inverse(&self) -> Self {
        let linear = self.linear.try_inverse().unwrap_or_else(Matrix2::zeros);
        Self {
            linear,
            offset: -(linear * self.offset),
        }
    }

    /// How much lengths grow, averaged over directions.
    pub fn scale(&self) -> f32 {
        (self.linear.m11 * self.linear.m22 - self.linear.m12 * self.linear.m21)
            .abs()
            .sqrt()
    }

    /// The clockwise turn, in radians.
    pub fn turn(&self) -> f32 {
        (self.linear.m21 - self.linear.m12).atan2(self.linear.m11 + self.linear.m22)
    }
}

impl Plane {
    /// The bilinear value at a point. Beyond the picture, its edge continues.
    #[inline]
    pub fn sample(&self, x: f32, y: f32) -> f32 {
        let (last_x, last_y) = (self.width() - 1, self.height() - 1);
        let (x, y) = (
            (x - 0.5).clamp(0.0, last_x as f32),
            (y - 0.5).clamp(0.0, last_y as f32),
        );
        let (left, top) = (x as i32, y as i32);
        let (across, down) = (x - left as f32, y - top as f32);
        let (left, top) = (left as usize, top as usize);
        let (right, bottom) = ((left + 1).min(last_x), (top + 1).min(last_y));
        let along = |y: usize| self.at(left, y) + across * (self.at(right, y) - self.at(left, y));
        along(top) + down * (along(bottom) - along(top))
    }

    /// Catmull-Rom interpolation. Enlarging bilinearly would crease every picture along one grid,
    /// and a matcher would take the creases for a likeness.
    fn sample_smoothly(&self, x: f32, y: f32) -> f32 {
        let taps = |at: f32, size: usize| {
            let at = (at - 0.5).clamp(0.0, (size - 1) as f32);
            let t = at.fract();
            let weights = [
                t * (-1.0 + t * (2.0 - t)),
                2.0 + t * t * (3.0 * t - 5.0),
                t * (1.0 + t * (4.0 - 3.0 * t)),
                t * t * (t - 1.0),
            ];
            [0, 1, 2, 3].map(|tap| {
                (
                    (at as usize + tap).saturating_sub(1).min(size - 1),
                    weights[tap] / 2.0,
                )
            })
        };
        let across = taps(x, self.width());
        let along = |y: usize| {
            across
                .iter()
                .map(|&(x, weight)| weight * self.at(x, y))
                .sum::<f32>()
        };
        taps(y, self.height())
            .iter()
            .map(|&(y, weight)| weight * along(y))
            .sum()
    }

    /// A new picture whose every pixel is the bilinear value where `to_source` puts its center.
    pub fn sampled(&self, to_source: &Warp, width: usize, height: usize) -> Self {
        let (values, stride) = (self.values(), self.width());
        if stride < 2 || self.height() < 2 {
            return Self::from_fn(width, height, |x, y| {
                let source = to_source.apply(Point::new(x as f32 + 0.5, y as f32 + 0.5));
                self.sample(source.x, source.y)
            });
        }
        // This is most of the work of matching, so a row's positions are found first, in loops
        // that vectorize, and only then read.
        let (mut columns, mut rows) = (Steps::new(width), Steps::new(width));
        let mut sampled = Vec::with_capacity(width * height);
        for y in 0..height {
            let start = to_source.apply(Point::new(0.5, y as f32 + 0.5));
            columns.take(start.x, to_source.linear.m11, stride);
            rows.take(start.y, to_source.linear.m21, self.height());
            sampled.extend(
                columns
                    .iter()
                    .zip(rows.iter())
                    .map(|((left, across), (top, down))| {
                        let square =
                            &values[top.wrapping_mul(stride).wrapping_add(left)..][..stride + 2];
                        let above = square[0] + across * (square[1] - square[0]);
                        let below = square[stride] + across * (square[stride + 1] - square[stride]);
                        above + down * (below - above)
                    }),
            );
        }
        Self::new(width, height, sampled)
    }

    /// Like [`Self::sampled`], but right at any scale. Shrinking averages the area that each new
    /// pixel covers, so that detail does not alias.
    pub fn warped(&self, to_source: &Warp, width: usize, height: usize) -> Self {
        let scale = to_source.scale();
        if scale < 0.6 {
            return Self::from_fn(width, height, |x, y| {
                let source = to_source.apply(Point::new(x as f32 + 0.5, y as f32 + 0.5));
                self.sample_smoothly(source.x, source.y)
            });
        }
        let taps = (scale.round() as usize).min(16);
        let fine = to_source.after(&Warp::scaling(1.0 / taps as f32, 1.0 / taps as f32));
        let sampled = self.sampled(&fine, width * taps, height * taps);
        if taps == 1 {
            sampled
        } else {
            sampled.binned(taps)
        }
    }

    pub fn resized(&self, width: usize, height: usize) -> Self {
        let factor = self.width() / width;
        if (width * factor, height * factor) == (self.width(), self.height()) {
            return self.binned(factor);
        }
        let (x, y) = (
            self.width() as f32 / width as f32,
            self.height() as f32 / height as f32,
        );
        self.warped(&Warp::scaling(x, y), width, height)
    }
}

/// Evenly spaced positions along one axis, each as a pixel and a fraction of the way to the next.
struct Steps {
    indices: Vec<f32>,
    pixels: Vec<u32>,
    fractions: Vec<f32>,
}

impl Steps {
    fn new(count: usize) -> Self {
        Self {
            indices: (0..count).map(|index| index as f32).collect(),
            pixels: vec![0; count],
            fractions: vec![0.0; count],
        }
    }

    fn take(&mut self, start: f32, step: f32, size: usize) {
        let last = (size - 1) as f32;
        for ((pixel, fraction), index) in self
            .pixels
            .iter_mut()
            .zip(&mut self.fractions)
            .zip(&self.indices)
        {
            let at = (start - 0.5 + step * index).max(0.0).min(last);
            let rounded = (at - 0.5).min(last - 1.0) + ROUNDER;
            *pixel = rounded.to_bits().wrapping_sub(ROUNDER.to_bits());
            *fraction = at - (rounded - ROUNDER);
        }
    }

    fn iter(&self) -> impl Iterator<Item = (usize, f32)> {
        self.pixels
            .iter()
            .zip(&self.fractions)
            .map(|(&pixel, &fraction)| (pixel as usize, fraction))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fitted_similarity_recovers_the_one_that_moved_the_points() {
        let moved = Warp::about(Point::new(5.0, 9.0), 1.3, 0.2, Point::new(-4.0, 2.0));
        let pairs = [(0.0, 0.0), (10.0, 1.0), (3.0, 8.0)]
            .map(|(x, y)| (Point::new(x, y), moved.apply(Point::new(x, y))));
        let fitted = Warp::fit_similarity(&pairs);
        assert!((fitted.scale() - 1.3).abs() < 1e-4 && (fitted.turn() - 0.2).abs() < 1e-4);
        assert!(fitted.inverse().after(&moved).offset.norm() < 1e-3);
    }

    #[test]
    fn sampling_by_rows_agrees_with_sampling_by_points_within_and_beyond_the_edges() {
        let plane = Plane::from_fn(9, 7, |x, y| ((x * 7 + y * 13) % 11) as f32);
        let turned = Warp::about(Point::new(4.0, 4.0), 0.7, 0.4, Point::new(-6.0, -3.0));
        for warp in [turned, Warp::identity()] {
            let by_rows = plane.sampled(&warp, 30, 20);
            let by_points = Plane::from_fn(30, 20, |x, y| {
                let source = warp.apply(Point::new(x as f32 + 0.5, y as f32 + 0.5));
                plane.sample(source.x, source.y)
            });
            assert!(by_rows.zip(&by_points, |a, b| (a - b).abs()).quantile(1.0) < 1e-3);
        }
    }

    #[test]
    fn shrinking_averages_fine_stripes_away_and_keeps_positions() {
        let stripes = Plane::from_fn(90, 90, |x, _| (x % 2) as f32);
        assert!(
            stripes
                .resized(22, 22)
                .values()
                .iter()
                .all(|v| (v - 0.5).abs() < 0.1)
        );
        let ramp = Plane::from_fn(90, 90, |x, _| x as f32 + 0.5);
        assert!((ramp.resized(20, 20).sample(10.0, 10.0) - 45.0).abs() < 1e-3);
    }
}
