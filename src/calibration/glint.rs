//! A light's reflection in the mirror ball.

use super::ball::Circle;
use vision::picture::{Plane, Point, Warp};

/// A glint's middle is the balance point of what stands above this share of its peak.
const CORE: f32 = 0.4;
/// A clipped glint's true peak is far higher, and its streaks reach that share of the white limit.
const CLIPPED_CORE: f32 = 0.8;
/// A core of fewer pixels would place the glint no better than to a pixel.
const LEAST_CORE_PIXELS: usize = 20;
/// Leaves out the rim, and with it only lights more than 140 degrees from the camera.
const INSIDE: f32 = 0.95;
const CELLS_A_RADIUS: f32 = 64.0;
/// In full scales.
pub const CLIPPED: f32 = 0.96;

#[derive(Clone, Copy, Debug)]
pub struct Glint {
    /// In the picture's pixels.
    pub at: Point,
    /// The brightest pixel, in full scales.
    pub peak: f32,
    /// All of its light, over the ball's radius squared. A ball throws light evenly in every
    /// direction, so this tells a light's strength wherever the light is. A card cannot: at 85
    /// degrees from its axis, one degree of error is 20% of brightness.
    pub energy: f32,
}

/// The part of a linear picture that is inside the ball.
pub struct Reflections {
    pixels: Plane,
    corner: Point,
    radius: f32,
}

impl Reflections {
    pub fn new(picture: &Plane, ball: Circle) -> Self {
        let corner = ball
            .center
            .map(|along| (along - ball.radius).floor().max(0.0));
        let side = |from: f32, size: usize| {
            let left = size.saturating_sub(from as usize).max(1);
            left.min((2.0 * ball.radius) as usize + 2)
        };
        let (width, height) = (
            side(corner.x, picture.width()),
            side(corner.y, picture.height()),
        );
        let mut reflections = Self {
            pixels: picture.warped(&Warp::shift(corner), width, height),
            corner,
            radius: ball.radius,
        };
        reflections.erase(ball.center - corner, |distance| {
            distance > INSIDE * ball.radius
        });
        reflections
    }

    /// The ball's usual brightness, which a glint must stand out from.
    pub fn background(&self) -> f32 {
        self.pixels.quantile(0.6)
    }

    /// The brightest pixel of each cell of a coarse grid over the ball.
    pub fn cell_peaks(&self) -> Plane {
        let side = self.cell_side();
        let (width, height) = (self.pixels.width(), self.pixels.height());
        let mut cells = Plane::filled(width.div_ceil(side), height.div_ceil(side), 0.0);
        let columns = cells.width();
        for (index, &value) in self.pixels.values().iter().enumerate() {
            let cell =
                &mut cells.values_mut()[index / width / side * columns + index % width / side];
            *cell = cell.max(value);
        }
        cells
    }

    /// Erases what is there whichever light is on. `fixed` is on the grid of [`Self::cell_peaks`].
    pub fn erase_fixed(&mut self, fixed: &Plane) {
        let spread = Plane::from_fn(fixed.width(), fixed.height(), |x, y| {
            brightest_near(fixed, x, y, 1)
        });
        let (side, width) = (self.cell_side(), self.pixels.width());
        for (index, value) in self.pixels.values_mut().iter_mut().enumerate() {
            if spread.at(index % width / side, index / width / side) >= CORE * *value {
                *value = 0.0;
            }
        }
    }

    /// Whether part of a glint may have been erased with a fixed reflection.
    pub fn touches_fixed(&self, glint: &Glint, fixed: &Plane) -> bool {
        let cell = (glint.at - self.corner) / self.cell_side() as f32;
        brightest_near(fixed, cell.x as usize, cell.y as usize, 3) >= CLIPPED_CORE * glint.peak
    }

    fn cell_side(&self) -> usize {
        (self.radius / CELLS_A_RADIUS).ceil() as usize
    }

    /// Takes the brightest glint out. Blurring first prefers a light to a speck or a streak.
    pub fn take_brightest(&mut self) -> Option<Glint> {
        let smooth = self.pixels.blurred(self.radius / 50.0);
        let (top, &height) = smooth
            .values()
            .iter()
            .enumerate()
            .max_by(|a, b| a.1.total_cmp(b.1))?;
        let (top, reach) = (self.place(top), 0.15 * self.radius + 2.0);
        let brightest = smooth
            .values()
            .iter()
            .filter(|&&v| v > CLIPPED_CORE * height);
        let is_clipped = self.pixels.sample(top.x, top.y) > CLIPPED;
        let core = match is_clipped && brightest.count() >= LEAST_CORE_PIXELS {
            true => CLIPPED_CORE * height,
            false => CORE * height,
        };
        let (mut moment, mut mass, mut energy, mut peak) = (Point::zeros(), 0.0, 0.0, 0.0f32);
        for (index, (&value, &smooth)) in
            self.pixels.values().iter().zip(smooth.values()).enumerate()
        {
            let place = self.place(index);
            if distance(place, top) <= reach {
                let weight = (smooth - core).max(0.0);
                (moment, mass) = (moment + place * weight, mass + weight);
                (energy, peak) = (energy + value, peak.max(value));
            }
        }
        self.erase(top, |distance| distance <= reach);
        (mass > 0.0).then(|| Glint {
            at: self.corner + moment / mass,
            peak,
            energy: energy / self.radius.powi(2),
        })
    }

    fn place(&self, index: usize) -> Point {
        let width = self.pixels.width();
        Point::new((index % width) as f32 + 0.5, (index / width) as f32 + 0.5)
    }

    fn erase(&mut self, from: Point, goes: impl Fn(f32) -> bool) {
        for index in 0..self.pixels.values().len() {
            if goes(distance(self.place(index), from)) {
                self.pixels.values_mut()[index] = 0.0;
            }
        }
    }
}

fn distance(a: Point, b: Point) -> f32 {
    (a.x - b.x).hypot(a.y - b.y)
}

fn brightest_near(cells: &Plane, x: usize, y: usize, reach: usize) -> f32 {
    let around = |at: usize, size: usize| at.saturating_sub(reach)..(at + reach + 1).min(size);
    let near = around(y, cells.height())
        .flat_map(|y| around(x, cells.width()).map(move |x| cells.at(x, y)));
    near.fold(0.0, f32::max)
}
