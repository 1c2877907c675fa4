//! Counting up trials: wrong answers, and misses against false matches.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use super::rate::ByPerson;
use super::trial::AtEnrollment;
use super::{Count, Rate, Trial};
use vision::matching::{Decision, Vote};

/// An unusable probe counts as wrong, as missed and as not matched.
#[derive(Debug, Serialize)]
pub struct Tally {
    /// Someone else came first.
    pub wrong: Rate,
    pub wrong_by_group: BTreeMap<String, Count>,
    pub unusable: Count,
    /// Not matched at the score that 1% of strangers' probes pass.
    pub missed: Rate,
    pub score_at_one_percent: f32,
    /// At the threshold in force.
    pub strangers_matched: Rate,
    pub enrolled_not_matched: Rate,
    /// Of the answers of the live vote, with each person's probes as its frames.
    pub strangers_matched_live: Count,
    #[serde(flatten)]
    pub at_enrollment: Option<EnrollmentTally>,
}

#[derive(Debug, Serialize)]
pub struct EnrollmentTally {
    /// The FNMR and the FMR, one against one.
    pub renewals_refused: Rate,
    pub impostors_verified: Rate,
    pub duplicates_stopped: Rate,
    pub newcomers_stopped: Rate,
}

impl EnrollmentTally {
    fn new(trials: &[Trial]) -> Option<Self> {
        trials
            .iter()
            .find_map(|trial| trial.at_enrollment.as_ref())?;
        let is = |trial: &Trial, so: fn(&AtEnrollment) -> bool| {
            trial.at_enrollment.as_ref().is_some_and(so)
        };
        Some(Self {
            renewals_refused: rate(trials, |trial| !is(trial, AtEnrollment::is_verified)),
            impostors_verified: impostors_verified(trials, |_| true),
            duplicates_stopped: rate(trials, |trial| is(trial, |one| one.stopped)),
            newcomers_stopped: rate(trials, |trial| is(trial, |one| one.stopped_wrongly)),
        })
    }
}

fn rate(trials: &[Trial], counts: impl Fn(&Trial) -> bool) -> Rate {
    ByPerson::rate_of(trials.iter().map(|trial| (trial.person, counts(trial))))
}

/// Against the records of those people who count.
pub(super) fn impostors_verified(trials: &[Trial], counts: impl Fn(usize) -> bool) -> Rate {
    let mut pairs = ByPerson::default();
    for trial in trials {
        let Some(rules) = &trial.at_enrollment else {
            continue;
        };
        let others = Vec::from_iter(trial.others().filter(|&other| counts(other)));
        let passed = rules.as_impostor.passing().map(|one| one.key);
        let passed = Vec::from_iter(passed.filter(|&other| counts(other)));
        pairs.add(trial.person, others.len(), &others, &passed);
    }
    pairs.rate()
}

fn strangers_matched(trials: &[Trial]) -> Rate {
    let mut searches = ByPerson::default();
    for trial in trials {
        let first = trial
            .as_stranger
            .iter()
            .filter_map(|one| one.passing().next());
        let first = Vec::from_iter(first.map(|one| one.key));
        searches.add(trial.person, 1, &Vec::from_iter(trial.others()), &first);
    }
    searches.rate()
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
            wrong: rate(trials, wrong),
            wrong_by_group,
            unusable: Count::among(trials, |trial| trial.as_stranger.is_none()),
            missed: missed(trials, score_at_one_percent),
            score_at_one_percent,
            strangers_matched: strangers_matched(trials),
            enrolled_not_matched: rate(trials, |trial| !trial.matched),
            strangers_matched_live: matched_live(trials),
            at_enrollment: EnrollmentTally::new(trials),
        }
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut row = |label: &str, count: &dyn fmt::Display| writeln!(f, "  {label:<48}{count}");
        row("wrong", &self.wrong)?;
        for (group, count) in &self.wrong_by_group {
            row(&format!("  {group}"), count)?;
        }
        row("unusable", &self.unusable)?;
        row(
            &format!(
                "missed when 1% of strangers pass (at {:.3})",
                self.score_at_one_percent
            ),
            &self.missed,
        )?;
        row(
            "strangers matched, at the threshold (FPIR)",
            &self.strangers_matched,
        )?;
        row(
            "enrolled not matched, at the threshold (FNIR)",
            &self.enrolled_not_matched,
        )?;
        if self.strangers_matched_live.of > 0 {
            row(
                "strangers matched by the live vote",
                &self.strangers_matched_live,
            )?;
        }
        if let Some(rules) = &self.at_enrollment {
            row("renewals refused (FNMR)", &rules.renewals_refused)?;
            row("impostors verified (FMR)", &rules.impostors_verified)?;
            row("second identities stopped", &rules.duplicates_stopped)?;
            row("newcomers stopped", &rules.newcomers_stopped)?;
        }
        Ok(())
    }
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

fn missed(trials: &[Trial], threshold: f32) -> Rate {
    rate(trials, |trial| {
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
            tally.missed.count,
            Count {
                count: 7 + 1,
                of: 201
            }
        );
        assert_eq!(tally.wrong_by_group["dark"], Count { count: 1, of: 1 });
    }
}
