//! Where a light is, seen from the face.

use nalgebra::Vector3;
use serde::{Serialize, Serializer};

/// A unit vector: x to the picture's right, y up, z toward the camera.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Direction(Vector3<f32>);

impl Direction {
    /// Along the camera's axis.
    pub const FRONTAL: Self = Self(Vector3::new(0.0, 0.0, 1.0));

    /// `polar` is degrees from the camera's axis. `around` is degrees from straight up,
    /// counter-clockwise as the camera sees it, so 90 is the picture's left.
    pub fn from_polar(polar: f32, around: f32) -> Self {
        let (off_axis, z) = polar.to_radians().sin_cos();
        let (left, up) = around.to_radians().sin_cos();
        Self(Vector3::new(-off_axis * left, off_axis * up, z))
    }

    /// The direction of a vector of any length, unless it has none.
    pub fn from_vector(vector: Vector3<f32>) -> Option<Self> {
        // Scaled first, so that squaring a huge or tiny vector stays in range.
        let unit = (vector / vector.amax()).normalize();
        unit.iter().all(|c| c.is_finite()).then_some(Self(unit))
    }

    pub fn vector(self) -> Vector3<f32> {
        self.0
    }

    /// Degrees from the camera's axis, 0 to 180.
    pub fn polar(self) -> f32 {
        self.degrees_to(Self::FRONTAL)
    }

    /// Degrees from straight up, -180 to 180; 0 on the axis itself.
    pub fn around(self) -> f32 {
        if self.0.xy().norm() < 1e-6 {
            return 0.0;
        }
        (-self.0.x).atan2(self.0.y).to_degrees()
    }

    pub fn degrees_to(self, other: Self) -> f32 {
        // Unlike an arccosine, this stays accurate for small angles.
        let sine = self.0.cross(&other.0).norm();
        sine.atan2(self.0.dot(&other.0)).to_degrees()
    }
}

/// In JSON, a direction is `[x, y, z]`.
impl Serialize for Direction {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        [self.0.x, self.0.y, self.0.z].serialize(serializer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn around_starts_straight_up_and_turns_to_the_pictures_left() {
        for (around, expected) in [(0.0, Vector3::y()), (90.0, -Vector3::x())] {
            assert!((Direction::from_polar(90.0, around).vector() - expected).norm() < 1e-6);
        }
    }

    #[test]
    fn angles_come_back() {
        let direction = Direction::from_polar(85.0, -137.0);
        assert!((direction.polar() - 85.0).abs() < 1e-3);
        assert!((direction.around() + 137.0).abs() < 1e-3);
    }

    #[test]
    fn only_a_vector_with_a_length_has_a_direction() {
        for z in [1e-30, 7.0, 1e30] {
            let direction = Direction::from_vector(Vector3::z() * z);
            assert_eq!(direction, Some(Direction::FRONTAL));
        }
        for z in [0.0, f32::NAN, f32::INFINITY] {
            assert_eq!(Direction::from_vector(Vector3::new(0.0, 0.0, z)), None);
        }
    }
}
