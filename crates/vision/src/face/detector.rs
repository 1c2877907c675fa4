//! The YuNet face detector: faces anywhere in a picture, with five landmarks.

use image::RgbImage;

use super::{Chip, window};
use crate::network::{Input, Network, NetworkError};
use crate::picture::{Plane, Point, Warp};

/// The network predicts on grids of these steps, in input pixels; its input is a multiple of the last.
const STRIDES: [usize; 3] = [8, 16, 32];
const OUTPUTS: [&str; 3] = ["cls", "obj", "kps"];
const LEAST_CONFIDENCE: f32 = 0.6;
/// Brings a chip to 128 pixels, a multiple of the strides.
const REFINING_MARGIN: usize = 8;
/// With more of the chip than this outside the picture, as for a face crop, YuNet's landmarks are
/// worse than an average face's.
const MOST_OUTSIDE: f32 = 0.55;
/// Window units. Landmarks farther than this from the rough ones are another face's, or wrong.
const MOST_REFINEMENT: f32 = 40.0;

#[derive(Debug, thiserror::Error)]
#[error("it is not the YuNet face detector ({0}); get that with `ninelight models fetch`")]
pub struct DetectorError(NetworkError);

/// Positions in picture pixels. Of a pair, the picture's left one is first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Landmarks {
    pub eyes: [Point; 2],
    pub nose: Point,
    pub mouth: [Point; 2],
}

impl Landmarks {
    /// Where they lie on an average face at this pose.
    pub fn at(pose: &Warp) -> Self {
        let [left, right] = window::EYES;
        let (nose, half_mouth) = (Point::new(84.0, 103.0), Point::new(38.0, 0.0));
        let points = [
            left,
            right,
            nose,
            window::MOUTH - half_mouth,
            window::MOUTH + half_mouth,
        ];
        Self::from_points(points.map(|point| pose.apply(point)))
    }

    fn from_points([left_eye, right_eye, nose, left_corner, right_corner]: [Point; 5]) -> Self {
        Self {
            eyes: [left_eye, right_eye],
            nose,
            mouth: [left_corner, right_corner],
        }
    }

    pub fn points(&self) -> [Point; 5] {
        [
            self.eyes[0],
            self.eyes[1],
            self.nose,
            self.mouth[0],
            self.mouth[1],
        ]
    }

    pub fn pose(&self) -> Warp {
        let mouth = (self.mouth[0] + self.mouth[1]) / 2.0;
        Warp::fit_similarity(&[
            (window::EYES[0], self.eyes[0]),
            (window::EYES[1], self.eyes[1]),
            (window::MOUTH, mouth),
        ])
    }

    /// How far the nose lies off the midline toward the picture's right, in eye distances.
    pub fn sideways(&self) -> f32 {
        (self.pose().inverse().apply(self.nose).x - window::CENTER.x) / window::EYE_DISTANCE
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Detection {
    pub landmarks: Landmarks,
    /// From 0.6 to 1. An upright face in a clear photo scores above 0.9.
    pub confidence: f32,
}

pub struct Detector(Network);

impl Detector {
    /// Loads the bytes of YuNet's ONNX file.
    pub fn new(onnx: &[u8]) -> Result<Self, DetectorError> {
        let names = STRIDES.map(|stride| OUTPUTS.map(|name| format!("{name}_{stride}")));
        let detector = Self(Network::load(onnx, names.as_flattened()).map_err(DetectorError)?);
        detector
            .run(&padded(&Plane::filled(1, 1, 0.0)))
            .map_err(DetectorError)?;
        Ok(detector)
    }

    /// Finds the landmarks again, in color and with the face upright at a fixed size, so that they
    /// do not depend on how it lay in the picture. `None` if it is not seen there.
    pub(super) fn refine(&self, pixels: &RgbImage, rough: &Landmarks) -> Option<Landmarks> {
        let mut chip = Chip::with_margin(pixels, rough, REFINING_MARGIN);
        if chip.outside > MOST_OUTSIDE {
            return None;
        }
        // YuNet learned on BGR.
        chip.image
            .pixels
            .iter_mut()
            .for_each(|pixel| pixel.reverse());
        let mut found = self.run(&chip.image).ok()?;
        for (_, points) in &mut found {
            *points = points.map(|point| chip.to_picture.apply(point));
        }
        let shift = |points: &[Point; 5]| {
            window::distance(&rough.pose(), &Landmarks::from_points(*points).pose())
        };
        found.retain(|(_, points)| shift(points) < MOST_REFINEMENT);
        // Several cells predict each face, and their mean is steadier than the best one.
        let best = found
            .iter()
            .map(|(confidence, _)| *confidence)
            .reduce(f32::max)?;
        found.retain(|(confidence, _)| *confidence > best - 0.1);
        let mean = |nth: usize| {
            found.iter().map(|(_, points)| points[nth]).sum::<Point>() / found.len() as f32
        };
        Some(Landmarks::from_points(std::array::from_fn(mean)))
    }

    /// The faces in `picture`, the most confident first, seen at `side` pixels along its longer side.
    pub(super) fn detect(&self, picture: &Plane, side: usize) -> Vec<Detection> {
        let shrink = picture.width().max(picture.height()) as f32 / side as f32;
        let size = |pixels: usize| ((pixels as f32 / shrink).round() as usize).max(1);
        let small = picture.resized(size(picture.width()), size(picture.height()));
        // It ran on loading, and no input of a valid size makes it fail.
        let mut found = self.run(&padded(&like_a_photo(&small))).unwrap_or_default();
        found.sort_by(|a, b| b.0.total_cmp(&a.0));

        let mut faces: Vec<Detection> = Vec::new();
        for (confidence, points) in found {
            let landmarks = Landmarks::from_points(points.map(|point| point * shrink));
            let apart =
                |other: &Detection| window::distance(&other.landmarks.pose(), &landmarks.pose());
            if faces
                .iter()
                .all(|other| apart(other) > window::EYE_DISTANCE)
            {
                faces.push(Detection {
                    landmarks,
                    confidence,
                });
            }
        }
        faces
    }

    /// Each confident prediction, with its five points.
    fn run(&self, input: &Input) -> Result<Vec<(f32, [Point; 5])>, NetworkError> {
        let (outputs, width) = (self.0.run(input)?, input.width);
        let mut found = Vec::new();
        for (stride, [classes, objects, points]) in STRIDES.iter().zip(outputs.as_chunks().0) {
            let cells = classes.iter().zip(objects).zip(points.as_chunks::<10>().0);
            for (cell, ((class, object), points)) in cells.enumerate() {
                let confidence = (class * object).sqrt();
                if confidence >= LEAST_CONFIDENCE {
                    let corner = Point::new(
                        (cell % (width / stride)) as f32,
                        (cell / (width / stride)) as f32,
                    );
                    let point = |i: usize| {
                        (corner + Point::new(points[2 * i], points[2 * i + 1])) * *stride as f32
                    };
                    found.push((confidence, std::array::from_fn(point)));
                }
            }
        }
        Ok(found)
    }
}

/// The detector learned on photos: values up to 255, with a tone curve. A linear or dark frame is
/// stretched, and bent so that its shadows show.
fn like_a_photo(picture: &Plane) -> Plane {
    let white = picture
        .binned(2.min(picture.width()).min(picture.height()))
        .quantile(0.99)
        .max(1e-3);
    let linear = picture.mean() < 0.35 * white;
    picture.map(|value| {
        let level = (value / white).clamp(0.0, 1.0);
        255.0 * if linear { level.sqrt() } else { level }
    })
}

/// A gray picture as an input, with black added to make its sides multiples of the strides.
fn padded(gray: &Plane) -> Input {
    let [width, height] = [gray.width(), gray.height()].map(|side| side.next_multiple_of(32));
    let mut pixels = vec![[0.0; 3]; width * height];
    for (y, row) in pixels
        .chunks_exact_mut(width)
        .take(gray.height())
        .enumerate()
    {
        row.iter_mut()
            .zip(gray.row(y))
            .for_each(|(pixel, &value)| *pixel = [value; 3]);
    }
    Input {
        width,
        height,
        pixels,
    }
}
