//! Open eyes and a closed mouth. Pictures are face windows, at one pixel a unit.

use image::RgbImage;

use super::photometry::cheeks;
use crate::face::window;
use crate::picture::Plane;

/// How far an iris may be from its usual place, across, up and down. Under a fringe, the detector
/// can place the eyes near the brows.
const REACH: (i32, i32, i32) = (12, 10, 22);
const IRIS_RADII: [i32; 2] = [7, 9];
/// The rows, from the iris's center, on which its edge shows below the upper lid.
const LIMBUS_ROWS: [i32; 4] = [-2, 1, 4, 7];
/// Brings the measure of teeth to the scale of the measure of a gap.
const TEETH_WEIGHT: f32 = 1.2;

/// How plainly the less open eye shows an iris: a dark disk with an edge at each side and below.
/// A closed lid has only level edges. A narrow eye still shows the sides.
pub fn eyes_open(face: &RgbImage) -> f32 {
    // In red, a blue iris is as dark as a brown one. The logarithm takes out the skin's tone.
    let red = face.pixels().map(|pixel| f32::from(pixel[0]) / 255.0);
    let red = Plane::new(window::WIDTH, window::HEIGHT, red.collect());
    let floor = 0.05 * red.quantile(0.8).max(0.01);
    let log = red.blurred(1.0).map(|value| (value + floor).ln());
    let at = |x: i32, y: i32| log.at(x as usize, y as usize);

    let iris = |x: i32, y: i32, radius: i32| {
        let [left, right] = [-1, 1].map(|side| {
            let edge = |down: i32| {
                let across = ((radius * radius - down * down) as f32).sqrt().round() as i32;
                at(x + side * (across + 2), y + down) - at(x + side * (across - 2), y + down)
            };
            // The median, because curved lashes cross one of the rows.
            let mut edges = LIMBUS_ROWS.map(edge);
            edges.sort_by(f32::total_cmp);
            edges[1].midpoint(edges[2]).max(0.0)
        });
        let sides = left.min(right).powf(0.75) * left.max(right).powf(0.25);
        sides.min(2.0 * (at(x, y + radius + 4) - at(x, y + radius - 4)))
    };
    let openness = window::EYES.map(|eye| {
        let around = |(across, up, down): (i32, i32, i32)| {
            let rows = eye.y as i32 - up..=eye.y as i32 + down;
            rows.flat_map(move |y| {
                (eye.x as i32 - across..=eye.x as i32 + across).map(move |x| (x, y))
            })
        };
        let fits = around(REACH).flat_map(|(x, y)| IRIS_RADII.map(|radius| iris(x, y, radius)));
        let level_edges: Vec<f32> = around((20, 16, 16))
            .map(|(x, y)| (at(x, y + 3) - at(x, y - 3)).powi(2))
            .collect();
        let level_edges = Plane::new(level_edges.len(), 1, level_edges).mean().sqrt();
        fits.fold(0.0, f32::max) / level_edges.max(0.02).powf(0.75)
    });
    openness[0].min(openness[1])
}

/// About 1 for closed lips, and near 0 for a dark gap or for teeth between them.
pub fn mouth_closed(face: &RgbImage, gray: &Plane) -> f32 {
    let line = window::MOUTH.y as usize;
    let middle = window::MOUTH.x as usize - 13..window::MOUTH.x as usize + 13;
    let down_the_middle = |value: &dyn Fn(usize, usize) -> f32| -> Vec<f32> {
        let mean = |y| middle.clone().map(|x| value(x, y)).sum::<f32>() / middle.len() as f32;
        (0..window::HEIGHT).map(mean).collect()
    };
    let most = |values: &[f32]| values.iter().copied().fold(f32::MIN, f32::max);

    // A gap is thicker than the line of the lips or their shadow. Unlike a beard, it is darker than
    // the lip below it, and unlike an upper lip in shadow, it reaches below the corners.
    let brightness = down_the_middle(&|x, y| gray.at(x, y));
    let skin = gray.quantile(0.6);
    let corners = corner_row(gray);
    let gaps = (corners + 3..corners + 9).map(|y| {
        most(&brightness[y - 7..=y + 7]) / skin.min(most(&brightness[y..y + 22])).max(0.01)
    });
    let gap = gaps.fold(1.0, f32::min);

    // Teeth are bright, and far less red than the lips above and below them.
    let redness = |[red, green, _]: [f32; 3]| (red - green) / (red + green + 0.04);
    let skin = cheeks(face);
    let pixel = |x: usize, y: usize| {
        face[(x as u32, y as u32)]
            .0
            .map(|code| f32::from(code) / 255.0)
    };
    let [red, green] = [0, 1].map(|band| down_the_middle(&|x, y| pixel(x, y)[band]));
    let red: Vec<f32> = red
        .iter()
        .zip(&green)
        .map(|(&red, &green)| redness([red, green, 0.0]))
        .collect();
    let teeth = (line - 6..line + 12).filter_map(|y| {
        let lips = most(&red[y - 14..y]).min(most(&red[y..y + 14]));
        (lips > 0.05 && green[y] > 0.6 * skin[1]).then(|| most(&red[y - 1..=y + 1]) / lips)
    });
    teeth
        .map(|redness| TEETH_WEIGHT * redness)
        .fold(gap, f32::min)
}

/// The row of the mouth's corners: halfway from the detector's to the darkest row there.
fn corner_row(gray: &Plane) -> usize {
    let (middle, line) = (window::MOUTH.x as usize, window::MOUTH.y as usize);
    let columns = (middle - 36..middle - 26).chain(middle + 26..middle + 36);
    let light = |y: usize| columns.clone().map(|x| gray.at(x, y)).sum::<f32>();
    let darkest = (line - 6..=line + 10).min_by(|&a, &b| light(a).total_cmp(&light(b)));
    line.midpoint(darkest.unwrap_or(line))
}
