//! The linear subspace that some vectors span.

use nalgebra::{DMatrix, DVectorView};

/// A direction with less than this share of the strongest one's length is rounding error, left by a
/// black or repeated picture.
const RANK_TOLERANCE: f32 = 1e-4;

#[derive(Clone, Debug)]
pub struct Subspace {
    /// Orthonormal columns, the strongest first.
    basis: DMatrix<f32>,
}

impl Subspace {
    /// The vectors must be of one length. Each counts equally, however bright.
    pub fn spanning<V: AsRef<[f32]>>(vectors: &[V]) -> Self {
        let length = vectors.first().map_or(0, |vector| vector.as_ref().len());
        let mut columns = DMatrix::from_fn(length, vectors.len(), |row, column| {
            vectors[column].as_ref()[row]
        });
        for mut column in columns.column_iter_mut() {
            column.try_normalize_mut(0.0);
        }
        if columns.is_empty() {
            return Self { basis: columns };
        }
        let svd = columns.svd(true, false);
        let rank = svd.rank(RANK_TOLERANCE * svd.singular_values[0]);
        Self {
            basis: svd
                .u
                .expect("it was asked for")
                .columns(0, rank)
                .into_owned(),
        }
    }

    pub fn basis(&self) -> &DMatrix<f32> {
        &self.basis
    }

    /// The cosine of the angle between `vector` and the subspace: 1 inside it, 0 at right angles.
    pub fn cosine(&self, vector: &[f32]) -> f32 {
        let vector = DVectorView::from(vector);
        (self.basis.tr_mul(&vector).norm() / vector.norm().max(f32::MIN_POSITIVE)).min(1.0)
    }

    /// The distance to the subspace from `vector` scaled to length 1.
    pub fn distance(&self, vector: &[f32]) -> f32 {
        (1.0 - self.cosine(vector).powi(2)).sqrt()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dark_and_repeated_vectors_add_no_dimension() {
        let plane = Subspace::spanning(&[
            [2.0, 0.0, 0.0, 0.0],
            [0.0; 4],
            [1.0, 1.0, 0.0, 0.0],
            [6.0, 0.0, 0.0, 0.0],
        ]);
        assert_eq!(plane.basis().ncols(), 2);
        assert!((plane.cosine(&[0.0, 3.0, 4.0, 0.0]) - 0.6).abs() < 1e-5);
        assert!((plane.distance(&[0.0, 3.0, 4.0, 0.0]) - 0.8).abs() < 1e-5);
        assert_eq!(plane.cosine(&[0.0; 4]), 0.0);
    }
}
