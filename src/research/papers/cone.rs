//! The illumination cone: every sum of a face's pictures with no negative weight.

use nalgebra::{DMatrix, DVector};

use super::baselines::unit_columns;
use vision::picture::Plane;

/// A ray joins the fit only if it gains more than rounding error could.
const LEAST_GAIN: f64 = 1e-5;
/// Keeps nearly equal rays solvable. It is the size of the products' own rounding error.
const RIDGE: f64 = 1e-6;

pub struct Cone {
    /// A ray of length 1 in each row.
    rays: DMatrix<f32>,
    products: DMatrix<f64>,
}

impl Cone {
    pub fn new(rays: &[Plane]) -> Self {
        let columns = unit_columns(rays);
        let rays = columns.transpose();
        let products =
            (&rays * columns).cast() + DMatrix::identity(rays.nrows(), rays.nrows()) * RIDGE;
        Self { rays, products }
    }

    /// For each column of length 1, the cosine of its angle to the cone: 1 inside it.
    pub fn cosines(&self, pictures: &DMatrix<f32>) -> Vec<f32> {
        let along = (&self.rays * pictures).cast::<f64>();
        let cosine = |along: DVector<f64>| self.weights(&along).dot(&along).sqrt() as f32;
        along
            .column_iter()
            .map(|along| cosine(along.into_owned()))
            .collect()
    }

    /// Lawson and Hanson's non-negative least squares, from a picture's product with each ray.
    fn weights(&self, along: &DVector<f64>) -> DVector<f64> {
        let mut weights = DVector::zeros(along.len());
        let mut used = Vec::new();
        for _ in 0..3 * along.len() {
            let (ray, gain) = (along - &self.products * &weights).argmax();
            if gain < LEAST_GAIN {
                break;
            }
            used.push(ray);
            while !self.step_toward_fit(along, &used, &mut weights) {
                used.retain(|&ray| weights[ray] > 0.0);
            }
        }
        weights
    }

    /// Moves toward the best fit by the `used` rays, and says whether it arrived.
    /// If not, it stopped where one of their weights reached zero.
    fn step_toward_fit(
        &self,
        along: &DVector<f64>,
        used: &[usize],
        weights: &mut DVector<f64>,
    ) -> bool {
        let products = self.products.select_rows(used).select_columns(used);
        let Some(fit) = products
            .cholesky()
            .map(|c| c.solve(&along.select_rows(used)))
        else {
            return true;
        };
        let negative = used.iter().zip(&fit).filter(|(_, fit)| **fit < 0.0);
        let blocked = negative
            .map(|(&ray, fit)| (ray, weights[ray] / (weights[ray] - fit)))
            .min_by(|a, b| a.1.total_cmp(&b.1));
        let share = blocked.map_or(1.0, |(_, share)| share);
        for (&ray, fit) in used.iter().zip(&fit) {
            weights[ray] += share * (fit - weights[ray]);
        }
        if let Some((ray, _)) = blocked {
            weights[ray] = 0.0;
        }
        blocked.is_none()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cone_holds_sums_of_its_rays_and_not_their_differences() {
        let picture = |values: [f32; 3]| Plane::new(3, 1, values.into());
        let cone = Cone::new(&[[1.0, 0.0, 0.0], [1.0, 1.0, 0.3], [0.0, 1.0, 0.0]].map(picture));
        let asked = [
            [3.0, 2.0, 0.3],
            [3.0, -4.0, 0.0],
            [1.0, 1.0, -0.1],
            [-1.0, -1.0, 0.0],
        ];
        // The third is nearest the middle ray at first, which the fit must then let go.
        let expected = [1.0, 0.6, (2.0f32 / 2.01).sqrt(), 0.0];
        for (found, expected) in cone
            .cosines(&unit_columns(&asked.map(picture)))
            .iter()
            .zip(expected)
        {
            assert!((found - expected).abs() < 1e-4, "{found} is not {expected}");
        }
    }
}
