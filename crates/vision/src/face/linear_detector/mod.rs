//! Telling a face from its surroundings, in a descriptor.
//!
//! There is a linear filter for each of two dozen lightings. They are learned from generated heads
//! alone (see `training.rs`) and built into the program, so no picture of anyone is behind them.

#[cfg(test)]
mod training;

use std::sync::LazyLock;

use super::CoarseDescriptor;
use super::int4_vector::{BATCH, Int4Vector};

const FILTERS: usize = 24;
/// The energy of an ordinary descriptor.
const USUAL_ENERGY: f32 = 68_000.0;
/// Of that, the share added to every descriptor's, so that faint noise is not magnified into a face.
const FAINT: f32 = 0.3;

pub struct LinearDetector([Int4Vector; FILTERS]);

impl LinearDetector {
    pub fn get() -> &'static Self {
        static DETECTOR: LazyLock<LinearDetector> = LazyLock::new(|| {
            LinearDetector(
                Int4Vector::from_bytes(include_bytes!("filters.bin")).expect("training wrote them"),
            )
        });
        &DETECTOR
    }

    /// How far a descriptor stands out as a face, in standard deviations of what is not one.
    pub fn score(&self, descriptor: &CoarseDescriptor) -> f32 {
        self.scores(std::array::from_ref(descriptor))[0]
    }

    /// The score of each descriptor, quicker than one by one.
    pub fn score_each(&self, descriptors: &[CoarseDescriptor]) -> Vec<f32> {
        let (batches, rest) = descriptors.as_chunks::<BATCH>();
        let batched = batches.iter().flat_map(|batch| self.scores(batch));
        batched
            .chain(rest.iter().map(|descriptor| self.score(descriptor)))
            .collect()
    }

    fn scores<const N: usize>(&self, descriptors: &[CoarseDescriptor; N]) -> [f32; N] {
        let best = Int4Vector::fold(&self.0, descriptors, f32::max);
        std::array::from_fn(|index| {
            best[index] / (descriptors[index].energy / USUAL_ENERGY + FAINT).sqrt()
        })
    }
}
