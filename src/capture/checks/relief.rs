//! Telling a face from a picture of one.
//!
//! Paper bends gently, so within a few centimeters a moved light only scales a print by a linear
//! ramp, and adds a smooth gloss. Eye sockets, a nose and lips cannot be explained that way. This
//! finds flat, curved and glossy prints. It says nothing about masks or sculpted heads.

use vision::matching::Subspace;
use vision::picture::Plane;

/// Between what faces and prints measure; `docs/accuracy.md` has both.
pub const LEAST_RELIEF: f32 = 0.25;
/// Window units in a cell: coarse enough that noise and misalignment do not pass for relief.
const CELL: usize = 12;
/// A neighborhood's side, 62 mm, and the step from one to the next, in cells.
const SIDE: usize = 8;
const STEP: usize = 2;
/// Relief must show in one neighborhood of four. A cheek has little, and a spot of glare spoils few.
const QUANTILE: f32 = 0.75;
/// Of the frontal crop's brightness. Light dimmer than this counts less, so that noise is no relief.
const FLOOR: f32 = 0.08;

pub fn is_flat(frontal: &Plane, others: &[&Plane]) -> bool {
    !others.is_empty() && relief(frontal, others) < LEAST_RELIEF
}

/// The share of the other crops' light, as a root mean square, that no print could give.
pub fn relief(frontal: &Plane, others: &[&Plane]) -> f32 {
    let frontal = frontal.binned(CELL);
    let others: Vec<Plane> = others.iter().map(|crop| crop.binned(CELL)).collect();
    let corners = |cells: usize| (0..=cells - SIDE).step_by(STEP);
    let corners = corners(frontal.height())
        .flat_map(|top| corners(frontal.width()).map(move |left| (left, top)));
    let each: Vec<f32> = corners
        .map(|corner| unexplained(&frontal, &others, corner))
        .collect();
    Plane::new(each.len(), 1, each).quantile(QUANTILE)
}

fn unexplained(frontal: &Plane, others: &[Plane], (left, top): (usize, usize)) -> f32 {
    let cut = |plane: &Plane| Plane::from_fn(SIDE, SIDE, |x, y| plane.at(left + x, top + y));
    let centered = |at: usize| (at as f32 + 0.5) / SIDE as f32 - 0.5;
    let powers = [(0, 0), (1, 0), (0, 1), (2, 0), (1, 1), (0, 2)];
    let gloss = powers.map(|(across, down)| {
        Plane::from_fn(SIDE, SIDE, |x, y| {
            centered(x).powi(across) * centered(y).powi(down)
        })
    });
    let shaded: Vec<Plane> = gloss[..3]
        .iter()
        .map(|ramp| ramp.zip(&cut(frontal), |a, b| a * b))
        .collect();
    let print = Subspace::spanning(
        &gloss
            .iter()
            .chain(&shaded)
            .map(Plane::values)
            .collect::<Vec<_>>(),
    );

    let floor = (FLOOR * frontal.mean() * SIDE as f32).powi(2);
    let (mut unexplained, mut total) = (0.0, f32::MIN_POSITIVE);
    for other in others.iter().map(cut) {
        let energy: f32 = other.values().iter().map(|value| value * value).sum();
        unexplained += energy * print.distance(other.values()).powi(2);
        total += energy + floor;
    }
    (unexplained / total).sqrt()
}
