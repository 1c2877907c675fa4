//! The face chip: the color square, aligned by five landmarks, that embedding networks take.

use std::ops::Add;

use image::RgbImage;
use rayon::prelude::*;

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
        let offset = |tap: usize| {
            Point::new((tap % taps) as f32 + 0.5, (tap / taps) as f32 + 0.5) / taps as f32
        };
        let offsets = Vec::from_iter((0..taps * taps).map(|tap| to_picture.linear * offset(tap)));
        let source = Source::of(pixels);
        let pixel = |x: usize, y: usize| {
            let corner = to_picture.apply(Point::new(x as f32, y as f32));
            let places = offsets.iter().map(|offset| corner + offset);
            let sum = match taps {
                ..3 => places.fold([0.0; 3], |sum, at| add(sum, source.bilinear(at))),
                _ => places
                    .fold([0; 3], |sum, at| {
                        add(sum, source.at(at.x as i32, at.y as i32))
                    })
                    .map(|sum| sum as f32),
            };
            sum.map(|sum| sum / (taps * taps) as f32)
        };
        let mut pixels = vec![[0.0; 3]; side * side];
        let fill = |(y, row): (usize, &mut [[f32; 3]])| {
            row.iter_mut()
                .enumerate()
                .for_each(|(x, color)| *color = pixel(x, y));
            let centers =
                (0..side).map(|x| to_picture.apply(Point::new(x as f32 + 0.5, y as f32 + 0.5)));
            centers
                .filter(|at| !(0.0..width).contains(&at.x) || !(0.0..height).contains(&at.y))
                .count()
        };
        let outside: usize = pixels
            .par_chunks_mut(side)
            .enumerate()
            .with_min_len(16)
            .map(fill)
            .sum();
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

#[inline(always)]
fn add<T: Add<Output = T> + Copy>(a: [T; 3], b: [T; 3]) -> [T; 3] {
    [a[0] + b[0], a[1] + b[1], a[2] + b[2]]
}

/// A picture whose edges go on for ever.
struct Source<'a> {
    pixels: &'a [[u8; 3]],
    width: i32,
    height: i32,
}

impl<'a> Source<'a> {
    fn of(image: &'a RgbImage) -> Self {
        Self {
            pixels: image.as_raw().as_chunks().0,
            width: image.width() as i32,
            height: image.height() as i32,
        }
    }

    #[inline(always)]
    fn at(&self, x: i32, y: i32) -> [i32; 3] {
        let (x, y) = (x.max(0).min(self.width - 1), y.max(0).min(self.height - 1));
        let [red, green, blue] = self.pixels[(y * self.width + x) as usize];
        [red.into(), green.into(), blue.into()]
    }

    #[inline(always)]
    fn bilinear(&self, at: Point) -> [f32; 3] {
        let (x, y) = (
            (at.x - 0.5).clamp(0.0, self.width as f32),
            (at.y - 0.5).clamp(0.0, self.height as f32),
        );
        let (left, top) = (x as i32, y as i32);
        let (across, down) = (x - left as f32, y - top as f32);
        let [a, b, c, d] = [
            self.at(left, top),
            self.at(left + 1, top),
            self.at(left, top + 1),
            self.at(left + 1, top + 1),
        ];
        let band = |n: usize| {
            let (above, below) = (
                a[n] as f32 + across * (b[n] - a[n]) as f32,
                c[n] as f32 + across * (d[n] - c[n]) as f32,
            );
            above + down * (below - above)
        };
        [band(0), band(1), band(2)]
    }
}
