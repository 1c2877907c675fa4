//! The two papers' own methods, unmodified: the probe is not aligned, and nothing may move.

use super::{Candidate, Decision, Recognition, Subspace};
use crate::face::window;
use crate::picture::Plane;

/// Both methods compare faces at half the window's size.
const SIZE: (usize, usize) = (window::WIDTH / 2, window::HEIGHT / 2);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PaperMethod {
    NinePoints,
    MinGradient,
}

impl PaperMethod {
    /// Neither paper has a threshold. These are the scores that 1% of strangers reach among the 13
    /// Yale B people used for tuning, and do not carry over to other cameras or galleries.
    pub fn decide<K>(self, candidates: Vec<Candidate<K>>) -> Recognition<K> {
        let threshold = match self {
            Self::NinePoints => 0.82,
            Self::MinGradient => 0.58,
        };
        let mut recognition = Recognition::new(candidates, threshold);
        // The papers take the nearest, however near the next.
        if recognition.decision == Decision::Ambiguous {
            recognition.decision = Decision::Match;
        }
        recognition
    }
}

/// One person, as a paper's method knows them.
pub enum PaperModel {
    NinePoints(Subspace),
    MinGradient(Vec<Plane>),
}

impl PaperModel {
    pub fn new(method: PaperMethod, crops: &[Plane]) -> Self {
        let small = crops.iter().map(|crop| crop.resized(SIZE.0, SIZE.1));
        match method {
            PaperMethod::NinePoints => {
                let vectors: Vec<Vec<f32>> = small.map(|crop| crop.values().to_vec()).collect();
                Self::NinePoints(Subspace::spanning(&vectors))
            }
            PaperMethod::MinGradient => {
                Self::MinGradient(small.map(|crop| log_derivative(&crop)).collect())
            }
        }
    }

    /// 0 to 1, higher for more alike. For 9PL it is 1 less the distance to the subspace.
    pub fn score(&self, crop: &Plane) -> f32 {
        let small = crop.resized(SIZE.0, SIZE.1);
        match self {
            Self::NinePoints(subspace) => 1.0 - subspace.distance(small.values()),
            Self::MinGradient(enrolled) => {
                let probe = log_derivative(&small);
                enrolled
                    .iter()
                    .map(|picture| min_similarity(picture, &probe))
                    .fold(0.0, f32::max)
            }
        }
    }
}

/// The vertical derivative of the log, which is all that the second paper uses: eyes, brows and
/// mouth are horizontal. One gray level is added so that black has a log.
pub fn log_derivative(picture: &Plane) -> Plane {
    let log = picture.map(|value| (value.max(0.0) + 1.0 / 255.0).ln());
    Plane::from_fn(log.width(), log.height() - 1, |x, y| {
        log.at(x, y + 1) - log.at(x, y)
    })
}

/// The sum of the smaller magnitudes of two derivatives, over the mean of their own sums.
/// The bare sum would favor whoever has the most edges.
pub fn min_similarity(first: &Plane, second: &Plane) -> f32 {
    let (mut shared, mut both) = (0.0, f32::MIN_POSITIVE);
    for (a, b) in first.values().iter().zip(second.values()) {
        shared += a.abs().min(b.abs());
        both += a.abs() + b.abs();
    }
    2.0 * shared / both
}
