//! How well the face is exposed. Only the face counts, and only by its clipping and its noise.

use image::RgbImage;

use super::Flaw;
use vision::picture::Plane;

/// Codes from here up are at the camera's white limit.
pub(super) const WHITE: u8 = 250;
/// With this share of the face clipped there is little left to recognize.
const WASHED_OUT: f32 = 0.6;

/// The brightness of the skin in a crop: above brows, beard and shadow, and below any glint.
pub fn level(crop: &Plane) -> f32 {
    crop.binned(4).quantile(0.8)
}

/// The brightness of the best-lit part of a crop, however narrow: a side light may reach no more
/// than one cheek and the nose.
pub fn highlight(crop: &Plane) -> f32 {
    crop.binned(8).quantile(0.985)
}

/// Judges the encoded pixels of a face window.
pub fn clipping(face: &RgbImage, most: f32) -> Option<Flaw> {
    let share = |is_clipped: fn(&[u8; 3]) -> bool| {
        let (pixels, _) = face.as_raw().as_chunks::<3>();
        pixels.iter().filter(|rgb| is_clipped(rgb)).count() as f32 / pixels.len() as f32
    };
    // Red clips first on skin, while green, most of the brightness, still holds the detail.
    if share(|rgb| rgb[1] >= WHITE) > WASHED_OUT {
        Some(Flaw::WashedOut)
    } else {
        (share(|rgb| rgb.iter().any(|&code| code >= WHITE)) > most).then_some(Flaw::Clipped)
    }
}

/// Whether the skin in a frontal crop is too near the camera's noise.
pub fn is_noisy(crop: &Plane, least_ratio: f32) -> bool {
    // Two steps apart, so that resampling has not mixed the neighbors. The median skips edges.
    let bend = Plane::from_fn(crop.width() - 4, crop.height(), |x, y| {
        (crop.at(x, y) - 2.0 * crop.at(x + 2, y) + crop.at(x + 4, y)).abs()
    });
    // For Gaussian noise that median is 0.6745 x sqrt(6) standard deviations.
    let noise = bend.quantile(0.5) / 1.652;
    level(crop) <= least_ratio * noise
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand_distr::{Distribution, Normal};

    use super::*;

    #[test]
    fn noise_is_judged_against_the_skin_and_not_by_its_tone() {
        let mut random = rand_pcg::Pcg32::seed_from_u64(1);
        let mut noisy = |skin: f32, noise: f32| {
            let pixel = Normal::new(skin, noise).unwrap();
            is_noisy(
                &Plane::from_fn(168, 192, |_, _| pixel.sample(&mut random)),
                8.0,
            )
        };
        assert!(!noisy(0.02, 0.002) && !noisy(0.5, 0.05));
        assert!(noisy(0.02, 0.003) && noisy(0.5, 0.075));
    }

    #[test]
    fn a_glint_passes_a_patch_is_noted_and_a_white_face_is_refused() {
        let white_rows = |rows| {
            let face =
                RgbImage::from_fn(10, 100, |_, y| [if y < rows { 255 } else { 90 }; 3].into());
            clipping(&face, 0.02)
        };
        let expected = [None, Some(Flaw::Clipped), Some(Flaw::WashedOut)];
        assert_eq!([1, 10, 70].map(white_rows), expected);
    }
}
