//! A generated person as a camera would see them.

use image::{DynamicImage, GenericImageView, RgbImage};

use super::Head;
use crate::Direction;
use crate::face::guide;

/// The gray levels of the first pixels of a generated picture, by which it is known.
const SIGNATURE: [u8; 16] = [2, 0, 1, 3, 3, 0, 2, 1, 0, 3, 1, 1, 2, 0, 3, 2];

/// Whether [`picture`] made this one.
pub fn is_picture(picture: &DynamicImage) -> bool {
    picture
        .pixels()
        .map(|(_, _, pixel)| pixel[1])
        .take(SIGNATURE.len())
        .eq(SIGNATURE)
}

/// At 640x480, under one lamp, with its angles as in [`Direction::from_polar`].
pub fn picture(seed: u64, polar: f32, around: f32) -> DynamicImage {
    const SIZE: (usize, usize) = (640, 480);
    const GAIN: f32 = 1.5;
    let bust = Head::generate(seed).bust(1.0);
    let to_bust = bust.seen_at(&guide(SIZE.0, SIZE.1));
    let bands = bust
        .lit(Direction::from_polar(polar, around))
        .map(|band| band.warped(&to_bust, SIZE.0, SIZE.1));
    let pixel = |x: u32, y: u32| {
        bands
            .each_ref()
            .map(|band| (255.0 * (GAIN * band.at(x as usize, y as usize)).sqrt()) as u8)
            .into()
    };
    let mut picture = RgbImage::from_fn(SIZE.0 as u32, SIZE.1 as u32, pixel);
    picture
        .pixels_mut()
        .zip(SIGNATURE)
        .for_each(|(pixel, gray)| pixel.0 = [gray; 3]);
    picture.into()
}
