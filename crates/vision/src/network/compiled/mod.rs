//! A MobileNet-like network as a short list of fused layers, in vector instructions.
//!
//! Batch norms are folded into the weights, activations are applied as sums are stored, and a
//! depthwise convolution feeds the pointwise one after it tile by tile, without leaving the cache.

mod convolution;
mod lowering;
mod product;

use std::sync::{Mutex, PoisonError};

use super::{Graph, Input, NetworkError};
use crate::simd::{self, Native, Simd};
use convolution::Convolution;

/// Channels are padded with zeros to a multiple of this: two vector registers.
const PANEL: usize = 16;

/// Pixels row by row, with each pixel's channels together.
#[derive(Default)]
struct FeatureMap {
    width: usize,
    height: usize,
    channels: usize,
    values: Vec<f32>,
}

impl FeatureMap {
    #[inline(always)]
    fn pixel(&self, x: usize, y: usize) -> &[f32] {
        &self.values[(y * self.width + x) * self.channels..][..self.channels]
    }

    /// Keeps the allocation. What it holds is left to be overwritten.
    fn reshape(&mut self, width: usize, height: usize, channels: usize) {
        (self.width, self.height, self.channels) = (width, height, channels);
        let length = width * height * channels;
        if self.values.len() < length {
            self.values.resize(length, 0.0);
        }
    }

    fn pixels(&self) -> std::slice::ChunksExact<'_, f32> {
        self.values[..self.width * self.height * self.channels].chunks_exact(self.channels)
    }

    /// Takes the size given, and has `fill` write each pixel.
    #[inline(always)]
    fn fill(
        &mut self,
        width: usize,
        height: usize,
        channels: usize,
        fill: impl Fn(usize, usize, &mut [f32]),
    ) {
        self.reshape(width, height, channels);
        for (y, row) in self
            .values
            .chunks_exact_mut(width.max(1) * channels)
            .take(height)
            .enumerate()
        {
            for (x, pixel) in row.chunks_exact_mut(channels).enumerate() {
                fill(x, y, pixel);
            }
        }
    }
}

enum Operation<C = Convolution> {
    Convolve(C),
    /// A scale and an offset for each channel.
    Affine(Vec<(f32, f32)>),
    /// 2 x 2, with a stride of 2.
    MaxPool,
    /// To twice the size, by the nearest pixel.
    Upsample,
    /// Adds this other map.
    Add(usize),
    Sigmoid,
}

/// Map 0 is the input, and layer `n` writes map `n + 1`.
struct Layer<C = Convolution> {
    input: usize,
    operation: Operation<C>,
}

pub struct Program {
    simd: Native,
    layers: Vec<Layer>,
    /// A map, and how many of its channels are not padding.
    outputs: Vec<(usize, usize)>,
    /// For each map, the buffer that holds it. Maps that are never live together share one.
    buffers: Vec<usize>,
    /// Sets of buffers from earlier runs: faulting in fresh pages would take a fifth of the time.
    spare: Mutex<Vec<Vec<FeatureMap>>>,
}

impl Program {
    /// `None` if the processor has no [`Native`] instructions, or the network has a layer that is not handled here.
    pub fn compile(graph: &Graph) -> Option<Self> {
        let simd = simd::native()?;
        let (layers, outputs) = lowering::lower(graph)?;
        Some(Self {
            simd,
            buffers: assign_buffers(&layers, &outputs),
            layers,
            outputs,
            spare: Mutex::default(),
        })
    }

    pub fn run(&self, input: &Input) -> Result<Vec<Vec<f32>>, NetworkError> {
        match simd::wide() {
            Some(wide) => self.run_with(wide, input),
            None => self.run_with(self.simd, input),
        }
    }

    pub fn run_with(&self, simd: impl Simd, input: &Input) -> Result<Vec<Vec<f32>>, NetworkError> {
        let spare = || self.spare.lock().unwrap_or_else(PoisonError::into_inner);
        let mut maps = spare().pop().unwrap_or_default();
        maps.resize_with(self.buffers.len(), FeatureMap::default);
        maps[0].reshape(input.width, input.height, 3);
        maps[0].values[..3 * input.pixels.len()].copy_from_slice(input.pixels.as_flattened());
        // Inside the pool, each layer's fork and join wakes no sleeping thread.
        let ran = rayon::scope(|_| {
            (self.layers.iter().zip(&self.buffers[1..])).try_for_each(|(layer, &buffer)| {
                let mut output = std::mem::take(&mut maps[buffer]);
                let map = |map: usize| &maps[self.buffers[map]];
                simd.vectorize(
                    #[inline(always)]
                    || layer.apply(simd, map, &mut output),
                )?;
                maps[buffer] = output;
                Some(())
            })
        });
        ran.ok_or(NetworkError::WrongSize)?;
        let unpadded = |&(map, channels): &(usize, usize)| {
            let pixels = maps[self.buffers[map]].pixels();
            pixels
                .flat_map(|pixel| &pixel[..channels])
                .copied()
                .collect()
        };
        let outputs = self.outputs.iter().map(unpadded).collect();
        spare().push(maps);
        Ok(outputs)
    }
}

impl Layer {
    #[inline(always)]
    fn apply<'a>(
        &self,
        simd: impl Simd,
        map: impl Fn(usize) -> &'a FeatureMap,
        output: &mut FeatureMap,
    ) -> Option<()> {
        let input = map(self.input);
        let &FeatureMap {
            width,
            height,
            channels,
            ..
        } = input;
        match &self.operation {
            Operation::Convolve(convolution) => convolution.apply(simd, input, output)?,
            Operation::Affine(lines) => output.fill(width, height, channels, |x, y, pixel| {
                pixel.fill(0.0);
                for ((to, from), (scale, offset)) in
                    pixel.iter_mut().zip(input.pixel(x, y)).zip(lines)
                {
                    *to = from * scale + offset;
                }
            }),
            Operation::MaxPool => output.fill(width / 2, height / 2, channels, |x, y, pixel| {
                pixel.copy_from_slice(input.pixel(2 * x, 2 * y));
                for (right, down) in [(1, 0), (0, 1), (1, 1)] {
                    for (most, &value) in pixel
                        .iter_mut()
                        .zip(input.pixel(2 * x + right, 2 * y + down))
                    {
                        *most = if value > *most { value } else { *most };
                    }
                }
            }),
            Operation::Upsample => output.fill(2 * width, 2 * height, channels, |x, y, pixel| {
                pixel.copy_from_slice(input.pixel(x / 2, y / 2));
            }),
            Operation::Add(other) => {
                let other = Some(map(*other)).filter(|o| (o.width, o.height) == (width, height))?;
                output.fill(width, height, channels, |x, y, pixel| {
                    for ((sum, a), b) in pixel
                        .iter_mut()
                        .zip(input.pixel(x, y))
                        .zip(other.pixel(x, y))
                    {
                        *sum = a + b;
                    }
                });
            }
            Operation::Sigmoid => output.fill(width, height, channels, |x, y, pixel| {
                for (to, &from) in pixel.iter_mut().zip(input.pixel(x, y)) {
                    // Most channels here are padding.
                    *to = if from == 0.0 {
                        0.5
                    } else {
                        1.0 / (1.0 + (-from).exp())
                    };
                }
            }),
        }
        Some(())
    }
}

fn assign_buffers(layers: &[Layer], outputs: &[(usize, usize)]) -> Vec<usize> {
    let is_live = |map: usize, from: usize| {
        let reads = |layer: &Layer| {
            layer.input == map || matches!(layer.operation, Operation::Add(other) if other == map)
        };
        layers[from..].iter().any(reads) || outputs.iter().any(|output| output.0 == map)
    };
    let mut buffers = vec![0];
    for layer in 0..layers.len() {
        let is_free =
            |&buffer: &usize| !(0..=layer).any(|map| buffers[map] == buffer && is_live(map, layer));
        let free = (0..=layer).find(is_free);
        buffers.push(free.unwrap_or(layer + 1));
    }
    buffers
}
