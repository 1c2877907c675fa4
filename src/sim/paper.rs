//! A sheet of paper or glass under one of the dome's lights, from its geometry: a creased cylinder
//! with Lambertian ink under a Blinn-Phong gloss, lit and seen from nearby points.

use nalgebra::Vector3;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use crate::rig::DomeSize;
use vision::Direction;
use vision::picture::Plane;

/// What a varnish reflects at normal incidence.
const FRESNEL: f32 = 0.04;
const CREASES: usize = 12;
/// The most by which a crease tilts the sheet on either side of it.
const CREASE_SLOPE: f32 = 0.2;

#[derive(Clone, Copy, Debug)]
pub struct Paper {
    /// Of its bend, in mm: positive bulges toward the camera, and infinite is flat.
    pub radius: f32,
    /// Degrees that the line along which it is straight leans from upright.
    pub lean: f32,
    /// The gloss's exponent, if it has one: 20 is satin, and 2,000 nearly a mirror.
    pub gloss: Option<f32>,
    /// The seed of its creases, if it was crumpled and smoothed out again.
    pub crumpled: Option<u64>,
}

impl Paper {
    pub const MATTE: Self = Self {
        radius: f32::INFINITY,
        lean: 0.0,
        gloss: None,
        crumpled: None,
    };
    /// Bent as if around a head.
    pub const CURVED: Self = Self {
        radius: 120.0,
        ..Self::MATTE
    };
    pub const GLOSSY: Self = Self {
        radius: 250.0,
        lean: 25.0,
        gloss: Some(200.0),
        crumpled: None,
    };
    pub const CRUMPLED: Self = Self {
        crumpled: Some(1),
        ..Self::MATTE
    };
    pub const GLASS: Self = Self {
        gloss: Some(2000.0),
        ..Self::MATTE
    };

    /// For each crease, the direction across it, its mm from the middle, and its slope.
    fn creases(&self) -> Vec<(Vector3<f32>, f32, f32)> {
        let Some(mut random) = self.crumpled.map(Pcg32::seed_from_u64) else {
            return Vec::new();
        };
        let mut about = |most: f32| random.random_range(-most..most);
        let crease = |_| {
            let (sin, cos) = about(std::f32::consts::PI).sin_cos();
            (
                Vector3::new(cos, sin, 0.0),
                about(55.0),
                about(CREASE_SLOPE),
            )
        };
        (0..CREASES).map(crease).collect()
    }

    /// For each pixel, the factor on the ink's reflectance, and the gloss. `None` is the room's light.
    pub fn lit(
        &self,
        light: Option<Direction>,
        (width, height): (usize, usize),
        mm_a_pixel: f32,
        dome: DomeSize,
    ) -> (Plane, Plane) {
        let Some(light) = light else {
            return (
                Plane::filled(width, height, 1.0),
                Plane::filled(width, height, 0.0),
            );
        };
        let (lamp, camera) = (
            light.vector() * dome.radius_mm,
            Vector3::z() * dome.camera_distance_mm,
        );
        let (sin, cos) = self.lean.to_radians().sin_cos();
        let across = Vector3::new(cos, sin, 0.0);
        let creases = self.creases();
        let at = |x: usize, y: usize| {
            let flat = Vector3::new(
                x as f32 + 0.5 - width as f32 / 2.0,
                height as f32 / 2.0 - y as f32 - 0.5,
                0.0,
            ) * mm_a_pixel;
            let slope = (flat.dot(&across) / self.radius).clamp(-0.95, 0.95);
            let normal = across * slope + Vector3::z() * (1.0 - slope * slope).sqrt();
            let tilt = |&(across, at, slope): &(Vector3<f32>, f32, f32)| {
                across * slope * (flat.dot(&across) - at).clamp(-1.0, 1.0)
            };
            let normal = (normal + creases.iter().map(tilt).sum::<Vector3<f32>>()).normalize();
            let point = flat - Vector3::z() * (slope * flat.dot(&across) / 2.0);
            let (to_lamp, to_camera) = ((lamp - point).normalize(), (camera - point).normalize());
            let diffuse = normal.dot(&to_lamp).max(0.0);
            let alignment = normal.dot(&(to_lamp + to_camera).normalize()).max(0.0);
            let gloss = self.gloss.map_or(0.0, |power| {
                FRESNEL * (power + 8.0) / 8.0 * alignment.powf(power)
            });
            (diffuse, diffuse * gloss)
        };
        let (diffuse, gloss) = (0..width * height)
            .map(|pixel| at(pixel % width, pixel / width))
            .unzip();
        (
            Plane::new(width, height, diffuse),
            Plane::new(width, height, gloss),
        )
    }
}
