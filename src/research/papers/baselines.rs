//! The older methods that the papers compare themselves with. Pictures are columns of a matrix.

use nalgebra::DMatrix;

use vision::picture::Plane;

pub fn columns(pictures: &[Plane]) -> DMatrix<f32> {
    let values: Vec<&[f32]> = pictures.iter().map(Plane::values).collect();
    let length = values.first().map_or(0, |first| first.len());
    DMatrix::from_vec(length, values.len(), values.concat())
}

/// Each picture scaled to length 1. A black one stays black.
pub fn unit_columns(pictures: &[Plane]) -> DMatrix<f32> {
    let mut columns = columns(pictures);
    for mut column in columns.column_iter_mut() {
        column.try_normalize_mut(0.0);
    }
    columns
}

/// Each picture less its own mean, at length 1, so that the product of two is their correlation.
pub fn standardized(pictures: &[Plane]) -> DMatrix<f32> {
    let centered = |picture: &Plane| {
        let mean = picture.mean();
        picture.map(|value| value - mean)
    };
    unit_columns(&pictures.iter().map(centered).collect::<Vec<_>>())
}

/// For each probe, the place of the nearest known column.
pub fn nearest(known: &DMatrix<f32>, probes: &DMatrix<f32>) -> Vec<usize> {
    // The squared distance is |known|² - 2 known·probe, plus a term that all share.
    let halves: Vec<f32> = known
        .column_iter()
        .map(|c| 0.5 * c.norm_squared())
        .collect();
    let products = known.transpose() * probes;
    let closest = |probe| {
        let scores = halves
            .iter()
            .enumerate()
            .map(|(row, half)| products[(row, probe)] - half);
        super::best(scores).unwrap_or_default()
    };
    (0..probes.ncols()).map(closest).collect()
}

/// Up to `count` directions of length 1, as rows, along which the columns reach farthest, the
/// strongest first. They come from the columns' products, which are far fewer than pixels squared.
pub fn principal_rows(columns: &DMatrix<f32>, count: usize) -> DMatrix<f32> {
    let rows = columns.transpose();
    let eigen = (&rows * columns).symmetric_eigen();
    let mut order: Vec<usize> = (0..columns.ncols()).collect();
    order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
    order.retain(|&place| eigen.eigenvalues[place] > 1e-6 * eigen.eigenvalues.max());
    order.truncate(count);
    let mixes = DMatrix::from_fn(order.len(), columns.ncols(), |row, column| {
        eigen.eigenvectors[(column, order[row])] / eigen.eigenvalues[order[row]].sqrt()
    });
    mixes * rows
}

/// [`nearest`], among 20 eigenfaces that follow the `skipped` strongest ones.
pub fn nearest_by_eigenfaces(
    known: &DMatrix<f32>,
    probes: &DMatrix<f32>,
    skipped: usize,
) -> Vec<usize> {
    const EIGENFACES: usize = 20;
    let (mut centered, mean) = (known.clone(), known.column_mean());
    centered
        .column_iter_mut()
        .for_each(|mut column| column -= &mean);
    let faces = principal_rows(&centered, skipped + EIGENFACES);
    let skipped = skipped.min(faces.nrows());
    let faces = faces.remove_rows(0, skipped);
    nearest(&(&faces * known), &(&faces * probes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn correlation_ignores_brightness_and_contrast() {
        let picture = |values: [f32; 3]| Plane::new(3, 1, values.into());
        let known = standardized(&[[0.1, 0.2, 0.3], [0.9, 0.8, 0.9]].map(picture));
        let probes = standardized(&[[0.2, 0.0, 0.2], [0.88, 0.89, 0.9]].map(picture));
        assert_eq!(nearest(&known, &probes), [1, 0]);
    }

    #[test]
    fn dropping_the_strongest_eigenface_drops_the_lighting() {
        // The first value is the lighting, which varies most. The second tells people apart.
        let known = DMatrix::from_vec(2, 4, vec![-9.0, 1.0, 9.0, 1.0, -3.0, -1.0, 3.0, -1.0]);
        let probe = DMatrix::from_vec(2, 1, vec![3.0, 1.0]);
        let person = |skipped| nearest_by_eigenfaces(&known, &probe, skipped)[0] / 2;
        assert_eq!((person(0), person(1)), (1, 0));
    }
}
