//! A frame reduced to a few hundred cells: enough to tell one lighting from another.

use image::RgbImage;

const ROWS: u32 = 24;
/// Each cell averages 4 x 4 pixels in three colors, which cuts the sensor's noise sevenfold.
const TAPS: u32 = 4;

/// Signatures nearer than this, in codes, differ only by noise.
pub const NOISE: f32 = 1.5;

#[derive(Clone)]
pub struct FrameSignature(Vec<f32>);

impl FrameSignature {
    pub fn of(frame: &RgbImage) -> Self {
        let step = (frame.height() / (ROWS * TAPS)).max(1);
        let (columns, rows) = (frame.width() / step / TAPS, frame.height() / step / TAPS);
        let mut cells = vec![0.0; (columns * rows) as usize];
        let (pixels, _) = frame.as_raw().as_chunks::<3>();
        for y in 0..rows * TAPS {
            let line = &pixels[(y * step * frame.width()) as usize..];
            for x in 0..columns * TAPS {
                let [r, g, b] = line[(x * step) as usize].map(f32::from);
                cells[(y / TAPS * columns + x / TAPS) as usize] +=
                    (r + g + b) / (3 * TAPS * TAPS) as f32;
            }
        }
        Self(cells)
    }

    /// The root mean square difference, in 8-bit codes.
    pub fn distance(&self, other: &Self) -> f32 {
        let squares = self.0.iter().zip(&other.0).map(|(a, b)| (a - b).powi(2));
        (squares.sum::<f32>() / self.0.len().max(1) as f32).sqrt()
    }
}
