//! Equations 9 and 10: choosing lights one at a time.
//!
//! The next light is the one whose picture is farthest from the subspace of those already chosen,
//! over its distance from the harmonic plane. For many people, the quotients are averaged.

use indicatif::ProgressBar;
use nalgebra::DMatrix;
use rayon::prelude::*;

use crate::research::papers::baselines::unit_columns;
use crate::research::papers::yale_person::rendered;
use crate::research::papers::{PapersError, Result, best};
use vision::Direction;
use vision::matching::Subspace;
use vision::picture::Plane;
use vision::shape::{Shadows, Surface, hemisphere};

/// Two mounts cannot be nearer than this, in degrees.
const LEAST_APART: f32 = 3.0;
/// Distances under this are rounding error.
const TINY: f32 = 1e-3;

/// The paper's 200 directions.
pub(super) fn candidates() -> Vec<Direction> {
    hemisphere(200, 87.0)
}

/// A round patch of the dome.
#[derive(Clone, Copy, Debug)]
pub struct Region {
    pub center: Direction,
    pub degrees: f32,
}

/// What the technician asks for.
pub struct Brief {
    pub count: usize,
    pub kept: Vec<Direction>,
    /// No new light goes in these.
    pub avoided: Vec<Region>,
}

impl Brief {
    pub(super) fn allows(&self, light: Direction) -> bool {
        self.avoided
            .iter()
            .all(|region| light.degrees_to(region.center) > region.degrees)
            && self
                .kept
                .iter()
                .all(|&kept| light.degrees_to(kept) > LEAST_APART)
    }

    /// The kept lights, then the new ones in the order in which they were chosen.
    pub fn search(&self, people: &[Surface], progress: &ProgressBar) -> Result<Vec<Direction>> {
        let (kept, count) = (self.kept.len(), self.count);
        let free: Vec<_> = candidates()
            .into_iter()
            .filter(|&light| self.allows(light))
            .collect();
        let wanted = count
            .checked_sub(kept)
            .ok_or(PapersError::TooManyKept { kept, count })?;
        if free.len() < wanted {
            return Err(PapersError::NoRoom(free.len(), wanted));
        }
        let lights = [self.kept.clone(), free].concat();
        progress.set_length(people.len() as u64);
        let model = |surface| {
            let model = Renderings::new(surface, &lights);
            progress.inc(1);
            model
        };
        let mut models: Vec<Renderings> = people.par_iter().map(model).collect();

        let mut chosen = Vec::new();
        while chosen.len() < count {
            let merit = |light: usize| match chosen.contains(&light) {
                true => f32::MIN,
                false => models.iter().map(|model| model.quotient(light)).sum(),
            };
            let next = match chosen.len() {
                nth if nth < kept => nth,
                _ => best((0..lights.len()).map(merit)).unwrap_or_default(),
            };
            models.iter_mut().for_each(|model| model.take(next));
            chosen.push(next);
        }
        Ok(chosen.into_iter().map(|light| lights[light]).collect())
    }
}

/// One person's pictures under every light, each of length 1.
struct Renderings {
    /// The products of the pictures' parts outside the subspace chosen so far. These hold every
    /// distance that the search needs, in far less memory than the pictures.
    outside: DMatrix<f32>,
    from_harmonic_plane: Vec<f32>,
}

impl Renderings {
    fn new(surface: &Surface, lights: &[Direction]) -> Self {
        let pictures = rendered(surface, lights, Shadows::Cast);
        let plane = Subspace::spanning(&surface.harmonic_images().each_ref().map(Plane::values));
        let columns = unit_columns(&pictures);
        Self {
            outside: columns.transpose() * columns,
            from_harmonic_plane: pictures
                .iter()
                .map(|p| plane.distance(p.values()))
                .collect(),
        }
    }

    fn quotient(&self, light: usize) -> f32 {
        self.outside[(light, light)].max(0.0).sqrt() / self.from_harmonic_plane[light].max(TINY)
    }

    /// Adds a light's picture to the subspace: one step of Gram-Schmidt.
    fn take(&mut self, light: usize) {
        let along = self.outside.column(light).into_owned();
        if along[light] > TINY * TINY {
            self.outside.ger(-1.0 / along[light], &along, &along, 1.0);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use vision::generated::Head;

    fn search(brief: &Brief, people: &[Surface]) -> Result<Vec<Direction>> {
        brief.search(people, &ProgressBar::hidden())
    }

    fn people() -> Vec<Surface> {
        (0..2)
            .map(|seed| Head::generate(seed).face(0.2).surface())
            .collect()
    }

    #[test]
    fn each_light_is_the_one_that_equation_10_picks_when_worked_out_in_full() {
        let people = people();
        let found = search(
            &Brief {
                count: 4,
                kept: vec![],
                avoided: vec![],
            },
            &people,
        )
        .unwrap();
        let planes: Vec<_> = people.iter().map(Surface::harmonic_images).collect();
        let span = |pictures: &[Plane]| {
            Subspace::spanning(&pictures.iter().map(Plane::values).collect::<Vec<_>>())
        };
        for nth in 0..found.len() {
            let mut sums = vec![0.0; 200];
            for (person, plane) in people.iter().zip(&planes) {
                let (so_far, plane) = (
                    span(&rendered(person, &found[..nth], Shadows::Cast)),
                    span(plane),
                );
                for (sum, picture) in
                    sums.iter_mut()
                        .zip(rendered(person, &candidates(), Shadows::Cast))
                {
                    let gain = if nth == 0 {
                        1.0
                    } else {
                        so_far.distance(picture.values())
                    };
                    *sum += gain / plane.distance(picture.values());
                }
            }
            assert_eq!(
                found[nth],
                candidates()[best(sums.into_iter()).unwrap()],
                "light {nth}"
            );
        }
    }

    #[test]
    fn kept_lights_stay_and_new_ones_keep_out_of_avoided_regions() {
        let (left, kept) = (
            Direction::from_polar(90.0, 90.0),
            Direction::from_polar(60.0, 91.0),
        );
        let mut brief = Brief {
            count: 6,
            kept: vec![kept],
            avoided: vec![Region {
                center: left,
                degrees: 70.0,
            }],
        };
        let found = search(&brief, &people()).unwrap();
        assert_eq!((found.len(), found[0]), (6, kept));
        assert!(found[1..].iter().all(|light| light.degrees_to(left) > 70.0));

        brief.avoided[0].degrees = 180.0;
        assert!(matches!(
            search(&brief, &[]),
            Err(PapersError::NoRoom(0, 5))
        ));
    }
}
