//! A probe's similarity to each enrollment on its shortlist, and the decisions drawn from that.

use super::fusion::Similarity;
use super::{Calibration, Candidate, Fusion, Recognition, Thresholds};

/// For the subspace alone, as in a practice gallery. From the strangers among Yale B's first 13.
pub(super) const SUBSPACE_THRESHOLDS: Thresholds = Thresholds {
    one_in_a_thousand: 0.36,
    per_tenfold: 0.16,
};

pub struct Comparison<K> {
    pub(super) people: usize,
    /// `None` without the embedding.
    pub(super) calibration: Option<Calibration>,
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

    /// With the candidates of another comparison of the same probe, who are other people.
    pub fn joined(mut self, further: Self) -> Self {
        self.similarities.extend(further.similarities);
        self
    }

    /// One against many: at most `rate` of strangers are matched to anyone.
    pub fn identification(&self, rate: f32) -> Recognition<K> {
        let threshold = match self.calibration {
            Some(calibration) => calibration.thresholds.identification(rate, self.people),
            // A lead is relative to the nearest others, so a large gallery needs little allowance.
            None => {
                let crowd = (self.people as f32 / 30.0).max(1.0).log10();
                SUBSPACE_THRESHOLDS.verification(rate) + 0.06 + 0.02 * crowd
            }
        };
        Recognition::new(self.candidates(), threshold)
    }

    /// One against one: at most a tenth of `rate` of impostors pass for `claimed`.
    pub fn verification(&self, claimed: &K, rate: f32) -> Recognition<K> {
        self.only(|key, _| key == claimed).each_verification(rate)
    }

    /// Every candidate, at the threshold that it would need if it were the one claimed.
    pub fn each_verification(&self, rate: f32) -> Recognition<K> {
        let thresholds = (self.calibration).map_or(SUBSPACE_THRESHOLDS, |one| one.thresholds);
        Recognition::new(self.candidates(), thresholds.verification(rate))
    }

    /// Each person once, by their best enrollment.
    fn candidates(&self) -> Vec<Candidate<K>> {
        let fusion = self.calibration.map_or(Fusion::START, |one| one.fusion);
        let candidate = |(key, similarity): &(K, Similarity)| Candidate {
            key: key.clone(),
            score: similarity.score(&fusion),
            parts: similarity.parts(&fusion),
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
