//! Everyone's embedding at a byte a value, end to end, and the scan for the nearest.

use rayon::prelude::*;

use super::Embedding;
use crate::simd::{Simd, vectorized};

/// Rows are padded to whole vector registers.
const LANES: usize = 32;
/// A stored value is `ZERO` plus this many steps for each standard deviation.
const STEPS: f32 = 32.0;
const ZERO: u8 = 128;
/// A probe's largest value. Two products of 255 x 63 fit the 16 bits that they are added in.
const PROBE_PEAK: f32 = 63.0;
/// Rows that one core scans at a time, and that it multiplies at once.
const CHUNK: usize = 1 << 14;
const BATCH: usize = 8;

type QuantizedProbe = [[i8; LANES]];

#[derive(Clone, Default)]
pub struct Matrix {
    /// Bytes in a row.
    width: usize,
    bytes: Vec<u8>,
}

impl Matrix {
    /// An embedding as a row.
    pub fn quantize(embedding: &Embedding) -> Vec<u8> {
        let gain = row_gain(embedding);
        let byte = |value: &f32| (value * gain + f32::from(ZERO) + 0.5) as u8;
        let mut row: Vec<u8> = embedding.values().iter().map(byte).collect();
        row.resize(row.len().next_multiple_of(LANES), ZERO);
        row
    }

    pub fn is_row(bytes: &[u8]) -> bool {
        !bytes.is_empty() && bytes.len().is_multiple_of(LANES)
    }

    pub fn size_in_bytes(&self) -> usize {
        self.bytes.len()
    }

    /// All rows come from one model, so the first one sets the width.
    pub fn push(&mut self, row: &[u8]) {
        if self.bytes.is_empty() {
            self.width = row.len();
        }
        let end = self.bytes.len() + self.width;
        self.bytes.extend_from_slice(row);
        self.bytes.resize(end, ZERO);
    }

    /// For so many more embeddings of this `length`.
    pub fn reserve(&mut self, rows: usize, length: usize) {
        self.bytes.reserve(rows * length.next_multiple_of(LANES));
    }

    pub fn row(&self, row: usize) -> &[u8] {
        &self.bytes[row * self.width..][..self.width]
    }

    /// The direction of a row. How poor its view was is not kept.
    pub fn embedding(&self, row: usize) -> Embedding {
        let value = |&byte: &u8| f32::from(byte) - f32::from(ZERO);
        Embedding::new(self.row(row).iter().map(value).collect(), 0.0)
    }

    /// Moves the last row into the place of the one removed.
    pub fn swap_remove(&mut self, row: usize) {
        let last = self.bytes.len() - self.width;
        self.bytes.copy_within(last.., row * self.width);
        self.bytes.truncate(last);
    }

    /// The `count` nearest rows, nearest first, each with its cosine to within about 0.003.
    pub fn nearest(&self, embedding: &Embedding, count: usize) -> Vec<(usize, f32)> {
        if self.bytes.is_empty() {
            return Vec::new();
        }
        let values = embedding.values();
        let gain = PROBE_PEAK
            / values
                .iter()
                .fold(1e-6, |peak, value| value.abs().max(peak));
        let mut probe: Vec<i8> = values
            .iter()
            .map(|value| (value * gain).round() as i8)
            .collect();
        probe.resize(self.width, 0);
        let offset = i32::from(ZERO) * probe.iter().map(|&value| i32::from(value)).sum::<i32>();

        let chunks = self.bytes.par_chunks(CHUNK * self.width).enumerate();
        let best = chunks.fold(
            || Best::new(count),
            |mut best, (number, rows)| {
                scan(rows, probe.as_chunks().0, number * CHUNK, &mut best);
                best
            },
        );
        let mut best = Best {
            rows: best.flat_map_iter(|best| best.rows).collect(),
            ..Best::new(count)
        };
        best.trim();
        let cosine = |dot: i32| (dot - offset) as f32 / (gain * row_gain(embedding));
        best.rows
            .into_iter()
            .map(|(dot, row)| (row, cosine(dot)))
            .collect()
    }
}

fn row_gain(embedding: &Embedding) -> f32 {
    STEPS * (embedding.values().len() as f32).sqrt()
}

/// The highest dot products so far, with their rows.
struct Best {
    count: usize,
    rows: Vec<(i32, usize)>,
    /// Nothing at or below this can be among them.
    floor: i32,
}

impl Best {
    fn new(count: usize) -> Self {
        Self {
            count,
            rows: Vec::new(),
            floor: i32::MIN,
        }
    }

    fn offer(&mut self, dot: i32, row: usize) {
        if dot > self.floor {
            self.rows.push((dot, row));
            if self.rows.len() > 2 * self.count {
                self.trim();
                self.floor = self.rows.last().map_or(i32::MAX, |last| last.0);
            }
        }
    }

    fn trim(&mut self) {
        self.rows
            .sort_unstable_by_key(|&(dot, row)| (std::cmp::Reverse(dot), row));
        self.rows.truncate(self.count);
    }
}

/// Offers each of the `rows`, which are numbered from `first`.
fn scan(rows: &[u8], probe: &QuantizedProbe, first: usize, best: &mut Best) {
    let width = size_of_val(probe);
    let done = vectorized!(|simd| scan_batches(simd, rows, probe, first, best));
    for (number, row) in rows.chunks_exact(width).enumerate().skip(done) {
        let products = row.iter().zip(probe.as_flattened());
        best.offer(
            products.map(|(&a, &b)| i32::from(a) * i32::from(b)).sum(),
            first + number,
        );
    }
}

/// The same for the whole batches of rows. Gives how many rows that was.
#[inline(always)]
fn scan_batches(
    simd: impl Simd,
    rows: &[u8],
    probe: &QuantizedProbe,
    first: usize,
    best: &mut Best,
) -> usize {
    /// Bytes. The processor's own prefetcher stops at the end of each page.
    const READ_AHEAD: usize = 4096;
    let batches = rows
        .as_chunks::<LANES>()
        .0
        .chunks_exact(BATCH * probe.len());
    let count = batches.len() * BATCH;
    for (first, batch) in (first..).step_by(BATCH).zip(batches) {
        for line in batch.as_flattened().as_chunks::<64>().0 {
            simd.prefetch(line.as_ptr().wrapping_add(READ_AHEAD));
        }
        let mut sums = [[0; 8]; BATCH];
        for (step, &values) in probe.iter().enumerate() {
            for (row, sum) in sums.iter_mut().enumerate() {
                *sum = simd.add_byte_products(*sum, batch[row * probe.len() + step], values);
            }
        }
        let dots = simd.totals(sums);
        if simd.any_above(dots, best.floor) {
            for (row, dot) in (first..).zip(dots) {
                best.offer(dot, row);
            }
        }
    }
    count
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn plain_arithmetic_keeps_the_same_rows() {
        let mut random = rand_pcg::Pcg32::seed_from_u64(2);
        let rows: Vec<u8> = (0..40 * BATCH * LANES).map(|_| random.random()).collect();
        let probe = [std::array::from_fn(|_| random.random_range(-63..=63))];
        let (mut best, mut plain) = (Best::new(3), Best::new(3));
        scan(&rows, &probe, 0, &mut best);
        scan_batches(crate::simd::Portable, &rows, &probe, 0, &mut plain);
        assert_eq!(best.rows, plain.rows);
    }

    #[test]
    fn the_scan_agrees_with_exact_cosines_at_any_length_and_after_a_removal() {
        let mut random = rand_pcg::Pcg32::seed_from_u64(1);
        for (length, count) in [(128, CHUNK + 13), (100, 5), (512, 300)] {
            let mut any = || {
                Embedding::new(
                    (0..length)
                        .map(|_| random.sample(rand_distr::StandardNormal))
                        .collect(),
                    0.0,
                )
            };
            let mut everyone: Vec<Embedding> = (0..count).map(|_| any()).collect();
            let mut matrix = Matrix::default();
            everyone
                .iter()
                .for_each(|embedding| matrix.push(&Matrix::quantize(embedding)));
            everyone.swap_remove(1);
            matrix.swap_remove(1);

            let probe = Embedding::mean([
                (1.0, &everyone[1]),
                (0.8, &everyone[count - 2]),
                (0.5, &any()),
            ]);
            let mut exact: Vec<f32> = everyone.iter().map(|other| other.cosine(&probe)).collect();
            let nearest = matrix.nearest(&probe, 10);
            assert_eq!([nearest[0].0, nearest[1].0], [1, count - 2]);
            assert!(
                nearest
                    .iter()
                    .all(|&(row, cosine)| (exact[row] - cosine).abs() < 0.01)
            );
            exact.sort_by(|a, b| b.total_cmp(a));
            assert_eq!(nearest.len(), exact.len().min(10));
            assert!(
                nearest
                    .iter()
                    .zip(exact)
                    .all(|(found, exact)| (found.1 - exact).abs() < 0.01)
            );
        }
    }
}
