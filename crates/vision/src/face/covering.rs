//! Whether a mask or dark glasses cover a face.
//!
//! Each measure compares neighboring parts of one face, so skin tone, beards, head coverings and
//! clear glasses do not count. Positions are in the pixels of a [`Chip`].

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Chip;
use crate::picture::Plane;

/// Under this many pixels between the eyes, features are too blurred to be missed.
const LEAST_EYE_DISTANCE: f32 = 28.0;
/// The depth of the line between the lips, as a share of the brightness around it. Bare faces
/// measure 0.08 or more, and typically 0.2.
const LEAST_MOUTH: f32 = 0.06;
const FAINT_MOUTH: f32 = 0.11;
/// The upright edges of the nose, likewise. A mask's pleats run across, and add none.
const LEAST_NOSE: f32 = 0.028;
/// Distances in log chromaticity between the upper and the lower face. Bare faces measure 0.04.
const TINTED: f32 = 0.2;
const COLORED: f32 = 0.5;
/// The same depth against the darker of the two lips, which a mask's upper edge does not have.
const LEAST_LIP_LINE: f32 = 0.02;
/// Lips end at each side, where a mask's edge and pleats run on. Bare mouths measure 0.013 or more.
const LEAST_LIP_ENDS: f32 = 0.009;
/// As a share of the same measure of the eyes, which blur lowers as much.
const LEAST_LIP_ENDS_TO_EYES: f32 = 0.15;
/// The brightness of the eyes and lower lids over the cheeks'. Deep-set eyes under a high light
/// can be darker than this, but their lower lids then are not.
const LEAST_EYES: f32 = 0.42;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Covering {
    Mask,
    DarkGlasses,
}

impl Covering {
    /// The face should be lit from the front.
    pub fn of(chip: &Chip) -> Option<Self> {
        let gray = Plane::from_fn(Chip::SIDE, Chip::SIDE, |x, y| chip.brightness(x, y));
        if chip.eye_distance() < LEAST_EYE_DISTANCE {
            None
        } else if has_mask(chip, &gray) {
            Some(Self::Mask)
        } else {
            has_dark_glasses(&gray).then_some(Self::DarkGlasses)
        }
    }
}

fn has_mask(chip: &Chip, gray: &Plane) -> bool {
    let (fine, broad) = (gray.blurred(1.0), gray.blurred(4.0));
    let level = |x, y| broad.at(x, y) + 10.0;
    let mouth = quantile(42..70, 84..100, 0.95, |x, y| {
        (broad.at(x, y) - fine.at(x, y)) / level(x, y)
    });
    let nose = quantile(42..70, 66..82, 0.9, |x, y| {
        (fine.at(x + 1, y) - fine.at(x - 1, y)).abs() / level(x, y)
    });

    let chromaticity = |(across, down): (Range<usize>, Range<usize>)| {
        let median = |channel: usize| {
            quantile(across.clone(), down.clone(), 0.5, |x, y| {
                chip.color(x, y)[channel]
            }) + 4.0
        };
        [0, 2].map(|channel| (median(channel) / median(1)).ln())
    };
    // A hat may hide the forehead, and a frame the bridge of the nose, so the nearest pair counts.
    let upper = [(48..64, 32..42), (53..59, 46..56)].map(chromaticity);
    let lower = [(30..42, 70..78), (50..62, 70..78), (70..82, 70..78)].map(chromaticity);
    let least_tint = |parts: &[[f32; 2]]| {
        let from = |a: [f32; 2]| parts.iter().map(move |b| (a[0] - b[0]).hypot(a[1] - b[1]));
        upper.into_iter().flat_map(from).fold(f32::MAX, f32::min)
    };
    let tint = least_tint(&lower);
    let lip_line = |down| {
        quantile(42..70, down, 0.95, |x, y| {
            (fine.at(x, y - 4).min(fine.at(x, y + 4)) - fine.at(x, y)) / level(x, y)
        })
    };
    let is_below_nose = lip_line(84..100) < LEAST_LIP_LINE
        && least_tint(&[chromaticity((40..72, 88..100))]) > TINTED;

    // In a roughly aligned chip the mouth may lie higher.
    (mouth < LEAST_MOUTH && lip_line(78..86) < FAINT_MOUTH)
        || nose < LEAST_NOSE
        || tint > COLORED
        || (tint > TINTED && mouth < FAINT_MOUTH)
        || is_below_nose
        || upright_edges(&fine, 88..102)
            < LEAST_LIP_ENDS.min(LEAST_LIP_ENDS_TO_EYES * upright_edges(&fine, 45..59))
}

/// How much these rows change from side to side, less the shading that they all share.
fn upright_edges(gray: &Plane, down: Range<usize>) -> f32 {
    const ACROSS: Range<usize> = 39..73;
    let slopes = Plane::from_fn(ACROSS.len(), down.len(), |x, y| {
        let (x, y) = (ACROSS.start + x, down.start + y);
        ((gray.at(x + 1, y) + 25.0) / (gray.at(x - 1, y) + 25.0)).ln()
    });
    let shared = |x| (0..down.len()).map(|y| slopes.at(x, y)).sum::<f32>() / down.len() as f32;
    let shared: Vec<f32> = (0..ACROSS.len()).map(shared).collect();
    quantile(0..ACROSS.len(), 0..down.len(), 0.8, |x, y| {
        (slopes.at(x, y) - shared[x]).abs()
    })
}

fn has_dark_glasses(gray: &Plane) -> bool {
    let at = |x, y| gray.at(x, y);
    let is_dark = |(eye, cheek): (Range<usize>, _)| {
        let lid = quantile(eye.clone(), 57..62, 0.5, at);
        quantile(eye, 48..60, 0.7, at).max(lid) < LEAST_EYES * quantile(cheek, 68..78, 0.5, at)
    };
    [(30..46, 30..42), (66..82, 70..82)]
        .into_iter()
        .all(is_dark)
}

fn quantile(
    across: Range<usize>,
    down: Range<usize>,
    share: f32,
    value: impl Fn(usize, usize) -> f32,
) -> f32 {
    Plane::from_fn(across.len(), down.len(), |x, y| {
        value(across.start + x, down.start + y)
    })
    .quantile(share)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::face::{Landmarks, guide};
    use crate::picture::Point;

    /// A generated person, with `paint` over whatever point of the face window it `covers`.
    fn covering(seed: u64, paint: [u8; 3], covers: fn(Point) -> bool) -> Option<Covering> {
        painted(seed, |at| covers(at).then_some(paint))
    }

    fn painted(seed: u64, paint: impl Fn(Point) -> Option<[u8; 3]>) -> Option<Covering> {
        let (mut picture, pose) = (
            crate::generated::picture(seed, 0.0, 0.0).to_rgb8(),
            guide(640, 480),
        );
        for (x, y, pixel) in picture.enumerate_pixels_mut() {
            if let Some(color) = paint(pose.inverse().apply(Point::new(x as f32, y as f32))) {
                pixel.0 = color;
            }
        }
        Covering::of(&Chip::new(&picture, &Landmarks::at(&pose)))
    }

    #[test]
    fn a_mask_of_any_color_and_dark_glasses_are_seen_and_a_head_covering_is_not() {
        for (seed, paint) in (1..).zip([[160, 200, 230], [20, 20, 24], [205, 165, 140]]) {
            assert_eq!(
                covering(seed, paint, |at| at.y > 80.0),
                Some(Covering::Mask)
            );
            assert_eq!(
                covering(seed, [24; 3], |at| at.y > 128.0),
                Some(Covering::Mask)
            );
            // Below the nose, with pleats that pass for the line of the lips.
            let pleated = |at: Point| {
                let shade = if at.y % 24.0 < 12.0 && at.y % 24.0 > 7.0 {
                    0.75
                } else {
                    1.0
                };
                (at.y > 128.0).then(|| paint.map(|code| (shade * f32::from(code)) as u8))
            };
            assert_eq!(painted(seed, pleated), Some(Covering::Mask));
            assert_eq!(
                covering(seed, [14; 3], |at| (22.0..78.0).contains(&at.y)),
                Some(Covering::DarkGlasses)
            );
            assert_eq!(
                covering(seed, paint, |at| at.y < 8.0 || (at.x - 84.0).abs() > 90.0),
                None
            );
        }
    }
}
