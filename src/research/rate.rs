//! Error rates, with confidence intervals that respect that trials share people.
//!
//! The interval is Wilson's, at the number of independent trials that would vary as much as these do
//! from person to person.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

/// Standard deviations in a 95% interval.
const Z: f64 = 1.96;

/// So many of so many.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Count {
    pub count: usize,
    pub of: usize,
}

impl Count {
    pub(super) fn among<T>(items: impl IntoIterator<Item = T>, counts: impl Fn(T) -> bool) -> Self {
        (items.into_iter()).fold(Self::default(), |sum, item| Self {
            count: sum.count + usize::from(counts(item)),
            of: sum.of + 1,
        })
    }

    pub fn percent(self) -> f32 {
        100.0 * self.count as f32 / self.of.max(1) as f32
    }
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { count, of } = self;
        write!(f, "{count:>5} of {of:<7} {:>7.3}%", self.percent())
    }
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Rate {
    #[serde(flatten)]
    pub count: Count,
    /// The 95% confidence interval, as shares of 1.
    pub interval: [f32; 2],
}

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [low, high] = self.interval.map(|share| 100.0 * share);
        let decimals = if high < 1.0 { 3 } else { 1 };
        write!(f, "{}  ({low:.decimals$} to {high:.decimals$})", self.count)
    }
}

/// Trials and errors, by the people whom they involve.
#[derive(Default)]
pub struct ByPerson {
    count: Count,
    /// Each person's errors and trials, as the probe or as the record.
    people: Vec<(f64, f64)>,
    /// The errors of each pair of people, which both of them have counted.
    pairs: BTreeMap<[usize; 2], f64>,
    /// How many trials there would be, were each person's probes one.
    distinct: BTreeMap<usize, usize>,
}

impl ByPerson {
    /// Of trials that each concern one person, given with whether it counts.
    pub fn rate_of(trials: impl IntoIterator<Item = (usize, bool)>) -> Rate {
        let mut all = Self::default();
        for (person, counts) in trials {
            all.add(person, 1, &[], &[]);
            all.count.count += usize::from(counts);
            all.of(person).0 += f64::from(counts);
        }
        all.rate()
    }

    /// Adds so many `trials` of one probe of `person` against `others`, in which it was `taken_for`
    /// some of them.
    pub fn add(&mut self, person: usize, trials: usize, others: &[usize], taken_for: &[usize]) {
        self.count.count += taken_for.len();
        self.count.of += trials;
        self.distinct.insert(person, trials);
        self.of(person).1 += trials as f64;
        for &other in others {
            self.of(other).1 += trials as f64 / others.len() as f64;
        }
        for &other in taken_for {
            self.of(person).0 += 1.0;
            self.of(other).0 += 1.0;
            let pair = [person.min(other), person.max(other)];
            *self.pairs.entry(pair).or_default() += 1.0;
        }
    }

    fn of(&mut self, person: usize) -> &mut (f64, f64) {
        if self.people.len() <= person {
            self.people.resize(person + 1, (0.0, 0.0));
        }
        &mut self.people[person]
    }

    pub fn rate(&self) -> Rate {
        let trials = self.count.of.max(1) as f64;
        let rate = self.count.count as f64 / trials;
        let by_person =
            (self.people.iter()).map(|(errors, trials)| (errors - rate * trials).powi(2));
        let by_pair: f64 = self.pairs.values().map(|errors| errors * errors).sum();
        let variance = (by_person.sum::<f64>() - by_pair).max(by_pair) / (trials * trials);
        let independent = match variance > 0.0 && rate < 1.0 {
            true => (rate * (1.0 - rate) / variance).min(trials),
            // With nothing to show how far a person's probes go together, they may do so wholly.
            false => self.distinct.values().sum::<usize>() as f64,
        };
        Rate {
            count: self.count,
            interval: wilson(rate, independent),
        }
    }
}

fn wilson(rate: f64, trials: f64) -> [f32; 2] {
    if trials == 0.0 {
        return [0.0, 1.0];
    }
    let prior = Z * Z / trials;
    let half = (prior * rate * (1.0 - rate) + prior * prior / 4.0).sqrt();
    [-half, half].map(|side| ((rate + prior / 2.0 + side) / (1.0 + prior)).clamp(0.0, 1.0) as f32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_near(rate: Rate, expected: [f32; 2]) {
        let mut sides = rate.interval.into_iter().zip(expected);
        assert!(
            sides.all(|(a, b)| (a - b).abs() <= 0.03 * b + 1e-6),
            "{rate:?}"
        );
    }

    #[test]
    fn more_pictures_of_the_same_people_do_not_narrow_the_interval() {
        // Wilson's intervals for 10 and for 0 of 100.
        for (wrong, expected) in [(10, [0.0552, 0.1744]), (0, [0.0, 0.0370])] {
            for pictures in [1, 20] {
                let people = (0..100).cycle().take(100 * pictures);
                let rate = ByPerson::rate_of(people.map(|person| (person, person < wrong)));
                assert_near(rate, expected);
            }
        }
    }

    #[test]
    fn two_lookalikes_who_pass_for_each_other_are_one_event() {
        let mut pairs = ByPerson::default();
        for person in 0..100 {
            let others = Vec::from_iter((0..100).filter(|&other| other != person));
            let twin = Vec::from_iter((person < 10).then_some(person ^ 1));
            pairs.add(person, 99, &others, &twin);
        }
        assert_eq!(
            pairs.rate().count,
            Count {
                count: 10,
                of: 9900
            }
        );
        // Wilson's interval for 5 of 4,950.
        assert_near(pairs.rate(), [0.000432, 0.002363]);
    }
}
