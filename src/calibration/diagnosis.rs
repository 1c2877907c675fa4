//! What is wrong with a rig, and what to do about it.

use std::fmt;

use serde::Serialize;

use crate::acquisition::DeviceError;
use crate::camera::CameraError;
use crate::dome::DomeError;
use crate::rig::Channel;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum FaultKind {
    Board,
    WrongFirmware,
    Camera,
    NoLight,
    AutoExposure,
    Banding,
    LateFrames,
    NoBall,
    Clipped,
    RoomLight,
    Mirrored,
    Rotated,
    Dead,
    Dim,
    StuckOn,
    Swapped,
    Misplaced,
    Drift,
    Framing,
    InconsistentResponse,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Diagnosis {
    pub fault: FaultKind,
    pub lights: Vec<Channel>,
    pub problem: String,
    pub remedy: String,
}

impl Diagnosis {
    pub(super) fn new(
        fault: FaultKind,
        problem: impl Into<String>,
        remedy: impl Into<String>,
    ) -> Self {
        Self {
            fault,
            lights: Vec::new(),
            problem: problem.into(),
            remedy: remedy.into(),
        }
    }

    pub(super) fn about(self, lights: impl IntoIterator<Item = Channel>) -> Self {
        Self {
            lights: lights.into_iter().collect(),
            ..self
        }
    }
}

impl fmt::Display for Diagnosis {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.problem, self.remedy)
    }
}

impl From<DeviceError> for Diagnosis {
    fn from(error: DeviceError) -> Self {
        let fault = match error {
            DeviceError::Dome(DomeError::WrongFirmware(_)) => FaultKind::WrongFirmware,
            DeviceError::Dome(_) => FaultKind::Board,
            DeviceError::Camera(_) => FaultKind::Camera,
        };
        // A device's message is its cause, then a colon or semicolon, then the remedy.
        let message = error.to_string();
        let parts = message.split_once("; ").or(message.split_once(": "));
        let (problem, remedy) = parts.unwrap_or((&message, "check its cable"));
        Self::new(fault, problem, remedy)
    }
}

/// Why a measurement was not made.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum CalibrationError {
    #[error(transparent)]
    Device(#[from] DeviceError),
    /// The rig has faults that would spoil it.
    #[error("{}", .0.iter().map(Diagnosis::to_string).collect::<Vec<_>>().join("\n"))]
    Unfit(Vec<Diagnosis>),
}

impl CalibrationError {
    pub fn findings(self) -> Vec<Diagnosis> {
        match self {
            Self::Device(error) => vec![error.into()],
            Self::Unfit(findings) => findings,
        }
    }
}

impl From<Diagnosis> for CalibrationError {
    fn from(finding: Diagnosis) -> Self {
        Self::Unfit(vec![finding])
    }
}

impl From<CameraError> for CalibrationError {
    fn from(error: CameraError) -> Self {
        Self::Device(error.into())
    }
}

impl From<DomeError> for CalibrationError {
    fn from(error: DomeError) -> Self {
        Self::Device(error.into())
    }
}
