//! The numbers that belong to one embedding model: how scores are made, and what they mean.

use serde::{Deserialize, Serialize};

/// What [`tune`](super::tune) finds for a model.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Calibration {
    pub fusion: Fusion,
    pub thresholds: Thresholds,
}

/// How the cosine, the cohort's level and the subspace's lead become one score.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fusion {
    /// The level of a crowd before one camera, assumed as far as a gallery is too small to measure it.
    pub assumed_level: f32,
    /// How that level rises with the degradation of the two views.
    pub level_per_degradation: f32,
    /// In poor views, the bonus for each unit of lead.
    pub poor_view_weight: f32,
    /// In poor views, the lead from which the bonus counts.
    pub poor_view_floor: f32,
    /// In poor views, the score is at least this share of the lead.
    pub lead_alone: f32,
}

/// The score that impostors reach at each rate: a line in the rate's logarithm.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Thresholds {
    /// At most one pair of strangers in a thousand reaches this.
    pub one_in_a_thousand: f32,
    /// How much more is needed for each tenfold cut in that rate.
    pub per_tenfold: f32,
}

impl Calibration {
    /// For a model that no one has measured: it matches nobody.
    pub const UNTUNED: Self = Self {
        fusion: Fusion::START,
        thresholds: Thresholds {
            one_in_a_thousand: f32::MAX,
            per_tenfold: 0.0,
        },
    };

    pub fn is_tuned(&self) -> bool {
        self.thresholds != Self::UNTUNED.thresholds
    }

    /// Whether every number is one that tuning could give. A file may hold any.
    pub fn is_in_range(&self) -> bool {
        let (mut fusion, thresholds) = (self.fusion, self.thresholds);
        (fusion.constants().iter()).all(|(value, _)| (0.0..=Fusion::MOST).contains(*value))
            && (0.1..=4.0).contains(&thresholds.one_in_a_thousand)
            && (0.01..=1.0).contains(&thresholds.per_tenfold)
    }
}

impl Fusion {
    /// Where tuning starts, and what serves where there is too little to tune on.
    pub const START: Self = Self {
        assumed_level: 0.32,
        level_per_degradation: 0.16,
        poor_view_weight: 0.6,
        poor_view_floor: 0.2,
        lead_alone: 0.7,
    };
    pub(super) const MOST: f32 = 2.0;

    /// Each constant, with the step by which tuning moves it.
    pub(super) fn constants(&mut self) -> [(&mut f32, f32); 5] {
        [
            (&mut self.assumed_level, 0.01),
            (&mut self.level_per_degradation, 0.02),
            (&mut self.poor_view_weight, 0.1),
            (&mut self.poor_view_floor, 0.05),
            (&mut self.lead_alone, 0.05),
        ]
    }
}

impl Thresholds {
    /// Verification's FMR is the configured FPIR divided by this. So it is the threshold of a search
    /// among this many people, and no smaller search is more lenient.
    pub const VERIFICATION_STRICTNESS: f32 = 10.0;

    /// The score that at most `rate` of pairs of strangers reach.
    pub fn score_at(&self, rate: f32) -> f32 {
        self.one_in_a_thousand + self.per_tenfold * (0.001 / rate).log10()
    }

    /// At most how often a pair of strangers reaches `score`. Under about 1 in 100,000 that is
    /// extrapolated, and it says nothing of twins.
    pub fn rate_at(&self, score: f32) -> f64 {
        let tenfolds = f64::from(score - self.one_in_a_thousand) / f64::from(self.per_tenfold);
        (0.001 * 10f64.powf(-tenfolds)).min(1.0)
    }

    /// One against one: at most a tenth of `rate` of impostors pass.
    pub fn verification(&self, rate: f32) -> f32 {
        self.identification(rate, 1)
    }

    /// One against `people`: at most `rate` of strangers are matched to any of them.
    pub fn identification(&self, rate: f32, people: usize) -> f32 {
        self.score_at(rate / (people as f32).max(Self::VERIFICATION_STRICTNESS))
    }
}
