//! From both derivatives of a picture back to the picture.

use std::f32::consts::PI;

use nalgebra::DMatrix;

use crate::picture::Plane;

/// The picture, of mean zero, whose steps best fit `across(x, y)`, the step to the pixel on the
/// right, and `down(x, y)`, the step to the pixel below.
///
/// Least squares gives Poisson's equation with free edges, which a cosine transform solves exactly.
pub fn integrate(
    (width, height): (usize, usize),
    across: impl Fn(usize, usize) -> f32,
    down: impl Fn(usize, usize) -> f32,
) -> Plane {
    let mut inflow = DMatrix::zeros(width, height);
    for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
        let steps = [
            (x + 1 < width).then(|| ((x + 1, y), across(x, y))),
            (y + 1 < height).then(|| ((x, y + 1), down(x, y))),
        ];
        for (neighbor, step) in steps.into_iter().flatten() {
            inflow[neighbor] += step;
            inflow[(x, y)] -= step;
        }
    }
    let (columns, rows) = (cosines(width), cosines(height));
    let stiffness =
        |wave: usize, size: usize| (2.0 * (0.5 * PI * wave as f32 / size as f32).sin()).powi(2);
    let spectrum = (&columns * inflow * rows.transpose()).map_with_location(|u, v, value: f32| {
        if (u, v) == (0, 0) {
            0.0
        } else {
            value / (stiffness(u, width) + stiffness(v, height))
        }
    });
    let picture = columns.transpose() * spectrum * rows;
    Plane::new(width, height, picture.as_slice().to_vec())
}

/// The orthonormal cosine transform: a wave in each row.
fn cosines(size: usize) -> DMatrix<f32> {
    DMatrix::from_fn(size, size, |wave, at| {
        let norm = (if wave == 0 { 1.0 } else { 2.0 } / size as f32).sqrt();
        norm * (PI * wave as f32 * (at as f32 + 0.5) / size as f32).cos()
    })
}
