//! Ray-traces the calibration target: a mirror ball at the dome's center, against a gray card.
//!
//! Lengths are millimeters from the dome's center: x right, y up, z toward the camera.

use nalgebra::Vector3;

use super::build::VIEW_HEIGHT_MM;
use super::scene::{BACKDROP, Emitter};
use crate::rig::DomeSize;
use vision::picture::{Plane, Point};

type Vector = Vector3<f32>;

/// An 8 x 10 inch card of 18% gray.
const CARD_HALF_SIZE: [f32; 2] = [127.0, 102.0];
const CARD_REFLECTANCE: f32 = 0.18;
const STEEL_REFLECTANCE: f32 = 0.55;
/// A light's glow falls off from its middle like a bell of this width.
const LIGHT_SIGMA_MM: f32 = 26.0;
/// Rays to a pixel's side, on the ball's edge and in its highlight.
const FINE: usize = 5;

pub struct Target {
    ball: Option<Vector>,
    radius: f32,
    source: Emitter,
    /// Where the light is, if it is in one place.
    light: Option<Vector>,
    dome: DomeSize,
}

impl Target {
    pub fn new(ball: Option<Point>, source: Emitter, dome: DomeSize) -> Self {
        Self {
            ball: ball.map(|at| at.push(0.0)),
            radius: dome.ball_diameter_mm / 2.0,
            light: source
                .direction()
                .map(|light| light.vector() * dome.radius_mm),
            source,
            dome,
        }
    }

    pub fn draw(&self, (width, height): (usize, usize)) -> Plane {
        let pitch = VIEW_HEIGHT_MM / height as f32;
        let at = |x: f32, y: f32| {
            Vector::new(
                (x - width as f32 / 2.0) * pitch,
                (height as f32 / 2.0 - y) * pitch,
                0.0,
            )
        };
        let picture = Plane::from_fn(width, height, |x, y| {
            let middle = at(x as f32 + 0.5, y as f32 + 0.5);
            let rays = if self.needs_detail(middle, pitch) {
                FINE
            } else {
                1
            };
            let within = |nth: usize| (nth as f32 + 0.5) / rays as f32;
            let seen = (0..rays * rays).map(|ray| {
                self.seen(at(
                    x as f32 + within(ray % rays),
                    y as f32 + within(ray / rays),
                ))
            });
            seen.sum::<f32>() / (rays * rays) as f32
        });
        picture.blurred((height as f32 / 480.0).max(0.6))
    }

    fn needs_detail(&self, point: Vector, pitch: f32) -> bool {
        self.ball.is_some_and(|center| {
            let offset = point - center;
            let glint = self
                .light
                .map(|light| (light.normalize() + Vector::z()).normalize());
            (offset.norm() - self.radius).abs() < 2.0 * pitch
                || glint
                    .is_some_and(|at| (offset - at * self.radius).xy().norm() < 0.25 * self.radius)
        })
    }

    /// What the camera sees through a point of the plane z = 0.
    fn seen(&self, through: Vector) -> f32 {
        let camera = Vector::z() * self.dome.camera_distance_mm;
        let ray = (through - camera).normalize();
        let Some((point, normal)) = self.on_ball(camera, ray) else {
            return self.behind(camera, ray);
        };
        let mirrored = ray - 2.0 * ray.dot(&normal) * normal;
        STEEL_REFLECTANCE * (self.behind(point, mirrored) + self.glow(point, mirrored))
    }

    fn on_ball(&self, from: Vector, ray: Vector) -> Option<(Vector, Vector)> {
        let center = self.ball?;
        let along = (center - from).dot(&ray);
        let inside = self.radius.powi(2) - (from + along * ray - center).norm_squared();
        (inside > 0.0 && along > 0.0).then(|| {
            let point = from + (along - inside.sqrt()) * ray;
            (point, (point - center) / self.radius)
        })
    }

    /// The card, or what is behind it.
    fn behind(&self, from: Vector, ray: Vector) -> f32 {
        let point = from + ray * (-self.radius - from.z) / ray.z;
        let on_card = point.x.abs() < CARD_HALF_SIZE[0] && point.y.abs() < CARD_HALF_SIZE[1];
        if self.source == Emitter::Backdrop {
            return f32::from(ray.z < 0.0 && !on_card);
        }
        let Some(light) = self.light else {
            return if ray.z < 0.0 && on_card {
                CARD_REFLECTANCE
            } else {
                BACKDROP
            };
        };
        if ray.z >= 0.0 || !on_card {
            return BACKDROP * (light.z / self.dome.radius_mm).max(0.1);
        }
        let toward = (light - point).normalize();
        match self.on_ball(point, toward) {
            Some(_) => 0.0,
            None => CARD_REFLECTANCE * toward.z.max(0.0) * self.reach(point),
        }
    }

    /// The light itself, as bright as it must be to give what it does at that point.
    fn glow(&self, from: Vector, ray: Vector) -> f32 {
        self.light.map_or(0.0, |light| {
            let spread = 2.0 * LIGHT_SIGMA_MM.powi(2) / (light - from).norm_squared();
            let miss = ((light - from).normalize() - ray).norm_squared();
            self.reach(from) * (-miss / spread).exp() / spread
        })
    }

    fn reach(&self, point: Vector) -> f32 {
        match self.source {
            Emitter::Mount(mount) => mount.reach(point, self.dome),
            _ => 1.0,
        }
    }
}
