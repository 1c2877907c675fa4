//! The shape that any face roughly has, from a few bumps. No one's picture is behind it.

use std::sync::LazyLock;

use crate::Direction;
use crate::face::window;
use crate::picture::Plane;
use crate::shape::{Relief, Shadows};

/// Window units in a cell of the pictures that are compared: 5 mm, which hides a small movement.
pub const CELL: usize = 8;
/// The shapes are drawn finer, so that the nose casts its shadow.
const PIXEL: usize = 4;
const MM_A_UNIT: f32 = 63.0 / window::EYE_DISTANCE;
/// The share of a light that reaches its shadows, off the dome and through the skin.
const FILL: f32 = 0.2;

/// Alignment leaves open how long a face is, and how far it is turned. Each length comes with how
/// many mm the eyes lie below their place: a window that is fitted to the mouth too sets a short
/// face's lower.
const LENGTHS: [(f32, f32); 4] = [(1.0, 0.0), (0.85, 0.0), (1.15, 0.0), (0.85, 7.0)];
const NOSE_OFFSETS_MM: [f32; 3] = [0.0, -5.0, 5.0];

pub struct TypicalFace(Relief);

impl TypicalFace {
    /// The most usual one comes first.
    pub fn all() -> &'static [Self] {
        static ALL: LazyLock<Vec<TypicalFace>> = LazyLock::new(|| {
            let turns = |length| NOSE_OFFSETS_MM.map(|offset| TypicalFace::new(length, offset));
            LENGTHS.into_iter().flat_map(turns).collect()
        });
        &ALL
    }

    fn new((length, drop): (f32, f32), nose_offset: f32) -> Self {
        let (width, height) = (window::WIDTH / PIXEL, window::HEIGHT / PIXEL);
        let depth = Plane::from_fn(width, height, |column, row| {
            let (x, y) = millimeters(column, row, PIXEL);
            let y = (y - drop) / if y > drop { length } else { 1.0 };
            depth(x, y, nose_offset) / (PIXEL as f32 * MM_A_UNIT)
        });
        Self(Relief::from_depth(depth))
    }

    /// In cells.
    pub fn lit(&self, light: Direction) -> Plane {
        let direct = self.0.irradiance(light, Shadows::Cast);
        direct.binned(CELL / PIXEL).map(|light| light + FILL)
    }
}

/// From the midline, and down from the pupils, to the middle of a pixel `units` wide.
pub fn millimeters(column: usize, row: usize, units: usize) -> (f32, f32) {
    let middle = |at: usize| (at as f32 + 0.5) * units as f32;
    (
        (middle(column) - window::CENTER.x) * MM_A_UNIT,
        (middle(row) - window::EYES[0].y) * MM_A_UNIT,
    )
}

/// Toward the camera, in mm.
fn depth(x: f32, y: f32, nose_offset: f32) -> f32 {
    let bell = |across: f32, down: f32| (-across * across - down * down).exp();
    // One on each side of the midline, which `offset` moves.
    let bumps = |offset: f32, [aside, down]: [f32; 2], [wide, tall]: [f32; 2]| {
        bell(((x - offset).abs() - aside) / wide, (y - down) / tall)
    };
    let outline = 1.0 - (x / 72.0).powi(2) - ((y - 20.0) / 135.0).powi(2);
    let skull = 75.0 * outline.max(0.01).sqrt();
    let eyes =
        3.0 * bumps(0.0, [31.0, 1.0], [10.0, 6.0]) - 9.0 * bumps(0.0, [24.0, 0.0], [17.0, 12.0]);
    let cheeks = 3.0 * bumps(0.0, [36.0, 28.0], [18.0, 16.0]);
    let mouth = 6.0 * bumps(nose_offset / 2.0, [0.0, 64.0], [24.0, 16.0])
        - 3.0 * bumps(nose_offset / 2.0, [0.0, 81.0], [20.0, 6.0]);
    // From 0 at the bridge to 1 at the tip.
    let along = ((y + 5.0) / 43.0).clamp(0.0, 1.0);
    let across = (x - nose_offset * along) / (8.0 + 5.0 * along);
    let nose = 20.0 * along * bell(across, (y - 38.0).max(0.0) / 8.0)
        + 5.0 * bumps(nose_offset, [14.0, 41.0], [6.0, 6.0]);
    skull + eyes + cheeks + mouth + nose
}
