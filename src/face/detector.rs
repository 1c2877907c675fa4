//! The YuNet face detector, run by rten: faces anywhere in a picture, with five landmarks.

use rten::{Model, ModelOptions, NodeId, RunError, ShapeInferenceMode};
use rten_tensor::{NdTensor, Tensor};

use super::window;
use crate::picture::{Plane, Point, Warp};

/// The network predicts on grids of these steps, in input pixels; its input is a multiple of the last.
const STRIDES: [usize; 3] = [8, 16, 32];
const OUTPUTS: [&str; 3] = ["cls", "obj", "kps"];
const LEAST_CONFIDENCE: f32 = 0.6;

#[derive(Debug, thiserror::Error)]
#[error("it is not the YuNet face detector ({0}); get that with `ninelight models fetch`")]
pub struct DetectorError(String);

/// Positions in picture pixels. Of a pair, the picture's left one is first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Landmarks {
    pub eyes: [Point; 2],
    pub nose: Point,
    pub mouth: [Point; 2],
}

impl Landmarks {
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

pub struct Detector {
    model: Model,
    input: NodeId,
    outputs: Vec<NodeId>,
}

impl Detector {
    /// Loads the bytes of YuNet's ONNX file.
    pub fn new(mut onnx: Vec<u8>) -> Result<Self, DetectorError> {
        free_input_size(&mut onnx);
        let mut options = ModelOptions::with_all_ops();
        let model = options.shape_inference(ShapeInferenceMode::Off).load(onnx);
        let model = model.map_err(|cause| DetectorError(cause.to_string()))?;
        let wrong = |cause: RunError| DetectorError(cause.to_string());
        let names = STRIDES
            .iter()
            .flat_map(|stride| OUTPUTS.map(|name| format!("{name}_{stride}")));
        let outputs = names
            .map(|name| model.node_id(&name))
            .collect::<Result<_, _>>()
            .map_err(wrong)?;
        let detector = Self {
            input: model.node_id("input").map_err(wrong)?,
            outputs,
            model,
        };
        detector.run(&Plane::filled(32, 32, 0.0)).map_err(wrong)?;
        Ok(detector)
    }

    /// The faces in `picture`, the most confident first, seen at `side` pixels along its longer side.
    pub(super) fn detect(&self, picture: &Plane, side: usize) -> Vec<Detection> {
        let shrink = picture.width().max(picture.height()) as f32 / side as f32;
        let size = |pixels: usize| ((pixels as f32 / shrink).round() as usize).max(1);
        let small = picture.resized(size(picture.width()), size(picture.height()));
        // It ran on loading, and no input of a valid size makes it fail.
        let mut found = self.run(&like_a_photo(&small)).unwrap_or_default();
        found.sort_by(|a, b| b.0.total_cmp(&a.0));

        let mut faces: Vec<Detection> = Vec::new();
        for (confidence, points) in found {
            let [left_eye, right_eye, nose, left_corner, right_corner] =
                points.map(|point| point * shrink);
            let landmarks = Landmarks {
                eyes: [left_eye, right_eye],
                nose,
                mouth: [left_corner, right_corner],
            };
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
    fn run(&self, gray: &Plane) -> Result<Vec<(f32, [Point; 5])>, RunError> {
        let (width, height) = (
            gray.width().next_multiple_of(32),
            gray.height().next_multiple_of(32),
        );
        let mut padded = vec![0.0; width * height];
        for (y, row) in padded
            .chunks_exact_mut(width)
            .take(gray.height())
            .enumerate()
        {
            row[..gray.width()].copy_from_slice(gray.row(y));
        }
        let input = NdTensor::from_data([1, 3, height, width], padded.repeat(3));
        let outputs = self
            .model
            .run(vec![(self.input, input.into())], &self.outputs, None)?;
        let outputs: Vec<Vec<f32>> = outputs
            .into_iter()
            .filter_map(|value| Tensor::<f32>::try_from(value).ok())
            .map(|tensor| tensor.into_data())
            .collect();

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

/// The file declares a 640x640 input, though the network takes any size and a smaller one is much
/// quicker. This rewrites those two dimensions as named ones, in protobuf bytes of the same length.
fn free_input_size(onnx: &mut [u8]) {
    const FIXED: &[u8] = b"\x0a\x03\x08\x80\x05\x0a\x03\x08\x80\x05";
    const NAMED: &[u8] = b"\x0a\x03\x12\x01h\x0a\x03\x12\x01w";
    if let Some(at) = onnx.windows(FIXED.len()).position(|bytes| bytes == FIXED) {
        onnx[at..][..NAMED.len()].copy_from_slice(NAMED);
    }
}
