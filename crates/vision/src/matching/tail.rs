//! The upper tail of impostors' scores, as a model that a few pairs cannot sway.

/// The tail is the highest one pair in this many, and at least `FEWEST`.
const SHARE: usize = 100;
const FEWEST: usize = 20;
/// A score this many median excesses into the tail is one face under two ids, or twins. One stranger
/// in 400,000 gets that far.
const NO_STRANGER: f32 = 12.0;
/// A normal tail reaches `FAR_RATE` at this many mean excesses past its highest hundredth.
const FAR_EXCESSES: f32 = 10.0;
/// A hundredth of strangers, among a million people.
pub const FAR_RATE: f32 = 1e-8;

/// Scores over `start` fall off exponentially.
#[derive(Clone, Copy, Debug)]
pub struct Tail {
    start: f32,
    /// Of all pairs, those over `start`.
    share: f32,
    mean_excess: f32,
}

impl Tail {
    /// From the highest `scores` of so many `pairs`. `None` if there are too few.
    pub fn fit(mut scores: Vec<f32>, pairs: usize) -> Option<Self> {
        let length = (pairs / SHARE).max(FEWEST);
        scores.sort_unstable_by(|a, b| b.total_cmp(a));
        let mut scores = &scores[..];
        // Each pass that drops some brings the median down, and may show more.
        loop {
            let start = *scores.get(length)?;
            let limit = start + NO_STRANGER * (scores[length / 2] - start);
            match scores.partition_point(|&score| score > limit) {
                0 => {
                    let excesses = scores[..length].iter().map(|score| score - start);
                    return Some(Self {
                        start,
                        share: length as f32 / pairs as f32,
                        mean_excess: excesses.sum::<f32>() / length as f32,
                    });
                }
                dropped => scores = &scores[dropped..],
            }
        }
    }

    /// The score that `rate` of pairs reach. It errs high for rates far under 1 in 10,000.
    pub fn score_at(&self, rate: f32) -> f32 {
        self.start + self.mean_excess * (self.share / rate).ln()
    }

    /// The share of pairs that reach `score`.
    pub fn rate_at(&self, score: f32) -> f32 {
        (self.share * ((self.start - score) / self.mean_excess.max(1e-6)).exp()).min(1.0)
    }

    /// The score that [`FAR_RATE`] of pairs reach.
    pub fn far_score(&self) -> f32 {
        self.score_at(1.0 / SHARE as f32) + FAR_EXCESSES * self.mean_excess
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn a_normal_tail_is_read_rightly_whatever_twins_are_planted_in_it() {
        let mut random = rand_pcg::Pcg32::seed_from_u64(1);
        let mut normal = || 0.09 * random.sample::<f32, _>(rand_distr::StandardNormal);
        let mut scores: Vec<f32> = (0..40_000).map(|_| normal()).collect();
        let clean = Tail::fit(scores.clone(), 40_000).unwrap();
        assert!((clean.score_at(0.001) - 0.09 * 3.09).abs() < 0.01);
        assert!((clean.far_score() - 0.09 * 5.61).abs() < 0.03);
        assert!((clean.rate_at(clean.score_at(0.001)) - 0.001).abs() < 1e-6);

        scores.extend((0..60).map(|twin| 0.5 + twin as f32 / 150.0));
        let planted = Tail::fit(scores, 40_060).unwrap();
        assert!((planted.score_at(0.001) - clean.score_at(0.001)).abs() < 0.005);
        assert!(Tail::fit(vec![0.1; FEWEST], 100).is_none());
    }
}
