//! The first paper's Figure 7, error against the number of lights, and what a dead light costs.

use std::path::Path;

use indicatif::ProgressBar;
use rayon::prelude::*;
use serde::Serialize;

use super::methods::{LAST_TESTED_SUBSET, LAST_TRAINING_SUBSET};
use super::yale_person::{Answer, ask, enroll, questions, rendered};
use super::{Result, YalePerson, count};
use crate::research::Count;
use crate::research::MethodGallery;
use crate::research::plot;
use crate::research::plot::{Axis, Curve};
use crate::rig::{Channel, Rig};
use vision::matching::PaperMethod;
use vision::picture::Plane;
use vision::shape::Shadows;

/// The subspace matcher aligns every probe afresh for each set of lights, so it is asked only one
/// probe in this many. A person's probes are not a multiple of it, so all flashes take their turn.
pub const SAMPLING: usize = 7;

/// Enrollment under the rig's first few lights. Probes are subsets 1 to 4, as in the paper.
#[derive(Debug, Serialize)]
pub struct FirstLights {
    pub lights: usize,
    pub rendered_9pl_wrong: Count,
    #[serde(flatten)]
    pub errors: Errors,
}

/// Enrollment under all lights but one, or under all. Probes are all five subsets.
#[derive(Debug, Serialize)]
pub struct DeadLight {
    pub dead_light: Option<Channel>,
    #[serde(flatten)]
    pub errors: Errors,
}

#[derive(Debug, Serialize)]
pub struct Errors {
    pub real_9pl_wrong: Count,
    pub default_wrong: Count,
    /// At the rig's false-match rate: what an operator would notice.
    pub default_not_matched: Count,
}

pub struct Figure {
    pub first_lights: Vec<FirstLights>,
    pub dead_lights: Vec<DeadLight>,
}

impl Figure {
    pub fn measure(sitters: &[YalePerson], rig: &Rig, progress: &ProgressBar) -> Result<Self> {
        let lights = rig.directions();
        let all = questions(sitters, &[&lights]);
        let near: Vec<_> = all
            .iter()
            .copied()
            .filter(|q| q.flash.subset() <= LAST_TESTED_SUBSET)
            .collect();
        let sample = |asked: &[_]| asked.iter().copied().step_by(SAMPLING).collect::<Vec<_>>();
        progress.set_length(
            (2 * near.len() + all.len() + sample(&near).len() + sample(&all).len()) as u64,
        );

        let real = sitters
            .par_iter()
            .map(|s| s.sweep(&lights))
            .collect::<Result<Vec<_>>>()?;
        let render = |s: &YalePerson| {
            Ok(rendered(
                &s.surface(LAST_TRAINING_SUBSET)?,
                &lights,
                Shadows::Cast,
            ))
        };
        let drawn = sitters.par_iter().map(render).collect::<Result<Vec<_>>>()?;
        let answers = |method, sweeps: &[Vec<Plane>], choices: &[Vec<usize>], asked: &[_]| {
            let matchers = choices.iter().map(|chosen| matcher(method, sweeps, chosen));
            ask(&matchers.collect::<Vec<_>>(), asked, progress)
        };
        let errors = |choices: &[Vec<usize>], asked: &[_]| -> Result<Vec<Errors>> {
            let paper = answers(Some(PaperMethod::NinePoints), &real, choices, asked)?;
            let default = answers(None, &real, choices, &sample(asked))?;
            let of_choice = |nth| Errors {
                real_9pl_wrong: wrong(&paper, nth),
                default_wrong: wrong(&default, nth),
                default_not_matched: count(default.iter().map(|answers| answers[nth].not_matched)),
            };
            Ok((0..choices.len()).map(of_choice).collect())
        };

        let firsts: Vec<Vec<usize>> = (1..=lights.len())
            .map(|count| (0..count).collect())
            .collect();
        let from_shape = answers(Some(PaperMethod::NinePoints), &drawn, &firsts, &near)?;
        let first_lights = errors(&firsts, &near)?
            .into_iter()
            .enumerate()
            .map(|(nth, errors)| FirstLights {
                lights: nth + 1,
                rendered_9pl_wrong: wrong(&from_shape, nth),
                errors,
            });

        // A rig with one light has no enrollment left when that dies.
        let spared = rig.lights.iter().filter(|_| lights.len() > 1);
        let dead: Vec<_> = [None]
            .into_iter()
            .chain(spared.map(|light| Some(light.channel)))
            .collect();
        let alive = |&dead| {
            (0..lights.len())
                .filter(|&nth| Some(rig.lights[nth].channel) != dead)
                .collect()
        };
        let costs = errors(&dead.iter().map(alive).collect::<Vec<_>>(), &all)?;
        let dead_lights = dead
            .into_iter()
            .zip(costs)
            .map(|(dead_light, errors)| DeadLight { dead_light, errors });
        Ok(Self {
            first_lights: first_lights.collect(),
            dead_lights: dead_lights.collect(),
        })
    }

    pub fn plot(&self, path: &Path) -> Result<()> {
        let curve = |label: &str, wrong: fn(&FirstLights) -> Count| Curve {
            label: label.into(),
            points: self
                .first_lights
                .iter()
                .map(|row| (row.lights as f32, wrong(row).percent()))
                .collect(),
        };
        let curves = [
            curve("9PL, rendered", |row| row.rendered_9pl_wrong),
            curve("9PL, real", |row| row.errors.real_9pl_wrong),
            curve("ninelight's subspace", |row| row.errors.default_wrong),
        ];
        let worst = curves
            .iter()
            .flat_map(|curve| &curve.points)
            .map(|point| point.1)
            .fold(1.0, f32::max);
        let x = Axis {
            label: "Lights (dimension of the subspace)",
            range: 1.0..self.first_lights.len().max(2) as f32,
        };
        let y = Axis {
            label: "Wrong in subsets 1 to 4, %",
            range: 0.0..1.1 * worst,
        };
        Ok(plot::curves(
            path,
            "Error against dimension, on Yale B",
            x,
            y,
            &curves,
        )?)
    }
}

/// Enrolls everyone from the `chosen` pictures of their sweep.
fn matcher(
    method: Option<PaperMethod>,
    sweeps: &[Vec<Plane>],
    chosen: &[usize],
) -> MethodGallery<usize> {
    let part = |sweep: &Vec<Plane>| chosen.iter().map(|&light| sweep[light].clone()).collect();
    enroll(method, &sweeps.iter().map(part).collect::<Vec<_>>())
}

fn wrong(answers: &[Vec<Answer>], matcher: usize) -> Count {
    count(answers.iter().map(|answers| answers[matcher].wrong))
}
