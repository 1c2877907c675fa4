//! Reading the gray card: how a light falls off across the place where a face will be.

use nalgebra::{Matrix3, Vector3};

use super::optics::{Optics, Place};
use super::statistics::median;
use vision::Direction;
use vision::picture::{Plane, Point};

pub const REFLECTANCE: f32 = 0.18;
/// The card is read out to this far from the ball's center, so it must be 200 mm each way.
const READ_MM: f32 = 85.0;
/// Keeps clear of the ball's edge and of its shadow's soft one.
const CLEARANCE_MM: f32 = 8.0;
/// A light that meets the card at a cosine under this shows mostly the card's own unevenness.
const GRAZING: f32 = 0.05;
/// The card is read in cells, this many to the picture's height.
const CELLS: usize = 60;

pub struct CardReading {
    /// The change in log brightness over one picture height, to the right and upward.
    pub falloff: [f32; 2],
    /// How bright the card would be if it faced the light; `None` if the light only grazes it.
    pub level: Option<f32>,
}

/// Reads a linear picture of the card under one light, less the ambient light.
pub fn read(picture: &Plane, optics: &Optics, light: Direction) -> CardReading {
    let lamp = optics.lamp(light);
    let (mut normal, mut moment) = (Matrix3::zeros(), Vector3::zeros());
    let mut count = 0;
    for (place, value) in cells(picture, optics) {
        let (toward, distance) = ((lamp - place).normalize(), (lamp - place).norm());
        let to_ball = optics.ball - place;
        let shaded = to_ball.cross(&toward).norm() < optics.radius + CLEARANCE_MM
            && to_ball.dot(&toward) > 0.0;
        if !shaded && toward.z > GRAZING && value > 0.0 {
            // What is left once distance and slant are taken out is the beam's own unevenness.
            let beam = value * (distance / optics.dome.radius_mm).powi(2) / toward.z;
            let row = (place.xy() / optics.view_height()).push(1.0);
            normal += row * row.transpose();
            moment += row * beam.ln();
            count += 1;
        }
    }
    let beam = normal
        .try_inverse()
        .filter(|_| count >= 100)
        .map(|inverse| inverse * moment);
    let by_distance = 2.0 * light.vector().xy() * optics.view_height() / optics.dome.radius_mm;
    CardReading {
        falloff: (by_distance + beam.unwrap_or_default().xy()).into(),
        level: beam.map(|beam| beam.z.exp()),
    }
}

/// The card's usual brightness in a picture.
pub fn level(picture: &Plane, optics: &Optics) -> f32 {
    median(cells(picture, optics).into_iter().map(|cell| cell.1)).unwrap_or(0.0)
}

fn cells(picture: &Plane, optics: &Optics) -> Vec<(Place, f32)> {
    let size = (picture.height() / CELLS).max(1);
    let small = picture.binned(size);
    let cells = small
        .values()
        .iter()
        .enumerate()
        .filter_map(|(index, &value)| {
            let middle = |cell: usize| (cell as f32 + 0.5) * size as f32;
            let pixel = Point::new(middle(index % small.width()), middle(index / small.width()));
            let place = optics.place(pixel, -optics.radius);
            let out = (place.x - optics.ball.x).hypot(place.y - optics.ball.y);
            (optics.radius + CLEARANCE_MM..READ_MM)
                .contains(&out)
                .then_some((place, value))
        });
    cells.collect()
}
