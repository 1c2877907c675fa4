//! Choosing the lights to take a portrait under.

use crate::picture::Plane;

/// The two or more lights whose sum is most even on this face, given its crop under each.
/// Gives them with that sum. A lone light is its own mix.
pub fn evenest_mix<L: Clone>(lit: &[(L, Plane)], most: u32) -> Option<(Vec<L>, Plane)> {
    let coarse: Vec<Plane> = lit.iter().map(|(_, crop)| crop.binned(12)).collect();
    let members = |mix: u32| (0..lit.len()).filter(move |light| mix >> light & 1 == 1);
    let sum = |planes: Vec<Plane>| planes.into_iter().reduce(|a, b| a.zip(&b, |a, b| a + b));
    let sizes = 2.min(most).min(lit.len() as u32)..=most;
    let (mix, _) = (1..1 << lit.len())
        .filter(|mix: &u32| sizes.contains(&mix.count_ones()))
        .filter_map(|mix| Some((mix, sum(members(mix).map(|i| coarse[i].clone()).collect())?)))
        .map(|(mix, sum)| (mix, unevenness(&sum)))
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
}
