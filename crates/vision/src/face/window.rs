//! The face window: the upright rectangle from brow to chin in which all faces are compared.
//!
//! It has the proportions of a Yale B crop. A *pose* is a [`Warp`] from window units to the pixels
//! of a picture. One unit is about 0.65 mm on a face.

use crate::picture::{Point, Warp};

pub const WIDTH: usize = 168;
pub const HEIGHT: usize = 192;
pub const CENTER: Point = Point::new(84.0, 96.0);

/// Eye centers, the picture's left one first.
pub const EYES: [Point; 2] = [Point::new(35.0, 47.0), Point::new(133.0, 47.0)];
pub const EYE_DISTANCE: f32 = 98.0;
pub const MOUTH: Point = Point::new(84.0, 152.0);

/// A grid of pixels `pixel` units wide over the window and `margin` units around it: the map from
/// the grid to the window, and the grid's width and height.
pub fn grid(pixel: f32, margin: f32) -> (Warp, usize, usize) {
    let pixels = |units: usize| ((units as f32 + 2.0 * margin) / pixel) as usize;
    let to_window = Warp::shift(Point::repeat(-margin)).after(&Warp::scaling(pixel, pixel));
    (to_window, pixels(WIDTH), pixels(HEIGHT))
}

/// A small change of pose, about the window's center. `turn` is in degrees, clockwise.
pub fn nudge(x: f32, y: f32, scale: f32, turn: f32) -> Warp {
    Warp::about(CENTER, scale, turn.to_radians(), Point::new(x, y))
}

/// How far the eyes and mouth travel on average between two poses, in window units.
pub fn distance(from: &Warp, to: &Warp) -> f32 {
    let change = from.inverse().after(to);
    let travel = |point: Point| (change.apply(point) - point).norm();
    (travel(EYES[0]) + travel(EYES[1]) + travel(MOUTH)) / 3.0
}

/// Climbs from `start` to the nearest pose that scores best, by ever smaller shifts, turns and
/// scalings. `steps` are in window units, as the eyes and mouth move.
pub fn climb(start: Warp, steps: &[f32], score: impl Fn(&Warp) -> f32) -> (Warp, f32) {
    const LEVER: f32 = 65.0;
    const MOST_ROUNDS: usize = 4;
    let mut best = (start, score(&start));
    for &step in steps {
        let moves = [step, -step].map(|step| {
            [
                nudge(step, 0.0, 1.0, 0.0),
                nudge(0.0, step, 1.0, 0.0),
                nudge(0.0, 0.0, 1.0 + step / LEVER, 0.0),
                nudge(0.0, 0.0, 1.0, (step / LEVER).to_degrees()),
            ]
        });
        let (moves, mut failures) = (moves.as_flattened(), 0);
        for change in moves.iter().cycle().take(MOST_ROUNDS * moves.len()) {
            let pose = best.0.after(change);
            let score = score(&pose);
            failures += 1;
            if score > best.1 {
                (best, failures) = ((pose, score), 0);
            } else if failures == moves.len() {
                break;
            }
        }
    }
    best
}
