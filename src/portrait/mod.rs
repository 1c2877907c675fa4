//! The license portrait: which lights to take it under, and how to frame it. No I/O.

use image::{RgbImage, imageops};

use crate::face::window;
use crate::gallery::Portrait;
use crate::picture::{Plane, Point, Warp};
use crate::rig::Channel;

const PROPORTIONS: [u32; 2] = [35, 45];
/// In eye distances. An adult's head is about 3.55 from chin to crown, of which 1.7 lie above the
/// eyes. That makes it 75% of this height, with a tenth of the picture to spare above it.
const HEIGHT: f32 = 4.73;
const ABOVE_EYES: f32 = 2.17;

/// The two or more lights whose sum is most even on this face, given its crop under each.
/// Gives them with that sum. A lone light is its own mix.
pub fn evenest_mix(lit: &[(Channel, Plane)], most: u32) -> Option<(Vec<Channel>, Plane)> {
    let coarse: Vec<Plane> = lit.iter().map(|(_, crop)| crop.binned(12)).collect();
    let members = |mix: u32| (0..lit.len()).filter(move |light| mix >> light & 1 == 1);
    let sum = |planes: Vec<Plane>| planes.into_iter().reduce(|a, b| a.zip(&b, |a, b| a + b));
    let sizes = 2.min(most).min(lit.len() as u32)..=most;
    let (mix, _) = (1..1 << lit.len())
        .filter(|mix: &u32| sizes.contains(&mix.count_ones()))
        .filter_map(|mix| Some((mix, sum(members(mix).map(|i| coarse[i].clone()).collect())?)))
        .map(|(mix, sum)| (mix, unevenness(&sum)))
        .min_by(|a, b| a.1.total_cmp(&b.1))?;
    let (channels, crops) = members(mix).map(|light| lit[light].clone()).unzip();
    Some((channels, sum(crops)?))
}

/// The spread of brightness over the face, plus the difference between its two sides.
fn unevenness(face: &Plane) -> f32 {
    let mean = face.mean();
    let spread = face.map(|value| (value - mean).powi(2)).mean().sqrt();
    let lopsided = Plane::from_fn(face.width(), face.height(), |x, y| {
        (face.at(x, y) - face.at(face.width() - 1 - x, y)).abs()
    });
    (spread + lopsided.mean()) / mean.max(1e-6)
}

/// Cuts the head out of a whole picture, upright and at the picture's own resolution.
pub fn of_head(pixels: &RgbImage, pose: &Warp) -> Portrait {
    let (height, above_eyes) = (
        HEIGHT * window::EYE_DISTANCE,
        ABOVE_EYES * window::EYE_DISTANCE,
    );
    framed(pixels, pose, window::EYES[0].y - above_eyes, height)
}

/// As much as a picture that is already cropped to the face has to give.
pub fn of_face(pixels: &RgbImage, pose: &Warp) -> Portrait {
    framed(pixels, pose, 0.0, window::HEIGHT as f32)
}

/// `top` and `height` are in window units.
fn framed(pixels: &RgbImage, pose: &Warp, top: f32, height: f32) -> Portrait {
    // Whole multiples of 7 x 9 pixels keep the proportions exact.
    let steps = (height * pose.scale() / 9.0).round().max(1.0) as u32;
    let [columns, rows] = PROPORTIONS.map(|side| side / 5 * steps);
    let unit = height / rows as f32;
    let corner = Point::new(window::CENTER.x - unit * columns as f32 / 2.0, top);
    let to_window = Warp::shift(corner).after(&Warp::scaling(unit, unit));
    Portrait {
        image: resampled(pixels, &pose.after(&to_window), columns, rows),
        eye_distance: window::EYE_DISTANCE / unit,
    }
}

/// The face window in color, at half size.
pub fn thumbnail(pixels: &RgbImage, pose: &Warp) -> RgbImage {
    let (width, height) = (window::WIDTH as u32 / 2, window::HEIGHT as u32 / 2);
    resampled(pixels, &pose.after(&Warp::scaling(2.0, 2.0)), width, height)
}

fn resampled(pixels: &RgbImage, to_source: &Warp, width: u32, height: u32) -> RgbImage {
    let (last_x, last_y) = (pixels.width() as f32 - 1.0, pixels.height() as f32 - 1.0);
    RgbImage::from_fn(width, height, |x, y| {
        let at = to_source.apply(Point::new(x as f32 + 0.5, y as f32 + 0.5));
        let (x, y) = (
            (at.x - 0.5).clamp(0.0, last_x),
            (at.y - 0.5).clamp(0.0, last_y),
        );
        imageops::interpolate_bilinear(pixels, x, y).unwrap_or([0; 3].into())
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::face::guide;

    #[test]
    fn lights_from_opposite_sides_are_mixed_and_a_lopsided_one_is_left_out() {
        let ramp = |from: f32, to: f32| {
            Plane::from_fn(168, 192, |x, _| from + (to - from) * x as f32 / 167.0)
        };
        let crops = [ramp(1.0, 0.0), ramp(3.0, 0.5), ramp(0.0, 1.0)];
        let lit: Vec<_> = (1..).filter_map(Channel::new).zip(crops).collect();
        let (mix, sum) = evenest_mix(&lit, 4).unwrap();
        assert_eq!(mix, [lit[0].0, lit[2].0]);
        assert!((sum.mean() - 1.0).abs() < 1e-4);
    }

    #[test]
    fn the_portrait_is_35_by_45_with_the_eyes_level_and_centered() {
        let pose = guide(640, 480).after(&window::nudge(20.0, 0.0, 1.0, 6.0));
        let eyes = window::EYES.map(|eye| pose.apply(eye));
        let frame = RgbImage::from_fn(640, 480, |x, y| {
            let on_eye = |eye: &Point| (eye - Point::new(x as f32, y as f32)).norm() < 4.0;
            [255 * u8::from(eyes.iter().any(on_eye)); 3].into()
        });
        let portrait = of_head(&frame, &pose);
        assert_eq!(portrait.image.dimensions(), (350, 450));
        assert!((portrait.eye_distance - 95.1).abs() < 0.1);
        assert_eq!([127, 222].map(|x| portrait.image[(x, 206)][0]), [255; 2]);
    }
}
