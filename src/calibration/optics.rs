//! The geometry of a mirror ball: from a place in the picture to a light.

use nalgebra::Vector3;

use super::ball::Circle;
use super::glint::Glint;
use crate::rig::DomeSize;
use vision::Direction;
use vision::picture::Point;

/// Millimeters from the dome's center: x right, y up, z toward the camera.
pub type Place = Vector3<f32>;

/// The light that glints `at`, when the camera and the light are both far from the ball.
pub fn distant_light(ball: Circle, at: Point) -> Option<Direction> {
    let offset = (at - ball.center) / ball.radius;
    let normal = Place::new(
        offset.x,
        -offset.y,
        (1.0 - offset.norm_squared()).max(0.0).sqrt(),
    );
    Direction::from_vector(2.0 * normal.z * normal - Place::z())
}

/// A ball in the dome. There the camera and the lights are near, and taking them for distant
/// would put a side light about 3 degrees out. The ball's known size gives the picture's scale.
pub struct Optics {
    pub dome: DomeSize,
    pub ball: Place,
    pub radius: f32,
    middle: Point,
    /// Millimeters to a pixel, at the dome's center.
    pub pitch: f32,
}

impl Optics {
    pub fn new(circle: Circle, (width, height): (usize, usize), dome: DomeSize) -> Self {
        let (radius, distance) = (dome.ball_diameter_mm / 2.0, dome.camera_distance_mm);
        let mut optics = Self {
            dome,
            ball: Place::zeros(),
            radius,
            middle: Point::new(width as f32, height as f32) / 2.0,
            pitch: distance * (radius / distance).asin().tan() / circle.radius,
        };
        optics.ball = optics.place(circle.center, 0.0);
        optics
    }

    /// The picture's height at the dome's center, in millimeters.
    pub fn view_height(&self) -> f32 {
        2.0 * self.middle.y * self.pitch
    }

    /// What a pixel sees at depth `z`.
    pub fn place(&self, pixel: Point, z: f32) -> Place {
        let scale = self.pitch * (1.0 - z / self.dome.camera_distance_mm);
        let (right, up) = (pixel.x - self.middle.x, self.middle.y - pixel.y);
        Place::new(right * scale, up * scale, z)
    }

    pub fn lamp(&self, light: Direction) -> Place {
        light.vector() * self.dome.radius_mm
    }

    /// Follows the camera's ray off the ball, to where it meets the dome.
    pub fn light(&self, glint: &Glint) -> Option<Direction> {
        let point = self.on_ball(glint.at);
        let (ray, normal) = (
            (point - self.camera()).normalize(),
            (point - self.ball).normalize(),
        );
        let mirrored = ray - 2.0 * ray.dot(&normal) * normal;
        let along = -point.dot(&mirrored);
        let further =
            (self.dome.radius_mm.powi(2) - (point + along * mirrored).norm_squared()).sqrt();
        Direction::from_vector(point + (along + further) * mirrored)
    }

    /// The glint's energy as it would be at the dome's center. The glint itself is nearer to both
    /// the light and the camera, and a little to one side of the beam.
    pub fn energy_at_center(&self, glint: &Glint, light: Direction, falloff: [f32; 2]) -> f32 {
        let point = self.on_ball(glint.at);
        let sideways = (falloff[0] * point.x + falloff[1] * point.y) / self.view_height();
        let to_light = (self.lamp(light) - Place::z() * point.z).norm() / self.dome.radius_mm;
        let to_camera = (self.camera() - point).norm() / self.dome.camera_distance_mm;
        glint.energy * (to_light * to_camera).powi(2) * (-sideways).exp()
    }

    fn camera(&self) -> Place {
        Place::z() * self.dome.camera_distance_mm
    }

    fn on_ball(&self, pixel: Point) -> Place {
        let ray = (self.place(pixel, 0.0) - self.camera()).normalize();
        let nearest = self.camera() + ray * (self.ball - self.camera()).dot(&ray);
        let depth = self.radius.powi(2) - (nearest - self.ball).norm_squared();
        nearest - ray * depth.max(0.0).sqrt()
    }
}
