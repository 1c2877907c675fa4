//! Blinks, and glare on glasses.
//!
//! Under any light that reaches it, an iris is darker than the eye to either side of it, and a
//! closed lid is not. Each eye is compared only with itself, so a narrow eye is never a closed one.

use image::RgbImage;

use super::exposure::WHITE;
use vision::face::window;
use vision::picture::Plane;

/// In window units: how far an iris may be from its usual place, and from it to the white.
const REACH: usize = 10;
const FLANK: usize = 11;
/// An iris with less contrast than this, in the best frontal picture, cannot be watched.
const VISIBLE: f32 = 0.4;
/// Shares of the frontal picture's: an eye this dim is in shadow, and this faint is closed.
const SHADOWED: f32 = 0.35;
const CLOSED: f32 = 0.55;
/// The share of the area around an eye that glare must whiten. A catchlight is far smaller.
const GLARE: f32 = 0.12;

#[derive(Clone, Copy)]
struct Iris {
    x: usize,
    y: usize,
    /// The brightness here, and to either side.
    middle: f32,
    dimmer: f32,
    brighter: f32,
}

impl Iris {
    fn at(crop: &Plane, x: usize, y: usize) -> Self {
        // Medians, which a catchlight does not move.
        let patch =
            |x: usize| Plane::from_fn(7, 7, |i, j| crop.at(x + i - 3, y + j - 3)).quantile(0.5);
        let (left, right) = (patch(x - FLANK), patch(x + FLANK));
        Self {
            x,
            y,
            middle: patch(x),
            dimmer: left.min(right),
            brighter: left.max(right),
        }
    }

    /// Against the dimmer side, which the corner of an eye or the rim of glasses cannot pass for.
    fn least_contrast(&self) -> f32 {
        1.0 - self.middle / self.dimmer.max(1e-4)
    }

    /// Against the brighter side, which gives an eye lit from one side the benefit of the doubt.
    fn most_contrast(&self) -> f32 {
        1.0 - self.middle / self.brighter.max(1e-4)
    }

    fn near(crop: &Plane, x: usize, y: usize, reach: usize) -> impl Iterator<Item = Self> {
        let span = move |middle: usize| (middle - reach..=middle + reach).step_by(2);
        span(y).flat_map(move |y| span(x).map(move |x| Self::at(crop, x, y)))
    }
}

/// A sitter's open eyes.
pub struct Irises(Vec<Iris>);

impl Irises {
    /// Finds each eye at its most open among aligned, frontally lit crops.
    pub fn find(frontal: &[&Plane]) -> Self {
        let eyes = window::EYES.into_iter().filter_map(|eye| {
            let near = |crop| Iris::near(crop, eye.x as usize, eye.y as usize, REACH);
            let places = frontal.iter().copied().flat_map(near);
            places.max_by(|a, b| a.least_contrast().total_cmp(&b.least_contrast()))
        });
        Self(
            eyes.filter(|iris| iris.least_contrast() > VISIBLE)
                .collect(),
        )
    }

    /// Whether every eye that this crop's light reaches is closed. A blink in shadow does no harm.
    pub fn closed_in(&self, crop: &Plane) -> bool {
        let lit = self.0.iter().filter_map(|open| {
            let nearby = Iris::near(crop, open.x, open.y, 2);
            let seen = nearby.map(|iris| iris.most_contrast()).reduce(f32::max)?;
            let is_lit = Iris::at(crop, open.x, open.y).dimmer > SHADOWED * open.dimmer;
            is_lit.then_some(seen / open.least_contrast())
        });
        lit.reduce(f32::max).is_some_and(|open| open < CLOSED)
    }
}

/// Whether an eye is whited out in the encoded pixels of a face window, while the cheek below is not.
pub fn has_glare(face: &RgbImage) -> bool {
    let scale = face.width() as f32 / window::WIDTH as f32;
    let white_share = |x: f32, y: f32| {
        let around = Plane::from_fn(20, 12, |i, j| {
            let (x, y) = (x + 2.0 * i as f32 - 20.0, y + 2.0 * j as f32 - 12.0);
            let pixel = face[((x * scale) as u32, (y * scale) as u32)];
            f32::from(pixel.0.iter().all(|&code| code >= WHITE - 10))
        });
        around.mean()
    };
    let glares = |x, y| white_share(x, y) > GLARE + white_share(x, y + 55.0);
    window::EYES.iter().any(|eye| glares(eye.x, eye.y))
}
