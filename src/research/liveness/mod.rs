//! Measuring the check of liveness, in the terms of ISO/IEC 30107-3.

mod real;
mod simulated;

use serde::Serialize;

use vision::liveness::Liveness;

pub use real::real_rows;
pub use simulated::simulated_rows;

/// Where a row's pictures come from.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Pictures {
    Real,
    /// Made of real ones: a face on a real surface, or two lights' pictures added up.
    Composed,
    Simulated,
}

/// The presentations of one kind under one kind of lighting, and what came of them.
#[derive(Debug, Serialize)]
pub struct Row {
    pub pictures: Pictures,
    /// `person`, or the kind of attack.
    pub presented: &'static str,
    pub set: String,
    pub passed: usize,
    pub failed: usize,
    pub not_checked: usize,
    /// The share of attacks that passed, among those checked.
    pub apcer: Option<f32>,
    /// The share of people who failed, among those checked.
    pub bpcer: Option<f32>,
}

const PERSON: &str = "person";

impl Row {
    fn new(pictures: Pictures, presented: &'static str, set: &str, verdicts: &[Liveness]) -> Self {
        let count = |name| verdicts.iter().filter(|one| one.name() == name).count();
        let (passed, failed) = (count("passed"), count("failed"));
        let share =
            |count: usize| (passed + failed > 0).then(|| count as f32 / (passed + failed) as f32);
        Self {
            pictures,
            presented,
            set: set.to_owned(),
            passed,
            failed,
            not_checked: verdicts.len() - passed - failed,
            apcer: share(passed).filter(|_| presented != PERSON),
            bpcer: share(failed).filter(|_| presented == PERSON),
        }
    }
}
