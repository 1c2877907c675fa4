//! The first paper's search for light directions, and judging what it finds.

mod polar;
mod score;
mod search;

use serde::Serialize;

pub use polar::plot;
pub use score::{Score, score_on_heads, score_on_sitters};
pub use search::{Brief, Region};

use crate::rig::Rig;
use vision::Direction;
use vision::generated::Head;
use vision::shape::Surface;

/// How many people the paper designs from.
pub const PEOPLE: usize = 10;
/// The paper calls a light inner if it is within this many degrees of the camera's axis.
const INNER: f32 = 65.0;

/// A generated person's true shape, at the size at which faces are compared.
pub fn generated(seed: u64) -> Surface {
    Head::generate(seed).face(0.5).surface()
}

/// Lights counted as the paper describes its own: frontal first, two or three inner, and the rest
/// at the sides rather than above or below.
#[derive(Debug, PartialEq, Serialize)]
pub struct Pattern {
    pub first_polar: f32,
    /// The others, by where they are.
    pub inner: usize,
    pub sides: usize,
    pub above_or_below: usize,
    /// The mean angle from each light to the nearest of the paper's nine.
    pub degrees_from_paper: f32,
}

impl Pattern {
    /// The lights are in the order in which they were chosen.
    pub fn of(lights: &[Direction]) -> Self {
        let paper = Rig::built_in().directions();
        let to_paper = |light: &Direction| {
            paper
                .iter()
                .map(|&p| light.degrees_to(p))
                .fold(180.0, f32::min)
        };
        let (inner, outer): (Vec<Direction>, Vec<_>) =
            lights[1..].iter().partition(|light| light.polar() <= INNER);
        let sides = outer
            .iter()
            .filter(|light| light.vector().x.abs() > light.vector().y.abs())
            .count();
        Self {
            first_polar: lights[0].polar(),
            inner: inner.len(),
            sides,
            above_or_below: outer.len() - sides,
            degrees_from_paper: lights.iter().map(to_paper).sum::<f32>() / lights.len() as f32,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_papers_own_list_has_one_inner_light_and_three_at_the_sides() {
        let expected = Pattern {
            first_polar: 0.0,
            inner: 1,
            sides: 3,
            above_or_below: 4,
            degrees_from_paper: 0.0,
        };
        assert_eq!(Pattern::of(&Rig::built_in().directions()), expected);
    }
}
