//! What became of one probe of a data set: as enrolled, as a stranger, and at enrollment.

use std::sync::Arc;

use office::DUPLICATE_STRICTNESS;
use vision::matching::{Comparison, Decision, MemoryGallery, Probe, Recognition, Search};

#[derive(Clone, Debug, Default)]
pub struct Trial {
    /// Whose it is, by their place in the data set.
    pub person: usize,
    pub group: String,
    /// Whom it was searched among. That may include its person.
    pub among: Arc<[usize]>,
    /// The person's own score, if they came first.
    pub own_score: Option<f32>,
    /// Whether the decision was a match with the right person.
    pub matched: bool,
    /// The answer once the person is taken out of the gallery. `None` if the probe is unusable.
    pub as_stranger: Option<Recognition<usize>>,
    /// `None` for a paper's method, which has no rules for these.
    pub at_enrollment: Option<AtEnrollment>,
}

/// What the rules of enrollment would make of a probe.
#[derive(Clone, Debug)]
pub struct AtEnrollment {
    /// As a renewal, its score against its own record.
    pub renewal_score: Option<f32>,
    /// Under a new id, it is stopped as its person's duplicate.
    pub stopped: bool,
    /// As a newcomer, it is stopped as someone else's.
    pub stopped_wrongly: bool,
    /// One against one, its scores against the nearest others. The rest are taken to fail.
    pub as_impostor: Recognition<usize>,
}

impl Trial {
    /// From the answers about `person` when enrolled, and when a stranger.
    pub(super) fn new(
        person: usize,
        enrolled: &Recognition<usize>,
        stranger: Recognition<usize>,
    ) -> Self {
        let first = enrolled
            .candidates
            .first()
            .filter(|best| best.key == person);
        Self {
            person,
            own_score: first.map(|best| best.score),
            matched: enrolled.matched() == Some(&person),
            as_stranger: Some(stranger),
            ..Self::default()
        }
    }

    /// Those against whom it is an impostor.
    pub fn others(&self) -> impl Iterator<Item = usize> {
        (self.among.iter().copied()).filter(|&other| other != self.person)
    }

    pub fn stranger_score(&self) -> Option<f32> {
        Some(self.as_stranger.as_ref()?.candidates.first()?.score)
    }

    pub fn stranger_matched(&self) -> bool {
        (self.as_stranger.as_ref()).is_some_and(|found| found.decision != Decision::Unknown)
    }
}

impl AtEnrollment {
    pub fn is_verified(&self) -> bool {
        (self.renewal_score).is_some_and(|score| score >= self.as_impostor.threshold)
    }
}

/// A probe of `person`, put to the matcher in every way.
pub(super) struct Searches {
    pub person: usize,
    pub enrolled: Comparison<usize>,
    /// With their own record claimed, if that was not on the shortlist anyway.
    pub claimed: Option<Comparison<usize>>,
    pub stranger: Comparison<usize>,
    pub beyond_shortlist: Comparison<usize>,
}

impl Searches {
    /// `with` is a gallery that holds the person, and `others` is searched without them.
    pub fn new(person: usize, probe: &Probe, [with, others]: [&MemoryGallery<usize>; 2]) -> Self {
        let enrolled = with.compare(probe, Search::default());
        let renewal = enrolled.verification(&person, with.matcher.false_match_rate);
        let claim = Search {
            claimed: Some(&person),
            without: None,
        };
        let without = || Search {
            claimed: None,
            without: Some(&person),
        };
        Self {
            person,
            claimed: (renewal.candidates.is_empty()).then(|| with.compare(probe, claim)),
            enrolled,
            stranger: others.compare(probe, without()),
            beyond_shortlist: others.compare_beyond(probe, without()),
        }
    }

    pub fn into_trial(self, rate: f32) -> Trial {
        let Self {
            person,
            enrolled,
            stranger,
            ..
        } = self;
        let duplicates = |one: &Comparison<usize>| one.identification(rate / DUPLICATE_STRICTNESS);
        let renewal = (self.claimed.as_ref().unwrap_or(&enrolled)).verification(&person, rate);
        let trial = Trial::new(
            person,
            &enrolled.identification(rate),
            stranger.identification(rate),
        );
        let stopped_wrongly = duplicates(&stranger).passing().next().is_some();
        let at_enrollment = AtEnrollment {
            renewal_score: renewal.candidates.first().map(|own| own.score),
            stopped: duplicates(&enrolled).passing().any(|one| one.key == person),
            stopped_wrongly,
            as_impostor: (stranger.joined(self.beyond_shortlist)).each_verification(rate),
        };
        Trial {
            at_enrollment: Some(at_enrollment),
            ..trial
        }
    }
}
