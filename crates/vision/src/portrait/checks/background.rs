//! Whether the background is light and plain.

use std::ops::Range;

use image::RgbImage;

use crate::picture::Plane;

/// The background is read in a strip down each side, this many to the portrait's width, and as far
/// as the shoulders.
const STRIPS: u32 = 14;
const ABOVE_SHOULDERS: f32 = 0.7;
/// Hair or a head covering may hide this much of the strips.
const MOST_HIDDEN: f32 = 0.4;

/// The background's brightness, and how far it strays from its usual color, both from 0 to 1.
/// `real` has each row's columns that are not fill. `None` if only fill lies beside the head.
pub fn measure(image: &RgbImage, real: &[Range<u32>]) -> Option<(f32, f32)> {
    let strip = image.width().div_ceil(STRIPS);
    let rows = (0..).zip(&real[..(ABOVE_SHOULDERS * real.len() as f32) as usize]);
    let pixels: Vec<[f32; 3]> = rows
        .flat_map(|(y, real)| {
            let columns = (0..strip).chain(image.width() - strip..image.width());
            let columns = columns.filter(|x| real.contains(x));
            columns.map(move |x| image[(x, y)].0.map(|code| f32::from(code) / 255.0))
        })
        .collect();
    if pixels.is_empty() {
        return None;
    }
    let quantile = |value: &dyn Fn(&[f32; 3]) -> f32, share| {
        Plane::new(pixels.len(), 1, pixels.iter().map(value).collect()).quantile(share)
    };
    let usual = [0, 1, 2].map(|band| quantile(&|pixel| pixel[band], 0.5));
    let stray = |pixel: &[f32; 3]| {
        (0..3)
            .map(|band| (pixel[band] - usual[band]).abs())
            .fold(0.0, f32::max)
    };
    Some((
        usual.iter().sum::<f32>() / 3.0,
        quantile(&stray, 1.0 - MOST_HIDDEN),
    ))
}
