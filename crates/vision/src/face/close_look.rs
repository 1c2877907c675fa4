//! A second detection, of a face brought upright and to the size that the detector sees best.

use super::{Detection, Finder, Landmarks, portrait_frame, window};
use crate::picture::{Plane, Point, Warp};

/// In pixels. It shows the portrait's frame, with the eyes 34 pixels apart.
const WIDTH: usize = 124;
const HEIGHT: usize = 160;

impl Finder {
    /// The face at about `pose`, if the detector finds one there. Its landmarks are the mean of the
    /// picture's and its mirror image's, which cancels the detector's lean to one side.
    pub fn look_closely(&self, picture: &Plane, pose: &Warp) -> Option<Detection> {
        let to_window = portrait_frame::to_window(portrait_frame::USUAL_HEIGHT)
            .after(&Warp::scaling(1.0 / WIDTH as f32, 1.0 / HEIGHT as f32));
        let mirror = Warp::shift(Point::new(WIDTH as f32, 0.0)).after(&Warp::scaling(-1.0, 1.0));
        let look = |flip: Warp| {
            let to_picture = pose.after(&to_window).after(&flip);
            let view = self
                .has_detector()
                .then(|| picture.warped(&to_picture, WIDTH, HEIGHT))?;
            let is_there = |face: &Detection| {
                let there = to_window.inverse();
                window::distance(&there, &face.landmarks.pose()) < window::EYE_DISTANCE / 2.0
            };
            let face = self.detections(&view, HEIGHT).into_iter().find(is_there)?;
            Some((face.landmarks.through(&to_picture), face.confidence))
        };
        let (direct, first) = look(Warp::identity())?;
        let (mirrored, second) = look(mirror)?;
        let mean = |a: [Point; 2], b: [Point; 2]| [(a[0] + b[1]) / 2.0, (a[1] + b[0]) / 2.0];
        Some(Detection {
            landmarks: Landmarks {
                eyes: mean(direct.eyes, mirrored.eyes),
                nose: (direct.nose + mirrored.nose) / 2.0,
                mouth: mean(direct.mouth, mirrored.mouth),
            },
            confidence: (first + second) / 2.0,
        })
    }
}

impl Landmarks {
    /// The same points in another picture.
    pub fn through(&self, warp: &Warp) -> Self {
        Self {
            eyes: self.eyes.map(|eye| warp.apply(eye)),
            nose: warp.apply(self.nose),
            mouth: self.mouth.map(|corner| warp.apply(corner)),
        }
    }
}
