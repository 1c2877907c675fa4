//! Telling a face from a flat picture of one.
//!
//! Moving a light scales a flat print by a smooth factor, so each of its pictures is the frontal
//! one times a low-order polynomial. A nose and its shadow cannot be explained that way. This finds
//! flat and gently bent prints. It says nothing about masks or sculpted heads.

use crate::matching::Subspace;
use crate::picture::Plane;

/// The 28 people of Yale B measure 0.36 or more. Noise and misalignment give a print 0.05.
const LEAST_RELIEF: f32 = 0.11;

pub fn is_flat(frontal: &Plane, others: &[&Plane]) -> bool {
    !others.is_empty() && relief(frontal, others) < LEAST_RELIEF
}

/// The share of the other crops' light, as a root mean square, that no flat object could give.
pub fn relief(frontal: &Plane, others: &[&Plane]) -> f32 {
    // Coarse enough that noise and a pixel of misalignment do not pass for relief.
    let coarse = |crop: &Plane| crop.binned(8);
    let frontal = coarse(frontal);
    let (width, height) = (frontal.width(), frontal.height());
    let powers = [(0, 0), (1, 0), (0, 1), (2, 0), (1, 1), (0, 2)];
    let shaded = powers.map(|(across, down)| {
        Plane::from_fn(width, height, |x, y| {
            let (u, v) = (
                x as f32 / width as f32 - 0.5,
                y as f32 / height as f32 - 0.5,
            );
            frontal.at(x, y) * u.powi(across) * v.powi(down)
        })
    });
    // Paper and glass also add an even sheen.
    let sheen = Plane::filled(width, height, 1.0);
    let flat: Vec<&[f32]> = shaded.iter().chain([&sheen]).map(Plane::values).collect();
    let flat = Subspace::spanning(&flat);

    let (mut unexplained, mut total) = (0.0, f32::MIN_POSITIVE);
    for other in others.iter().copied().map(coarse) {
        let energy: f32 = other.values().iter().map(|value| value * value).sum();
        unexplained += energy * flat.distance(other.values()).powi(2);
        total += energy;
    }
    (unexplained / total).sqrt()
}
