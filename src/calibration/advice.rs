//! Whether a light's mount must move, and how. `calibrate` and `doctor` both ask here.

use crate::rig::{DomeSize, Light, Rig};
use vision::Direction;

/// A mount this near to a place is in it: 33 mm at the usual radius, and twice the error seen on
/// real mirror balls.
pub const IN_PLACE_DEGREES: f32 = 2.5;
/// A saved calibration accepts a mount this far from its place.
pub const MOUNT_TOLERANCE_DEGREES: f32 = 12.0;
/// The frontal light cannot be where the lens is, so it sits beside it.
const BESIDE_THE_LENS_DEGREES: f32 = 6.0;
const ROUNDED_TO_MM: f32 = 5.0;

/// `None` for a mount that is in its place, or near it and where the saved calibration has it.
pub fn for_mount(light: &Light, seen: Direction, rig: &Rig) -> Option<String> {
    let calibrated = rig.measured(light.channel).and_then(|m| m.direction());
    let accepted = calibrated.is_some_and(|saved| seen.degrees_to(saved) <= IN_PLACE_DEGREES)
        && seen.degrees_to(light.direction) <= MOUNT_TOLERANCE_DEGREES;
    how_to_move(seen, light.direction, rig.dome).filter(|_| !accepted)
}

/// Like "35 mm up, 10 mm left", longest first; `None` for a mount that is in its place.
/// The words are the sitter's, who faces forward to the camera.
fn how_to_move(measured: Direction, intended: Direction, dome: DomeSize) -> Option<String> {
    let allowed = match intended.polar() < IN_PLACE_DEGREES {
        true => BESIDE_THE_LENS_DEGREES,
        false => IN_PLACE_DEGREES,
    };
    let mm = (intended.vector() - measured.vector()) * dome.radius_mm;
    let mut legs = [
        (mm.y, "up", "down"),
        (mm.x, "left", "right"),
        (mm.z, "forward", "back"),
    ];
    legs.sort_by(|a, b| b.0.abs().total_cmp(&a.0.abs()));
    let legs = legs.into_iter().filter_map(|(mm, positive, negative)| {
        let rounded = (mm.abs() / ROUNDED_TO_MM).round() * ROUNDED_TO_MM;
        (rounded > 0.0).then(|| {
            format!(
                "{rounded} mm {}",
                if mm > 0.0 { positive } else { negative }
            )
        })
    });
    let legs: Vec<_> = legs.collect();
    (measured.degrees_to(intended) > allowed && !legs.is_empty()).then(|| legs.join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn advice(measured: (f32, f32), intended: (f32, f32)) -> Option<String> {
        let [measured, intended] = [measured, intended].map(|(p, a)| Direction::from_polar(p, a));
        how_to_move(measured, intended, DomeSize::default())
    }

    #[test]
    fn the_move_leads_from_the_measured_place_to_the_intended_one() {
        assert_eq!(advice((90.0, 92.7), (90.0, 90.0)).unwrap(), "35 mm up");
        // The picture's left is the sitter's right.
        assert_eq!(
            advice((60.0, 90.0), (70.0, 90.0)).unwrap(),
            "120 mm back, 55 mm right"
        );
    }

    #[test]
    fn a_mount_in_place_or_beside_the_lens_stays() {
        assert_eq!(advice((68.5, 90.0), (68.0, 90.0)), None);
        assert_eq!(advice((4.6, 0.0), (0.0, 0.0)), None);
        assert!(
            advice((9.0, 0.0), (0.0, 0.0))
                .unwrap()
                .starts_with("115 mm down")
        );
    }
}
