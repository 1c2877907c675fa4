//! What the detector takes for a face, but is a drawing or a damaged copy.

use super::{Photo, Purpose};
use vision::face::{NoFace, window};
use vision::picture::{Plane, Point, Warp};

/// The share of a face that may be all of one shade.
const MOST_FLAT: f32 = 0.6;
/// In window units: a blank band across the face must be this thick to count.
const BAND: usize = 12;
/// In window units, from the face window to the background.
const BESIDE_FACE: f32 = 70.0;
/// Heights in pixels.
const JPEG_BLOCKS: [usize; 2] = [8, 16];
const SEAM_SAMPLES: u32 = 64;
/// The share of the picture's width that a seam runs along. The head hides more than the rest of
/// any edge in the background.
const LEAST_SEAM: f32 = 0.85;

pub(super) fn find(photo: &Photo, purpose: Purpose) -> Option<NoFace> {
    if flat_share(&photo.face.crop(&photo.light)) > MOST_FLAT {
        return Some(NoFace::Drawing);
    }
    let is_damaged =
        purpose == Purpose::Enroll && (has_blank_band(photo) || seam(photo) > LEAST_SEAM);
    is_damaged.then_some(NoFace::Damaged)
}

/// The share of the face that has its median shade. Skin is shaded by its shape, and ink is not.
fn flat_share(face: &Plane) -> f32 {
    let face = face.binned(2);
    let [dark, median, light] = [0.01, 0.5, 0.99].map(|share| face.quantile(share));
    let tolerance = 0.02 * (light - dark);
    // Deep shadow is flat too.
    let is_lit = median - dark > 5.0 * tolerance;
    let is_flat = |value: f32| f32::from(is_lit && (value - median).abs() < tolerance);
    face.map(is_flat).mean()
}

/// Decoders and scanners fill what they lost with one color, across the face and beyond it.
fn has_blank_band(photo: &Photo) -> bool {
    let (to_window, width, _) = window::grid(1.0, BESIDE_FACE);
    let to_picture = photo
        .face
        .pose
        .after(&to_window)
        .after(&Warp::shift(Point::new(0.0, BESIDE_FACE)));
    let face = photo.light.sampled(&to_picture, width, window::HEIGHT);
    let blank = |y: usize| {
        let row = face.row(y).iter().copied();
        let (low, high) = (row.clone().fold(1.0, f32::min), row.fold(0.0, f32::max));
        high - low < 1.0 / 255.0
    };
    let rows: Vec<bool> = (0..face.height()).map(blank).collect();
    // A picture with nothing in it is refused as blank.
    rows.contains(&false) && rows.windows(BAND).any(|band| !band.contains(&false))
}

/// After a damaged byte, a JPEG goes on shifted or in another color. That leaves a step along one
/// row of pixels to the right of the damage, and along a row one block lower to its left. This is
/// the share of the width that the longest such seam covers.
fn seam(photo: &Photo) -> f32 {
    let (width, height) = photo.pixels.dimensions();
    let pose = photo.face.pose;
    if (width as f32) < (window::WIDTH as f32 + 2.0 * BESIDE_FACE) * pose.scale() {
        // With no background in view, the rim of glasses would pass for a seam.
        return 0.0;
    }
    // Color is stored at half resolution, so its step is spread over two or three rows.
    let step = |x: u32, y: u32| {
        let (above, below) = (photo.pixels[(x, y - 2)], photo.pixels[(x, y + 1)]);
        (0..3).fold(0, |most, band| {
            u32::from(above[band].abs_diff(below[band])).max(most)
        })
    };
    let is_edge = |x: u32, y: u32| step(x, y) > 5 + 2 * step(x, y - 4).min(step(x, y + 4));
    let columns = (0..width).step_by(width.div_ceil(SEAM_SAMPLES) as usize);
    let samples = columns.clone().count();
    // Borders lie at the very top and bottom, where damage does no harm.
    let margin = (height / 16).max(6);
    let rows = margin..height.saturating_sub(margin);
    let edges: Vec<Vec<bool>> = rows
        .clone()
        .map(|y| columns.clone().map(|x| is_edge(x, y)).collect())
        .collect();
    let share = |edges: &[bool]| edges.iter().filter(|&&edge| edge).count() as f32 / samples as f32;

    let middle = pose.apply(window::CENTER).y;
    let mut longest = 0.0;
    for (nth, (y, right)) in rows
        .zip(&edges)
        .enumerate()
        .filter(|(_, (_, row))| share(row) > 0.1)
    {
        // A straight edge beyond the face may be the border of a print.
        if (y as f32 - middle).abs() < 0.6 * window::HEIGHT as f32 * pose.scale() {
            longest = share(right).max(longest);
        }
        for block in JPEG_BLOCKS {
            // The border of a crooked print also crosses the rows in between.
            let is_stepped = |_: &&Vec<bool>| share(&edges[nth + block / 2]) < 0.3;
            let Some(left) = edges.get(nth + block).filter(is_stepped) else {
                continue;
            };
            for split in 0..right.len() {
                let (before, after) = (share(&left[..split]), share(&right[split..]));
                let strays = share(&left[split..]).max(share(&right[..split]));
                if before.min(after) > 0.1 && strays < 0.5 * before.min(after) {
                    longest = (before + after).max(longest);
                }
            }
        }
    }
    longest
}
