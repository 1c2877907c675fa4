//! The description of one physical dome: rig.toml, light directions and `.lp` files.

mod calibration;
mod check;
mod edit;
mod file;
mod light;
pub mod lp;
mod mistake;
mod ranges;
mod settings;
#[cfg(test)]
mod tests;

use std::io;
use std::path::PathBuf;

use serde::Deserialize;

use vision::picture::ToneCurve;

pub use calibration::{Calibration, MeasuredLight, Response};
pub use file::RigFile;
pub use light::{Channel, Light};
pub use mistake::Mistake;
pub use settings::{
    Backdrop, BoardSettings, CameraSettings, Checks, DomeSize, RecognitionSettings, RecordSettings,
    Timing,
};
use vision::Direction;

#[derive(Debug, thiserror::Error)]
pub enum RigError {
    #[error("cannot read {path:?}: {cause}; check the name and its permissions")]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error(
        "{path:?} is past the limit of {} MB; check that it is the right file",
        file::MAX_MEGABYTES
    )]
    TooLarge { path: PathBuf },
    #[error(
        "cannot write {path:?}: {cause}; check the disk and the folder's permissions, and save again"
    )]
    Unwritable { path: PathBuf, cause: io::Error },
    #[error("{file} has no calibration to undo; `ninelight calibrate` makes one")]
    NothingToUndo { file: String },
    #[error(
        "{path:?}, which holds the earlier calibration, is gone; put it back, or calibrate again"
    )]
    NoEarlierCopy { path: PathBuf },
    #[error("{}", mistake::list(file, mistakes))]
    Mistaken {
        file: String,
        mistakes: Vec<Mistake>,
    },
}

/// Everything in a rig file.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rig {
    format: u32,
    #[serde(default)]
    pub board: BoardSettings,
    #[serde(default)]
    pub camera: CameraSettings,
    #[serde(default)]
    pub dome: DomeSize,
    pub backdrop: Option<Backdrop>,
    #[serde(default)]
    pub timing: Timing,
    #[serde(default)]
    pub checks: Checks,
    #[serde(default)]
    pub recognition: RecognitionSettings,
    #[serde(default)]
    pub records: RecordSettings,
    /// In the order of the sweep; never empty.
    #[serde(default, rename = "light")]
    pub lights: Vec<Light>,
    pub calibration: Option<Calibration>,
}

impl Rig {
    /// The rig.toml that ships inside the program.
    pub fn built_in() -> Self {
        RigFile::built_in()
            .parse()
            .expect("the built-in rig is valid")
    }

    /// The camera's tone curve: as measured, or else as the rig file assumes.
    pub fn tone_curve(&self) -> ToneCurve {
        match self.calibration.as_ref().and_then(|c| c.response.as_ref()) {
            Some(response) => response.tone_curve(),
            None => ToneCurve::gamma(self.camera.gamma, 0.0),
        }
    }

    /// The light nearest the camera's axis.
    pub fn frontal(&self) -> &Light {
        self.lights
            .iter()
            .min_by(|a, b| a.direction.polar().total_cmp(&b.direction.polar()))
            .expect("a rig has a light")
    }

    /// Where each light really is: as measured, or else as intended.
    pub fn directions(&self) -> Vec<Direction> {
        let measured = |light: &Light| self.measured(light.channel)?.direction();
        self.lights
            .iter()
            .map(|light| measured(light).unwrap_or(light.direction))
            .collect()
    }

    /// What calibration found out about one light.
    pub fn measured(&self, channel: Channel) -> Option<&MeasuredLight> {
        let lights = &self.calibration.as_ref()?.lights;
        lights.iter().find(|light| light.channel == channel)
    }

    /// The calibration in force and its age, for the screen.
    pub fn calibration_label(&self, now: jiff::Timestamp) -> String {
        match &self.calibration {
            Some(calibration) => calibration.label(now),
            None => "not calibrated".into(),
        }
    }
}
