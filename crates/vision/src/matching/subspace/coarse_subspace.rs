//! The subspace of one face's coarse descriptors under all lighting, at four bits a value.

use nalgebra::DMatrix;

use crate::face::CoarseDescriptor;
use crate::face::int4_vector::{BATCH, Int4Vector};

const RANK: usize = 9;
/// Of a descriptor's energy. Directions this weak count half, and those a fifth as strong are dropped.
const RIDGE: f32 = 0.1;

#[derive(Clone, PartialEq)]
pub struct CoarseSubspace([Int4Vector; RANK]);

impl CoarseSubspace {
    pub const BYTES: usize = RANK * Int4Vector::BYTES;

    /// Spans the descriptors, or their nine main directions if there are more.
    pub fn new(descriptors: &[CoarseDescriptor]) -> Self {
        let columns = DMatrix::from_fn(CoarseDescriptor::LEN, descriptors.len(), |row, column| {
            let descriptor = &descriptors[column];
            f32::from(descriptor.values[row]) / descriptor.energy.max(1.0).sqrt()
        });
        let eigen = columns.tr_mul(&columns).symmetric_eigen();
        let mut directions: Vec<_> = eigen
            .eigenvalues
            .iter()
            .zip(eigen.eigenvectors.column_iter())
            .collect();
        directions.sort_by(|a, b| b.0.total_cmp(a.0));
        // A dark or repeated picture adds a direction that is only noise.
        directions.retain(|&(&strength, _)| strength > RIDGE / 5.0);

        let mut basis = [Int4Vector::ZERO; RANK];
        for (vector, (strength, mix)) in basis.iter_mut().zip(directions) {
            *vector = Int4Vector::new(
                (&columns * mix).as_slice(),
                (strength / (strength + RIDGE)).sqrt(),
            );
        }
        Self(basis)
    }

    /// The cosine of the angle between a descriptor and this subspace, 0 to 1.
    pub fn score(&self, descriptor: &CoarseDescriptor) -> f32 {
        self.scores(std::array::from_ref(descriptor))[0]
    }

    /// The score of each descriptor, quicker than one by one.
    pub fn score_each<'a>(
        &'a self,
        descriptors: &'a [CoarseDescriptor],
    ) -> impl Iterator<Item = f32> + 'a {
        let (batches, rest) = descriptors.as_chunks::<BATCH>();
        let batched = batches.iter().flat_map(|batch| self.scores(batch));
        batched.chain(rest.iter().map(|descriptor| self.score(descriptor)))
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        Int4Vector::to_bytes(&self.0)
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        Int4Vector::from_bytes(bytes).map(Self)
    }

    /// The scores of up to eight descriptors, in one pass.
    fn scores<const N: usize>(&self, descriptors: &[CoarseDescriptor; N]) -> [f32; N] {
        let explained = Int4Vector::fold(&self.0, descriptors, |sum, dot| sum + dot * dot);
        std::array::from_fn(|index| (explained[index] / descriptors[index].energy.max(1.0)).sqrt())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_spans_its_own_descriptors_and_a_repeat_adds_nothing() {
        let [first, second, other] = [1, 2, 3].map(CoarseDescriptor::noise);
        let subspace = CoarseSubspace::new(&[
            first.clone(),
            second.clone(),
            first.clone(),
            CoarseDescriptor::new([0; _]),
        ]);
        assert_eq!(
            subspace
                .0
                .iter()
                .filter(|&&vector| vector != Int4Vector::ZERO)
                .count(),
            2
        );
        assert!(subspace.score(&first) > 0.9 && subspace.score(&second) > 0.9);
        assert!(subspace.score(&other) < 0.15);
        assert!(CoarseSubspace::from_bytes(&subspace.to_bytes()) == Some(subspace));
    }
}
