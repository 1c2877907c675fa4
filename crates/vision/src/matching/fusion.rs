//! Joining the two descriptors' similarities into one score, and the thresholds for it.
//!
//! The score is the embedding's cosine less what a stranger would get, plus a bonus for a clear
//! subspace lead. A poor lead costs nothing: it says little about someone enrolled years ago.
//! `docs/accuracy.md` says what the constants were tuned on.

use super::subspace::Lead;
use super::{Candidate, Parts, Probe, Recognition, Template};

/// The cohort is this many nearest people, after the very nearest.
pub const COHORT: usize = 20;
/// The least cosine that a cohort member counts for, so that a small gallery lowers no threshold.
const LEAST_COHORT: f32 = 0.22;
/// The share of the cohort's mean cosine that is taken off.
const COHORT_WEIGHT: f32 = 0.5;
/// Taken off the cosine for each unit by which the two views' degradations add up to more than 1.
/// One poor view makes no stranger look alike, but two do.
const DEGRADATION_PENALTY: f32 = 0.15;
/// Taken off for a covered face, as the same mask makes strangers alike.
const COVERING_PENALTY: f32 = 0.12;

/// The bonus for each unit of lead above a floor that strangers often reach, as a weight and that
/// floor. In good views the embedding needs little help, and a shared pose can give a stranger a lead.
const IN_GOOD_VIEWS: (f32, f32) = (0.15, 0.5);
const IN_POOR_VIEWS: (f32, f32) = (0.7, 0.15);
/// Views are good while their degradations add up to less than this, and poor from 2.
const HARMLESS: f32 = 0.6;
/// In poor views the score is at least this share of the lead, which is the ratio of the two
/// thresholds. So whoever the subspace alone would match is matched.
const LEAD_ALONE: f32 = 0.82;
/// A lead counts up to this many times that of the weaker half of the face.
const HALF_TO_WHOLE: f32 = 3.0;

/// Verification's FMR is the configured FPIR divided by this.
const VERIFICATION_STRICTNESS: f32 = 10.0;

/// How alike a probe and one enrollment are.
#[derive(Clone)]
pub struct Similarity {
    views: Option<Views>,
    /// From 0 for good views to 1 for poor ones.
    poorness: f32,
    lead: Option<Lead>,
    is_covered: bool,
}

/// A probe's embedding against one of an enrollment's.
#[derive(Clone, Copy)]
struct Views {
    cosine: f32,
    /// The sum of the two.
    degradation: f32,
}

impl Views {
    fn corrected_cosine(&self) -> f32 {
        self.cosine - DEGRADATION_PENALTY * (self.degradation - 1.0).max(0.0)
    }
}

impl Similarity {
    pub(super) fn new(probe: &Probe, template: &Template, lead: Option<Lead>) -> Self {
        let both = probe.embedding.as_ref().zip(template.embeddings.as_ref());
        let views = both.and_then(|(probe, enrolled)| {
            let each = enrolled
                .sweep
                .iter()
                .chain([&enrolled.portrait])
                .map(|enrolled| Views {
                    cosine: probe.cosine(enrolled),
                    degradation: probe.degradation + enrolled.degradation,
                });
            let degradation = each
                .clone()
                .map(|views| views.degradation)
                .fold(0.0, f32::max);
            let best = each.max_by(|a, b| a.corrected_cosine().total_cmp(&b.corrected_cosine()))?;
            Some((best, degradation))
        });
        Self {
            views: views.map(|(best, _)| best),
            poorness: views.map_or(1.0, |(_, degradation)| {
                ((degradation - HARMLESS) / (2.0 - HARMLESS)).clamp(0.0, 1.0)
            }),
            lead,
            is_covered: template.covering().is_some(),
        }
    }

    fn score(&self, cohort: f32) -> f32 {
        let Some(views) = self.views else {
            return self.lead.map_or(0.0, |lead| lead.whole);
        };
        let alone = views.corrected_cosine() - COHORT_WEIGHT * cohort;
        let Some(lead) = self.lead.filter(|_| !self.is_covered) else {
            return alone
                - if self.is_covered {
                    COVERING_PENALTY
                } else {
                    0.0
                };
        };
        // The same mask or glasses on a stranger gives a lead in one half of the face alone.
        let lead = lead.whole.min(HALF_TO_WHOLE * lead.weaker_half);
        let bonus = |(weight, floor): (f32, f32)| weight * (lead - floor).max(0.0);
        let bonus =
            (1.0 - self.poorness) * bonus(IN_GOOD_VIEWS) + self.poorness * bonus(IN_POOR_VIEWS);
        (alone + bonus).max(self.poorness * LEAD_ALONE * lead.max(0.0))
    }
}

/// The cohort's mean cosine, from those of the nearest people, nearest first.
pub fn cohort_level(nearest: impl Iterator<Item = f32>) -> f32 {
    let cosines = nearest.skip(1).chain(std::iter::repeat(0.0)).take(COHORT);
    cosines.map(|cosine| cosine.max(LEAST_COHORT)).sum::<f32>() / COHORT as f32
}

/// A probe's similarity to each enrollment on its shortlist.
pub struct Comparison<K> {
    pub(super) people: usize,
    /// `None` without the embedding.
    pub(super) cohort: Option<f32>,
    pub(super) similarities: Vec<(K, Similarity)>,
}

impl<K: Clone + PartialEq> Comparison<K> {
    /// The same search, with only some enrollments as candidates. `counts` is given a person, and
    /// the enrollment's place among their templates.
    pub fn only(&self, counts: impl Fn(&K, usize) -> bool) -> Self {
        let people = self.similarities.chunk_by(|a, b| a.0 == b.0);
        let places = people.flat_map(|person| person.iter().enumerate());
        let kept = places.filter(|(place, (key, _))| counts(key, *place));
        Self {
            similarities: kept.map(|(_, one)| one.clone()).collect(),
            ..*self
        }
    }

    /// One against many: at most `rate` of strangers are matched to anyone.
    pub fn identification(&self, rate: f32) -> Recognition<K> {
        let crowd = |from: f32| (self.people as f32 / from).max(1.0).log10();
        let strictness = (0.01 / rate).log10();
        // Strangers' best scores have an exponential tail. Both scores are relative to the nearest
        // others, so a large gallery needs little allowance.
        let threshold = match self.cohort {
            Some(_) => {
                0.275 + 0.055 * strictness + 0.075 * crowd(3.0).min(1.0) + 0.017 * crowd(300.0)
            }
            None => 0.42 + 0.16 * strictness + 0.02 * crowd(30.0),
        };
        Recognition::new(self.candidates(self.cohort.unwrap_or(0.0)), threshold)
    }

    /// One against one: at most a tenth of `rate` of impostors pass for `claimed`.
    pub fn verification(&self, claimed: &K, rate: f32) -> Recognition<K> {
        let strictness = (0.01 * VERIFICATION_STRICTNESS / rate).log10();
        let own = self.similarities.iter().filter(|(key, _)| key == claimed);
        let poorness = own.map(|(_, one)| one.poorness).fold(0.0, f32::max);
        let threshold = match self.cohort {
            Some(_) => 0.22 + 0.055 * strictness + 0.06 * poorness,
            None => 0.2 + 0.16 * strictness,
        };
        // Who else is enrolled has no bearing on whether this is an impostor.
        let mut candidates = self.candidates(LEAST_COHORT);
        candidates.retain(|candidate| candidate.key == *claimed);
        Recognition::new(candidates, threshold)
    }

    /// Each person once, by their best enrollment.
    fn candidates(&self, cohort: f32) -> Vec<Candidate<K>> {
        let candidate = |(key, similarity): &(K, Similarity)| Candidate {
            key: key.clone(),
            score: similarity.score(cohort),
            parts: Parts {
                embedding: similarity.views.map(|views| views.cosine),
                subspace: similarity.lead.map(|lead| lead.whole),
            },
        };
        let people = self.similarities.chunk_by(|a, b| a.0 == b.0);
        let best = |person: &[(K, Similarity)]| {
            person
                .iter()
                .map(candidate)
                .max_by(|a, b| a.score.total_cmp(&b.score))
        };
        people.filter_map(best).collect()
    }
}
