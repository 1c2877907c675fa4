//! Averages that the measurements share.

use vision::picture::Plane;

pub fn median(values: impl Iterator<Item = f32>) -> Option<f32> {
    let mut values: Vec<f32> = values.collect();
    values.sort_by(f32::total_cmp);
    values.get(values.len() / 2).copied()
}

/// Pixel by pixel.
pub fn mean(planes: &[Plane]) -> Plane {
    let share = 1.0 / planes.len() as f32;
    let first = planes[0].map(|value| share * value);
    planes[1..].iter().fold(first, |sum, plane| {
        sum.zip(plane, |sum, value| sum + share * value)
    })
}
