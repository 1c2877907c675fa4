//! Whole camera frames made from face crops.

use image::RgbImage;

use vision::Direction;
use vision::face::{guide, window};
use vision::generated::{Bust, Head};
use vision::picture::{Plane, Point, Warp};

const WIDTH: usize = 640;
const HEIGHT: usize = 480;
pub const GAMMA: f32 = 2.2;
/// Window units over which the crop fades into the head.
const SEAM: f32 = 10.0;

/// A generated head and shoulders that wears each crop as its face, so that the detector has a
/// whole person to find.
pub struct GeneratedFace(Bust);

impl GeneratedFace {
    pub fn new() -> Self {
        Self(Head::generate(5).bust(1.0))
    }

    /// The frame of someone who sits `off` the guide.
    pub fn frame(&self, crop: &Plane, light: Direction, off: &Warp) -> RgbImage {
        let pose = guide(WIDTH, HEIGHT).after(off);
        let [_, body, _] = self.0.lit(light);
        let own_face = body.warped(
            &self.0.seen_at(&Warp::identity()),
            window::WIDTH,
            window::HEIGHT,
        );
        let gain = crop.mean() / own_face.mean().max(f32::EPSILON);
        let body = body.warped(&self.0.seen_at(&pose), WIDTH, HEIGHT);
        let to_window = pose.inverse();
        RgbImage::from_fn(WIDTH as u32, HEIGHT as u32, |x, y| {
            let at = to_window.apply(Point::new(x as f32 + 0.5, y as f32 + 0.5));
            let beyond = ((at - window::CENTER).abs() - window::CENTER).max();
            let share = (0.5 - beyond / SEAM).clamp(0.0, 1.0);
            let light = share * crop.sample(at.x, at.y)
                + (1.0 - share) * gain * body.at(x as usize, y as usize);
            [(255.0 * light.powf(1.0 / GAMMA) + 0.5) as u8; 3].into()
        })
    }
}
