//! Seeded draws and seeded texture.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use super::height_field::mix;

/// One feature's own stream of draws, so that changing a feature leaves the others alone.
pub struct FeatureRng(Pcg32);

impl FeatureRng {
    pub fn new(seed: u64, feature: &str) -> Self {
        let stir = |sum: u64, byte| (sum ^ u64::from(byte)).wrapping_mul(0x0100_0000_01B3);
        Self(Pcg32::seed_from_u64(feature.bytes().fold(seed, stir)))
    }

    pub fn within(&mut self, low: f32, high: f32) -> f32 {
        mix(low, high, self.0.random())
    }

    pub fn around(&mut self, middle: f32, reach: f32) -> f32 {
        self.within(middle - reach, middle + reach)
    }

    pub fn odds(&mut self, share: f32) -> bool {
        self.within(0.0, 1.0) < share
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.0.random_range(0..choices.len())]
    }

    pub fn noise(&mut self) -> Noise {
        Noise(self.0.random())
    }
}

/// A smooth random field between -1 and 1, whose features are about one unit wide.
#[derive(Clone, Copy)]
pub struct Noise(u32);

impl Noise {
    pub fn at(self, x: f32, y: f32) -> f32 {
        // The offset makes truncation round down, which is far quicker than `floor`.
        let (x, y) = (x + 1024.0, y + 1024.0);
        let (left, top) = (x as i32, y as i32);
        let ease = |t: f32| t * t * (3.0 - 2.0 * t);
        let (across, down) = (ease(x - left as f32), ease(y - top as f32));
        let along = |y| mix(self.knot(left, y), self.knot(left + 1, y), across);
        mix(along(top), along(top + 1), down)
    }

    /// Blotches about `size` wide, on a slanted grid that the eye does not pick out.
    pub fn blotch(self, x: f32, y: f32, size: f32) -> f32 {
        self.at((0.8 * x + 0.6 * y) / size, (0.8 * y - 0.6 * x) / size)
    }

    #[inline]
    fn knot(self, x: i32, y: i32) -> f32 {
        let hash = (x as u32).wrapping_mul(0x9E37_79B1) ^ (y as u32).wrapping_mul(0x85EB_CA77);
        let hash = (hash ^ self.0).wrapping_mul(0xC2B2_AE3D);
        (hash ^ (hash >> 15)).wrapping_mul(0x27D4_EB2F) as i32 as f32 / i32::MAX as f32
    }
}
