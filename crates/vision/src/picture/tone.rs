//! A camera's tone curve, and undoing it.

use image::RgbImage;

use super::Plane;
use super::plane::LUMA;

/// The gamma that picture files usually have, being encoded for screens.
pub const FILE_GAMMA: f32 = 2.2;

/// Maps 8-bit codes to light, because a face's pictures add like their lights only when linear.
#[derive(Clone, Debug, PartialEq)]
pub struct ToneCurve {
    light: [f32; 256],
}

impl ToneCurve {
    /// A power law above `black_level`, the code that no light gives.
    pub fn gamma(gamma: f32, black_level: f32) -> Self {
        Self::from_fn(|code| ((code - black_level).max(0.0) / (255.0 - black_level)).powf(gamma))
    }

    /// Any rising curve, from a code (0 to 255) to light (0 to 1).
    pub fn from_fn(light: impl Fn(f32) -> f32) -> Self {
        Self {
            light: std::array::from_fn(|code| light(code as f32)),
        }
    }

    #[inline]
    pub fn light(&self, code: u8) -> f32 {
        self.light[usize::from(code)]
    }

    /// A camera frame's brightness, linear in light.
    pub fn linearize(&self, frame: &RgbImage) -> Plane {
        let [red, green, blue] = LUMA.map(|weight| self.light.map(|light| weight * light));
        let (pixels, _) = frame.as_raw().as_chunks::<3>();
        let values = pixels
            .iter()
            .map(|&[r, g, b]| red[usize::from(r)] + green[usize::from(g)] + blue[usize::from(b)]);
        Plane::new(
            frame.width() as usize,
            frame.height() as usize,
            values.collect(),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn undoes_gamma_above_the_black_level() {
        let codes = [10, 15, 135, 255];
        let frame = RgbImage::from_fn(4, 1, |x, _| [codes[x as usize]; 3].into());
        let linear = ToneCurve::gamma(2.0, 15.0).linearize(&frame);
        for (got, expected) in linear.values().iter().zip([0.0, 0.0, 0.25, 1.0]) {
            assert!((got - expected).abs() < 1e-5, "{got} is not {expected}");
        }
    }
}
