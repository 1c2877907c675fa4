//! Judging a portrait by the points that ISO/IEC 19794-5 lists. docs/photos.md has the figures.
//!
//! Only the portrait is looked at, so a stored one gets the verdict that it got at the booth.

mod background;
mod check;
mod expression;
mod photometry;

use std::ops::Range;

use serde::ser::SerializeStruct;

use super::framing::{self, pose_in};
use crate::face::{Face, Finder, Landmarks, window};
use crate::picture::{Plane, Point, Warp};
use crate::portrait::Portrait;

pub use check::Check;
pub use photometry::sharpness;

/// An adult's head from chin to crown, in window units.
const HEAD_HEIGHT: f32 = 3.55 * window::EYE_DISTANCE;
/// The detector's nose, in window units: its height when facing the camera, and how far it stands
/// out from the eyes and mouth.
const NOSE_HEIGHT: f32 = 105.0;
const NOSE_DEPTH: f32 = 45.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CheckResult {
    pub check: Check,
    /// A whole number, in the check's unit.
    pub value: f32,
    pub passed: bool,
    /// For a sitter, or for an old photo.
    pub remedy: &'static str,
}

impl CheckResult {
    /// The value with its unit.
    pub fn reading(&self) -> String {
        format!("{}{}", self.value, self.check.unit())
    }
}

impl serde::Serialize for CheckResult {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("CheckResult", 4)?;
        fields.serialize_field("check", self.check.name())?;
        fields.serialize_field("passed", &self.passed)?;
        fields.serialize_field("value", &(self.value as i32))?;
        fields.serialize_field("remedy", &(!self.passed).then_some(self.remedy))?;
        fields.end()
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Assessment {
    pub checks: Vec<CheckResult>,
}

impl Assessment {
    pub fn failed(&self) -> impl Iterator<Item = &CheckResult> {
        self.checks.iter().filter(|one| !one.passed)
    }

    /// The same, with remedies for a portrait that came from a file.
    pub fn of_photo(mut self) -> Self {
        for one in &mut self.checks {
            one.remedy = one.check.photo_remedy();
        }
        self
    }
}

/// What cannot be measured is left out: the pose with no detector, and a background out of view.
pub fn assess(portrait: &Portrait, finder: &Finder) -> Assessment {
    measure(portrait, &framing::real_columns(&portrait.image), finder).0
}

/// The checks of a resized or compressed copy, and the centers of its eyes. `real` has each row's
/// columns that are not fill.
///
/// No encoding turns a head or opens a mouth, so those verdicts are the original's. Someone who
/// passed narrowly at the booth then does not fail at the printer.
pub(super) fn assess_copy(
    original: &Portrait,
    copy: &Portrait,
    real: &[Range<u32>],
    finder: &Finder,
) -> (Assessment, [Point; 2]) {
    let (mut assessment, eyes) = measure(copy, real, finder);
    if copy != original {
        for before in assess(original, finder).checks {
            let same = |after: &&mut CheckResult| after.check == before.check;
            let Some(after) = assessment.checks.iter_mut().find(same) else {
                continue;
            };
            match before.check {
                Check::Pose | Check::EyesOpen | Check::MouthClosed => *after = before,
                // Enlarging adds no detail.
                Check::EyeDistance if before.value < after.value => *after = before,
                _ => {}
            }
        }
    }
    (assessment, eyes)
}

fn measure(portrait: &Portrait, real: &[Range<u32>], finder: &Finder) -> (Assessment, [Point; 2]) {
    let Portrait {
        image,
        eye_distance,
    } = portrait;
    let framed = pose_in(portrait);
    let light = Plane::from_image(&image.clone().into());
    let seen = finder
        .look_closely(&light, &framed)
        .map(|seen| seen.landmarks);
    let pose = seen.map_or(framed, |landmarks| landmarks.pose());
    let face = framing::resampled(image, &pose, window::WIDTH as u32, window::HEIGHT as u32);
    let gray = Face::at(pose).crop(&light);
    let rows = image.height() as f32;
    let real_share =
        real.iter().map(|row| row.len()).sum::<usize>() as f32 / (rows * image.width() as f32);
    let (lightness, unevenness) = background::measure(image, real).unzip();

    let percent = |check, share: f32| (check, Some(100.0 * share));
    let values = [
        percent(Check::Framing, 1.0 - real_share),
        percent(Check::HeadSize, HEAD_HEIGHT * pose.scale() / rows),
        percent(Check::HeadPosition, 1.0 - eye_level(&pose) / rows),
        (Check::EyeDistance, Some(*eye_distance)),
        // A face that the detector cannot find is not facing it.
        (
            Check::Pose,
            finder.has_detector().then(|| seen.map_or(90.0, turn)),
        ),
        percent(Check::EyesOpen, expression::eyes_open(&face)),
        percent(Check::MouthClosed, expression::mouth_closed(&face, &gray)),
        percent(Check::EvenLight, photometry::evenness(&gray)),
        percent(Check::Exposure, gray.quantile(0.9)),
        percent(Check::Focus, photometry::sharpness(&gray)),
        percent(Check::Glare, photometry::glare(&face)),
        (Check::Color, Some(photometry::skin_chroma(&face))),
        (Check::BackgroundLight, lightness.map(|share| 100.0 * share)),
        (
            Check::BackgroundPlain,
            unevenness.map(|share| 100.0 * share),
        ),
    ];
    let measured = values.into_iter().filter_map(|(check, value)| {
        // A blank picture gives 0 / 0.
        let value = value?.round().max(0.0);
        let passed = check.limits().contains(&value);
        Some(CheckResult {
            check,
            value,
            passed,
            remedy: check.remedy(),
        })
    });
    let checks = measured.collect();
    let eyes = seen.unwrap_or_else(|| Landmarks::at(&framed)).eyes;
    (Assessment { checks }, eyes)
}

fn eye_level(pose: &Warp) -> f32 {
    pose.apply((window::EYES[0] + window::EYES[1]) / 2.0).y
}

/// Degrees of yaw or pitch, whichever is more. Noses differ in length, so pitch counts for less.
fn turn(landmarks: Landmarks) -> f32 {
    let nose = landmarks.pose().inverse().apply(landmarks.nose);
    let (across, down) = (nose.x - window::CENTER.x, nose.y - NOSE_HEIGHT);
    (across.abs().max(0.8 * down.abs()) / NOSE_DEPTH)
        .atan()
        .to_degrees()
}
