//! The procedure that gives a model its [`Calibration`], from comparisons of known people.
//!
//! The thresholds are the lowest at which the worst sample keeps the stated rates, with a margin,
//! both with its cohort and without. The fusion constants are those that then refuse the fewest.

use rayon::prelude::*;

use super::fusion::Similarity;
use super::tail::{FAR_RATE, Tail};
use super::{Calibration, Comparison, Fusion, Thresholds};

/// The rates that are fitted: of strangers matched, and of impostors verified.
pub(super) const FPIR: f32 = 0.01;
const FMR: f32 = FPIR / Thresholds::VERIFICATION_STRICTNESS;
/// The least rise for a tenfold cut in the rate, whatever a thin sample suggests.
const LEAST_PER_TENFOLD: f32 = 0.02;
/// A refusal counts in part within about this much of the threshold, so that no one probe decides.
const SOFTNESS: f32 = 0.02;
/// What a refusal without a cohort counts for: galleries soon outgrow that.
const WEIGHT_WITHOUT_COHORT: f32 = 0.25;
/// In a gallery, a pair that the model calls this rare is taken for one face, or for twins.
const NO_STRANGER_RATE: f32 = 1e-6;
/// A step must spare this share of one sample's probes.
const LEAST_GAIN: f32 = 0.002;

/// The comparisons among one set of people.
#[derive(Clone)]
pub struct Sample {
    people: usize,
    /// Of each probe with its own person's enrollments.
    genuine: Vec<Vec<Similarity>>,
    /// Of each probe with the nearest of everyone else.
    impostors: Vec<Vec<Similarity>>,
}

impl Sample {
    /// For probes that are each searched among so many other `people`.
    pub fn new(people: usize) -> Self {
        Self {
            people,
            genuine: Vec::new(),
            impostors: Vec::new(),
        }
    }

    /// Adds a probe of `person`, from a search that claimed them.
    pub fn add_genuine<K: PartialEq>(&mut self, person: &K, comparison: Comparison<K>) {
        let own = (comparison.similarities.into_iter()).filter(|(key, _)| key == person);
        self.genuine.push(own.map(|(_, one)| one).collect());
    }

    /// Adds a probe from a search without its person, which reached [beyond](super::Index::beyond)
    /// the shortlist.
    pub fn add_stranger<K>(&mut self, comparison: Comparison<K>) {
        let others = comparison.similarities.into_iter();
        self.impostors.push(others.map(|(_, one)| one).collect());
    }

    pub(super) fn without_cohort(&self) -> Self {
        let alone = |probes: &[Vec<Similarity>]| {
            let each = |probe: &Vec<_>| probe.iter().map(Similarity::without_cohort).collect();
            probes.iter().map(each).collect()
        };
        Self {
            people: self.people,
            genuine: alone(&self.genuine),
            impostors: alone(&self.impostors),
        }
    }

    fn margin(&self) -> f32 {
        margin(self.people)
    }

    /// Of the impostors' scores. `None` if there are too few.
    fn tail(&self, fusion: &Fusion) -> Option<Tail> {
        let scores = self.impostors.iter().flatten().map(|one| one.score(fusion));
        Tail::fit(scores.collect(), self.impostors.len() * self.people)
    }

    /// The score that, with the margin, at most [`FPIR`] of strangers exceed.
    fn strangers_score(&self, fusion: &Fusion) -> f32 {
        let mut scores = Vec::from_iter(best_scores(&self.impostors, fusion));
        scores.sort_unstable_by(|a, b| b.total_cmp(a));
        let allowed = (FPIR / self.margin() * scores.len() as f32).ceil() as usize;
        scores.get(allowed).copied().unwrap_or(f32::MIN)
    }

    fn soft_refusals(&self, fusion: &Fusion, threshold: f32) -> f32 {
        let refusal = |score: f32| 1.0 / (1.0 + ((score - threshold) / SOFTNESS).exp());
        best_scores(&self.genuine, fusion).map(refusal).sum::<f32>()
            / self.genuine.len().max(1) as f32
    }
}

/// By how much a sample must undercut the rates. The next crowd may hold a pair of look-alikes that
/// this one lacks, and more pictures of the same people do not make up for that.
fn margin(people: usize) -> f32 {
    let pairs = people * (people + 1) / 2;
    1.0 + 1.0 / (FMR * pairs as f32)
}

fn best_scores(probes: &[Vec<Similarity>], fusion: &Fusion) -> impl Iterator<Item = f32> {
    let best = |probe: &Vec<Similarity>| {
        let scores = probe.iter().map(|one| one.score(fusion));
        scores.fold(f32::MIN, f32::max)
    };
    probes.iter().map(best)
}

/// Tunes a model on `samples`. The same samples give the same result. `None` if there are none, or
/// one has too few pairs.
pub fn tune(samples: &[Sample]) -> Option<Calibration> {
    let alone: Vec<Sample> = samples.iter().map(Sample::without_cohort).collect();
    let judge = |fusion: Fusion| {
        let thresholds = thresholds(samples, &alone, &fusion)?;
        let refusals = samples.iter().zip(&alone).map(|(sample, alone)| {
            sample.soft_refusals(&fusion, thresholds.identification(FPIR, sample.people))
                + WEIGHT_WITHOUT_COHORT
                    * alone.soft_refusals(&fusion, thresholds.verification(FPIR))
        });
        Some((refusals.sum::<f32>(), Calibration { fusion, thresholds }))
    };
    let mut best = judge(Fusion::START)?;
    loop {
        let judged: Vec<_> =
            (steps_from(best.1.fusion).into_par_iter().filter_map(judge)).collect();
        match judged.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)) {
            Some(next) if next.0 < best.0 - LEAST_GAIN => best = next,
            _ => return Some(best.1),
        }
    }
}

/// With any one or two constants moved, by one or two steps either way. A weight and its floor trade
/// against each other, so moving one at a time stops short.
fn steps_from(fusion: Fusion) -> Vec<Fusion> {
    let count = { fusion }.constants().len();
    let moves = |from: Fusion, first: usize| {
        let each = (first..count).flat_map(|nth| [-2.0, -1.0, 1.0, 2.0].map(|steps| (nth, steps)));
        each.filter_map(move |(nth, steps): (usize, f32)| {
            let mut moved = from;
            let (value, step) = moved.constants().into_iter().nth(nth)?;
            *value = ((*value + steps * step) * 100.0).round() / 100.0;
            (0.0..=Fusion::MOST).contains(value).then_some((nth, moved))
        })
    };
    let twice = moves(fusion, 0).flat_map(|(nth, once)| moves(once, nth + 1));
    moves(fusion, 0)
        .chain(twice)
        .map(|(_, moved)| moved)
        .collect()
}

pub(super) fn thresholds(
    samples: &[Sample],
    alone: &[Sample],
    fusion: &Fusion,
) -> Option<Thresholds> {
    let tails = samples
        .iter()
        .chain(alone)
        .map(|sample| Some((sample, sample.tail(fusion)?)));
    let tails: Vec<(&Sample, Tail)> = tails.collect::<Option<_>>()?;
    let needed = tails
        .iter()
        .map(|(sample, tail)| tail.score_at(FMR / sample.margin()));
    let one_in_a_thousand = needed.reduce(f32::max)?;
    // Only the largest sample can speak for the far tail.
    let (_, largest) = (tails[..samples.len()].iter()).max_by_key(|(sample, _)| sample.people)?;
    let mut line = Thresholds::through(one_in_a_thousand, largest);
    for sample in samples {
        let short = sample.strangers_score(fusion) - line.identification(FPIR, sample.people);
        line.one_in_a_thousand += short.max(0.0);
    }
    Some(line.rounded_up())
}

/// From the `nearest` of all pairs among so many `people`: the share of pairs that reach the model's
/// threshold for 0.1%, and the thresholds that hold for them. Those are the model's unless it is more.
pub(super) fn measure(
    nearest: &[Similarity],
    people: usize,
    model: &Calibration,
) -> Option<(f32, Thresholds)> {
    // Second identities may be so many that they are the tail, and would hide themselves by raising
    // the threshold. So the model says who is no stranger, and that also bounds the rise.
    let most = model.thresholds.score_at(NO_STRANGER_RATE);
    let scores = nearest.iter().map(|one| one.score(&model.fusion));
    let scores = scores.filter(|&score| score < most);
    let tail = Tail::fit(scores.collect(), people * people.saturating_sub(1) / 2)?;
    let rate = tail.rate_at(model.thresholds.one_in_a_thousand);
    let own = Thresholds::through(tail.score_at(FMR / margin(people)), &tail).rounded_up();
    match rate > FMR {
        true => Some((rate, own.at_least(model.thresholds))),
        false => Some((rate, model.thresholds)),
    }
}

impl Thresholds {
    pub(super) fn at_least(self, other: Self) -> Self {
        Self {
            one_in_a_thousand: self.one_in_a_thousand.max(other.one_in_a_thousand),
            per_tenfold: self.per_tenfold.max(other.per_tenfold),
        }
    }

    /// The line from this score to the far end of a `tail`.
    fn through(one_in_a_thousand: f32, tail: &Tail) -> Self {
        let rise = (tail.far_score() - one_in_a_thousand) / (FMR / FAR_RATE).log10();
        Self {
            one_in_a_thousand,
            per_tenfold: rise.max(LEAST_PER_TENFOLD),
        }
    }

    fn rounded_up(self) -> Self {
        let up = |value: f32| (value * 1000.0).ceil() / 1000.0;
        Self {
            one_in_a_thousand: up(self.one_in_a_thousand),
            per_tenfold: up(self.per_tenfold),
        }
    }
}
