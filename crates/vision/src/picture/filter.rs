//! Smoothing and shrinking.

use super::Plane;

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
        for (y, row) in blurred.values_mut().chunks_exact_mut(width).enumerate() {
            padded.fill(0.0);
            for (tap, &weight) in kernel.iter().enumerate() {
                let source = (y + tap).saturating_sub(reach).min(height - 1);
                add_scaled(&mut padded[reach..], self.row(source), weight);
            }
            let (first, last) = (padded[reach], padded[reach + width - 1]);
            padded[..reach].fill(first);
            padded[reach + width..].fill(last);
            for (tap, &weight) in kernel.iter().enumerate() {
                add_scaled(row, &padded[tap..], weight);
            }
        }
        blurred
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
        let point = Plane::from_fn(21, 21, |x, y| f32::from((x, y) == (10, 10)));
        let blurred = point.blurred(2.0);
        assert!((blurred.mean() - point.mean()).abs() < 1e-6);
        assert!((blurred.at(12, 10) / blurred.at(10, 10) - (-0.5f32).exp()).abs() < 1e-4);
        assert!((blurred.at(12, 10) - blurred.at(10, 8)).abs() < 1e-6);
    }
}
