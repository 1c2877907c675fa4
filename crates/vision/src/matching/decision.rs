//! From scores to a decision.

use serde::Serialize;

/// Of two who pass, the first is a match only if this share of their score lies above the second's.
const CLEAR_LEAD: f32 = 0.3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decision {
    /// The first candidate.
    Match,
    /// More than one candidate passes, and none clearly leads.
    Ambiguous,
    Unknown,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Candidate<K> {
    pub key: K,
    /// Higher is more alike. With the default matcher, a stranger typically scores near 0.
    pub score: f32,
    pub parts: Parts,
}

/// What each descriptor gave toward a score, if it was used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Parts {
    /// The cosine. A stranger's is typically 0.1.
    pub embedding: Option<f32>,
    /// The lead over the nearest others. A stranger's is typically 0.
    pub subspace: Option<f32>,
}

impl<K> Candidate<K> {
    /// One whose score has no parts.
    pub fn new(key: K, score: f32) -> Self {
        Self {
            key,
            score,
            parts: Parts::default(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Recognition<K> {
    pub decision: Decision,
    /// Best first.
    pub candidates: Vec<Candidate<K>>,
    /// The score that a match needs.
    pub threshold: f32,
}

impl<K> Recognition<K> {
    pub fn new(mut candidates: Vec<Candidate<K>>, threshold: f32) -> Self {
        candidates.sort_by(|a, b| b.score.total_cmp(&a.score));
        let score = |rank: usize| {
            candidates
                .get(rank)
                .map_or(f32::MIN, |candidate| candidate.score)
        };
        let decision = if score(0) < threshold {
            Decision::Unknown
        } else if score(1) >= threshold && score(0) - score(1) < CLEAR_LEAD * score(0) {
            Decision::Ambiguous
        } else {
            Decision::Match
        };
        Self {
            decision,
            candidates,
            threshold,
        }
    }

    /// Who it is, if the decision is a match.
    pub fn matched(&self) -> Option<&K> {
        self.candidates
            .first()
            .filter(|_| self.decision == Decision::Match)
            .map(|best| &best.key)
    }

    /// Everyone who passes the threshold, best first.
    pub fn passing(&self) -> impl Iterator<Item = &Candidate<K>> {
        self.candidates
            .iter()
            .filter(|candidate| candidate.score >= self.threshold)
    }
}
