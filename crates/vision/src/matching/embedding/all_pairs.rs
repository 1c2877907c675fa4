//! Each embedding's nearest among those before it: the lower half of a matrix product, in blocks.
//!
//! Every embedding is scaled to a length of [`LENGTH`], so by Cauchy-Schwarz a whole dot product fits
//! 16 bits, though its partial sums may wrap. Nothing is ever widened, which doubles the rate.

use std::array::from_fn;

use bytemuck::cast;
use rayon::prelude::*;

use super::Embedding;
use crate::simd::{I16x16, Simd, U8x32, vectorized};

/// A cosine is then right to about 0.003.
const LENGTH: f32 = 170.0;
/// A stored value is this plus its own, from 1 to 127, so that no pair of products saturates.
const ZERO: i32 = 64;
/// Embeddings in a panel: one for each 16-bit lane of two vectors.
const PANEL: usize = 32;
/// Rows multiplied at once, which fill the registers, and rows for one pass over the panels.
const ROWS: usize = 5;
const BLOCK: usize = 24 * ROWS;

/// Two values of each of a panel's embeddings: one cache line.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Step([U8x32; 2]);

pub struct AllPairs {
    /// For each panel, half as many as an embedding has values.
    steps: Vec<Step>,
    depth: usize,
}

/// [`ROWS`] embeddings, and the nearest that each has met.
struct Group {
    /// Two signed values of each, twice over, to be repeated across a vector.
    steps: Vec<[i32; ROWS]>,
    /// Takes off what [`ZERO`] adds.
    starts: [i16; ROWS],
    limits: [usize; ROWS],
    dots: [i16; ROWS],
    nearest: [Option<usize>; ROWS],
}

impl AllPairs {
    /// Of `count` embeddings of one length.
    pub fn new(count: usize, embedding: impl Fn(usize) -> Embedding + Sync) -> Self {
        let depth = (0..count.min(1))
            .map(|first| embedding(first).values().len())
            .sum::<usize>()
            .div_ceil(2)
            .max(1);
        let mut steps = vec![Step([[ZERO as u8; _]; 2]); count.div_ceil(PANEL) * depth];
        steps
            .par_chunks_mut(depth)
            .enumerate()
            .for_each(|(panel, steps)| {
                for (lane, column) in (panel * PANEL..count).take(PANEL).enumerate() {
                    for (axis, value) in embedding(column).values().iter().enumerate() {
                        let stored =
                            ((value * LENGTH).round() as i32).clamp(1 - ZERO, ZERO - 1) + ZERO;
                        steps[axis / 2].0.as_flattened_mut()[2 * lane + axis % 2] = stored as u8;
                    }
                }
            });
        Self { steps, depth }
    }

    /// For each embedding and its limit, the nearest of those numbered below that, with their cosine.
    pub fn nearest(&self, rows: &[(usize, usize)]) -> Vec<Option<(usize, f32)>> {
        let block = |rows: &[(usize, usize)]| {
            let mut groups = Vec::from_iter(rows.chunks(ROWS).map(|rows| self.group(rows)));
            let end = rows.iter().map(|row| row.1).max().unwrap_or(0);
            let panels = self
                .steps
                .chunks_exact(self.depth)
                .take(end.div_ceil(PANEL));
            vectorized!(|simd| for (number, panel) in panels.enumerate() {
                for group in &mut groups {
                    group.meet(simd, panel, number * PANEL);
                }
            });
            let found = groups
                .into_iter()
                .flat_map(|group| group.nearest.into_iter().zip(group.dots));
            found
                .take(rows.len())
                .map(|(nearest, dot)| Some((nearest?, f32::from(dot) / (LENGTH * LENGTH))))
        };
        rows.par_chunks(BLOCK)
            .with_max_len(1)
            .flat_map_iter(block)
            .collect()
    }

    /// As it is stored.
    pub fn embedding(&self, row: usize) -> Embedding {
        let values = (0..self.depth).flat_map(|step| self.pair(row, step));
        Embedding::new(values.map(f32::from).collect(), 0.0)
    }

    fn pair(&self, row: usize, step: usize) -> [i8; 2] {
        let stored = self.steps[row / PANEL * self.depth + step].0.as_flattened();
        from_fn(|nth| (i32::from(stored[2 * (row % PANEL) + nth]) - ZERO) as i8)
    }

    fn group(&self, rows: &[(usize, usize)]) -> Group {
        // A last group that is short repeats its last row.
        let rows: [_; ROWS] = from_fn(|nth| rows[nth.min(rows.len() - 1)]);
        let total = |row| {
            (0..self.depth)
                .flat_map(|step| self.pair(row, step))
                .map(i32::from)
                .sum::<i32>()
        };
        Group {
            steps: (0..self.depth)
                .map(|step| rows.map(|(row, _)| cast([self.pair(row, step); 2])))
                .collect(),
            starts: rows.map(|(row, _)| (-ZERO * total(row)) as i16),
            limits: rows.map(|(_, limit)| limit),
            dots: [i16::MIN; ROWS],
            nearest: [None; ROWS],
        }
    }
}

impl Group {
    /// The panel's embeddings are numbered from `first`.
    #[inline(always)]
    fn meet(&mut self, simd: impl Simd, panel: &[Step], first: usize) {
        let mut sums: [[I16x16; 2]; ROWS] = [[[0; _]; 2]; ROWS];
        for (sums, &start) in sums.iter_mut().zip(&self.starts) {
            *sums = [[start; _]; 2];
        }
        for (Step([low, high]), pairs) in panel.iter().zip(&self.steps) {
            for (sums, &pair) in sums.iter_mut().zip(pairs) {
                let values = cast(simd.splat_pair(pair));
                sums[0] = simd.add_i16(sums[0], simd.byte_products(*low, values));
                sums[1] = simd.add_i16(sums[1], simd.byte_products(*high, values));
            }
        }
        for (row, sums) in sums.into_iter().enumerate() {
            let dots: [i16; PANEL] = cast(sums);
            if dots.iter().fold(i16::MIN, |most, &dot| most.max(dot)) > self.dots[row] {
                self.offer(row, first, dots);
            }
        }
    }

    #[cold]
    fn offer(&mut self, row: usize, first: usize, dots: [i16; PANEL]) {
        for (column, dot) in (first..self.limits[row]).zip(dots) {
            if dot > self.dots[row] {
                (self.dots[row], self.nearest[row]) = (dot, Some(column));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn it_agrees_with_exact_cosines_at_any_length_even_for_a_copy_and_an_opposite() {
        let mut random = rand_pcg::Pcg32::seed_from_u64(1);
        for (length, count) in [(128, 2 * BLOCK + 3), (101, 7), (2048, 40)] {
            let mut any = || {
                (0..length)
                    .map(|_| random.sample(rand_distr::StandardNormal))
                    .collect()
            };
            let mut all = Vec::from_iter((0..count).map(|_| Embedding::new(any(), 0.0)));
            (all[1], all[count - 1]) = (Embedding::mean([(-1.0, &all[0])]), all[3].clone());
            let rows = Vec::from_iter((0..count).map(|row| (row, row)));
            let found = AllPairs::new(count, |nth| all[nth].clone()).nearest(&rows);
            assert_eq!(
                (found.len(), found[0], found[count - 1].unwrap().0),
                (count, None, 3)
            );
            for (row, found) in found.iter().enumerate().skip(1) {
                let (nearest, cosine) = found.unwrap();
                let best = all[..row]
                    .iter()
                    .map(|other| other.cosine(&all[row]))
                    .fold(-2.0, f32::max);
                assert!(nearest < row && (all[nearest].cosine(&all[row]) - cosine).abs() < 0.02);
                assert!(
                    (best - cosine).abs() < 0.02,
                    "{length} {row}: {best} {cosine}"
                );
            }
        }
    }
}
