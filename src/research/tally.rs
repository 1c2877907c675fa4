//! Counting up trials: wrong answers, and misses against false matches.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use super::Trial;
use vision::matching::{Decision, Vote};

/// So many of so many.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Count {
    pub count: usize,
    pub of: usize,
}

impl Count {
    pub(super) fn among<T>(items: impl IntoIterator<Item = T>, counts: impl Fn(T) -> bool) -> Self {
        Self::sum(items.into_iter().map(|item| (usize::from(counts(item)), 1)))
    }

    fn sum(counts: impl Iterator<Item = (usize, usize)>) -> Self {
        let (count, of) = counts.fold((0, 0), |sum, one| (sum.0 + one.0, sum.1 + one.1));
        Self { count, of }
    }

    pub fn percent(self) -> f32 {
        100.0 * self.count as f32 / self.of.max(1) as f32
    }
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{:>5} of {:<7} {:>6.2}%",
            self.count,
            self.of,
            self.percent()
        )
    }
}

/// An unusable probe counts as wrong, as missed and as not matched.
#[derive(Debug, Serialize)]
pub struct Tally {
    /// Someone else came first.
    pub wrong: Count,
    pub wrong_by_group: BTreeMap<String, Count>,
    pub unusable: Count,
    /// Not matched at the score that 1% of strangers' probes pass.
    pub missed: Count,
    pub score_at_one_percent: f32,
    /// At the threshold in force.
    pub strangers_matched: Count,
    pub enrolled_not_matched: Count,
    /// Of the answers of the live vote, with each person's probes as its frames.
    pub strangers_matched_live: Count,
    #[serde(flatten)]
    pub at_enrollment: Option<EnrollmentTally>,
}

#[derive(Debug, Serialize)]
pub struct EnrollmentTally {
    /// The FNMR and the FMR, one against one.
    pub renewals_refused: Count,
    pub impostors_verified: Count,
    pub duplicates_stopped: Count,
    pub newcomers_stopped: Count,
}

impl EnrollmentTally {
    fn new(trials: &[Trial]) -> Option<Self> {
        trials.iter().find_map(|trial| trial.at_enrollment)?;
        let each = || {
            trials
                .iter()
                .map(|trial| trial.at_enrollment.unwrap_or_default())
        };
        Some(Self {
            renewals_refused: Count::among(each(), |one| !one.verified),
            impostors_verified: Count::sum(each().map(|one| one.impostor_of)),
            duplicates_stopped: Count::among(each(), |one| one.stopped),
            newcomers_stopped: Count::among(each(), |one| one.stopped_wrongly),
        })
    }
}

impl Tally {
    pub fn new(trials: &[Trial]) -> Self {
        let wrong = |trial: &Trial| trial.own_score.is_none();
        let in_group = |group: &String| {
            Count::among(trials.iter().filter(|trial| trial.group == *group), wrong)
        };
        let mut wrong_by_group = BTreeMap::new();
        for group in trials
            .iter()
            .map(|trial| &trial.group)
            .filter(|group| !group.is_empty())
        {
            wrong_by_group
                .entry(group.clone())
                .or_insert_with(|| in_group(group));
        }
        let strangers = stranger_scores(trials);
        let score_at_one_percent = strangers.get(strangers.len() / 100).copied().unwrap_or(0.0);
        Self {
            wrong: Count::among(trials, wrong),
            wrong_by_group,
            unusable: Count::among(trials, |trial| trial.as_stranger.is_none()),
            missed: missed(trials, score_at_one_percent),
            score_at_one_percent,
            strangers_matched: Count::among(trials, Trial::stranger_matched),
            enrolled_not_matched: Count::among(trials, |trial| !trial.matched),
            strangers_matched_live: matched_live(trials),
            at_enrollment: EnrollmentTally::new(trials),
        }
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut row = |label: &str, count: Count| writeln!(f, "  {label:<48}{count}");
        row("wrong", self.wrong)?;
        for (group, &count) in &self.wrong_by_group {
            row(&format!("  {group}"), count)?;
        }
        row("unusable", self.unusable)?;
        row(
            &format!(
                "missed when 1% of strangers pass (at {:.3})",
                self.score_at_one_percent
            ),
            self.missed,
        )?;
        row(
            "strangers matched, at the threshold (FPIR)",
            self.strangers_matched,
        )?;
        row(
            "enrolled not matched, at the threshold (FNIR)",
            self.enrolled_not_matched,
        )?;
        if self.strangers_matched_live.of > 0 {
            row(
                "strangers matched by the live vote",
                self.strangers_matched_live,
            )?;
        }
        if let Some(rules) = &self.at_enrollment {
            row("renewals refused (FNMR)", rules.renewals_refused)?;
            row("impostors verified (FMR)", rules.impostors_verified)?;
            row("second identities stopped", rules.duplicates_stopped)?;
            row("newcomers stopped", rules.newcomers_stopped)?;
        }
        Ok(())
    }
}

/// Percent missed against percent of strangers matched, as the threshold falls.
pub fn trade_off(trials: &[Trial]) -> Vec<(f32, f32)> {
    let strangers = stranger_scores(trials);
    let point = |(count, &score): (usize, &f32)| {
        (
            Count {
                count,
                of: strangers.len(),
            }
            .percent(),
            missed(trials, score).percent(),
        )
    };
    strangers.iter().enumerate().map(point).collect()
}

fn matched_live(trials: &[Trial]) -> Count {
    let answers = trials
        .chunk_by(|a, b| a.person == b.person)
        .flat_map(|sitting| {
            let mut vote = Vote::new();
            sitting
                .iter()
                .filter_map(move |frame| vote.add(frame.as_stranger.clone()?))
        });
    Count::among(answers, |answer| answer.decision != Decision::Unknown)
}

/// Highest first.
fn stranger_scores(trials: &[Trial]) -> Vec<f32> {
    let mut scores: Vec<f32> = trials.iter().filter_map(Trial::stranger_score).collect();
    scores.sort_by(|a, b| b.total_cmp(a));
    scores
}

fn missed(trials: &[Trial], threshold: f32) -> Count {
    Count::among(trials, |trial| {
        trial.own_score.is_none_or(|score| score <= threshold)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use vision::matching::{Candidate, Recognition};

    #[test]
    fn misses_are_counted_at_the_score_that_one_stranger_in_a_hundred_passes() {
        let trial = |n: usize| Trial {
            own_score: Some(n as f32 + 190.5),
            as_stranger: Some(Recognition::new(vec![Candidate::new(0, n as f32)], 1.0)),
            ..Trial::default()
        };
        let mut trials: Vec<Trial> = (0..200).map(trial).collect();
        trials.push(Trial {
            group: "dark".into(),
            ..Trial::default()
        });
        let tally = Tally::new(&trials);
        assert_eq!(tally.score_at_one_percent, 197.0);
        assert_eq!(
            tally.missed,
            Count {
                count: 7 + 1,
                of: 201
            }
        );
        assert_eq!(tally.wrong_by_group["dark"], Count { count: 1, of: 1 });
        assert_eq!(trade_off(&trials)[2], (1.0, tally.missed.percent()));
    }
}
