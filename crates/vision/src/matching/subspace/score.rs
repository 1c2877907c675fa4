//! The subspace comparison of a probe with a shortlist.
//!
//! How well any face fits depends on the probe's light, focus and camera far more than on who it
//! is. So scores are normalized against a cohort: a person's *lead* is how much better they fit,
//! patch by patch, than the others on the shortlist. In a small cohort the mean face fills in.

use std::ops::Range;

use rayon::prelude::*;

use super::{Kind, MeanFace, Poses, SubspaceProbe, SubspaceTemplate};
use crate::face::patches::{LOWER_FACE, UPPER_FACE, WHOLE_FACE};
use crate::face::{Evidence, window};
use crate::picture::Warp;

/// The mean face counts as this many members of the cohort.
const MEAN_FACE_WEIGHT: f32 = 1.5;
/// Leave a candidate out of the cohort above this multiple of the median impostor's evidence: it
/// may be the same person, under another id.
const TOO_ALIKE: f32 = 1.8;
/// How many of the best candidates may be one person.
const MOST_RECORDS: usize = 4;
/// A floor on an impostor's evidence, so that noise cannot give a large lead.
const LEAST_LEVEL: f32 = 0.15;
/// With no cohort, a lead is discounted by this share: always, and more for a blurred probe.
const LONE_DISCOUNT: f32 = 0.1;
const BLURRED_DISCOUNT: f32 = 0.4;
/// The slope of an impostor's evidence against the mean face's, from patch to patch.
const PATCH_SLOPE: f32 = 0.4;
/// Poses at which each coarse subspace is tried.
const POSES_TRIED: usize = 376;
/// Candidates whose coarse subspaces vote on the poses.
const VOTERS: usize = 8;

/// A cohort-normalized subspace score, in units of an impostor's whole evidence.
/// An impostor's is near 0.
#[derive(Clone, Copy)]
pub struct Lead {
    pub whole: f32,
    /// The lesser of the leads over the eyes and over the mouth.
    pub weaker_half: f32,
}

/// What impostors were measured to score against enrollments of one kind, on the worst camera tried.
struct Impostors {
    /// Their mean evidence, as a line against the mean face's.
    base: f32,
    slope: f32,
    /// Their gain over each other, as a share of that.
    gain: f32,
    /// Gives both kinds' impostors the same spread of scores.
    spread: f32,
}

impl Impostors {
    fn of(kind: Kind) -> Self {
        let (base, slope, gain, spread) = match kind {
            Kind::Photo => (0.0, 1.15, 0.28, 1.0),
            Kind::Sweep => (0.06, 0.9, 0.2, 1.2),
        };
        Self {
            base,
            slope,
            gain,
            spread,
        }
    }
}

/// Aligns the probe to each template, and gives their leads in order. `owners` numbers each one's
/// person. `poses` may be known already.
pub fn compare(
    probe: &SubspaceProbe,
    templates: &[&SubspaceTemplate],
    owners: &[usize],
    poses: Option<Poses>,
) -> Vec<Lead> {
    if templates.is_empty() {
        return Vec::new();
    }
    let voters = templates
        .iter()
        .take(VOTERS)
        .map(|template| &template.code.coarse);
    let poses = poses.unwrap_or_else(|| Poses::ranked(probe, &voters.collect::<Vec<_>>()));
    let starts = |template: &&SubspaceTemplate| {
        let coarse = &template.code.coarse;
        let score = |pose: &Warp| coarse.score(&probe.canvas.descriptor(pose));
        let (pose, score) = window::climb(poses.best_for(coarse, POSES_TRIED).0, &[3.0], score);
        (poses.starts(pose), score)
    };
    let starts: Vec<(Vec<Warp>, f32)> = templates.par_iter().map(starts).collect();
    let likeliest = starts
        .iter()
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .expect("there is a template");
    let models = templates
        .par_iter()
        .map(|template| &template.patches)
        .zip(&starts);
    let fits = models
        .chain([(&MeanFace::get().patches, likeliest)])
        .with_max_len(1);
    let evidence: Vec<Evidence> = fits
        .map(|(model, (starts, _))| model.fit(&probe.region, starts).1)
        .collect();

    let mut leads = vec![
        Lead {
            whole: 0.0,
            weaker_half: 0.0
        };
        templates.len()
    ];
    for kind in Kind::ALL {
        let places: Vec<usize> = (0..templates.len())
            .filter(|&place| templates[place].code.kind == kind)
            .collect();
        let owners: Vec<usize> = places.iter().map(|&place| owners[place]).collect();
        let over = |patches: Range<usize>| {
            let people: Vec<&[f32]> = places
                .iter()
                .map(|&place| &evidence[place][patches.clone()])
                .collect();
            cohort_normalize(
                &people,
                &owners,
                &evidence[templates.len()][patches],
                kind,
                probe.blur,
            )
        };
        let [whole, upper, lower] = [WHOLE_FACE, UPPER_FACE, LOWER_FACE].map(over);
        for (nth, &place) in places.iter().enumerate() {
            leads[place] = Lead {
                whole: whole[nth],
                weaker_half: upper[nth].min(lower[nth]),
            };
        }
    }
    leads
}

/// Each enrollment's lead, from everyone's evidence in each patch.
fn cohort_normalize(
    people: &[&[f32]],
    owners: &[usize],
    mean_face: &[f32],
    kind: Kind,
    blur: f32,
) -> Vec<f32> {
    let impostors = Impostors::of(kind);
    let typical = (impostors.base + impostors.slope * mean(mean_face)).max(LEAST_LEVEL);
    let impostor: Vec<f32> = mean_face
        .iter()
        .map(|patch| typical + PATCH_SLOPE * (patch - mean(mean_face)))
        .collect();

    // Someone with many enrollments counts once, by the best, and is never their own impostor.
    let everyone = 0..people.len();
    let rank = |one: usize| (mean(people[one]), one);
    let is_outdone = |one: usize| {
        (everyone.clone()).any(|other| owners[other] == owners[one] && rank(other) > rank(one))
    };
    let mut cohort: Vec<usize> = everyone.clone().filter(|&one| !is_outdone(one)).collect();
    // The best few may all be the person, so the lower half gives the median impostor.
    let mut levels: Vec<f32> = cohort.iter().map(|&one| mean(people[one])).collect();
    levels.sort_by(|a, b| b.total_cmp(a));
    let median = match levels.len() {
        ..=MOST_RECORDS => typical,
        count => typical.max(levels[(count / 2 + 1).max(MOST_RECORDS)]),
    };
    cohort.retain(|&one| mean(people[one]) < TOO_ALIKE * median);
    let besides = |person: usize| {
        (cohort.iter().copied()).filter(move |&other| owners[other] != owners[person])
    };
    let gain = |person: usize| {
        let baseline = |patch: usize| {
            blend(
                besides(person).map(|other| people[other][patch]),
                impostor[patch],
            )
        };
        // A patch that fits worse than an impostor's is left out, not held against the person.
        let gains =
            (0..impostor.len()).map(|patch| (people[person][patch] - baseline(patch)).max(0.0));
        gains.sum::<f32>() / impostor.len() as f32
    };
    let gains: Vec<f32> = everyone.clone().map(gain).collect();
    let Some(best) = everyone.max_by(|&a, &b| gains[a].total_cmp(&gains[b])) else {
        return Vec::new();
    };

    let level = blend(besides(best).map(|other| mean(people[other])), typical).max(LEAST_LEVEL);
    let usual_gain = blend(
        besides(best).map(|other| gains[other]),
        impostors.gain * level,
    );
    let discount =
        1.0 + (LONE_DISCOUNT + BLURRED_DISCOUNT * blur) / (1 + besides(best).count()) as f32;
    gains
        .iter()
        .map(|gain| impostors.spread * (gain - usual_gain) / (level * discount))
        .collect()
}

fn mean(evidence: &[f32]) -> f32 {
    evidence.iter().sum::<f32>() / evidence.len() as f32
}

/// The mean of what the cohort scored, pulled toward what the mean face predicts.
fn blend(cohort: impl Iterator<Item = f32>, predicted: f32) -> f32 {
    let start = (MEAN_FACE_WEIGHT * predicted, MEAN_FACE_WEIGHT);
    let (sum, weight) = cohort.fold(start, |(sum, weight), value| (sum + value, weight + 1.0));
    sum / weight
}
