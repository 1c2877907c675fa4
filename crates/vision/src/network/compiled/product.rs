//! The matrix product of pixels and filters, in 16-bit integers: twice the rate of floats.
//!
//! Each pixel's inputs, and each filter's weights, are scaled to a Euclidean length of
//! [`LENGTH`]. Every value then fits 16 bits, and by Cauchy-Schwarz no sum can overflow 32. No
//! calibration is needed, and a product is right to about one part in a thousand.

use bytemuck::cast;
use rayon::prelude::*;

use super::PANEL;
use super::convolution::Filters;
use crate::simd::{F32x8, I16x16, I32x8, Simd};

const LENGTH: f32 = 32_000.0;
/// Pixels multiplied at once. With two registers of sums each, they fill the register file.
pub const ROWS: usize = 5;

/// Each filter's weights for one pair of inputs: one cache line.
#[repr(align(64))]
struct PairWeights([I16x16; 2]);

/// [`PANEL`] filters.
struct Panel {
    weights: Vec<PairWeights>,
    scales: [F32x8; 2],
    biases: [F32x8; 2],
    slopes: [F32x8; 2],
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
                weights: weights.into_iter().map(cast).map(PairWeights).collect(),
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
    #[inline(always)]
    pub fn apply<S: Simd>(&self, simd: S, rows: &Rows, output: &mut [f32]) {
        // Wide registers have room for the sums of two panels, and need that many to stay busy.
        let pairs = if S::IS_WIDE { self.panels.len() / 2 } else { 0 };
        for first in (0..2 * pairs).step_by(2) {
            self.apply_panels::<2>(simd, first, rows, output);
        }
        for first in 2 * pairs..self.panels.len() {
            self.apply_panels::<1>(simd, first, rows, output);
        }
    }

    #[inline(always)]
    fn apply_panels<const P: usize>(
        &self,
        simd: impl Simd,
        first: usize,
        rows: &Rows,
        output: &mut [f32],
    ) {
        let (output, _) = output.as_chunks_mut::<PANEL>();
        let count = self.panels.len();
        let panels: &[Panel; P] = self.panels[first..]
            .first_chunk()
            .expect("there are so many");
        let groups = rows
            .pairs
            .chunks_exact(ROWS * self.depth / 2)
            .zip(rows.scales.as_chunks::<ROWS>().0);
        for ((pairs, scales), output) in groups.zip(output.chunks_mut(ROWS * count)) {
            let sums = sums::<P, ROWS>(simd, panels, pairs);
            for nth in 0..P {
                for row in 0..ROWS {
                    if let Some(output) = output.get_mut(row * count + first + nth) {
                        *output = panels[nth].finish(simd, sums[row][nth], scales[row]);
                    }
                }
            }
        }
    }

    /// With one pixel, reading the weights takes all the time, so the cores share those.
    pub fn apply_to_one(&self, simd: impl Simd, input: &[f32], output: &mut [f32]) {
        let mut row = Rows::zeros(1, self.depth);
        simd.vectorize(
            #[inline(always)]
            || row.set(simd, 0, input),
        );
        let outputs = output.as_chunks_mut::<PANEL>().0.par_iter_mut();
        outputs.zip(&self.panels).for_each(|(output, panel)| {
            *output = simd.vectorize(
                #[inline(always)]
                || {
                    panel.finish(
                        simd,
                        sums::<1, 1>(simd, std::array::from_ref(panel), &row.pairs)[0][0],
                        row.scales[0],
                    )
                },
            );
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

    #[inline(always)]
    pub fn set(&mut self, simd: impl Simd, pixel: usize, values: &[f32]) {
        let (values, _) = values.as_chunks::<8>().0.as_chunks::<2>();
        let mut energies = [simd.splat(0.0); 2];
        for halves in values {
            for (energy, &half) in energies.iter_mut().zip(halves) {
                *energy = simd.mul_add(half, half, *energy);
            }
        }
        let [a, b, c, d, e, f, g, h] = simd.add(energies[0], energies[1]);
        let length = (((a + e) + (c + g)) + ((b + f) + (d + h)))
            .sqrt()
            .max(1e-20);
        self.scales[pixel] = length * LENGTH.recip();
        let gain = simd.splat(LENGTH / length);
        let pairs = &mut self.pairs.as_chunks_mut::<8>().0[pixel * values.len()..];
        for (pairs, &[low, high]) in pairs.iter_mut().zip(values) {
            *pairs = cast(simd.round_to_i16(simd.mul(low, gain), simd.mul(high, gain)));
        }
    }
}

/// The integer products of `P` panels with `N` pixels, whose `pairs` lie end to end.
#[inline(always)]
fn sums<const P: usize, const N: usize>(
    simd: impl Simd,
    panels: &[Panel; P],
    pairs: &[i32],
) -> [[[I32x8; 2]; P]; N] {
    let length = panels[0].weights.len();
    let mut rows: [&[i32]; N] = [&[]; N];
    for (number, row) in rows.iter_mut().enumerate() {
        *row = &pairs[number * length..][..length];
    }
    let mut weights: [&[PairWeights]; P] = [&[]; P];
    for (weights, panel) in weights.iter_mut().zip(panels) {
        *weights = &panel.weights[..length];
    }
    let mut sums = [[[[0; 8]; 2]; P]; N];
    for pair in 0..length {
        for (sums, row) in sums.iter_mut().zip(rows) {
            for (sums, weights) in sums.iter_mut().zip(weights) {
                *sums = simd.add_wide_times_pair(*sums, weights[pair].0, row[pair]);
            }
        }
    }
    sums
}

impl Panel {
    /// Back to floats, with the bias and the activation.
    #[inline(always)]
    fn finish(&self, simd: impl Simd, sums: [I32x8; 2], scale: f32) -> [f32; PANEL] {
        let mut halves = [[0.0; 8]; 2];
        for half in 0..2 {
            let scales = simd.mul(self.scales[half], simd.splat(scale));
            let sum = simd.mul_add(simd.to_floats(sums[half]), scales, self.biases[half]);
            halves[half] = simd.prelu(sum, self.slopes[half]);
        }
        cast(halves)
    }
}
