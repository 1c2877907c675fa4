//! The full comparison of a probe with a shortlist.
//!
//! How well any face fits depends on the probe's light, focus and camera far more than on who it
//! is. So a person's score is their *lead*: patch by patch, how much better they fit than the others
//! on the shortlist, who are the probe's nearest strangers. Where there are few others, the
//! mannequin stands in for them.

use rayon::prelude::*;

use super::subspace::MeanFace;
use super::{Candidate, Kind, Lead, Probe, Template};
use crate::face::Evidence;

/// The mannequin counts as this many strangers.
const MANNEQUIN_WEIGHT: f32 = 1.5;
/// Someone who fits this many times better than a stranger should is no yardstick. They may be
/// the same person, under a second id.
const TOO_ALIKE: f32 = 1.8;
/// How many records one face may have and still be told from a crowd that fits well.
const MOST_RECORDS: usize = 4;
/// The least evidence that a stranger is taken to have, so that noise cannot lead by much.
const LEAST_LEVEL: f32 = 0.15;
/// With no one else to measure against, a lead is this much less sure: always, and more when blurred.
const LONE_DOUBT: f32 = 0.1;
const BLURRED_DOUBT: f32 = 0.4;
/// How much of the mannequin's ups and downs, patch by patch, a stranger shares.
const PATCH_SLOPE: f32 = 0.4;

/// What strangers were measured to score against people of one kind, on the worst camera tried.
struct Strangers {
    /// Their mean evidence, as a line against the mannequin's.
    base: f32,
    slope: f32,
    /// Their gain over each other, as a share of that.
    gain: f32,
    /// Gives both kinds' strangers the same spread of scores.
    spread: f32,
}

impl Strangers {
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

/// Aligns the probe to each person on a shortlist, and scores them.
pub fn compare<K: Clone + Sync>(
    probe: &Probe,
    shortlist: &[(Lead<K>, impl AsRef<Template> + Sync)],
) -> Vec<Candidate<K>> {
    let mut candidates = Vec::new();
    for kind in Kind::ALL {
        let people: Vec<_> = shortlist
            .iter()
            .filter(|(lead, _)| lead.kind == kind)
            .collect();
        let Some((first, _)) = people.first() else {
            continue;
        };
        let mannequin = &MeanFace::get().patches;
        let models = people
            .par_iter()
            .map(|(lead, template)| (&template.as_ref().patches, &lead.poses));
        let fits = models
            .chain([(mannequin, &first.poses)])
            .map(|(model, starts)| model.fit(&probe.region, starts).1);
        let evidence: Vec<Evidence> = fits.collect();
        let (mannequin, evidence) = evidence.split_last().expect("the mannequin is there");
        let scored = people
            .iter()
            .zip(leads(evidence, mannequin, kind, probe.blur));
        candidates.extend(scored.map(|((lead, _), score)| Candidate {
            key: lead.key.clone(),
            score,
        }));
    }
    candidates
}

/// Each person's lead, as a share of a stranger's whole evidence.
fn leads(people: &[Evidence], mannequin: &Evidence, kind: Kind, blur: f32) -> Vec<f32> {
    let strangers = Strangers::of(kind);
    let typical = (strangers.base + strangers.slope * mean(mannequin)).max(LEAST_LEVEL);
    let stranger = mannequin.map(|patch| typical + PATCH_SLOPE * (patch - mean(mannequin)));

    // The best few may all be the person, so the lower half says what is ordinary for this probe.
    let mut levels: Vec<f32> = people.iter().map(mean).collect();
    levels.sort_by(|a, b| b.total_cmp(a));
    let ordinary = match levels.len() {
        ..=MOST_RECORDS => typical,
        count => typical.max(levels[(count / 2 + 1).max(MOST_RECORDS)]),
    };
    let everyone = 0..people.len();
    let yardsticks: Vec<usize> = everyone
        .clone()
        .filter(|&index| mean(&people[index]) < TOO_ALIKE * ordinary)
        .collect();
    let besides = |person: usize| {
        yardsticks
            .iter()
            .copied()
            .filter(move |&other| other != person)
    };
    let gain = |person: usize| {
        let baseline = |patch: usize| {
            blend(
                besides(person).map(|other| people[other][patch]),
                stranger[patch],
            )
        };
        // A patch that fits worse than a stranger's is left out, not held against the person.
        mean(&std::array::from_fn(|patch| {
            (people[person][patch] - baseline(patch)).max(0.0)
        }))
    };
    let gains: Vec<f32> = everyone.clone().map(gain).collect();
    let Some(best) = everyone.max_by(|&a, &b| gains[a].total_cmp(&gains[b])) else {
        return Vec::new();
    };

    let level = blend(besides(best).map(|other| mean(&people[other])), typical).max(LEAST_LEVEL);
    let usual_gain = blend(
        besides(best).map(|other| gains[other]),
        strangers.gain * level,
    );
    let doubt = 1.0 + (LONE_DOUBT + BLURRED_DOUBT * blur) / (1 + besides(best).count()) as f32;
    gains
        .iter()
        .map(|gain| strangers.spread * (gain - usual_gain) / (level * doubt))
        .collect()
}

fn mean(evidence: &Evidence) -> f32 {
    evidence.iter().sum::<f32>() / evidence.len() as f32
}

/// The mean of what others scored, pulled toward what the mannequin predicts.
fn blend(others: impl Iterator<Item = f32>, predicted: f32) -> f32 {
    let start = (MANNEQUIN_WEIGHT * predicted, MANNEQUIN_WEIGHT);
    let (sum, weight) = others.fold(start, |(sum, weight), value| (sum + value, weight + 1.0));
    sum / weight
}
