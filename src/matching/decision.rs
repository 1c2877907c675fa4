//! From scores to a decision.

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

/// The score that the best of `people` reaches for at most `false_match_rate` of strangers.
///
/// Strangers' best scores have an exponential tail; `docs/accuracy.md` gives the measurements. A
/// score is a lead over the nearest others, so it needs little allowance for a large gallery.
pub fn threshold(false_match_rate: f32, people: usize) -> f32 {
    const AT_ONE_PERCENT: f32 = 0.42;
    const FOR_A_TENTH_AS_MANY: f32 = 0.16;
    const FOR_TEN_TIMES_THE_PEOPLE: f32 = 0.02;
    let crowd = (people as f32 / 30.0).max(1.0);
    AT_ONE_PERCENT
        + FOR_A_TENTH_AS_MANY * (0.01 / false_match_rate).log10()
        + FOR_TEN_TIMES_THE_PEOPLE * crowd.log10()
}
