//! The inner loop of matching: one patch against a picture, at every small shift.
//!
//! A row of shifts fills a vector register, so the sums need no shuffling. In 16-bit integers, one
//! instruction takes both parts of a gradient.

use super::Gradients;
use crate::simd::{self, I16x16, ROUNDER, Simd, vectorized};

/// Cells along a patch.
pub const SIDE: usize = 8;
/// Cells that a patch may shift each way.
pub const REACH: usize = 3;
pub const SHIFTS: usize = 2 * REACH + 1;
/// A row of shifts, with a lane to spare.
pub const LANES: usize = 8;
const AREA: usize = SIDE * SIDE;

/// A gradient of length 1 as an integer. A picture's are under 1.7 long, so that a patch's product
/// with any stored basis fits 32 bits.
pub const BASIS_UNIT: f32 = 1280.0;
const PICTURE_UNIT: f32 = 4096.0;

/// The energy per cell below which a patch of the picture is too dark or smooth to count fully.
const FAINT: f32 = 0.02;
/// A smooth patch fits anything anywhere, and a telling one fits one person at one shift. So this
/// share of a patch's mean score over all shifts is put down to chance.
const CHANCE: f32 = 0.9;

/// A patch's gradients: all those across, then all those down.
pub type Cells = [f32; 2 * AREA];
/// A value at every shift, as `[down][across]`.
pub type Shifts = [[f32; LANES]; SHIFTS];

/// A vector of a patch's basis: across and down for each cell, in [`BASIS_UNIT`]s.
pub type BasisVector = [[i16; 2]; AREA];

/// A picture's gradients, across and down for each cell, in [`PICTURE_UNIT`]s.
pub struct Quantized {
    width: usize,
    cells: Vec<[i16; 2]>,
}

impl Quantized {
    pub fn new(Gradients { across, down }: &Gradients) -> Self {
        let round = |value: &f32| (value * PICTURE_UNIT + ROUNDER).to_bits() as i16;
        let cells = across.values().iter().zip(down.values());
        Self {
            width: across.width(),
            cells: cells.map(|(x, y)| [round(x), round(y)]).collect(),
        }
    }
}

/// The cells that a patch can reach: for each of its columns, a row of shifts at every height.
/// Spare rows let a wide register take two at once.
#[repr(align(64))]
struct Surround([[I16x16; SIDE + SHIFTS + 1]; SIDE]);

impl Surround {
    #[inline(always)]
    fn new(picture: &Quantized, (left, top): (usize, usize)) -> Self {
        let mut surround = Self([[[0; _]; _]; _]);
        for y in 0..SIDE + SHIFTS - 1 {
            let row = &picture.cells[(top + y) * picture.width + left..][..SIDE + LANES];
            for (x, column) in surround.0.iter_mut().enumerate() {
                column[y].copy_from_slice(row[x..][..LANES].as_flattened());
            }
        }
        surround
    }

    /// The patch's energy at every shift.
    #[inline(always)]
    fn energy(&self, simd: impl Simd) -> Shifts {
        let mut rows = [[0.0; LANES]; SIDE + SHIFTS - 1];
        for (y, row) in rows.iter_mut().enumerate() {
            let mut sums = [0; LANES];
            for column in &self.0 {
                sums = simd.add_pair_products(sums, column[y], column[y]);
            }
            *row = simd.mul(simd.to_floats(sums), simd.splat(PICTURE_UNIT.powi(-2)));
        }
        let mut energy = Shifts::default();
        for (down, sums) in energy.iter_mut().enumerate() {
            for &row in &rows[down..][..SIDE] {
                *sums = simd.add(*sums, row);
            }
        }
        energy
    }

    /// Its dot product with `vector` at every shift.
    #[inline(always)]
    fn correlate(&self, simd: impl Simd, vector: &BasisVector) -> Shifts {
        let mut sums = [[[0; LANES]; 2]; SHIFTS.div_ceil(2)];
        for (x, column) in self.0.iter().enumerate() {
            for y in 0..SIDE {
                let pair = bytemuck::cast(vector[y * SIDE + x]);
                for (sums, &rows) in sums.iter_mut().zip(column[y..].as_chunks().0) {
                    *sums = simd.add_wide_times_pair(*sums, rows, pair);
                }
            }
        }
        let mut products = Shifts::default();
        let unit = simd.splat((BASIS_UNIT * PICTURE_UNIT).recip());
        for (products, &sums) in products.iter_mut().zip(sums.as_flattened()) {
            *products = simd.mul(simd.to_floats(sums), unit);
        }
        products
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

/// Toward zero, so that rounding it again to a byte gives what rounding once would.
pub fn quantize(cells: &Cells) -> BasisVector {
    interleave(cells, |value| (value * BASIS_UNIT) as i16)
}

/// From values in the order of [`Cells`].
pub fn interleave<T: Copy>(cells: &[T; 2 * AREA], integer: impl Fn(T) -> i16) -> BasisVector {
    std::array::from_fn(|cell| [integer(cells[cell]), integer(cells[AREA + cell])])
}

/// How well `basis` explains the picture at each shift from `corner`, beyond chance.
pub fn score(basis: &[BasisVector], picture: &Quantized, corner: (usize, usize)) -> Shifts {
    match simd::wide() {
        Some(wide) => wide.vectorize(
            #[inline(always)]
            || score_with(wide, basis, picture, corner),
        ),
        None => vectorized!(|simd| score_with(simd, basis, picture, corner)),
    }
}

#[inline(always)]
fn score_with(
    simd: impl Simd,
    basis: &[BasisVector],
    picture: &Quantized,
    corner: (usize, usize),
) -> Shifts {
    let surround = Surround::new(picture, corner);
    let energy = surround.energy(simd);

    // One picture's edges keep their sign under most light; a subspace has no sign.
    let least = if basis.len() == 1 { 0.0 } else { f32::MIN };
    let mut scores = Shifts::default();
    for vector in basis {
        let products = surround.correlate(simd, vector);
        for (score, &product) in (scores.as_flattened_mut().iter_mut()).zip(products.as_flattened())
        {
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

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::picture::Plane;

    #[test]
    fn the_integer_sums_are_those_of_floats_even_at_the_extremes() {
        let mut random = rand_pcg::Pcg32::seed_from_u64(6);
        let noise = Plane::from_fn(16, 16, |_, _| random.random_range(-1.0..1.0));
        for (across, down) in [
            (noise.clone(), noise.map(|v| -0.5 * v)),
            [1.59, -1.59].map(|v| Plane::filled(16, 16, v)).into(),
        ] {
            let picture = Gradients { across, down };
            let basis = cells(&picture, (1, 4));
            let surround = Surround::new(&Quantized::new(&picture), (0, 0));
            let products = surround.correlate(simd::Portable, &quantize(&basis));
            let energy = surround.energy(simd::Portable);
            for (x, y) in [(0, 0), (1, 4), (6, 1), (6, 6)] {
                let there = cells(&picture, (x, y));
                let dot = |with: Cells| there.iter().zip(with).map(|(a, b)| a * b).sum::<f32>();
                assert!((products[y][x] - dot(basis)).abs() < 2e-3 * dot(there));
                assert!((energy[y][x] - dot(there)).abs() < 2e-4 * dot(there));
            }
        }
    }

    #[test]
    fn a_patch_peaks_where_it_was_cut_on_every_instruction_set() {
        let mut random = rand_pcg::Pcg32::seed_from_u64(5);
        let mut noise = || Plane::from_fn(16, 16, |_, _| random.random_range(-1.0..1.0));
        let picture = Gradients {
            across: noise(),
            down: noise(),
        };
        let basis = [quantize(&cells(&picture, (5, 2)))];
        let picture = Quantized::new(&picture);
        let scores = score(&basis, &picture, (0, 0));
        let portable = score_with(simd::Portable, &basis, &picture, (0, 0));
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
