//! The nine harmonic images: a face under each of the lowest spherical harmonics as its lighting.

use std::f32::consts::TAU;

use super::{Shadows, Surface, Vector};
use crate::Direction;
use crate::picture::Plane;

/// The polynomials, in the order of [`Surface::harmonic_images`].
pub const HARMONIC_NAMES: [&str; 9] = ["1", "x", "y", "z", "xz", "yz", "xy", "3z² - 1", "x² - y²"];

/// As many as the first paper sums.
const RAYS: usize = 1000;
const GOLDEN_ANGLE: f32 = 137.507_77;

/// Directions on an even spiral, from the camera's axis out to `widest` degrees from it.
pub fn hemisphere(count: usize, widest: f32) -> Vec<Direction> {
    // Equal steps in the cosine sweep out equal areas.
    let step = (1.0 - widest.to_radians().cos()) / (count - 1) as f32;
    let nth =
        |n: f32| Direction::from_polar((1.0 - n * step).acos().to_degrees(), n * GOLDEN_ANGLE);
    (0..count).map(|n| nth(n as f32)).collect()
}

/// The first paper's Equations 4 to 8.
fn harmonics([x, y, z]: Vector) -> [f32; 9] {
    [
        0.2821,
        0.4886 * x,
        0.4886 * y,
        0.4886 * z,
        1.093 * x * z,
        1.093 * y * z,
        1.093 * x * y,
        0.3154 * (3.0 * z * z - 1.0),
        0.5462 * (x * x - y * y),
    ]
}

impl Surface {
    /// Each is a weighted sum of pictures with cast shadows, over the camera's hemisphere.
    pub fn harmonic_images(&self) -> [Plane; 9] {
        let mut images = std::array::from_fn(|_| self.albedo.map(|_| 0.0));
        for light in hemisphere(RAYS, 90.0) {
            let picture = self.render(light, Shadows::Cast);
            for (image, harmonic) in images.iter_mut().zip(harmonics(light.vector().into())) {
                let weight = harmonic * TAU / RAYS as f32;
                for (sum, value) in image.values_mut().iter_mut().zip(picture.values()) {
                    *sum += weight * value;
                }
            }
        }
        images
    }
}
