//! Choosing the lights to take a portrait under.

use crate::picture::Plane;

/// Window units in a cell of the coarse face that mixes are judged on.
const CELL: usize = 12;
/// The eyes' brightness, as a share of the face's, past which more is a reflection and no gain.
const BRIGHT_EYES: f32 = 0.8;

/// Up to `most` lights whose sum is even on this face and reaches both eyes, given its crop under
/// each. Gives them with that sum.
pub fn evenest_mix<L: Clone>(lit: &[(L, Plane)], most: u32) -> Option<(Vec<L>, Plane)> {
    let coarse: Vec<Plane> = lit.iter().map(|(_, crop)| crop.binned(CELL)).collect();
    let members = |mix: u32| (0..lit.len()).filter(move |light| mix >> light & 1 == 1);
    let sum = |planes: Vec<Plane>| planes.into_iter().reduce(|a, b| a.zip(&b, |a, b| a + b));
    let (mix, _) = (1..1 << lit.len())
        .filter(|mix: &u32| mix.count_ones() <= most)
        .filter_map(|mix| Some((mix, sum(members(mix).map(|i| coarse[i].clone()).collect())?)))
        .map(|(mix, sum)| (mix, unevenness(&sum) - eye_light(&sum).min(BRIGHT_EYES)))
        .min_by(|a, b| a.1.total_cmp(&b.1))?;
    let (channels, crops) = members(mix).map(|light| lit[light].clone()).unzip();
    Some((channels, sum(crops)?))
}

/// The spread of brightness over the face, plus the difference between its two sides.
fn unevenness(face: &Plane) -> f32 {
    let mean = face.mean();
    let spread = face.map(|value| (value - mean).powi(2)).mean().sqrt();
    let lopsided = Plane::from_fn(face.width(), face.height(), |x, y| {
        (face.at(x, y) - face.at(face.width() - 1 - x, y)).abs()
    });
    (spread + lopsided.mean()) / mean.max(1e-6)
}

/// The darker eye's brightness, as a share of the face's.
fn eye_light(face: &Plane) -> f32 {
    let eye = |left: usize| Plane::from_fn(4, 2, |x, y| face.at(left + x, 3 + y)).mean();
    eye(1).min(eye(9)) / face.mean().max(1e-6)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lights_from_opposite_sides_are_mixed_and_a_lopsided_one_is_left_out() {
        let ramp = |from: f32, to: f32| {
            Plane::from_fn(168, 192, |x, _| from + (to - from) * x as f32 / 167.0)
        };
        let crops = [ramp(1.0, 0.0), ramp(3.0, 0.5), ramp(0.0, 1.0)];
        let lit: Vec<_> = (1..).zip(crops).collect();
        let (mix, sum) = evenest_mix(&lit, 4).unwrap();
        assert_eq!(mix, [lit[0].0, lit[2].0]);
        assert!((sum.mean() - 1.0).abs() < 1e-4);
    }

    #[test]
    fn a_light_that_evens_the_face_and_leaves_the_eyes_in_shadow_is_left_out() {
        let face = |eyes: f32, edge: f32| {
            Plane::from_fn(168, 192, |x, y| match (x.min(167 - x), y) {
                (12..60, 36..60) => eyes,
                (..24, _) => edge,
                _ => 1.0,
            })
        };
        let lit = [("frontal", face(0.7, 0.6)), ("high", face(0.1, 1.4))];
        assert_eq!(evenest_mix(&lit, 3).unwrap().0, ["frontal"]);
    }
}
