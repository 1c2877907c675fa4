//! How much the camera takes in at the face, and the crop that makes a wide lens fit the guide.

use serde::Serialize;

use super::{Diagnosis, FaultKind};
use crate::rig::{CameraSettings, Rig};

const WANTED_MM: f32 = CameraSettings::VIEW_HEIGHT_MM;
/// Half of the seating check's allowance, which leaves the rest for how people differ.
const TOLERANCE: f32 = 0.12;
const EYES_APART_MM: f32 = 63.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Framing {
    /// The picture's height at the face, under the crop that the rig had.
    pub view_mm: f32,
    /// Between an average adult's eyes.
    pub eye_pixels: f32,
    /// The crop that the rig should have.
    pub crop: Option<[u32; 2]>,
    /// The lens takes in too little, which no crop can correct.
    pub too_narrow: bool,
}

impl Framing {
    /// `pitch` is millimeters to a pixel at the face.
    pub(super) fn new(pitch: f32, camera: &CameraSettings) -> Self {
        let view_mm = pitch * camera.size().1 as f32;
        Self {
            view_mm,
            eye_pixels: EYES_APART_MM / pitch,
            crop: match fits(view_mm) {
                true => camera.crop,
                false => camera.crop_to((WANTED_MM / pitch).round() as u32),
            },
            too_narrow: pitch * (camera.height as f32) < (1.0 - TOLERANCE) * WANTED_MM,
        }
    }

    pub fn fits(&self) -> bool {
        fits(self.view_mm)
    }

    /// Fall-off is measured over the picture's height, so it is scaled along with the crop.
    pub(super) fn apply(&self, rig: &mut Rig) {
        let before = rig.camera.size().1 as f32;
        rig.camera.crop = self.crop;
        let scale = rig.camera.size().1 as f32 / before;
        for light in rig.calibration.iter_mut().flat_map(|c| &mut c.lights) {
            light.falloff = light
                .falloff
                .map(|slopes| slopes.map(|slope| slope * scale));
        }
    }

    pub(super) fn line(&self) -> String {
        let change = match self.crop {
            _ if self.fits() => String::new(),
            _ if self.too_narrow => format!("; zoom out to {WANTED_MM} mm"),
            Some([width, height]) => format!("; saving crops it to {width}x{height}"),
            None => "; saving removes the crop".into(),
        };
        format!(
            "view: {:.0} mm high, eyes {:.0} pixels apart{change}",
            self.view_mm, self.eye_pixels
        )
    }

    pub(super) fn fault(&self) -> Option<Diagnosis> {
        let problem = format!(
            "the picture takes in {:.0} mm from top to bottom, and a face needs {WANTED_MM}",
            self.view_mm
        );
        let remedy = match self.too_narrow {
            true => {
                "zoom out, at the lens or by `zoom` in rig.toml, then run `ninelight calibrate`"
            }
            false => "run `ninelight calibrate sphere --save`, which crops the picture to fit",
        };
        (!self.fits()).then(|| Diagnosis::new(FaultKind::Framing, problem, remedy))
    }
}

fn fits(view_mm: f32) -> bool {
    (view_mm / WANTED_MM - 1.0).abs() <= TOLERANCE
}
