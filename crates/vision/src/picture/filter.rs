//! Smoothing and shrinking.

use super::Plane;
use crate::simd::{Simd, vectorized};

impl Plane {
    /// Averages each `factor` x `factor` square into one pixel. A remainder at the edges is dropped.
    pub fn binned(&self, factor: usize) -> Self {
        let (width, height) = (self.width() / factor, self.height() / factor);
        let share = 1.0 / (factor * factor) as f32;
        let mut values = Vec::with_capacity(width * height);
        let mut columns = vec![0.0; self.width()];
        for y in 0..height {
            columns.fill(0.0);
            for row in y * factor..(y + 1) * factor {
                add_scaled(&mut columns, self.row(row), share);
            }
            values.extend(
                columns
                    .chunks_exact(factor)
                    .map(|bin| bin.iter().sum::<f32>()),
            );
        }
        Self::new(width, height, values)
    }

    /// A Gaussian blur of `sigma` pixels. Beyond the picture, its edge continues.
    pub fn blurred(&self, sigma: f32) -> Self {
        let reach = (2.5 * sigma).ceil() as usize;
        let bell =
            |tap: usize| (-0.5 * ((tap as f32 - reach as f32) / sigma.max(1e-3)).powi(2)).exp();
        let total: f32 = (0..=2 * reach).map(bell).sum();
        let kernel: Vec<f32> = (0..=2 * reach).map(|tap| bell(tap) / total).collect();

        let (width, height) = (self.width(), self.height());
        let mut blurred = Self::filled(width, height, 0.0);
        let mut padded = vec![0.0; width + 2 * reach];
        let (mut starts, shifts) = (vec![0; kernel.len()], Vec::from_iter(0..kernel.len()));
        vectorized!(
            |simd| for (y, row) in blurred.values_mut().chunks_exact_mut(width).enumerate() {
                for (tap, start) in starts.iter_mut().enumerate() {
                    *start = width * (y + tap).saturating_sub(reach).min(height - 1);
                }
                weigh(
                    simd,
                    self.values(),
                    &starts,
                    &kernel,
                    &mut padded[reach..][..width],
                );
                let (first, last) = (padded[reach], padded[reach + width - 1]);
                padded[..reach].fill(first);
                padded[reach + width..].fill(last);
                weigh(simd, &padded, &shifts, &kernel, row);
            }
        );
        blurred
    }
}

/// The weighted sum of the runs of `values` that begin at `starts`.
#[inline(always)]
fn weigh(simd: impl Simd, values: &[f32], starts: &[usize], weights: &[f32], sums: &mut [f32]) {
    const RUN: usize = 32;
    let taps = || starts.iter().zip(weights);
    if sums.len() < RUN {
        sums.fill(0.0);
        return taps().for_each(|(&start, &weight)| add_scaled(sums, &values[start..], weight));
    }
    // The last run overlaps the one before it.
    for first in (0..sums.len()).step_by(RUN) {
        let (first, mut run) = (first.min(sums.len() - RUN), [simd.splat(0.0); RUN / 8]);
        for (&start, &weight) in taps() {
            let values = values[start + first..][..RUN].as_chunks().0;
            for (sum, &values) in run.iter_mut().zip(values) {
                *sum = simd.add(*sum, simd.mul(simd.splat(weight), values));
            }
        }
        sums[first..][..RUN].copy_from_slice(run.as_flattened());
    }
}

fn add_scaled(sums: &mut [f32], values: &[f32], weight: f32) {
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum += weight * value;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_blurred_point_keeps_its_light_and_spreads_by_sigma() {
        let point = Plane::from_fn(41, 21, |x, y| f32::from((x, y) == (10, 10)));
        let blurred = point.blurred(2.0);
        assert!((blurred.mean() - point.mean()).abs() < 1e-6);
        assert!((blurred.at(12, 10) / blurred.at(10, 10) - (-0.5f32).exp()).abs() < 1e-4);
        assert!((blurred.at(12, 10) - blurred.at(10, 8)).abs() < 1e-6);
    }
}
