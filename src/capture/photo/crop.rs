//! Telling a face crop, from brow to chin, by what it shows.

use vision::face::search::{Extent, search};
use vision::face::{Face, Finder, window};
use vision::picture::{Plane, Point, Warp};

/// The detector knows a crop best at this many pixels a window unit, on a plain page of this size.
const SCALE: f32 = 0.4;
const PAGE: (usize, usize) = (96, 128);
const AROUND_A_CROP: Extent = Extent {
    reach: 24.0,
    scales: &[0.8, 0.9, 1.0, 1.12],
};
/// The linear detector's scores. Smooth noise can reach all but the first.
const BEYOND_NOISE: f32 = 8.5;
const CLEAR: f32 = 6.7;
const CLEAR_IN_PLACE: f32 = 6.0;
const FAINT: f32 = 4.5;
/// Noise measures up to 0.3, and faces in frontal light from 0.5.
const LEAST_SYMMETRY: f32 = 0.4;
/// In window units, how far the face of a picture that it fills may lie from a crop's.
const TOLERANCE: f32 = 24.0;
/// The factor by which a crop's proportions may differ from the window's.
const MOST_STRETCH: f32 = 1.15;

/// How plainly a face must show.
#[derive(Clone, Copy)]
pub(super) enum Evidence {
    Detected,
    Clear,
    Faint,
}

pub(super) fn is_shaped_like_one(picture: &Plane) -> bool {
    let to_picture = Face::of_crop(picture).pose.linear;
    (to_picture.m11 / to_picture.m22).ln().abs() < MOST_STRETCH.ln()
}

/// Whether a face fills the picture as it would a crop.
pub(super) fn fills(picture: &Plane, evidence: Evidence, finder: &Finder) -> bool {
    let expected = Face::of_crop(picture).pose;
    let searched = || search(picture, expected, &AROUND_A_CROP).0;
    match evidence {
        Evidence::Detected => detected(picture, finder).is_some_and(|off| off < TOLERANCE),
        Evidence::Clear => {
            let (pose, score) = searched();
            let off = window::distance(&expected, &pose);
            let least = if off < TOLERANCE / 2.0 {
                CLEAR_IN_PLACE
            } else {
                CLEAR
            };
            off < TOLERANCE && score >= least && is_no_noise(picture, pose)
        }
        Evidence::Faint => searched().1 >= FAINT,
    }
}

/// Whether a picture that is said to be a crop has a face, however roughly aligned.
pub(super) fn shows_face(picture: &Plane, finder: &Finder) -> bool {
    detected(picture, finder).is_some() || fills(picture, Evidence::Clear, finder)
}

/// Checks what the linear detector found at `pose`.
pub(super) fn is_no_noise(picture: &Plane, pose: Warp) -> bool {
    let there = Extent {
        reach: 8.0,
        scales: &[1.0],
    };
    symmetry(picture, pose) >= LEAST_SYMMETRY || search(picture, pose, &there).0.1 >= BEYOND_NOISE
}

/// The correlation of the level edges on one side with those on the other.
fn symmetry(picture: &Plane, pose: Warp) -> f32 {
    let face = Face::at(pose).crop(picture).binned(4);
    let (width, height) = (face.width(), face.height() - 2);
    let floor = 0.1 * face.mean() + 1e-6;
    let edges = Plane::from_fn(width, height, |x, y| {
        ((face.at(x, y + 2) + floor) / (face.at(x, y) + floor)).ln()
    });
    let mirrored = Plane::from_fn(width, height, |x, y| {
        edges.at(x, y) * edges.at(width - 1 - x, y)
    });
    mirrored.mean() / edges.map(|edge| edge * edge).mean()
}

/// How far the detector's face lies from a crop's, in window units.
fn detected(picture: &Plane, finder: &Finder) -> Option<f32> {
    if !finder.has_detector() {
        return None;
    }
    let page = Point::new(PAGE.0 as f32, PAGE.1 as f32);
    let to_window = Warp::about(page / 2.0, 1.0 / SCALE, 0.0, window::CENTER - page / 2.0);
    let crop = picture.warped(
        &Face::of_crop(picture).pose.after(&to_window),
        PAGE.0,
        PAGE.1,
    );
    let paper = picture.mean();
    let mounted = Plane::from_fn(PAGE.0, PAGE.1, |x, y| {
        let at = to_window.apply(Point::new(x as f32 + 0.5, y as f32 + 0.5));
        let beyond = ((at - window::CENTER).abs() - window::CENTER).max();
        if beyond < 0.0 { crop.at(x, y) } else { paper }
    });
    let face = *finder.detections(&mounted, PAGE.1).first()?;
    Some(window::distance(
        &to_window.inverse(),
        &face.landmarks.pose(),
    ))
}
