//! Finding a mirror ball's outline.
//!
//! Edges vote for the center of a circle, and the best circle is then fitted to a fraction of a
//! pixel. The ball's rim reflects what is behind it and so draws rings of its own, all of them
//! inside the true outline: of the cleanest rings, the outermost wins.

use std::f32::consts::TAU;
use std::str::FromStr;

use nalgebra::{Matrix3, Vector3};

use super::statistics::median;
use vision::picture::{Plane, Point, Warp};

/// The search runs on a picture shrunk to about this height.
const SEARCH_HEIGHT: usize = 240;
/// In pixels of the shrunken picture.
const SMALLEST_RADIUS: usize = 8;
const CLEAR_RADIUS: f32 = 18.0;
const CENTERS_TRIED: usize = 4;
const RINGS_TRIED: usize = 5;
const RAYS: usize = 120;
/// How far to either side of a circle its edge is sought, in pixels of the shrunken picture.
const REACH: f32 = 1.5;
/// An edge that typically strays further than this from its circle is not a ball's.
const MOST_SCATTER: f32 = 0.3;
/// The least step across an edge, as a share of the picture's brightness.
const FAINTEST: f32 = 0.03;
/// Glints are cut off at this many times the picture's brightness, or they would spill over the rim.
const BRIGHTEST: f32 = 4.0;
/// In full scales. A picture as dark as this is mostly noise, and is not brightened all the way.
const NOISE: f32 = 0.003;

/// In pixels, from the picture's top left corner.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Circle {
    pub center: Point,
    pub radius: f32,
}

impl FromStr for Circle {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let pixels = |text: &str| text.trim().parse().ok().filter(|n| (0.0..1e5).contains(n));
        match text.split(',').map(pixels).collect::<Vec<_>>()[..] {
            [Some(x), Some(y), Some(radius)] if radius >= 4.0 => Ok(Self {
                center: Point::new(x, y),
                radius,
            }),
            _ => Err("give the center and a radius of 4 or more, in pixels, like 320,240,45.5"),
        }
    }
}

/// Blends linear pictures under different lights into one without shadows. Each is brought to the
/// same brightness, and each pixel then leans toward the pictures in which it is lit.
#[derive(Default)]
pub struct BallFinder {
    /// Of the weights, and of the weighted values.
    sums: Option<(Plane, Plane)>,
}

impl BallFinder {
    pub fn add(&mut self, picture: &Plane) {
        let gain = 1.0 / (picture.mean().max(0.0) + NOISE);
        let even = picture.map(|value| (gain * value).clamp(0.0, BRIGHTEST));
        let weights = even.map(|value| value.powi(3));
        let weighted = weights.zip(&even, |weight, value| weight * value);
        self.sums = Some(match &self.sums {
            Some(sums) => (
                sums.0.zip(&weights, |a, b| a + b),
                sums.1.zip(&weighted, |a, b| a + b),
            ),
            None => (weights, weighted),
        });
    }

    pub fn find(&self) -> Option<Circle> {
        let (weights, weighted) = self.sums.as_ref()?;
        let picture = weighted.zip(weights, |weighted, weight| weighted / (weight + 1e-12));
        let (width, height) = (picture.width(), picture.height());
        let shrinking = |side: usize| (side / SEARCH_HEIGHT).max(1);
        // Through a wide lens the ball is small, and shrinking merges its outline with its rings.
        let confirmed =
            |rough: Circle, factor: usize| match rough.radius >= CLEAR_RADIUS * factor as f32 {
                true => Some(rough),
                false => {
                    let factor = (rough.radius / CLEAR_RADIUS).max(1.0) as usize;
                    find_near(&picture, rough.center, 6 * rough.radius as usize, factor)
                }
            };
        // A small ball may also be outvoted by other edges, and it should be in the middle.
        let side = width.min(height);
        let middle = Point::new(width as f32, height as f32) / 2.0;
        let in_the_middle = || {
            let factor = shrinking(side / 2);
            confirmed(
                find_near(&picture, middle, side.div_ceil(2), factor)?,
                factor,
            )
        };
        let anywhere = find_in(&picture, shrinking(side));
        anywhere
            .and_then(|rough| confirmed(rough, shrinking(side)))
            .or_else(in_the_middle)
    }
}

/// Searches a square of the picture.
fn find_near(picture: &Plane, center: Point, side: usize, factor: usize) -> Option<Circle> {
    let corner = (center - Point::repeat(side as f32 / 2.0)).map(f32::floor);
    let found = find_in(&picture.warped(&Warp::shift(corner), side, side), factor)?;
    Some(Circle {
        center: found.center + corner,
        ..found
    })
}

/// Searches the picture shrunk by `factor`, and fits to the picture itself.
fn find_in(picture: &Plane, factor: usize) -> Option<Circle> {
    let small = picture.binned(factor).map(f32::sqrt);
    let scale = factor as f32;
    let smooth = picture.blurred(0.5 * (scale - 1.0));
    // Each circle that fits, with how clean an edge it has.
    let mut fits: Vec<(Circle, f32)> = Vec::new();
    for center in likely_centers(&small) {
        for (radius, contrast) in outer_rings(&small, center) {
            let fit = |(circle, _)| fitted(&smooth, circle, REACH * scale, contrast);
            let rough = Circle {
                center: center * scale,
                radius: radius * scale,
            };
            let fitted = fit((rough, 0.0)).and_then(fit).and_then(fit);
            let round = fitted.filter(|&(_, scatter)| scatter < MOST_SCATTER * scale);
            fits.extend(
                round.map(|(circle, scatter)| (circle, contrast.abs() / (scatter / scale + 0.02))),
            );
        }
    }
    let cleanest = fits.iter().fold(0.0, |most: f32, fit| most.max(fit.1));
    let clean = fits.into_iter().filter(|fit| fit.1 > 0.6 * cleanest);
    clean
        .map(|fit| fit.0)
        .max_by(|a, b| a.radius.total_cmp(&b.radius))
}

fn rays() -> impl Iterator<Item = Point> {
    let angles = (0..RAYS).map(|ray| TAU * ray as f32 / RAYS as f32);
    angles.map(|angle| Point::new(angle.cos(), angle.sin()))
}

/// How much brighter the picture gets over one pixel along `ray`.
fn slope(picture: &Plane, at: Point, ray: Point) -> f32 {
    let (ahead, behind) = (at + 0.5 * ray, at - 0.5 * ray);
    picture.sample(ahead.x, ahead.y) - picture.sample(behind.x, behind.y)
}

fn largest_radius(picture: &Plane) -> usize {
    picture.width().min(picture.height()) * 6 / 10
}

fn likely_centers(picture: &Plane) -> Vec<Point> {
    let (width, height) = (picture.width(), picture.height());
    let smooth = picture.blurred(1.0);
    let gradient = |x: usize, y: usize| {
        let across = smooth.at((x + 1).min(width - 1), y) - smooth.at(x.saturating_sub(1), y);
        let down = smooth.at(x, (y + 1).min(height - 1)) - smooth.at(x, y.saturating_sub(1));
        (across, down)
    };
    let steepness = Plane::from_fn(width, height, |x, y| {
        let (across, down) = gradient(x, y);
        (across * across + down * down).sqrt()
    });
    let edge = steepness.quantile(0.9).max(1e-6);
    let mut votes = Plane::filled(width, height, 0.0);
    for (index, &steep) in steepness
        .values()
        .iter()
        .enumerate()
        .filter(|v| *v.1 > edge)
    {
        let (x, y) = (index % width, index / width);
        let (across, down) = gradient(x, y);
        for distance in SMALLEST_RADIUS..largest_radius(picture) {
            for along in [distance as f32 / steep, -(distance as f32) / steep] {
                let (x, y) = (
                    x as f32 + 0.5 + along * across,
                    y as f32 + 0.5 + along * down,
                );
                if (0.0..width as f32).contains(&x) && (0.0..height as f32).contains(&y) {
                    votes.values_mut()[y as usize * width + x as usize] += 1.0;
                }
            }
        }
    }
    let votes = votes.blurred(1.5);
    let mut centers: Vec<Point> = Vec::new();
    for _ in 0..CENTERS_TRIED {
        let place = |index: usize| ((index % width) as f32 + 0.5, (index / width) as f32 + 0.5);
        let is_new = |(x, y): (f32, f32)| {
            centers
                .iter()
                .all(|c| (c.x - x).abs().max((c.y - y).abs()) > 5.0)
        };
        let cells = votes.values().iter().enumerate();
        let best = cells
            .filter(|cell| is_new(place(cell.0)))
            .max_by(|a, b| a.1.total_cmp(b.1));
        centers.extend(best.map(|(index, _)| Point::new(place(index).0, place(index).1)));
    }
    // Glints and inner rings pull the likeliest center aside, so its neighbors are tried too.
    if let Some(&best) = centers.first() {
        centers.extend(rays().step_by(RAYS / 6).map(|ray| best + 2.0 * ray));
    }
    centers
}

/// The radii at which an edge shows most of the way round, and how much brighter it is outside.
fn outer_rings(picture: &Plane, center: Point) -> Vec<(f32, f32)> {
    let ring = |radius: usize| {
        let slopes = rays().map(|ray| slope(picture, center + ray * radius as f32, ray));
        (radius as f32, median(slopes).unwrap_or(0.0))
    };
    let rings: Vec<_> = (SMALLEST_RADIUS - 1..largest_radius(picture))
        .map(ring)
        .collect();
    let least = FAINTEST * picture.mean();
    let edges = rings
        .array_windows()
        .rev()
        .filter(|[inner, ring, outer]| ring.1.abs() >= inner.1.abs().max(outer.1.abs()).max(least));
    edges.map(|[_, ring, _]| *ring).take(RINGS_TRIED).collect()
}

/// Fits a circle to the steepest edge within `reach` pixels of `circle`, ignoring strays.
/// Also gives how far the edge typically lies from the fit.
fn fitted(picture: &Plane, circle: Circle, reach: f32, contrast: f32) -> Option<(Circle, f32)> {
    const STEPS: i32 = 20;
    let edge = |ray: Point| {
        let steepness =
            |out: f32| contrast * slope(picture, circle.center + ray * (circle.radius + out), ray);
        let samples = (-STEPS..=STEPS).map(|step| reach * step as f32 / STEPS as f32);
        let samples: Vec<_> = samples.map(|out| (out, steepness(out))).collect();
        let half = samples.iter().fold(0.0, |most: f32, s| most.max(s.1)) / 2.0;
        let weights = samples
            .iter()
            .map(|&(out, steep)| (out, (steep - half).max(0.0)));
        let (moment, mass) = weights.fold((0.0, 0.0), |sum, (out, w)| (sum.0 + out * w, sum.1 + w));
        (mass > 0.0).then(|| (ray.push(1.0), moment / mass))
    };
    // To first order, an edge lies as far out as the center's move along its ray, plus the growth.
    let edges: Vec<(Vector3<f32>, f32)> = rays().filter_map(edge).collect();
    let (mut change, mut scatter) = (Vector3::zeros(), f32::INFINITY);
    for _ in 0..5 {
        let (mut normal, mut moment) = (Matrix3::zeros(), Vector3::zeros());
        for (row, out) in edges
            .iter()
            .filter(|(row, out)| (row.dot(&change) - out).abs() <= 2.5 * scatter)
        {
            normal += row * row.transpose();
            moment += row * *out;
        }
        change = normal.try_inverse()? * moment;
        scatter = median(
            edges
                .iter()
                .map(|(row, out)| (row.dot(&change) - out).abs()),
        )?;
    }
    let circle = Circle {
        center: circle.center + change.xy(),
        radius: circle.radius + change.z,
    };
    (edges.len() > RAYS * 2 / 3).then_some((circle, scatter))
}
