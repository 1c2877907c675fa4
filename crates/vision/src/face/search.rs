//! Looking for a face in part of a picture, which needs no model file.

use rayon::prelude::*;

use super::{Canvas, CoarseDescriptor, LinearDetector, Region, window};
use crate::picture::{Plane, Warp};

/// Degrees.
const TILTS: [f32; 3] = [-8.0, 0.0, 8.0];
/// The score given up for lying one window width from where the face is expected, or for being
/// twice or half the size. Under a hard side light, half a face fits in several places.
const STRAYING: f32 = 1.5;

/// Where to look: window units each way, and sizes against the expected one.
pub struct Extent {
    pub reach: f32,
    pub scales: &'static [f32],
}

/// A pose, and the linear detector's score there.
pub type Hit = (Warp, f32);

/// The best place for a face around `expected`, and the best that does not overlap it.
pub fn search(picture: &Plane, expected: Warp, extent: &Extent) -> (Hit, Option<Hit>) {
    let margin = extent.reach + 32.0;
    let canvas = Canvas::new(&Region::new(picture, &expected, margin), margin);
    let detector = LinearDetector::get();
    let straying = |pose: &Warp| {
        let shift = (pose.apply(window::CENTER) - window::CENTER).norm() / window::WIDTH as f32;
        STRAYING * (shift + pose.scale().log2().abs())
    };

    let starts = extent
        .scales
        .iter()
        .flat_map(|&scale| TILTS.map(|tilt| window::nudge(0.0, 0.0, scale, tilt)));
    let tried: Vec<Hit> = starts
        .collect::<Vec<_>>()
        .into_par_iter()
        .flat_map_iter(|start| {
            let (poses, descriptors): (Vec<Warp>, Vec<CoarseDescriptor>) = canvas
                .shifted_descriptors(start, extent.reach / start.scale())
                .unzip();
            poses
                .into_iter()
                .zip(detector.score_each(&descriptors))
                .map(|(pose, score)| (pose, score - straying(&pose)))
        })
        .collect();
    let best_of = |allowed: &dyn Fn(&Warp) -> bool| {
        let (start, _) = tried
            .iter()
            .filter(|(pose, _)| allowed(pose))
            .max_by(|a, b| a.1.total_cmp(&b.1))?;
        let (pose, score) = window::climb(*start, &[4.0, 2.0], |pose| {
            detector.score(&canvas.descriptor(pose)) - straying(pose)
        });
        Some((pose, score + straying(&pose)))
    };
    let first = best_of(&|_| true).expect("at least one pose was tried");
    let second = best_of(&|pose| window::distance(&first.0, pose) > window::WIDTH as f32);
    let in_picture = |(pose, score): Hit| (expected.after(&pose), score);
    (in_picture(first), second.map(in_picture))
}
