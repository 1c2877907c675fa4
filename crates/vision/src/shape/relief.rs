//! A height field, and how a distant light falls on it.

use super::shadow;
use crate::Direction;
use crate::picture::Plane;

pub type Vector = [f32; 3];

#[inline]
pub fn dot(a: Vector, b: Vector) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shadows {
    /// Dark only where the surface faces away from the light.
    Attached,
    /// Also dark where another part of the surface is in the way.
    Cast,
}

/// A shape as the camera sees it.
#[derive(Clone)]
pub struct Relief {
    /// Height toward the camera, in pixels.
    pub depth: Plane,
    /// A unit vector for each pixel, row by row.
    pub normals: Vec<Vector>,
}

impl Relief {
    pub fn from_depth(depth: Plane) -> Self {
        let (width, height) = (depth.width(), depth.height());
        let mut normals = Vec::with_capacity(width * height);
        for y in 0..height {
            let (up, down) = (y.saturating_sub(1), (y + 1).min(height - 1));
            let (above, row, below) = (depth.row(up), depth.row(y), depth.row(down));
            normals.extend((0..width).map(|x| {
                let (left, right) = (x.saturating_sub(1), (x + 1).min(width - 1));
                let across = slope(row[x] - row[left], row[right] - row[x]);
                let downward = slope(row[x] - above[x], below[x] - row[x]);
                let z = 1.0 / (1.0 + across * across + downward * downward).sqrt();
                [-across * z, downward * z, z]
            }));
        }
        Self { depth, normals }
    }

    /// A picture of anything that depends on the normal alone.
    pub fn shade(&self, value: impl Fn(Vector) -> f32) -> Plane {
        let values = self.normals.iter().map(|&normal| value(normal)).collect();
        Plane::new(self.depth.width(), self.depth.height(), values)
    }

    /// The light that reaches each pixel from a source of unit strength.
    pub fn irradiance(&self, light: Direction, shadows: Shadows) -> Plane {
        let toward: Vector = light.vector().into();
        let facing = self.shade(|normal| dot(normal, toward).max(0.0));
        match shadows {
            Shadows::Attached => facing,
            Shadows::Cast => facing.zip(&shadow::visibility(&self.depth, toward), |a, b| a * b),
        }
    }
}

/// The mean of a pixel's two steps, unless one is a cliff, which belongs to another surface.
#[inline]
fn slope(before: f32, after: f32) -> f32 {
    const CLIFF: f32 = 6.0;
    if (before - after).abs() < CLIFF {
        0.5 * (before + after)
    } else if before.abs() < after.abs() {
        before
    } else {
        after
    }
}

/// A matte surface: the model of a face in both papers.
#[derive(Clone)]
pub struct Surface {
    pub relief: Relief,
    pub albedo: Plane,
}

impl Surface {
    pub fn render(&self, light: Direction, shadows: Shadows) -> Plane {
        let irradiance = self.relief.irradiance(light, shadows);
        irradiance.zip(&self.albedo, |light, albedo| light * albedo)
    }
}
