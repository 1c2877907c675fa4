//! Light, focus and color. Pictures are face windows, at one pixel a unit.

use std::ops::Range;

use image::RgbImage;

use crate::face::window;
use crate::picture::Plane;

/// The picture's left cheek, below glasses and above a beard.
const CHEEK: (Range<usize>, Range<usize>) = (15..55, 72..115);
/// The first row that no lens reaches.
const BELOW_GLASSES: usize = 92;
/// A pixel with every band from this code up is white.
const WHITE: u8 = 240;
/// The CIELAB hues of skin, in degrees, with room to spare. Yellow is 90.
const SKIN_HUES: Range<f32> = 10.0..80.0;

/// The median of each cheek.
fn on_cheeks(value: impl Fn(usize, usize) -> f32) -> [f32; 2] {
    let (columns, rows) = CHEEK;
    [columns.start, window::WIDTH - columns.end].map(|left| {
        Plane::from_fn(columns.len(), rows.len(), |x, y| {
            value(left + x, rows.start + y)
        })
        .quantile(0.5)
    })
}

/// The skin's red, green and blue, from 0 to 1.
pub fn cheeks(face: &RgbImage) -> [f32; 3] {
    [0, 1, 2].map(|band| {
        let [left, right] = on_cheeks(|x, y| f32::from(face[(x as u32, y as u32)][band]) / 255.0);
        (left + right) / 2.0
    })
}

/// The darker cheek's brightness over the brighter's.
pub fn evenness(gray: &Plane) -> f32 {
    let [left, right] = on_cheeks(|x, y| gray.at(x, y));
    left.min(right) / left.max(right)
}

/// Fine detail over detail twice as coarse: a ratio, so neither skin tone nor exposure enters.
pub fn sharpness(gray: &Plane) -> f32 {
    let half = gray.binned(2);
    let [fine, medium, coarse] = [0.7, 1.4, 2.8].map(|sigma| half.blurred(sigma));
    // The border is left out, where hair and background come and go.
    let below = |top: usize| {
        let detail = |sharper: &Plane, softer: &Plane| {
            let inner = Plane::from_fn(half.width() - 16, half.height() - top - 8, |x, y| {
                (sharper.at(x + 8, y + top) - softer.at(x + 8, y + top)).powi(2)
            });
            inner.mean().sqrt()
        };
        detail(&fine, &medium) / detail(&medium, &coarse)
    };
    // A reflection is all coarse detail, however sharp the face behind it.
    match has_reflection(gray) {
        true => below(8).max(below(BELOW_GLASSES / 2)),
        false => below(8),
    }
}

/// Whether a good part of either eye is far brighter than the cheeks, as its white alone is not.
fn has_reflection(gray: &Plane) -> bool {
    let [left, right] = on_cheeks(|x, y| gray.at(x, y));
    window::EYES.iter().any(|eye| {
        let (x, y) = (eye.x as usize - 22, eye.y as usize - 14);
        let around = Plane::from_fn(44, 28, |i, j| gray.at(x + i, y + j));
        around.quantile(0.8) > 1.25 * left.max(right)
    })
}

/// The largest share that is white of an eye, a cheek or the brow. A catchlight is about 1%.
pub fn glare(face: &RgbImage) -> f32 {
    let white_share = |(x, y): (u32, u32)| {
        let is_white = |pixel: image::Rgb<u8>| pixel.0.iter().all(|&code| code >= WHITE);
        Plane::from_fn(44, 28, |i, j| {
            f32::from(is_white(face[(x - 22 + i as u32, y - 14 + j as u32)]))
        })
        .mean()
    };
    let places = [(35, 47), (133, 47), (40, 88), (128, 88), (84, 14)];
    places.map(white_share).into_iter().fold(0.0, f32::max)
}

/// The cheeks' CIELAB chroma, which differs little between skin tones; 0 if the hue is not skin's.
pub fn skin_chroma(face: &RgbImage) -> f32 {
    const SRGB_TO_XYZ_OVER_WHITE: [[f32; 3]; 3] = [
        [0.4339, 0.3762, 0.1899],
        [0.2126, 0.7152, 0.0722],
        [0.0177, 0.1095, 0.8728],
    ];
    let linear = cheeks(face).map(|code| ((code + 0.055) / 1.055).powf(2.4));
    let [x, y, z] = SRGB_TO_XYZ_OVER_WHITE.map(|row| {
        (0..3)
            .map(|band| row[band] * linear[band])
            .sum::<f32>()
            .cbrt()
    });
    let (a, b) = (500.0 * (x - y), 200.0 * (y - z));
    if SKIN_HUES.contains(&b.atan2(a).to_degrees()) {
        a.hypot(b)
    } else {
        0.0
    }
}
