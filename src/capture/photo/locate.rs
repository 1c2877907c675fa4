//! Finding the subject of a photo, at any size and turned any way.

use std::f32::consts::FRAC_PI_2;

use super::crop::{self, Evidence};
use super::{Purpose, View};
use vision::face::search::{Extent, search};
use vision::face::{Detection, Face, Finder, NoFace, guide, window};
use vision::picture::{Plane, Point, Warp};

/// Pixels along the longer side of what the detector sees: for a portrait, and for a scanned page.
const SIDES: [usize; 2] = [192, 640];
/// The detector's confidence. Upside down, a face scores up to 0.89, and upright nearly always more.
const SURE: f32 = 0.9;
const FIT_TO_ENROLL: f32 = 0.8;
/// A second face counts from these shares of the subject's size.
const RIVAL_AT_ENROLLMENT: f32 = 0.35;
const RIVAL_AT_RECOGNITION: f32 = 0.55;
/// Pixels between the eyes at which the detector surely finds a face.
const SURE_EYE_PIXELS: f32 = 14.0;
/// Degrees. The detector takes a tilted face for more upright than it is, so past the first of
/// these it looks again, until a look changes the tilt by less than the second.
const TILTED: f32 = 10.0;
const SETTLED: f32 = 0.5;
const MOST_LOOKS: usize = 10;
/// In eye distances: how near the middle a central subject is, and how much farther any rival.
const CENTRAL: f32 = 1.5;

pub(super) fn face(
    picture: &Plane,
    purpose: Purpose,
    cropped: bool,
    finder: &Finder,
) -> Result<View, NoFace> {
    let whole = |face| View {
        face,
        is_crop: false,
    };
    let crop = View {
        face: Face::of_crop(picture),
        is_crop: true,
    };
    let is_crop =
        |evidence| crop::is_shaped_like_one(picture) && crop::fills(picture, evidence, finder);
    if cropped {
        // A probe that is no face matches no one, so it need not be judged.
        let is_face = purpose == Purpose::Recognize || crop::shows_face(picture, finder);
        return is_face.then_some(crop).ok_or(NoFace::NotInPhoto);
    }
    if is_crop(Evidence::Detected) {
        return Ok(crop);
    }
    let seen = detect(picture, purpose, finder);
    let is_elsewhere = |seen: Seen| {
        seen.confidence >= SURE || seen.face.pose.scale() < 0.6 * crop.face.pose.scale()
    };
    let evidence = match purpose {
        Purpose::Recognize if finder.has_detector() => Evidence::Faint,
        _ => Evidence::Clear,
    };
    if !seen.is_some_and(is_elsewhere) && is_crop(evidence) {
        return Ok(crop);
    }
    match seen {
        Some(seen) if seen.has_rival => Err(NoFace::TwoInPhoto),
        Some(seen)
            if purpose == Purpose::Enroll && has_turned_rival(picture, &seen.face, finder) =>
        {
            Err(NoFace::TwoInPhoto)
        }
        Some(seen) => Ok(whole(seen.face)),
        // The search around the guide finds a face in hard light, but can take other things for one.
        None if purpose == Purpose::Enroll && finder.has_detector() => Err(NoFace::NotInPhoto),
        None => match finder.find(picture) {
            Ok(face) if purpose == Purpose::Recognize || crop::is_no_noise(picture, face.pose) => {
                Ok(whole(face))
            }
            Err(NoFace::SecondFace) if has_face_near_guide(picture) => Err(NoFace::TwoInPhoto),
            _ if purpose == Purpose::Recognize && is_crop(Evidence::Faint) => Ok(crop),
            _ => Err(NoFace::NotInPhoto),
        },
    }
}

/// Noise can pass for two faces as well as for one.
fn has_face_near_guide(picture: &Plane) -> bool {
    let around = Extent {
        reach: 128.0,
        scales: &[0.8, 1.0],
    };
    let ((pose, _), _) = search(picture, guide(picture.width(), picture.height()), &around);
    crop::is_no_noise(picture, pose)
}

#[derive(Clone, Copy)]
struct Seen {
    face: Face,
    confidence: f32,
    has_rival: bool,
}

/// Tries each size and quarter turn until the detector is sure, and gives the best.
fn detect(picture: &Plane, purpose: Purpose, finder: &Finder) -> Option<Seen> {
    let longer = picture.width().max(picture.height());
    let sides = SIDES
        .into_iter()
        .filter(|&side| side == SIDES[0] || 2 * longer > side);
    let mut best: Option<Seen> = None;
    for side in sides.filter(|_| finder.has_detector()) {
        for quarters in [0, 2, 1, 3] {
            let least = match purpose {
                _ if quarters != 0 => SURE - 0.03,
                Purpose::Enroll => FIT_TO_ENROLL,
                Purpose::Recognize => 0.0,
            };
            let least = best.map_or(least, |best| least.max(best.confidence));
            let faces = detect_turned(picture, side, quarters, finder);
            let seen = subject(picture, &faces, purpose, finder);
            best = seen.filter(|seen| seen.confidence > least).or(best);
            if best.is_some_and(|best| best.confidence >= SURE) {
                return best;
            }
        }
    }
    best
}

/// `detect` stops at the first sure face. Another may lie turned, or show only at a finer size.
fn has_turned_rival(picture: &Plane, face: &Face, finder: &Finder) -> bool {
    let longer = picture.width().max(picture.height()) as f32;
    let eye_pixels = face.pose.scale() * window::EYE_DISTANCE * SIDES[0] as f32 / longer;
    let side = SIDES[usize::from(eye_pixels < SURE_EYE_PIXELS)];
    let is_rival = |pose: Warp| {
        let apart = (pose.apply(window::CENTER) - face.pose.apply(window::CENTER)).norm();
        pose.scale() >= RIVAL_AT_ENROLLMENT * face.pose.scale()
            && apart > 2.0 * window::EYE_DISTANCE * face.pose.scale()
            && (finder.look_closely(picture, &pose)).is_some_and(|close| close.confidence >= SURE)
    };
    (0..4)
        .flat_map(|quarters| detect_turned(picture, side, quarters, finder))
        .any(|other| is_rival(other.landmarks.pose()))
}

fn look_until_level(picture: &Plane, pose: &Warp, finder: &Finder) -> Option<Detection> {
    let mut face = finder.look_closely(picture, pose)?;
    let off_quarter = (face.landmarks.pose().turn().to_degrees() + 45.0).rem_euclid(90.0) - 45.0;
    if off_quarter.abs() <= TILTED {
        return Some(face);
    }
    for _ in 1..MOST_LOOKS {
        let last = face.landmarks.pose();
        face = finder.look_closely(picture, &last).unwrap_or(face);
        let change = last.inverse().after(&face.landmarks.pose());
        if change.turn().to_degrees().abs() < SETTLED {
            break;
        }
    }
    Some(face)
}

fn detect_turned(picture: &Plane, side: usize, quarters: u8, finder: &Finder) -> Vec<Detection> {
    let size = Point::new(picture.width() as f32, picture.height() as f32);
    let shrink = size.max() / side as f32;
    let turned = if quarters % 2 == 1 { size.yx() } else { size };
    let turned = (turned / shrink).map(|pixels| pixels.round().max(1.0));
    let angle = f32::from(quarters) * FRAC_PI_2;
    let to_picture = Warp::about(turned / 2.0, shrink, angle, (size - turned) / 2.0);
    let view = picture.warped(&to_picture, turned.x as usize, turned.y as usize);
    let mut faces = finder.detections(&view, side);
    for face in &mut faces {
        face.landmarks = face.landmarks.through(&to_picture);
    }
    faces
}

/// The largest face, or when recognizing, a large one that is clearly the central one.
fn subject(
    picture: &Plane,
    faces: &[Detection],
    purpose: Purpose,
    finder: &Finder,
) -> Option<Seen> {
    let middle = Point::new(picture.width() as f32, picture.height() as f32) / 2.0;
    let mut poses: Vec<Warp> = faces.iter().map(|face| face.landmarks.pose()).collect();
    poses.sort_by(|a, b| b.scale().total_cmp(&a.scale()));
    let largest = poses.first()?.scale();
    let share = match purpose {
        Purpose::Enroll => RIVAL_AT_ENROLLMENT,
        Purpose::Recognize => RIVAL_AT_RECOGNITION,
    };
    // A close look tells a face from a pattern that passed for one.
    let large = poses.iter().filter(|pose| pose.scale() >= share * largest);
    let mut real: Vec<Detection> = large
        .filter_map(|pose| look_until_level(picture, pose, finder))
        .collect();
    let surest = real.iter().map(|face| face.confidence).reduce(f32::max)?;
    real.retain(|face| face.confidence >= FIT_TO_ENROLL.min(surest));

    let off_center = |face: &Detection| {
        let distance = (face.landmarks.pose().apply(window::CENTER) - middle).norm();
        distance / (largest * window::EYE_DISTANCE)
    };
    real.sort_by(|a, b| off_center(a).total_cmp(&off_center(b)));
    let (first, others) = real.split_first()?;
    let is_central = |rival: &Detection| {
        off_center(first) < CENTRAL && off_center(rival) > off_center(first) + CENTRAL
    };
    let stands_out = |rival| purpose == Purpose::Recognize && is_central(rival);
    Some(Seen {
        face: Face::with_landmarks(first.landmarks),
        confidence: surest,
        has_rival: !others.iter().all(stands_out),
    })
}
