//! Joining the two descriptors' similarities into one score.
//!
//! The score is the embedding's cosine less the level that strangers reach with either face. In poor
//! views a clear subspace lead adds a bonus. In good ones it would spare no one, and a shared pose
//! can give a stranger a lead. A poor lead costs nothing: it says little about someone enrolled years
//! ago. The weights are a model's own [`Fusion`].

use super::cohort::Level;
use super::subspace::Lead;
use super::{Embedding, Fusion, Parts};

/// Added so that a typical stranger, who is well under the level, scores about 0.
const ORIGIN: f32 = 0.15;
/// No level counts for more, so that there is room above it.
const HIGHEST_LEVEL: f32 = 0.9;
/// Taken off for a covered face, as the same mask makes strangers alike.
const COVERING_PENALTY: f32 = 0.12;
/// Taken off for the mean of a sweep, which gives a stranger a second try. About this much halves
/// the rate of impostors among the tuning half's sweeps.
const SECOND_TRY: f32 = 0.03;
/// Views are good while their degradations add up to less than this, and poor from 2.
const HARMLESS: f32 = 0.6;
/// A lead counts up to this many times that of the weaker half of the face.
const HALF_TO_WHOLE: f32 = 3.0;

/// How alike a probe and one enrollment are, before any weighing.
#[derive(Clone)]
pub struct Similarity {
    /// Against the portrait, and the mean of a sweep. Empty without the embedding.
    pub(super) views: Vec<Views>,
    pub(super) lead: Option<Lead>,
    pub(super) is_covered: bool,
}

/// A probe's embedding against one of an enrollment's.
#[derive(Clone, Copy)]
pub struct Views {
    cosine: f32,
    degradations: [f32; 2],
    levels: [Level; 2],
}

impl Views {
    pub fn new([probe, enrolled]: [&Embedding; 2], levels: [Level; 2]) -> Self {
        Self {
            cosine: probe.cosine(enrolled),
            degradations: [probe.degradation, enrolled.degradation],
            levels,
        }
    }

    fn degradation(&self) -> f32 {
        self.degradations.iter().sum()
    }

    fn score(&self, fusion: &Fusion) -> f32 {
        let assumed_at = |degradation: f32| {
            fusion.assumed_level + fusion.level_per_degradation * (degradation - 1.0)
        };
        let assumed = assumed_at(self.degradation().max(1.0));
        let [probe, enrolled] = self.levels.map(|level| level.or_assumed(assumed));
        // One poor view makes no stranger look alike, but two do, and a cohort of good views would
        // not show it.
        let floor = assumed_at(2.0 * self.degradations.iter().product::<f32>().sqrt());
        let level = probe.midpoint(enrolled).max(floor).min(HIGHEST_LEVEL);
        // Above a high level the cosines crowd together.
        let stretch = ((1.0 - fusion.assumed_level) / (1.0 - level)).max(1.0);
        ORIGIN + stretch * (self.cosine - level)
    }
}

impl Similarity {
    pub(super) fn of_views(views: Views) -> Self {
        Self {
            views: vec![views],
            lead: None,
            is_covered: false,
        }
    }

    pub(super) fn score(&self, fusion: &Fusion) -> f32 {
        let Some((alone, _)) = self.best_views(fusion) else {
            return self.lead.map_or(0.0, |lead| lead.whole);
        };
        if self.is_covered {
            return alone - COVERING_PENALTY;
        }
        let Some(lead) = self.lead else {
            return alone;
        };
        // The same mask or glasses on a stranger gives a lead in one half of the face alone.
        let lead = lead.whole.min(HALF_TO_WHOLE * lead.weaker_half);
        let degradation = self.views.iter().map(Views::degradation);
        let poorness =
            ((degradation.fold(0.0, f32::max) - HARMLESS) / (2.0 - HARMLESS)).clamp(0.0, 1.0);
        let bonus = poorness * fusion.poor_view_weight * (lead - fusion.poor_view_floor).max(0.0);
        (alone + bonus).max(poorness * fusion.lead_alone * lead.max(0.0))
    }

    fn best_views(&self, fusion: &Fusion) -> Option<(f32, &Views)> {
        let tries = self.views.iter().zip([0.0, SECOND_TRY]);
        let scored = tries.map(|(views, cost)| (views.score(fusion) - cost, views));
        scored.max_by(|a, b| a.0.total_cmp(&b.0))
    }

    pub(super) fn parts(&self, fusion: &Fusion) -> Parts {
        Parts {
            embedding: self.best_views(fusion).map(|(_, views)| views.cosine),
            subspace: self.lead.map(|lead| lead.whole),
        }
    }

    /// As it would be in a gallery too small to have a cohort.
    pub(super) fn without_cohort(&self) -> Self {
        let mut alone = self.clone();
        (alone.views.iter_mut()).for_each(|views| views.levels = Default::default());
        alone
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn score(cosines: &[f32], degradation: f32, lead: f32) -> f32 {
        let views = |&cosine: &f32| Views {
            cosine,
            degradations: [degradation; 2],
            levels: Default::default(),
        };
        let similarity = Similarity {
            views: cosines.iter().map(views).collect(),
            lead: Some(Lead {
                whole: lead,
                weaker_half: lead,
            }),
            is_covered: false,
        };
        similarity.score(&Fusion::START)
    }

    #[test]
    fn a_sweep_never_scores_under_its_portrait_and_its_mean_must_do_better_to_count() {
        let portrait = score(&[0.5], 0.0, 0.0);
        assert_eq!(score(&[0.5, 0.1], 0.0, 0.0), portrait);
        assert_eq!(score(&[0.5, 0.52], 0.0, 0.0), portrait);
        assert!(score(&[0.5, 0.6], 0.0, 0.0) > portrait);
    }

    #[test]
    fn a_lead_helps_only_in_poor_views_and_never_harms() {
        assert_eq!(score(&[0.5], 0.0, 0.9), score(&[0.5], 0.0, 0.0));
        assert!(score(&[0.5], 1.0, 0.9) > score(&[0.5], 1.0, 0.0));
        assert_eq!(score(&[0.5], 1.0, -0.9), score(&[0.5], 1.0, 0.0));
    }
}
