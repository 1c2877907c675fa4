//! What a set of lights can tell, from their directions alone.

use nalgebra::{Matrix2, Vector2};

use super::Unchecked;
use crate::Direction;

/// Three lights fit any slope, and it takes a fourth to show that a gloss is none.
pub const LEAST_LIGHTS: usize = 4;
/// Degrees from the camera's axis. A light farther back reaches too little of a face.
const MOST_POLAR: f32 = 100.0;
/// Under this [`spread`], a glossy sheet and a face begin to score alike.
const LEAST_SPREAD: f32 = 0.65;
/// The same along the direction in which the lights differ least.
const LEAST_BREADTH: f32 = 0.25;

/// Whether these lights can tell a face from a sheet.
pub fn can_tell(lights: &[Direction]) -> Result<(), Unchecked> {
    let lights: Vec<Direction> = lights.iter().copied().filter(|&l| is_ahead(l)).collect();
    if lights.len() < LEAST_LIGHTS {
        return Err(Unchecked::FewLights);
    }
    let narrowest = scatter(&offsets(&lights)).symmetric_eigenvalues().min();
    match spread(&lights) >= LEAST_SPREAD && narrowest >= LEAST_BREADTH.powi(2) {
        true => Ok(()),
        false => Err(Unchecked::CloseLights),
    }
}

/// Each light that does not show makes the order easier to guess, so two in three must.
pub fn are_enough(shown: usize, lit: usize) -> Result<(), Unchecked> {
    (3 * shown >= 2 * lit)
        .then_some(())
        .ok_or(Unchecked::DarkLights)
}

/// Up to `count` of the lights, as far from `steady` and from each other as they can be.
pub fn farthest_apart(lights: &[Direction], steady: Direction, count: usize) -> Vec<usize> {
    let mut chosen: Vec<usize> = Vec::new();
    for _ in 0..count {
        let room = |&nth: &usize| {
            let others = chosen.iter().map(|&other| lights[other]).chain([steady]);
            (others.map(|other| other.degrees_to(lights[nth]))).fold(f32::MAX, f32::min)
        };
        let free = (0..lights.len()).filter(|nth| is_ahead(lights[*nth]) && !chosen.contains(nth));
        let next = free.max_by(|a, b| room(a).total_cmp(&room(b)));
        chosen.extend(next);
    }
    chosen
}

pub(super) fn is_ahead(light: Direction) -> bool {
    light.polar() <= MOST_POLAR
}

/// The root of the lights' summed squared distances from their middle, as the camera sees them.
/// The evidence of a slope grows with it.
pub(super) fn spread(lights: &[Direction]) -> f32 {
    scatter(&offsets(lights)).trace().sqrt()
}

/// What each light's picture adds to the slope across and the slope up, so that both count alike
/// however the lights are placed. The lights must pass [`can_tell`].
pub(super) fn slope_weights(lights: &[Direction]) -> Vec<Vector2<f32>> {
    let offsets = offsets(lights);
    let mut whitening = scatter(&offsets).symmetric_eigen();
    whitening.eigenvalues = whitening.eigenvalues.map(|power| power.sqrt().recip());
    let whitening = whitening.recompose();
    offsets.iter().map(|offset| whitening * offset).collect()
}

fn offsets(lights: &[Direction]) -> Vec<Vector2<f32>> {
    let seen = lights.iter().map(|light| light.vector().xy());
    let middle = seen.clone().sum::<Vector2<f32>>() / lights.len() as f32;
    seen.map(|light| light - middle).collect()
}

fn scatter(offsets: &[Vector2<f32>]) -> Matrix2<f32> {
    offsets.iter().map(|one| one * one.transpose()).sum()
}
