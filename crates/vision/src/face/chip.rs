//! The face chip: the color square, aligned by five landmarks, that embedding networks take.

use image::RgbImage;

use super::Landmarks;
use crate::network::Input;
use crate::picture::{Plane, Point, Warp};

/// ArcFace's landmarks in a chip of 112 pixels, in the order of [`Landmarks::points`].
const STANDARD: [Point; 5] = [
    Point::new(38.79, 52.20),
    Point::new(74.03, 52.00),
    Point::new(56.53, 72.24),
    Point::new(42.05, 92.87),
    Point::new(71.23, 92.70),
];
/// A darker face is brightened until its highlights reach this, of 255.
const HIGHLIGHT: f32 = 204.0;

pub struct Chip {
    /// RGB, from 0 to 255.
    pub image: Input,
    /// The share of the chip that lies outside the picture, where the picture's edge is repeated.
    pub outside: f32,
    /// From the chip to the picture.
    pub(super) to_picture: Warp,
}

impl Chip {
    pub const SIDE: usize = 112;

    pub fn new(pixels: &RgbImage, landmarks: &Landmarks) -> Self {
        Self::with_margin(pixels, landmarks, 0)
    }

    /// The same, with `margin` more pixels on each side.
    pub(super) fn with_margin(pixels: &RgbImage, landmarks: &Landmarks, margin: usize) -> Self {
        let standard = STANDARD.map(|point| point + Point::repeat(margin as f32));
        let pairs: Vec<_> = standard.into_iter().zip(landmarks.points()).collect();
        let (to_picture, side) = (Warp::fit_similarity(&pairs), Self::SIDE + 2 * margin);
        // Shrinking averages the area under each pixel, so that detail does not alias.
        let taps = (to_picture.scale().round() as usize).clamp(1, 8);
        let (width, height) = (pixels.width() as f32, pixels.height() as f32);
        let mut outside = 0;
        let mut pixel = |number: usize| {
            let corner = Point::new((number % side) as f32, (number / side) as f32);
            let center = to_picture.apply(corner + Point::repeat(0.5));
            outside += usize::from(
                !(0.0..width).contains(&center.x) || !(0.0..height).contains(&center.y),
            );
            let mut sum = [0.0; 3];
            for down in 0..taps {
                for across in 0..taps {
                    let offset = Point::new(across as f32 + 0.5, down as f32 + 0.5) / taps as f32;
                    let at = to_picture.apply(corner + offset);
                    let color = if taps < 3 {
                        bilinear(pixels, at)
                    } else {
                        nearest(pixels, at.x, at.y)
                    };
                    sum = std::array::from_fn(|channel| sum[channel] + color[channel]);
                }
            }
            sum.map(|sum| sum / (taps * taps) as f32)
        };
        let pixels = (0..side * side).map(&mut pixel).collect();
        let mut chip = Self {
            image: Input {
                width: side,
                height: side,
                pixels,
            },
            outside: outside as f32 / (side * side) as f32,
            to_picture,
        };
        let gain = (HIGHLIGHT / (chip.inner_face().quantile(0.95) + 1.0)).max(1.0);
        for value in chip.image.pixels.as_flattened_mut() {
            *value = (*value * gain).min(255.0);
        }
        chip
    }

    /// Pixels between the eyes, in the picture that the chip was cut from.
    pub fn eye_distance(&self) -> f32 {
        self.to_picture.scale() * (STANDARD[1] - STANDARD[0]).norm()
    }

    pub fn color(&self, x: usize, y: usize) -> [f32; 3] {
        self.image.pixels[y * self.image.width + x]
    }

    pub fn brightness(&self, x: usize, y: usize) -> f32 {
        let [red, green, blue] = self.color(x, y);
        0.299 * red + 0.587 * green + 0.114 * blue
    }

    /// The brightness from brow to chin, at every other pixel.
    pub fn inner_face(&self) -> Plane {
        let margin = (self.image.width - Self::SIDE) / 2;
        Plane::from_fn(26, 30, |x, y| {
            self.brightness(margin + 30 + 2 * x, margin + 40 + 2 * y)
        })
    }
}

#[inline]
fn nearest(pixels: &RgbImage, x: f32, y: f32) -> [f32; 3] {
    let (x, y) = (
        (x as u32).min(pixels.width() - 1),
        (y as u32).min(pixels.height() - 1),
    );
    pixels[(x, y)].0.map(f32::from)
}

#[inline]
fn bilinear(pixels: &RgbImage, at: Point) -> [f32; 3] {
    let (x, y) = ((at.x - 0.5).max(0.0), (at.y - 0.5).max(0.0));
    let (across, down) = (x - (x as u32) as f32, y - (y as u32) as f32);
    let mix = |a: [f32; 3], b: [f32; 3], share: f32| {
        std::array::from_fn(|c| a[c] + share * (b[c] - a[c]))
    };
    let row = |y| mix(nearest(pixels, x, y), nearest(pixels, x + 1.0, y), across);
    mix(row(y), row(y + 1.0), down)
}
