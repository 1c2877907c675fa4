//! The grid on which a head is sculpted and painted, and the curves to do it with.

use super::rng::FeatureRng;
use crate::picture::{Plane, Point, Warp};

/// Linear red, green and blue reflectance.
pub type Color = [f32; 3];

/// The window's eyes are 98 units apart, and an average adult's are 63 mm apart.
const MM_PER_UNIT: f32 = 63.0 / 98.0;
const BETWEEN_THE_EYES: [f32; 2] = [84.0, 47.0];
/// The depth of empty space: behind every part of the body.
const BACKDROP: f32 = -170.0;
/// Surfaces this many millimeters apart are separate things.
const CLIFF: f32 = 8.0;
/// The farthest that asymmetry moves any point, in millimeters.
const MOST_SKEW: f32 = 2.5;

/// For a pair of features: the picture's left one, then its right one.
pub const SIDES: [f32; 2] = [-1.0, 1.0];

#[derive(Clone, Copy)]
pub struct Cell {
    pub z: f32,
    pub color: Color,
    /// The share of the pixel that the body fills.
    pub cover: f32,
    /// The strength of a broad highlight, as on skin.
    pub sheen: f32,
    /// The strength of a sharp highlight, as on an eye.
    pub polish: f32,
}

impl Cell {
    /// Lays a new surface over this one, `share` of the way.
    pub fn lay(&mut self, share: f32, z: f32, color: Color, sheen: f32) {
        if share > 0.0 {
            self.cover += share * (1.0 - self.cover);
            let share = share / self.cover;
            // A pixel halfway down a cliff would face sideways, and draw a dark seam.
            let cliff = (z - self.z).abs() > CLIFF;
            self.z = mix(self.z, z, if cliff { share.round() } else { share });
            self.paint(share, color);
            self.sheen = mix(self.sheen, sheen, share);
            self.polish *= 1.0 - share;
        }
    }

    pub fn paint(&mut self, share: f32, color: Color) {
        self.color = blend(self.color, color, share);
    }

    /// Multiplies the color by `filter`, `share` of the way.
    pub fn tint(&mut self, share: f32, filter: Color) {
        self.paint(share, filtered(self.color, filter));
    }
}

pub struct HeightField {
    pub width: usize,
    pub height: usize,
    pub cells: Vec<Cell>,
    /// Millimeters to a pixel.
    pub pitch: f32,
    pub from_window: Warp,
    /// The pixel between the eyes.
    origin: Point,
    /// How far each row is pushed sideways, and each column down, in millimeters.
    row_skew: Vec<f32>,
    column_skew: Vec<f32>,
}

impl HeightField {
    /// Empty space over a rectangle given in window units.
    pub fn new(corner: [f32; 2], size: [f32; 2], resolution: f32) -> Self {
        let [width, height] = size.map(|units| (units * resolution).round() as usize);
        let from_window =
            Warp::scaling(resolution, resolution).after(&Warp::shift(-Point::from(corner)));
        let empty = Cell {
            z: BACKDROP,
            color: [0.0; 3],
            cover: 0.0,
            sheen: 0.0,
            polish: 0.0,
        };
        Self {
            width,
            height,
            cells: vec![empty; width * height],
            pitch: MM_PER_UNIT / resolution,
            from_window,
            origin: from_window.apply(BETWEEN_THE_EYES.into()),
            row_skew: vec![0.0; height],
            column_skew: vec![0.0; width],
        }
    }

    /// Bends all that is sculpted afterward, as no face is symmetric. The eyes stay nearly put.
    pub fn skew(&mut self, rng: &mut FeatureRng) {
        let (sideways, down) = (rng.noise(), rng.noise());
        for (row, skew) in self.row_skew.iter_mut().enumerate() {
            let y = (row as f32 + 0.5 - self.origin.y) * self.pitch;
            *skew = 0.5 * MOST_SKEW * (sideways.at(y / 55.0, 0.0) - sideways.at(0.0, 0.0));
        }
        for (column, skew) in self.column_skew.iter_mut().enumerate() {
            let x = (column as f32 + 0.5 - self.origin.x) * self.pitch;
            *skew = 0.3 * MOST_SKEW * down.at(x / 45.0, 0.0);
        }
    }

    /// Visits every cell within `reach` of `center`, with its place relative to `center`.
    /// A `side` of -1 mirrors x, so that one description serves for both of a pair.
    pub fn work(
        &mut self,
        side: f32,
        center: [f32; 2],
        reach: [f32; 2],
        mut tool: impl FnMut(f32, f32, &mut Cell),
    ) {
        let span = |origin: f32, middle: f32, reach: f32, count: usize| {
            let pixel = |mm: f32| ((origin + mm / self.pitch) as usize).min(count);
            pixel(middle - reach - MOST_SKEW)..pixel(middle + reach + MOST_SKEW + self.pitch)
        };
        let columns = span(self.origin.x, side * center[0], reach[0], self.width);
        for row in span(self.origin.y, center[1], reach[1], self.height) {
            let y = (row as f32 + 0.5 - self.origin.y) * self.pitch - center[1];
            for column in columns.clone() {
                let x = (column as f32 + 0.5 - self.origin.x) * self.pitch + self.row_skew[row];
                let cell = &mut self.cells[row * self.width + column];
                tool(side * x - center[0], y + self.column_skew[column], cell);
            }
        }
    }

    /// Raises a smooth mound, or with a negative `height` presses a hollow.
    pub fn swell(&mut self, side: f32, center: [f32; 2], reach: [f32; 2], height: f32) {
        self.work(side, center, reach, |x, y, cell| {
            cell.z += height * mound(x / reach[0], y / reach[1]);
        });
    }

    /// Tints a patch, fading toward its rim.
    pub fn stain(&mut self, side: f32, center: [f32; 2], reach: [f32; 2], by: f32, filter: Color) {
        self.work(side, center, reach, |x, y, cell| {
            cell.tint(by * mound(x / reach[0], y / reach[1]), filter);
        });
    }

    /// Where a pixel lies, in millimeters, before any skew.
    pub fn place(&self, pixel: usize) -> [f32; 2] {
        let at = Point::new((pixel % self.width) as f32, (pixel / self.width) as f32);
        ((at.add_scalar(0.5) - self.origin) * self.pitch).into()
    }

    pub fn plane(&self, value: impl Fn(&Cell) -> f32) -> Plane {
        Plane::new(
            self.width,
            self.height,
            self.cells.iter().map(value).collect(),
        )
    }
}

#[inline]
pub fn mix(from: f32, to: f32, share: f32) -> f32 {
    from + share * (to - from)
}

#[inline]
pub fn blend(from: Color, to: Color, share: f32) -> Color {
    std::array::from_fn(|band| mix(from[band], to[band], share))
}

#[inline]
pub fn filtered(color: Color, filter: Color) -> Color {
    std::array::from_fn(|band| color[band] * filter[band])
}

#[inline]
pub fn scaled(color: Color, by: f32) -> Color {
    filtered(color, [by; 3])
}

/// Goes smoothly from 0 at `from` to 1 at `to`, whichever is the greater.
#[inline]
pub fn ramp(from: f32, to: f32, at: f32) -> f32 {
    let t = ((at - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// A bell that is 1 at the origin and 0 from the unit circle outward.
#[inline]
pub fn mound(x: f32, y: f32) -> f32 {
    let inside = (1.0 - x * x - y * y).max(0.0);
    inside * inside * inside
}

/// The same bell across a line.
#[inline]
pub fn ridge(across: f32) -> f32 {
    mound(across, 0.0)
}

#[inline]
pub fn length(x: f32, y: f32) -> f32 {
    (x * x + y * y).sqrt()
}

/// The greater of two heights, with the corner between them filled over about `fillet`.
#[inline]
pub fn join(a: f32, b: f32, fillet: f32) -> f32 {
    let near = (fillet - (a - b).abs()).max(0.0);
    a.max(b) + near * near / (4.0 * fillet)
}
