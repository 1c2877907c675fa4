//! The subspace of one face's sketches under all lighting.
//!
//! Searching a large gallery is bound by memory, so an outline is as small as will still put the
//! right person on a shortlist.

use nalgebra::DMatrix;

use crate::face::CoarseDescriptor;
use crate::face::int4_vector::{BATCH, Int4Vector};

const RANK: usize = 9;
/// Of a sketch's energy. Directions this weak count half, and those a fifth as strong are dropped.
const RIDGE: f32 = 0.1;

#[derive(Clone, PartialEq)]
pub struct CoarseSubspace([Int4Vector; RANK]);

impl CoarseSubspace {
    pub const BYTES: usize = RANK * Int4Vector::BYTES;

    /// Spans the sketches, or their nine main directions if there are more.
    pub fn new(sketches: &[CoarseDescriptor]) -> Self {
        let columns = DMatrix::from_fn(CoarseDescriptor::LEN, sketches.len(), |row, column| {
            let sketch = &sketches[column];
            f32::from(sketch.values[row]) / sketch.energy.max(1.0).sqrt()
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

    /// The cosine of the angle between a sketch and this subspace, 0 to 1.
    pub fn score(&self, sketch: &CoarseDescriptor) -> f32 {
        self.scores(std::array::from_ref(sketch))[0]
    }

    /// The score of each sketch, quicker than one by one.
    pub fn score_each<'a>(
        &'a self,
        sketches: &'a [CoarseDescriptor],
    ) -> impl Iterator<Item = f32> + 'a {
        let (batches, rest) = sketches.as_chunks::<BATCH>();
        let batched = batches.iter().flat_map(|batch| self.scores(batch));
        batched.chain(rest.iter().map(|sketch| self.score(sketch)))
    }

    pub(super) fn basis(&self) -> impl Iterator<Item = [f32; CoarseDescriptor::LEN]> {
        self.0.iter().map(Int4Vector::values)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        Int4Vector::to_bytes(&self.0)
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        Int4Vector::from_bytes(bytes).map(Self)
    }

    /// The scores of up to eight sketches, in one pass.
    pub fn scores<const N: usize>(&self, sketches: &[CoarseDescriptor; N]) -> [f32; N] {
        let explained = Int4Vector::fold(&self.0, sketches, |sum, dot| sum + dot * dot);
        std::array::from_fn(|index| (explained[index] / sketches[index].energy.max(1.0)).sqrt())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_spans_its_own_sketches_and_a_repeat_adds_nothing() {
        let [first, second, other] = [1, 2, 3].map(CoarseDescriptor::noise);
        let outline = CoarseSubspace::new(&[
            first.clone(),
            second.clone(),
            first.clone(),
            CoarseDescriptor::new([0; _]),
        ]);
        assert_eq!(
            outline
                .0
                .iter()
                .filter(|&&vector| vector != Int4Vector::ZERO)
                .count(),
            2
        );
        assert!(outline.score(&first) > 0.9 && outline.score(&second) > 0.9);
        assert!(outline.score(&other) < 0.15);
        assert!(CoarseSubspace::from_bytes(&outline.to_bytes()) == Some(outline));
    }
}
