//! Presentation attack detection: telling a face from a print, a screen or a replay. No I/O.
//!
//! Where a surface slopes toward a light, it gets brighter. So pictures under known lights give its
//! slopes, and those are compared with what a typical face would give under the very same lights. A
//! sheet has none, or has them in other places than a nose and two eye sockets. A replay has them,
//! but only once its pictures are put in another order. A sculpted mask would pass.

mod lights;
mod order;
mod shading;
#[cfg(test)]
mod tests;
mod typical_face;
mod verdict;

pub use lights::{LEAST_LIGHTS, are_enough, can_tell, farthest_apart};
pub use verdict::{Attack, Liveness, Unchecked};

use crate::Direction;
use crate::picture::Plane;
use shading::{Slopes, edges, shading};
use typical_face::{CELL, TypicalFace};

/// The likeness that a face needs is the first, plus the second over the lights' spread. Under
/// close lights a face's shading is faint, and a sheet's gloss or creases count for more.
const LEAST_LIKENESS: (f32, f32) = (0.30, 0.065);
/// The likeness that the shadows' edges need is the first times the spread, up to the second. A
/// grazing light makes much of a crease, but only a nose casts its shadow in the right place.
const LEAST_EDGE_LIKENESS: (f32, f32) = (0.1, 0.27);
/// A light is dark if it adds less than this share of what the others lead one to expect.
const DARK: f32 = 0.12;
/// Pictures that differ by less than this share of their level did not answer the lights.
const NO_ANSWER: f32 = 0.02;

/// Face windows of one sitting, aligned and near to linear in light, each with its own light.
#[derive(Clone, Copy)]
pub struct Responses<'a> {
    pub pictures: &'a [(Direction, Plane)],
    /// The first picture's light stayed on in all the others.
    pub first_stays_on: bool,
}

#[derive(Clone)]
pub struct Examination {
    pub liveness: Liveness,
    /// How like a face's the slopes are, up to 0.71, if they could be measured.
    pub likeness: Option<f32>,
    /// Those slopes as a gray face window, lit from the side. A sheet's is blank.
    pub relief: Option<Plane>,
}

impl From<Liveness> for Examination {
    fn from(liveness: Liveness) -> Self {
        Self {
            liveness,
            likeness: None,
            relief: None,
        }
    }
}

/// Whether a face window shines by itself: much of it is as bright with a light off as on. Beside
/// a dark picture the glass's own faint answer counts for more, but glass also mirrors the light in
/// one spot, where skin spreads it.
pub fn shines_by_itself(lit: &Plane, unlit: &Plane) -> bool {
    /// The shares of the brightness that the light must add, without such a spot and with one.
    const LEAST_ADDED: [f32; 2] = [0.15, 0.6];
    /// How many times brighter than the rest that spot is.
    const MIRRORED: f32 = 15.0;
    let lit = lit.binned(CELL);
    let added = lit.zip(&unlit.binned(CELL), |lit, unlit| lit - unlit);
    let mirrors = added.quantile(0.98) > MIRRORED * added.quantile(0.25);
    let share = added.zip(&lit, |added, lit| added / lit.max(1e-6));
    share.quantile(0.15) < LEAST_ADDED[usize::from(mirrors)]
}

impl Responses<'_> {
    pub fn examine(self) -> Examination {
        self.examine_if_possible()
            .unwrap_or_else(|why| Liveness::NotChecked(why).into())
    }

    fn examine_if_possible(self) -> Result<Examination, Unchecked> {
        let ahead = (self.pictures.iter()).filter(|(light, _)| lights::is_ahead(*light));
        let all = Cells {
            lights: ahead.clone().map(|(light, _)| *light).collect(),
            pictures: ahead.map(|(_, picture)| picture.binned(CELL)).collect(),
            first_stays_on: self.first_stays_on,
        };
        can_tell(&all.lights)?;
        if all.are_alike() {
            return Ok(Liveness::Failed(Attack::Screen).into());
        }
        let lit = all.without_dark();
        can_tell(&lit.lights).map_err(|_| Unchecked::DarkLights)?;
        let mut examination = lit.examine();
        let enough = are_enough(lit.lights.len(), all.lights.len());
        if let (Liveness::Passed, Err(why)) = (examination.liveness, enough) {
            examination.liveness = Liveness::NotChecked(why);
        }
        Ok(examination)
    }
}

/// [`Responses`], in cells.
struct Cells {
    lights: Vec<Direction>,
    pictures: Vec<Plane>,
    first_stays_on: bool,
}

impl Cells {
    fn are_alike(&self) -> bool {
        let first = &self.pictures[0];
        let change = |other: &Plane| first.zip(other, |a, b| (a - b).abs()).quantile(0.5);
        let most = self.pictures.iter().map(change).fold(0.0, f32::max);
        most < NO_ANSWER * first.quantile(0.5)
    }

    /// A dead or shadowed light says nothing of the face.
    fn without_dark(&self) -> Self {
        let is_added = |nth: usize| self.first_stays_on && nth > 0;
        let strength = |nth: usize| {
            let picture = &self.pictures[nth];
            let own = match is_added(nth) {
                true => picture.zip(&self.pictures[0], |both, first| both - first),
                false => picture.clone(),
            };
            own.quantile(0.9) / TypicalFace::all()[0].lit(self.lights[nth]).quantile(0.9)
        };
        let strengths = Plane::from_fn(self.lights.len(), 1, |nth, _| strength(nth));
        let least = DARK * strengths.quantile(0.6).max(0.0);
        let kept = (0..self.lights.len())
            .filter(|&nth| strengths.at(nth, 0) > least || (self.first_stays_on && nth == 0));
        Self {
            lights: kept.clone().map(|nth| self.lights[nth]).collect(),
            pictures: kept.map(|nth| self.pictures[nth].clone()).collect(),
            first_stays_on: self.first_stays_on,
        }
    }

    fn expected_of(&self, face: &TypicalFace) -> Vec<Plane> {
        let mut lit: Vec<Plane> = self.lights.iter().map(|&light| face.lit(light)).collect();
        if let (true, [first, others @ ..]) = (self.first_stays_on, &mut lit[..]) {
            for other in others {
                *other = other.zip(first, |a, b| a + b);
            }
        }
        shading(&lit)
    }

    fn examine(&self) -> Examination {
        let weights = lights::slope_weights(&self.lights);
        let slopes = |shading: &[Plane]| Slopes::of(shading, &weights);
        let faces = TypicalFace::all().iter();
        let expected: Vec<Vec<Plane>> = faces.map(|face| self.expected_of(face)).collect();
        let details: Vec<Slopes> = expected.iter().map(|one| slopes(one).detail()).collect();
        let likeness_of = |shading: &[Plane]| {
            let seen = slopes(shading).detail();
            let each = details.iter().map(|face| seen.likeness(face));
            each.fold(-1.0, f32::max)
        };
        let shadows: Vec<Vec<Plane>> = expected.iter().map(|one| edges(one)).collect();
        let spread = lights::spread(&self.lights);
        let is_face = |shading: &[Plane]| {
            let least = (LEAST_EDGE_LIKENESS.0 * spread).min(LEAST_EDGE_LIKENESS.1);
            let seen = edges(shading);
            likeness_of(shading) >= LEAST_LIKENESS.0 + LEAST_LIKENESS.1 / spread
                && (shadows.iter()).any(|face| shading::likeness(&seen, face) >= least)
        };

        let seen = shading(&self.pictures);
        let in_order =
            |order: Vec<usize>| Vec::from_iter(order.iter().map(|&nth| seen[nth].clone()));
        let liveness = match order::better_order(&seen, &expected[0], &self.lights).map(in_order) {
            None if is_face(&seen) => Liveness::Passed,
            Some(reordered) if is_face(&reordered) => Liveness::Failed(Attack::Replay),
            _ => Liveness::Failed(Attack::Print),
        };
        Examination {
            liveness,
            likeness: Some(likeness_of(&seen)),
            relief: Some(slopes(&seen).side_lit(&slopes(&expected[0]))),
        }
    }
}
