//! Following a head through a sweep, however far it moved.
//!
//! Registration is exact but short-sighted: it would take a jump for a picture too dark to place.
//! Edges cannot find the jump either, since a shadow's edge outweighs the face's own. But thin dark
//! lines (lashes, nostrils, the line of the lips) stay dark under any light that reaches them, so
//! each picture is first sought by those.

use rayon::prelude::*;

use super::register::register;
use super::{Face, window};
use crate::picture::{Plane, Point, Warp};

/// Window units in a pixel of the search.
const PIXEL: f32 = 2.0;
/// In those pixels: how far a jump is sought, and how far registration sees by itself.
const REACH: usize = 16;
const NEAR: f32 = 3.5;
/// A jump is believed when the lines fit this much better there than anywhere else.
const DISTINCT: f32 = 1.5;

/// The face window of each picture, given the face in the first.
pub fn aligned_crops(pictures: &[Plane], face: &Face) -> Vec<Plane> {
    let poses = align(&pictures.iter().collect::<Vec<_>>(), face.pose);
    poses
        .into_iter()
        .zip(pictures)
        .map(|(pose, picture)| Face::at(pose).crop(picture))
        .collect()
}

/// The face's pose in each picture, given its pose in the first.
pub fn align(pictures: &[&Plane], pose: Warp) -> Vec<Warp> {
    let first = dark_lines(pictures[0], &pose);
    let steady = |&picture: &&Plane| match jump(&first, &dark_lines(picture, &pose)) {
        None => (Warp::identity(), picture.clone()),
        Some(shift) => {
            let jump = pose.after(&Warp::shift(shift)).after(&pose.inverse());
            (
                jump,
                picture.warped(&jump, picture.width(), picture.height()),
            )
        }
    };
    let (jumps, steadied): (Vec<Warp>, Vec<Plane>) = pictures.par_iter().map(steady).unzip();
    let placements = register(&steadied, pose).into_iter().zip(jumps);
    placements.map(|(pose, jump)| jump.after(&pose)).collect()
}

/// The face window and `REACH` around it: positive on a dark line, and zero on average.
fn dark_lines(picture: &Plane, pose: &Warp) -> Plane {
    let (to_window, width, height) = window::grid(PIXEL, PIXEL * REACH as f32);
    let face = picture.warped(&pose.after(&to_window), width, height);
    // Keeps the noise in the shadows from counting as lines.
    let floor = 0.05 * face.quantile(0.98).max(1e-6);
    let lines = face.blurred(0.7).zip(&face.blurred(1.5), |here, around| {
        let depth = (around - here).max(0.0) / (around.max(0.0) + floor);
        depth / (depth + 0.03)
    });
    lines.zip(&lines.blurred(1.5), |line, around| line - around)
}

/// In window units. `None` if the face is about where it was, or cannot be told.
fn jump(first: &Plane, other: &Plane) -> Option<Point> {
    let (side, width) = (2 * REACH + 1, first.width() - 2 * REACH);
    let fit_at = |x: usize, y: usize| {
        // Summing down the columns lets the compiler use vector instructions.
        let mut columns = vec![0.0; width];
        for row in 0..first.height() - 2 * REACH {
            let pairs = first.row(REACH + row)[REACH..]
                .iter()
                .zip(&other.row(y + row)[x..]);
            for (sum, (a, b)) in columns.iter_mut().zip(pairs) {
                *sum += a * b;
            }
        }
        let shift = Point::new(x as f32, y as f32) - Point::repeat(REACH as f32);
        (shift, columns.iter().sum::<f32>())
    };
    let fits: Vec<_> = (0..side * side)
        .map(|at| fit_at(at % side, at / side))
        .collect();
    let &(shift, best) = fits.iter().max_by(|a, b| a.1.total_cmp(&b.1))?;
    let mut elsewhere = fits.iter().filter(|(at, _)| (at - shift).norm() > NEAR);
    let is_distinct = elsewhere.all(|&(_, fit)| DISTINCT * fit < best);
    (is_distinct && shift.norm() > NEAR).then_some(shift * PIXEL)
}
