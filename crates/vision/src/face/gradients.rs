//! Normalized log gradients: the feature that both finding and matching use.
//!
//! A picture is reflectance times irradiance. The log makes that a sum, and the irradiance's part
//! of the gradient is mostly near zero. Dividing by the gradient's own size then stops one shadow
//! edge from outweighing an eye, and cancels the camera's gain and most of its tone curve.

use super::window;
use crate::picture::{Plane, Point, Warp};

/// Window units in a pixel of a [`Region`].
const REGION_PIXEL: f32 = 2.0;
/// Added before the log, which would magnify the noise in shadows: a share of the face's bright
/// level, and half an 8-bit step.
const SHADOW_FLOOR: f32 = 0.03;
const SENSOR_FLOOR: f32 = 0.002;

/// The log brightness around a face, from which gradients can be taken at any nearby pose.
#[derive(Debug)]
pub struct Region {
    /// NaN beyond the picture's edges, so that no gradient is invented there.
    log: Plane,
    from_window: Warp,
}

impl Region {
    /// The window at `pose`, and `margin` units on every side of it.
    pub fn new(picture: &Plane, pose: &Warp, margin: f32) -> Self {
        let (to_window, width, height) = window::grid(REGION_PIXEL, margin);
        let to_picture = pose.after(&to_window);
        let mut log = picture.warped(&to_picture, width, height);

        let from_window = to_window.inverse();
        let sparse = from_window.after(&Warp::scaling(8.0, 8.0));
        let face = log.sampled(&sparse, window::WIDTH / 8, window::HEIGHT / 8);
        let floor = SHADOW_FLOOR * face.quantile(0.95).max(0.0) + SENSOR_FLOOR;

        let slack = REGION_PIXEL * pose.scale();
        let inside = |at: f32, size: usize| (-slack..size as f32 + slack).contains(&at);
        for (y, row) in log.values_mut().chunks_exact_mut(width).enumerate() {
            for (x, value) in row.iter_mut().enumerate() {
                let at = to_picture.apply(Point::new(x as f32 + 0.5, y as f32 + 0.5));
                let seen = inside(at.x, picture.width()) && inside(at.y, picture.height());
                *value = if seen {
                    (value.max(0.0) + floor).ln()
                } else {
                    f32::NAN
                };
            }
        }
        Self { log, from_window }
    }

    /// Gradients on a grid of square cells. `to_window` leads from the grid to the region's window.
    /// `softness` is the change in log brightness, a window unit, that gives half the full length.
    pub fn gradients(
        &self,
        to_window: &Warp,
        width: usize,
        height: usize,
        softness: f32,
    ) -> Gradients {
        // Differences across a cell's own corners keep finer detail than those between cells.
        let to_corners = self
            .from_window
            .after(to_window)
            .after(&Warp::shift(Point::repeat(-0.5)));
        let corners = self.log.sampled(&to_corners, width + 1, height + 1);
        let softness = 2.0 * softness * to_window.scale();
        let mut across = Plane::filled(width, height, 0.0);
        let mut down = across.clone();
        for y in 0..height {
            let (top, bottom) = (&corners.row(y)[..=width], &corners.row(y + 1)[..=width]);
            let across = &mut across.values_mut()[y * width..][..width];
            let down = &mut down.values_mut()[y * width..][..width];
            for x in 0..width {
                let (falling, rising) = (bottom[x + 1] - top[x], top[x + 1] - bottom[x]);
                let (dx, dy) = (falling + rising, falling - rising);
                let size = (dx * dx + dy * dy).sqrt() + softness;
                (across[x], down[x]) = if size.is_nan() {
                    (0.0, 0.0)
                } else {
                    (dx / size, dy / size)
                };
            }
        }
        Gradients { across, down }
    }
}

/// A field of vectors, each about 1 long at most.
#[derive(Clone, Debug)]
pub struct Gradients {
    pub across: Plane,
    pub down: Plane,
}

impl Gradients {
    /// The correlation between neighboring cells: near 0.5 for a sharp face, and 0.7 for a blurred one.
    pub fn smoothness(&self) -> f32 {
        let (mut shared, mut energy) = (0.0, f32::EPSILON);
        for plane in [&self.across, &self.down] {
            for y in 1..plane.height() {
                for (pair, above) in plane.row(y).windows(2).zip(plane.row(y - 1)) {
                    shared += pair[0] * (pair[1] + above) / 2.0;
                    energy += pair[0] * pair[0];
                }
            }
        }
        shared / energy
    }

    pub fn map(&self, change: impl Fn(&Plane) -> Plane) -> Self {
        Self {
            across: change(&self.across),
            down: change(&self.down),
        }
    }
}
