//! The matrix product of pixels and filters, in 16-bit integers: twice the rate of floats.
//!
//! Each pixel's inputs, and each filter's weights, are scaled to a Euclidean length of
//! [`LENGTH`]. Every value then fits 16 bits, and by Cauchy-Schwarz no sum can overflow 32. No
//! calibration is needed, and a product is right to about one part in a thousand.

use std::arch::x86_64::*;

use bytemuck::cast;
use rayon::prelude::*;

use super::PANEL;
use super::convolution::Filters;

const LENGTH: f32 = 32_000.0;
/// Pixels multiplied at once. With two registers of sums each, they fill the register file.
pub const ROWS: usize = 5;

pub type Lanes = [f32; 8];

/// [`PANEL`] filters.
struct Panel {
    /// For each pair of inputs, each filter's pair of weights.
    weights: Vec<[__m256i; 2]>,
    scales: [Lanes; 2],
    biases: [Lanes; 2],
    slopes: [Lanes; 2],
}

pub struct Product {
    panels: Vec<Panel>,
    depth: usize,
}

/// Pixels' inputs, quantized.
pub struct Rows {
    /// Two values in each.
    pairs: Vec<i32>,
    scales: Vec<f32>,
}

impl Product {
    pub fn new(filters: &Filters) -> Self {
        let depth = filters.weights[0].len().next_multiple_of(PANEL);
        let panel = |first: usize| {
            let mut weights = vec![[[0i16; 2]; PANEL]; depth / 2];
            let mut scales = [0.0; PANEL];
            for (lane, filter) in filters.weights[first..].iter().take(PANEL).enumerate() {
                let energy: f64 = filter
                    .iter()
                    .map(|&weight| f64::from(weight * weight))
                    .sum();
                scales[lane] = (energy.sqrt() as f32 / LENGTH).max(f32::MIN_POSITIVE);
                let gain = scales[lane].recip();
                for (index, weight) in filter.iter().enumerate() {
                    weights[index / 2][lane][index % 2] =
                        (weight * gain + 0.5f32.copysign(*weight)) as i16;
                }
            }
            let halves = [first, first + 8];
            Panel {
                weights: weights.into_iter().map(cast).collect(),
                scales: cast(scales),
                biases: halves.map(|first| filters.lanes(first, |channel| filters.biases[channel])),
                slopes: halves.map(|first| filters.lanes(first, |channel| filters.slope(channel))),
            }
        };
        let firsts = (0..filters.biases.len()).into_par_iter().step_by(PANEL);
        Self {
            panels: firsts.map(panel).collect(),
            depth,
        }
    }

    /// Inputs a pixel, with padding.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// Outputs a pixel, with padding.
    pub fn channels(&self) -> usize {
        self.panels.len() * PANEL
    }

    /// Room for so many pixels.
    pub fn rows(&self, pixels: usize) -> Rows {
        Rows::zeros(pixels.next_multiple_of(ROWS), self.depth)
    }

    /// Writes every channel of each of the pixels.
    #[target_feature(enable = "avx2,fma")]
    pub fn apply(&self, rows: &Rows, output: &mut [f32]) {
        let (output, _) = output.as_chunks_mut::<PANEL>();
        let count = self.panels.len();
        for (number, panel) in self.panels.iter().enumerate() {
            let groups = rows
                .pairs
                .chunks_exact(ROWS * self.depth / 2)
                .zip(rows.scales.as_chunks::<ROWS>().0);
            for ((pairs, scales), output) in groups.zip(output.chunks_mut(ROWS * count)) {
                let sums = panel.sums::<ROWS>(pairs);
                for row in 0..ROWS {
                    if let Some(output) = output.get_mut(row * count + number) {
                        *output = panel.finish(sums[row], scales[row]);
                    }
                }
            }
        }
    }

    /// With one pixel, reading the weights takes all the time, so the cores share those.
    #[target_feature(enable = "avx2,fma")]
    pub fn apply_to_one(&self, input: &[f32], output: &mut [f32]) {
        let mut row = Rows::zeros(1, self.depth);
        row.set(0, input);
        let outputs = output.as_chunks_mut::<PANEL>().0.par_iter_mut();
        outputs.zip(&self.panels).for_each(|(output, panel)| {
            *output = panel.finish(panel.sums::<1>(&row.pairs)[0], row.scales[0]);
        });
    }
}

impl Rows {
    fn zeros(pixels: usize, depth: usize) -> Self {
        Self {
            pairs: vec![0; pixels * depth / 2],
            scales: vec![0.0; pixels],
        }
    }

    #[target_feature(enable = "avx2,fma")]
    #[inline]
    pub fn set(&mut self, pixel: usize, values: &[f32]) {
        let (values, _) = values.as_chunks::<8>().0.as_chunks::<2>();
        let mut energies = [_mm256_setzero_ps(); 2];
        for halves in values {
            for (energy, &half) in energies.iter_mut().zip(halves) {
                *energy = _mm256_fmadd_ps(cast(half), cast(half), *energy);
            }
        }
        let [a, b, c, d, e, f, g, h]: Lanes = cast(_mm256_add_ps(energies[0], energies[1]));
        let length = (((a + e) + (c + g)) + ((b + f) + (d + h)))
            .sqrt()
            .max(1e-20);
        self.scales[pixel] = length * LENGTH.recip();
        let gain = _mm256_set1_ps(LENGTH / length);
        let pairs = &mut self.pairs.as_chunks_mut::<8>().0[pixel * values.len()..];
        for (pairs, &[low, high]) in pairs.iter_mut().zip(values) {
            let low = _mm256_cvtps_epi32(_mm256_mul_ps(cast(low), gain));
            let high = _mm256_cvtps_epi32(_mm256_mul_ps(cast(high), gain));
            // Packing interleaves the two registers' halves; the permutation undoes that.
            *pairs = cast(_mm256_permute4x64_epi64::<0b11_01_10_00>(
                _mm256_packs_epi32(low, high),
            ));
        }
    }
}

impl Panel {
    /// The integer products with `N` pixels, whose `pairs` lie end to end.
    #[target_feature(enable = "avx2,fma")]
    #[inline]
    fn sums<const N: usize>(&self, pairs: &[i32]) -> [[__m256i; 2]; N] {
        let length = self.weights.len();
        let mut rows: [&[i32]; N] = [&[]; N];
        for (number, row) in rows.iter_mut().enumerate() {
            *row = &pairs[number * length..][..length];
        }
        let mut sums = [[_mm256_setzero_si256(); 2]; N];
        for pair in 0..length {
            let [low, high] = self.weights[pair];
            for (sums, row) in sums.iter_mut().zip(rows) {
                let inputs = _mm256_set1_epi32(row[pair]);
                sums[0] = _mm256_add_epi32(sums[0], _mm256_madd_epi16(inputs, low));
                sums[1] = _mm256_add_epi32(sums[1], _mm256_madd_epi16(inputs, high));
            }
        }
        sums
    }

    /// Back to floats, with the bias and the activation.
    #[target_feature(enable = "avx2,fma")]
    #[inline]
    fn finish(&self, sums: [__m256i; 2], scale: f32) -> [f32; PANEL] {
        let mut halves = [[0.0; 8]; 2];
        for half in 0..2 {
            let scales = _mm256_mul_ps(cast(self.scales[half]), _mm256_set1_ps(scale));
            let sum = _mm256_fmadd_ps(
                _mm256_cvtepi32_ps(sums[half]),
                scales,
                cast(self.biases[half]),
            );
            halves[half] = activate(sum, self.slopes[half]);
        }
        cast(halves)
    }
}

/// The parametric ReLU. A slope of 0 makes it the plain one, and a slope of 1 the identity.
#[target_feature(enable = "avx2,fma")]
#[inline]
pub fn activate(sums: __m256, slopes: Lanes) -> Lanes {
    let negative = _mm256_mul_ps(sums, cast(slopes));
    cast(_mm256_blendv_ps(sums, negative, sums))
}
