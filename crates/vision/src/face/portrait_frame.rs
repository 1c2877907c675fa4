//! Where the edges of a 35x45 mm portrait lie around a face.

use super::window;
use crate::picture::{Point, Warp};

/// Width over height.
pub const ASPECT: f32 = 35.0 / 45.0;
/// In window units. An adult's head is about 3.55 eye distances from chin to crown, which is 75%
/// of the usual height and 80% of the tightest.
pub const USUAL_HEIGHT: f32 = 4.73 * window::EYE_DISTANCE;
pub const TIGHTEST_HEIGHT: f32 = 4.44 * window::EYE_DISTANCE;
/// The share of the height that lies above the eyes. They are always level and centered.
pub const ABOVE_EYES: f32 = 2.17 / 4.73;

/// The map to the face window from a portrait `height` window units high, whose corners are
/// (0, 0) and (1, 1).
pub fn to_window(height: f32) -> Warp {
    let width = ASPECT * height;
    let corner = Point::new(
        window::CENTER.x - width / 2.0,
        window::EYES[0].y - ABOVE_EYES * height,
    );
    Warp::shift(corner).after(&Warp::scaling(width, height))
}

/// How far the middle of each side of the tightest portrait lies outside a picture, as a share of
/// the portrait's height: left, right, top and bottom. Negative where there is room to spare.
pub fn overhang(pose: &Warp, width: usize, height: usize) -> [f32; 4] {
    let to_picture = pose.after(&to_window(TIGHTEST_HEIGHT));
    let at = |x, y| to_picture.apply(Point::new(x, y));
    [
        -at(0.0, 0.5).x,
        at(1.0, 0.5).x - width as f32,
        -at(0.5, 0.0).y,
        at(0.5, 1.0).y - height as f32,
    ]
    .map(|pixels| pixels / (TIGHTEST_HEIGHT * pose.scale()))
}
