//! The inner loop of matching: one patch against a picture, at every small shift.
//!
//! A row of shifts fills a vector register, so the sums need no shuffling.

use super::Gradients;
use crate::picture::Plane;
use crate::simd::{Simd, vectorized};

/// Cells along a patch.
pub const SIDE: usize = 8;
/// Cells that a patch may shift each way.
pub const REACH: usize = 3;
pub const SHIFTS: usize = 2 * REACH + 1;
/// A row of shifts, with a lane to spare.
pub const LANES: usize = 8;

/// The energy per cell below which a patch of the picture is too dark or smooth to count fully.
const FAINT: f32 = 0.02;
/// A smooth patch fits anything anywhere, and a telling one fits one person at one shift. So this
/// share of a patch's mean score over all shifts is put down to chance.
const CHANCE: f32 = 0.9;

/// A patch's gradients: all those across, then all those down.
pub type Cells = [f32; 2 * SIDE * SIDE];
/// A value at every shift, as `[down][across]`.
pub type Shifts = [[f32; LANES]; SHIFTS];

/// The cells that a patch can reach by shifting. Each row is one cache line, so no load straddles two.
#[derive(Clone)]
#[repr(align(64))]
struct Surround([[f32; SIDE + LANES]; SIDE + SHIFTS - 1]);

impl Surround {
    #[inline(always)]
    fn new(plane: &Plane, (left, top): (usize, usize)) -> Self {
        let mut surround = Self([[0.0; _]; _]);
        for (y, row) in surround.0.iter_mut().enumerate() {
            row.copy_from_slice(&plane.row(top + y)[left..][..SIDE + LANES]);
        }
        surround
    }

    #[inline(always)]
    fn lanes(&self, x: usize, y: usize) -> &[f32; LANES] {
        self.0[y][x..]
            .first_chunk()
            .expect("the surround is wide enough")
    }
}

pub fn cells(picture: &Gradients, (left, top): (usize, usize)) -> Cells {
    let mut cells = [0.0; _];
    for (row, cells) in cells.chunks_exact_mut(SIDE).enumerate() {
        let plane = if row < SIDE {
            &picture.across
        } else {
            &picture.down
        };
        cells.copy_from_slice(&plane.row(top + row % SIDE)[left..][..SIDE]);
    }
    cells
}

/// How well `basis` explains the picture at each shift from `corner`, beyond chance.
pub fn score(basis: &[Cells], picture: &Gradients, corner: (usize, usize)) -> Shifts {
    vectorized!(|simd| score_with(simd, basis, picture, corner))
}

#[inline(always)]
fn score_with(
    simd: impl Simd,
    basis: &[Cells],
    picture: &Gradients,
    corner: (usize, usize),
) -> Shifts {
    const AREA: usize = SIDE * SIDE;
    let (across, down) = (
        Surround::new(&picture.across, corner),
        Surround::new(&picture.down, corner),
    );
    let mut squares = across.clone();
    for (square, down) in squares
        .0
        .as_flattened_mut()
        .iter_mut()
        .zip(down.0.as_flattened())
    {
        *square = *square * *square + down * down;
    }
    let energy = correlate(simd, &squares, &[1.0; AREA]);

    // One picture's edges keep their sign under most light; a subspace has no sign.
    let least = if basis.len() == 1 { 0.0 } else { f32::MIN };
    let mut scores = Shifts::default();
    for vector in basis {
        let (across, down) = (
            correlate(simd, &across, &vector[..AREA]),
            correlate(simd, &down, &vector[AREA..]),
        );
        let products = across.as_flattened().iter().zip(down.as_flattened());
        for (score, (across, down)) in scores.as_flattened_mut().iter_mut().zip(products) {
            let product = across + down;
            *score += if product > least {
                product * product
            } else {
                0.0
            };
        }
    }
    for (score, energy) in scores
        .as_flattened_mut()
        .iter_mut()
        .zip(energy.as_flattened())
    {
        *score = fisher(*score / ((energy + FAINT * AREA as f32) * AREA as f32));
    }
    let total: f32 = scores
        .iter()
        .map(|row| row[..SHIFTS].iter().sum::<f32>())
        .sum();
    for score in scores.as_flattened_mut() {
        *score -= CHANCE * total / (SHIFTS * SHIFTS) as f32;
    }
    scores
}

/// Fisher's transform of a correlation, given its square: a near-perfect fit counts for much more
/// than a fair one. A truncated series of atanh, so it stays finite at 1.
#[inline(always)]
fn fisher(square: f32) -> f32 {
    square.sqrt() * (1.0 + square * (1.0 / 3.0 + square * (1.0 / 5.0 + square * 0.3)))
}

#[inline(always)]
fn correlate(simd: impl Simd, surround: &Surround, weights: &[f32]) -> Shifts {
    let weights = &weights[..SIDE * SIDE];
    let mut sums = [simd.splat(0.0); SHIFTS];
    for y in 0..SIDE {
        for x in 0..SIDE {
            let weight = simd.splat(weights[y * SIDE + x]);
            for (down, sum) in sums.iter_mut().enumerate() {
                *sum = simd.mul_add(weight, *surround.lanes(x, y + down), *sum);
            }
        }
    }
    sums
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn a_patch_peaks_where_it_was_cut_on_every_instruction_set() {
        let mut random = rand_pcg::Pcg32::seed_from_u64(5);
        let mut noise = || Plane::from_fn(16, 16, |_, _| random.random_range(-1.0..1.0));
        let picture = Gradients {
            across: noise(),
            down: noise(),
        };
        let basis = [cells(&picture, (5, 2))];
        let scores = score(&basis, &picture, (0, 0));
        let portable = score_with(crate::simd::Portable, &basis, &picture, (0, 0));
        assert!(
            scores
                .as_flattened()
                .iter()
                .zip(portable.as_flattened())
                .all(|(a, b)| (a - b).abs() < 1e-5)
        );
        let above = |least: f32| {
            scores
                .as_flattened()
                .iter()
                .filter(|&&score| score > least)
                .count()
        };
        assert!(scores[2][5] > 0.8 && above(0.4) == 1, "{scores:?}");
    }
}
