//! Scoring sets of lights by the paper's own method, on people whom the search did not see.

use indicatif::ProgressBar;
use rayon::prelude::*;
use serde::Serialize;

use crate::research::Count;
use crate::research::papers::yale_person::{halved, questions};
use crate::research::papers::{Result, YalePerson, best, count};
use vision::Direction;
use vision::generated::{Bust, Head};
use vision::matching::{PaperMethod, PaperModel};
use vision::picture::Plane;
use vision::shape::hemisphere;

/// Past any seed that a design can be asked to use.
const FIRST_UNUSED_SEED: u64 = 1 << 32;
const UNUSED_HEADS: u64 = 20;
/// As many as Yale B has flashes, and none of them a candidate.
const PROBE_LIGHTS: usize = 64;

#[derive(Debug, Serialize)]
pub struct Score {
    pub people: usize,
    pub wrong: Count,
    /// The mean distance from a probe of length 1 to its own person's subspace.
    pub mean_distance: f32,
}

/// On generated heads, with their sheen, under lights all over the hemisphere.
pub fn score_on_heads(rigs: [&[Direction]; 2], progress: &ProgressBar) -> [Score; 2] {
    let seeds = FIRST_UNUSED_SEED..FIRST_UNUSED_SEED + UNUSED_HEADS;
    let faces: Vec<Bust> = seeds.map(|seed| Head::generate(seed).face(0.5)).collect();
    let lit = |face: &Bust, lights: &[Direction]| {
        lights
            .iter()
            .map(|&light| face.gray(light))
            .collect::<Vec<_>>()
    };
    let lights = hemisphere(PROBE_LIGHTS + 1, 85.0).split_off(1);
    let of_person = |(person, face)| {
        lit(face, &lights)
            .into_iter()
            .map(move |probe| (person, probe))
    };
    let probes: Vec<_> = faces.iter().enumerate().flat_map(of_person).collect();
    progress.set_length(2 * probes.len() as u64);
    rigs.map(|rig| {
        score(
            &faces.iter().map(|face| lit(face, rig)).collect::<Vec<_>>(),
            &probes,
            progress,
        )
    })
}

/// On real pictures. The flashes nearest the lights enroll, and neither rig's are probes.
pub fn score_on_sitters(
    sitters: &[YalePerson],
    rigs: [&[Direction]; 2],
    progress: &ProgressBar,
) -> Result<[Score; 2]> {
    let probes = questions(sitters, &rigs).into_par_iter();
    let probes = probes.map(|question| Ok((question.person, halved(&question.flash.picture()?))));
    let probes: Vec<_> = probes.collect::<Result<_>>()?;
    progress.set_length(2 * probes.len() as u64);
    let scored = |rig| -> Result<Score> {
        let sweeps: Vec<_> = sitters
            .iter()
            .map(|sitter| sitter.sweep(rig))
            .collect::<Result<_>>()?;
        Ok(score(&sweeps, &probes, progress))
    };
    Ok([scored(rigs[0])?, scored(rigs[1])?])
}

fn score(sweeps: &[Vec<Plane>], probes: &[(usize, Plane)], progress: &ProgressBar) -> Score {
    let models: Vec<_> = sweeps
        .par_iter()
        .map(|sweep| PaperModel::new(PaperMethod::NinePoints, sweep))
        .collect();
    let trial = |(person, probe): &(usize, Plane)| {
        let scores: Vec<f32> = models.iter().map(|model| model.score(probe)).collect();
        progress.inc(1);
        (
            best(scores.iter().copied()) != Some(*person),
            1.0 - scores[*person],
        )
    };
    let (wrong, distances): (Vec<bool>, Vec<f32>) = probes.par_iter().map(trial).unzip();
    Score {
        people: sweeps.len(),
        wrong: count(wrong),
        mean_distance: distances.iter().sum::<f32>() / distances.len().max(1) as f32,
    }
}
