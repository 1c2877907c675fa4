//! One convolution, or a depthwise and a pointwise one fused, computed in tiles on every core.

use rayon::prelude::*;

use super::product::{Product, ROWS};
use super::{FeatureMap, PANEL};
use crate::simd::{F32x8, Simd};

/// Bytes of quantized input in a tile: small enough to stay in L2 while the weights stream past.
const TILE_BYTES: usize = 128 << 10;
/// Multiplications under which a second thread costs more than it gives.
const WORTH_SHARING: usize = 1 << 20;

/// One filter for each output channel.
pub struct Filters {
    /// Tap by tap, with a tap's input channels together.
    pub weights: Vec<Vec<f32>>,
    pub biases: Vec<f32>,
    /// Of the activation below zero, if there is one.
    pub slopes: Option<Vec<f32>>,
}

/// What an output pixel's filters read.
pub enum Receptive<D = Filters> {
    Pixel,
    /// 3 x 3 pixels.
    Window {
        stride: usize,
    },
    /// The result of a 3 x 3 depthwise convolution.
    Depthwise {
        stride: usize,
        filters: D,
    },
    /// The whole map, as in a fully connected layer.
    Whole,
}

/// Eight channels' depthwise filters.
struct Depthwise {
    taps: [F32x8; 9],
    biases: F32x8,
    slopes: F32x8,
}

pub struct Convolution {
    receptive: Receptive<Vec<Depthwise>>,
    /// Absent for a depthwise convolution alone.
    product: Option<Product>,
}

impl Filters {
    /// Eight channels' worth of something, from `first`. Padding channels get zeros.
    pub fn lanes(&self, first: usize, value: impl Fn(usize) -> f32) -> F32x8 {
        let lane = |channel| {
            if channel < self.biases.len() {
                value(channel)
            } else {
                0.0
            }
        };
        std::array::from_fn(|offset| lane(first + offset))
    }

    pub fn slope(&self, channel: usize) -> f32 {
        self.slopes.as_ref().map_or(1.0, |slopes| slopes[channel])
    }

    fn depthwise(&self) -> Vec<Depthwise> {
        let eight = |first| Depthwise {
            taps: std::array::from_fn(|tap| {
                self.lanes(first, |channel| self.weights[channel][tap])
            }),
            biases: self.lanes(first, |channel| self.biases[channel]),
            slopes: self.lanes(first, |channel| self.slope(channel)),
        };
        (0..self.biases.len().next_multiple_of(PANEL))
            .step_by(8)
            .map(eight)
            .collect()
    }
}

impl Convolution {
    pub fn new(receptive: Receptive, filters: Option<Filters>) -> Self {
        let receptive = match receptive {
            Receptive::Pixel => Receptive::Pixel,
            Receptive::Window { stride } => Receptive::Window { stride },
            Receptive::Depthwise { stride, filters } => Receptive::Depthwise {
                stride,
                filters: filters.depthwise(),
            },
            Receptive::Whole => Receptive::Whole,
        };
        Self {
            receptive,
            product: filters.as_ref().map(Product::new),
        }
    }

    /// `None` if a fully connected layer gets a map of the wrong size.
    pub fn apply(
        &self,
        simd: impl Simd,
        input: &FeatureMap,
        output: &mut FeatureMap,
    ) -> Option<()> {
        let stride = match (&self.receptive, &self.product) {
            (Receptive::Whole, Some(product)) => {
                let values = input
                    .values
                    .get(..input.width * input.height * input.channels);
                let values = values.filter(|values| values.len() == product.depth())?;
                output.reshape(1, 1, product.channels());
                product.apply_to_one(simd, values, &mut output.values[..product.channels()]);
                return Some(());
            }
            (Receptive::Window { stride } | Receptive::Depthwise { stride, .. }, _) => *stride,
            _ => 1,
        };
        let (width, height) = (input.width.div_ceil(stride), input.height.div_ceil(stride));
        let (depth, channels) = match &self.product {
            Some(product) => (product.depth(), product.channels()),
            None => (input.channels, input.channels),
        };
        output.reshape(width, height, channels);
        let pixels = width * height;
        let threads = match pixels * depth * channels {
            ..WORTH_SHARING => 1,
            _ => rayon::current_num_threads(),
        };
        let tiles = (pixels * depth * 2)
            .div_ceil(TILE_BYTES)
            .next_multiple_of(threads)
            .max(1);
        let tile = pixels.div_ceil(tiles).next_multiple_of(ROWS).max(ROWS);
        let tiles = output.values[..pixels * channels].par_chunks_mut(tile * channels);
        tiles.enumerate().for_each(|(number, output)| {
            simd.vectorize(
                #[inline(always)]
                || self.tile(simd, input, (number * tile, width), output),
            );
        });
        Some(())
    }

    /// Writes the pixels from the `first`, of a map `width` wide.
    #[inline(always)]
    fn tile(
        &self,
        simd: impl Simd,
        input: &FeatureMap,
        (first, width): (usize, usize),
        output: &mut [f32],
    ) {
        let zeros = vec![0.0; input.channels];
        let Some(product) = &self.product else {
            for (pixel, output) in (first..).zip(output.chunks_exact_mut(input.channels)) {
                self.gather(simd, input, (pixel % width, pixel / width), &zeros, output);
            }
            return;
        };
        let pixels = output.len() / product.channels();
        let (mut row, mut rows) = (vec![0.0; product.depth()], product.rows(pixels));
        for pixel in first..first + pixels {
            self.gather(
                simd,
                input,
                (pixel % width, pixel / width),
                &zeros,
                &mut row,
            );
            rows.set(simd, pixel - first, &row);
        }
        product.apply(simd, &rows, output);
    }

    /// What the filters of the output pixel at `x` and `y` read.
    #[inline(always)]
    fn gather(
        &self,
        simd: impl Simd,
        input: &FeatureMap,
        (x, y): (usize, usize),
        zeros: &[f32],
        row: &mut [f32],
    ) {
        match &self.receptive {
            Receptive::Pixel | Receptive::Whole => row.copy_from_slice(input.pixel(x, y)),
            Receptive::Window { stride } => {
                let taps = window(input, x * stride, y * stride, zeros);
                for (to, tap) in row.as_chunks_mut::<3>().0.iter_mut().zip(taps) {
                    to.copy_from_slice(&tap[..3]);
                }
            }
            Receptive::Depthwise { stride, filters } => {
                let (row, _) = row.as_chunks_mut::<8>();
                let count = row.len();
                let mut taps: [&[F32x8]; 9] = [&[]; 9];
                for (tap, pixel) in
                    taps.iter_mut()
                        .zip(window(input, x * stride, y * stride, zeros))
                {
                    *tap = &pixel.as_chunks().0[..count];
                }
                let filters = &filters[..count];
                for eight in 0..count {
                    let filter = &filters[eight];
                    let mut sum = filter.biases;
                    for (tap, &weights) in taps.iter().zip(&filter.taps) {
                        sum = simd.mul_add(tap[eight], weights, sum);
                    }
                    row[eight] = simd.prelu(sum, filter.slopes);
                }
            }
        }
    }
}

/// The 3 x 3 pixels around one, with `zeros` beyond the map's edges.
#[inline(always)]
fn window<'a>(input: &'a FeatureMap, x: usize, y: usize, zeros: &'a [f32]) -> [&'a [f32]; 9] {
    let mut taps = [zeros; 9];
    if (1..input.width.saturating_sub(1)).contains(&x)
        && (1..input.height.saturating_sub(1)).contains(&y)
    {
        let (channels, stride) = (input.channels, input.width * input.channels);
        let corner = &input.values[(y - 1) * stride + (x - 1) * channels..];
        for (row, taps) in taps.as_chunks_mut::<3>().0.iter_mut().enumerate() {
            let (left, rest) = corner[row * stride..].split_at(channels);
            let (middle, right) = rest.split_at(channels);
            *taps = [left, middle, &right[..channels]];
        }
        return taps;
    }
    for (number, tap) in taps.iter_mut().enumerate() {
        let (x, y) = (
            (x + number % 3).wrapping_sub(1),
            (y + number / 3).wrapping_sub(1),
        );
        if x < input.width && y < input.height {
            *tap = input.pixel(x, y);
        }
    }
    taps
}
