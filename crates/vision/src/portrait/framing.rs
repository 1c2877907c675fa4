//! Cutting a 35x45 portrait out of a picture.

use std::ops::Range;

use image::{Rgb, RgbImage, imageops};

use crate::face::portrait_frame::{self, TIGHTEST_HEIGHT, USUAL_HEIGHT};
use crate::face::window;
use crate::picture::{Point, Warp};
use crate::portrait::Portrait;

/// The two low bits of the red, green and blue of fill. No eye sees them, and a stored portrait
/// still tells which of its pixels the camera never saw.
const FILL_MARK: [u8; 3] = [1, 2, 3];

/// Cuts the head out of a whole picture, upright and at the picture's own resolution. Where the
/// picture ends too soon the frame tightens, and what is still missing is filled plainly.
pub fn of_head(pixels: &RgbImage, pose: &Warp) -> Portrait {
    let fits = |&height: &f32| {
        let to_picture = pose.after(&portrait_frame::to_window(height));
        let corners = [(0.0, 0.0), (1.0, 0.0), (0.0, 1.0), (1.0, 1.0)];
        (corners.iter()).all(|&(x, y)| is_within(pixels, to_picture.apply(Point::new(x, y))))
    };
    let mut heights =
        (0..4).map(|step| USUAL_HEIGHT - step as f32 / 4.0 * (USUAL_HEIGHT - TIGHTEST_HEIGHT));
    framed(pixels, pose, heights.find(fits).unwrap_or(TIGHTEST_HEIGHT))
}

/// As much as a picture that is already cropped to the face has to give.
pub fn of_face(pixels: &RgbImage, pose: &Warp) -> Portrait {
    framed(pixels, pose, window::HEIGHT as f32)
}

/// From the face window to a portrait's pixels. Its sides may have been trimmed or filled.
pub fn pose_in(portrait: &Portrait) -> Warp {
    let (columns, rows) = portrait.image.dimensions();
    let height = rows as f32 * window::EYE_DISTANCE / portrait.eye_distance;
    // The 35:45 frame's share of the width.
    let share = (7 * rows) as f32 / (9 * columns) as f32;
    let margin = Point::new((1.0 - share) * columns as f32 / 2.0, 0.0);
    let centered = Warp::shift(margin).after(&Warp::scaling(share, 1.0));
    centered.after(&to_window(height, columns, rows).inverse())
}

/// A portrait at so many `rows`, with the eyes where every other has them, to lay one over another.
pub fn aligned(portrait: &Portrait, rows: u32) -> RgbImage {
    let columns = rows * 7 / 9;
    let to_portrait = pose_in(portrait).after(&to_window(TIGHTEST_HEIGHT, columns, rows));
    RgbImage::from_fn(columns, rows, |x, y| {
        let at = to_portrait.apply(Point::new(x as f32 + 0.5, y as f32 + 0.5));
        match is_within(&portrait.image, at) {
            true => sample(&portrait.image, at),
            false => Rgb([220; 3]),
        }
    })
}

/// From the pixels of a portrait that is `height` window units high.
fn to_window(height: f32, columns: u32, rows: u32) -> Warp {
    let mut frame = portrait_frame::to_window(height);
    if height < TIGHTEST_HEIGHT / 2.0 {
        // A face crop starts at the brow.
        frame.offset.y = 0.0;
    }
    frame.after(&Warp::scaling(1.0 / columns as f32, 1.0 / rows as f32))
}

fn framed(pixels: &RgbImage, pose: &Warp, height: f32) -> Portrait {
    // Whole multiples of 7 x 9 pixels keep the proportions exact.
    let steps = (height * pose.scale() / 9.0).round().max(1.0) as u32;
    let (columns, rows) = (7 * steps, 9 * steps);
    let to_picture = pose.after(&to_window(height, columns, rows));
    let seen = |x: u32, y: u32| {
        let at = to_picture.apply(Point::new(x as f32 + 0.5, y as f32 + 0.5));
        is_within(pixels, at).then(|| sample(pixels, at))
    };
    // Beside the head, the outermost pixels that the picture has are mostly background.
    let edges = (0..rows * 2 / 3)
        .step_by(steps.div_ceil(8) as usize)
        .flat_map(|y| {
            let mut row = (0..columns).filter_map(|x| seen(x, y));
            [row.next(), row.next_back()]
        });
    let fill = fill_like(edges.flatten().collect());
    Portrait {
        image: RgbImage::from_fn(columns, rows, |x, y| seen(x, y).unwrap_or(fill)),
        eye_distance: window::EYE_DISTANCE * rows as f32 / height,
    }
}

/// The background's color if these show a plain one, and otherwise light gray.
fn fill_like(mut colors: Vec<Rgb<u8>>) -> Rgb<u8> {
    colors.sort_by_key(|color| color.0.map(u32::from).iter().sum::<u32>());
    let is_common = |color: &&Rgb<u8>| {
        let is_like = |other: &&Rgb<u8>| (0..3).all(|band| color[band].abs_diff(other[band]) < 16);
        4 * colors.iter().filter(is_like).count() >= colors.len()
    };
    // Hair among them is mostly darker than the background.
    let color = colors
        .get(colors.len() * 3 / 4)
        .filter(is_common)
        .unwrap_or(&Rgb([220; 3]));
    Rgb([0, 1, 2].map(|band| color[band] & !3 | FILL_MARK[band]))
}

/// A color with which to widen a portrait.
pub(super) fn fill_beside(image: &RgbImage) -> Rgb<u8> {
    let edges =
        (0..image.height() * 2 / 3).flat_map(|y| [0, image.width() - 1].map(|x| image[(x, y)]));
    fill_like(edges.collect())
}

/// For each row of a portrait, the columns that are not fill.
pub(super) fn real_columns(image: &RgbImage) -> Vec<Range<u32>> {
    // A photo's own pixels have the mark now and then, but not in a run.
    const LEAST_RUN: usize = 4;
    let run = |pixels: &mut dyn Iterator<Item = &Rgb<u8>>| {
        let first = pixels
            .next()
            .filter(|first| first.0.map(|band| band & 3) == FILL_MARK);
        let length = first.map_or(0, |first| {
            1 + pixels.take_while(|&next| next == first).count()
        });
        if length < LEAST_RUN { 0 } else { length as u32 }
    };
    let real = |row: image::buffer::Pixels<Rgb<u8>>| {
        let start = run(&mut row.clone());
        start..start.max(image.width() - run(&mut row.rev()))
    };
    image.rows().map(real).collect()
}

/// A portrait's width at the height of a new size, before its sides are trimmed or filled.
pub(super) fn scaled_width(image: &RgbImage, width: u32, height: u32) -> u32 {
    let columns = (image.width() as f32 * height as f32 / image.height() as f32).round() as u32;
    // Print sizes are 35:45 only to the nearest pixel.
    if columns.abs_diff(width) <= 2 {
        width
    } else {
        columns
    }
}

/// [`real_columns`] of the portrait at a new size. Resizing and JPEG both wipe the fill's mark.
pub(super) fn real_columns_resized(image: &RgbImage, width: u32, height: u32) -> Vec<Range<u32>> {
    let (real, columns) = (real_columns(image), scaled_width(image, width, height));
    let left = (i64::from(width) - i64::from(columns)) / 2;
    let moved = |x: u32| {
        let scaled = (x * columns + image.width() / 2) / image.width();
        (left + i64::from(scaled)).clamp(0, width.into()) as u32
    };
    let rows = (0..height).map(|y| &real[((2 * y + 1) * image.height() / (2 * height)) as usize]);
    rows.map(|row| moved(row.start)..moved(row.end)).collect()
}

/// The face window in color, at half size.
pub fn thumbnail(pixels: &RgbImage, pose: &Warp) -> RgbImage {
    let (width, height) = (window::WIDTH as u32 / 2, window::HEIGHT as u32 / 2);
    resampled(pixels, &pose.after(&Warp::scaling(2.0, 2.0)), width, height)
}

pub(super) fn resampled(pixels: &RgbImage, to_source: &Warp, width: u32, height: u32) -> RgbImage {
    RgbImage::from_fn(width, height, |x, y| {
        sample(
            pixels,
            to_source.apply(Point::new(x as f32 + 0.5, y as f32 + 0.5)),
        )
    })
}

fn is_within(pixels: &RgbImage, at: Point) -> bool {
    (0.0..=pixels.width() as f32).contains(&at.x) && (0.0..=pixels.height() as f32).contains(&at.y)
}

fn sample(pixels: &RgbImage, at: Point) -> Rgb<u8> {
    let x = (at.x - 0.5).clamp(0.0, pixels.width() as f32 - 1.0);
    let y = (at.y - 0.5).clamp(0.0, pixels.height() as f32 - 1.0);
    imageops::interpolate_bilinear(pixels, x, y).unwrap_or([0; 3].into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::face::guide;

    #[test]
    fn the_portrait_is_35_by_45_with_the_eyes_level_and_centered() {
        let pose = guide(640, 480).after(&window::nudge(20.0, 5.0, 0.9, 3.0));
        let eyes = window::EYES.map(|eye| pose.apply(eye));
        let frame = RgbImage::from_fn(640, 480, |x, y| {
            let on_eye = |eye: &Point| (eye - Point::new(x as f32, y as f32)).norm() < 4.0;
            [255 * u8::from(eyes.iter().any(on_eye)); 3].into()
        });
        let portrait = of_head(&frame, &pose);
        assert_eq!(portrait.image.dimensions(), (315, 405));
        assert!((portrait.eye_distance - 85.6).abs() < 0.1);
        assert_eq!([114, 200].map(|x| portrait.image[(x, 186)][0]), [255; 2]);
        let eye = pose_in(&portrait).apply(window::EYES[0]);
        assert!((eye - Point::new(114.7, 185.8)).norm() < 0.2);
    }

    #[test]
    fn what_lies_beyond_the_picture_is_one_color_and_is_known_again() {
        let stripes = RgbImage::from_fn(640, 480, |x, y| [(x * 9) as u8, (y * 9) as u8, 0].into());
        let framed = |x| {
            of_head(
                &stripes,
                &guide(640, 480).after(&window::nudge(x, 0.0, 1.0, 0.0)),
            )
        };
        let whole = framed(0.0).image;
        assert!(
            real_columns(&whole)
                .iter()
                .all(|row| row.len() == whole.width() as usize)
        );
        let cut = framed(-220.0).image;
        assert!(
            real_columns(&cut)
                .iter()
                .all(|row| (55..65).contains(&row.start))
        );
        assert!(
            cut.enumerate_pixels()
                .all(|(x, _, &pixel)| x >= 55 || pixel == cut[(0, 0)])
        );
    }
}
