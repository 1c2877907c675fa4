//! Moving pictures as sitters move, to try the alignment.

use image::{DynamicImage, RgbImage};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use vision::picture::{Plane, Point, Warp};

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Disturbance {
    /// The pictures as they are
    None,
    /// Probes moved up to 8 px, 4 degrees and 5%
    Probes,
    /// Those probes, and each enrollment picture moved up to 3 px
    Both,
}

/// The most that a picture is moved: pixels each way, degrees, and a share of its size.
#[derive(Clone, Copy)]
pub struct Movement(f32, f32, f32);

impl Movement {
    /// Someone sitting down again.
    pub const SEATING: Self = Self(8.0, 4.0, 0.05);
    /// Someone trying to hold still through a sweep.
    pub const SWAY: Self = Self(3.0, 0.0, 0.0);

    pub fn warp(self, center: Point, seed: usize) -> Warp {
        let Self(shift, turn, scale) = self;
        let mut random = Pcg32::seed_from_u64(seed as u64);
        let mut up_to = |most: f32| most * random.random_range(-1.0..1.0);
        let shift = Point::new(up_to(shift), up_to(shift));
        Warp::about(center, 1.0 + up_to(scale), up_to(turn).to_radians(), shift)
    }

    pub fn apply(self, image: &DynamicImage, seed: usize) -> DynamicImage {
        let (width, height) = (image.width() as usize, image.height() as usize);
        let warp = self.warp(Point::new(width as f32, height as f32) / 2.0, seed);
        let moved = |plane: Plane| plane.warped(&warp, width, height).to_gray();
        if !image.color().has_color() {
            return moved(Plane::from_image(image)).into();
        }
        let colors = image.to_rgb32f();
        let band = |band: usize| {
            Plane::new(
                width,
                height,
                colors.pixels().map(|pixel| pixel[band]).collect(),
            )
        };
        let bands = [0, 1, 2].map(band).map(moved);
        RgbImage::from_fn(image.width(), image.height(), |x, y| {
            bands.each_ref().map(|band| band[(x, y)][0]).into()
        })
        .into()
    }
}
