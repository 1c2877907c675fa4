//! What all faces have in common, and taking it out of a sketch.
//!
//! Most of a sketch is the shading that any face shows under that light. Some outlines fit that
//! better than others, whoever the probe is, and in a crowd they bury the right one.

use nalgebra::{DMatrix, DVector};

use super::CoarseSubspace;
use crate::face::CoarseDescriptor;

/// The share taken out. The rest still tells a face at the right pose from one at a wrong pose.
const SHARE: f32 = 0.7;

/// The basis vectors of a few people's outlines, as columns.
pub struct Common(DMatrix<f32>);

impl Common {
    pub fn new<'a>(sample: impl IntoIterator<Item = &'a CoarseSubspace>) -> Self {
        let vectors: Vec<_> = sample.into_iter().flat_map(CoarseSubspace::basis).collect();
        let count = vectors.len();
        Self(DMatrix::from_vec(
            CoarseDescriptor::LEN,
            count,
            vectors.into_flattened(),
        ))
    }

    /// What is particular to the face in a weighted sum of its sketches.
    pub fn particular<'a>(
        &self,
        sketches: impl IntoIterator<Item = (f32, &'a CoarseDescriptor)>,
    ) -> CoarseDescriptor {
        let mut sum = DVector::zeros(CoarseDescriptor::LEN);
        for (weight, sketch) in sketches {
            for (sum, &value) in sum.as_mut_slice().iter_mut().zip(&sketch.values) {
                *sum += weight * f32::from(value);
            }
        }
        let common = &self.0 * self.0.tr_mul(&sum);
        let amount = sum.dot(&common) / common.norm_squared().max(f32::MIN_POSITIVE);
        CoarseDescriptor::along((sum - common * (SHARE * amount)).as_slice())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shared_pattern_stops_counting_and_a_face_s_own_counts_more() {
        let [shared, own] = [1, 2].map(CoarseDescriptor::noise);
        let [others, person] =
            [&shared, &own].map(|one| CoarseSubspace::new(std::slice::from_ref(one)));
        let face = [(1.0, &shared), (0.5, &own)];
        let whole = Common::new([]).particular(face);
        assert!(others.score(&whole) > person.score(&whole));
        let particular = Common::new([&others]).particular(face);
        assert!(person.score(&particular) > 1.3 * others.score(&particular));
    }
}
