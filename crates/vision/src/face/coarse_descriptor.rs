//! A face's gradients at low resolution, in bytes: what a face is sought and roughly placed by.

use super::{Gradients, Region, window};
use crate::picture::{Point, Warp};

const COLUMNS: usize = 20;
const ROWS: usize = 24;
/// Window units in a cell of a descriptor.
const CELL: f32 = 8.0;
/// Window units in a pixel of a [`Canvas`].
const CANVAS_PIXEL: f32 = 4.0;
/// In canvas pixels. More forgives a worse pose, but tells people apart less well.
const CANVAS_BLUR: f32 = 1.0;
/// Softer than for patches, so that a face's features stand out from its skin.
const SOFTNESS: f32 = 0.02;
/// A gradient of length 1, as a byte. Small enough that a coarse subspace's sums fit 16 bits.
const UNIT: f32 = 31.0;

/// Both components of each cell, row by row.
#[derive(Clone)]
#[repr(C, align(32))]
pub struct CoarseDescriptor {
    pub values: [i8; Self::LEN],
    pub sum: i32,
    pub energy: f32,
}

impl CoarseDescriptor {
    pub const LEN: usize = 2 * COLUMNS * ROWS;

    pub fn new(values: [i8; Self::LEN]) -> Self {
        let sum = values
            .iter()
            .fold(0i32, |sum, &v| sum.wrapping_add(v.into()));
        let energy = values.iter().fold(0i32, |sum, &v| {
            sum.wrapping_add(i32::from(v) * i32::from(v))
        });
        Self {
            values,
            sum,
            energy: energy as f32,
        }
    }
}

fn byte(value: f32) -> i8 {
    ((value * UNIT).clamp(-UNIT, UNIT) + UNIT + 0.5) as i8 - UNIT as i8
}

#[cfg(test)]
impl CoarseDescriptor {
    pub fn noise(seed: u64) -> Self {
        use rand::{RngExt, SeedableRng};
        let mut random = rand_pcg::Pcg32::seed_from_u64(seed);
        Self::new(std::array::from_fn(|_| random.random_range(-31..=31)))
    }
}

/// Smoothed gradients around a face, from which descriptors at many poses are cheap to take.
pub struct Canvas {
    gradients: Gradients,
    from_window: Warp,
}

impl Canvas {
    pub fn new(region: &Region, margin: f32) -> Self {
        let (to_window, width, height) = window::grid(CANVAS_PIXEL, margin);
        let sharp = region.gradients(&to_window, width, height, SOFTNESS);
        let gradients = sharp.map(|plane| plane.blurred(CANVAS_BLUR));
        Self {
            gradients,
            from_window: to_window.inverse(),
        }
    }

    /// The descriptor of the window moved by `pose`.
    pub fn descriptor(&self, pose: &Warp) -> CoarseDescriptor {
        let cells = self.cells(pose, 0);
        CoarseDescriptor::new(cells.try_into().expect("no reach leaves one window"))
    }

    /// The descriptors at every whole-cell shift from `pose`, up to `reach` units each way.
    pub fn shifted_descriptors(
        &self,
        pose: Warp,
        reach: f32,
    ) -> impl Iterator<Item = (Warp, CoarseDescriptor)> {
        let reach = (reach / CELL).round() as usize;
        let cells = self.cells(&pose, reach);
        let (shifts, stride) = (2 * reach + 1, 2 * (COLUMNS + 2 * reach));
        (0..shifts * shifts).map(move |index| {
            let (x, y) = (index % shifts, index / shifts);
            let mut values = [0; CoarseDescriptor::LEN];
            for (row, values) in values.chunks_exact_mut(2 * COLUMNS).enumerate() {
                values.copy_from_slice(&cells[(y + row) * stride + 2 * x..][..2 * COLUMNS]);
            }
            let shift = (Point::new(x as f32, y as f32) - Point::repeat(reach as f32)) * CELL;
            (
                pose.after(&Warp::shift(shift)),
                CoarseDescriptor::new(values),
            )
        })
    }

    fn cells(&self, pose: &Warp, reach: usize) -> Vec<i8> {
        let (columns, rows) = (COLUMNS + 2 * reach, ROWS + 2 * reach);
        let corner = window::CENTER - Point::new(columns as f32, rows as f32) * CELL / 2.0;
        let to_canvas = self
            .from_window
            .after(pose)
            .after(&Warp::shift(corner))
            .after(&Warp::scaling(CELL, CELL));
        let (sin, cos) = pose.turn().sin_cos();
        let Gradients { across, down } = self
            .gradients
            .map(|plane| plane.sampled(&to_canvas, columns, rows));
        let upright = |(x, y): (&f32, &f32)| [byte(cos * x + sin * y), byte(cos * y - sin * x)];
        across
            .values()
            .iter()
            .zip(down.values())
            .map(upright)
            .collect::<Vec<_>>()
            .into_flattened()
    }
}
