//! The cameras that `devices` lists.

use std::fmt;

use serde::Serialize;

use super::names;
use crate::acquisition::Devices;
use crate::camera::{self, CameraError, Encoding, Format, Listed};
use crate::cli::connect::Connector;
use crate::rig::Rig;

#[derive(Serialize)]
#[serde(tag = "kind", rename = "camera")]
pub struct FoundCamera {
    /// What to put in rig.toml.
    pub name: String,
    model: String,
    pub formats: Vec<Format>,
    pub problem: Option<String>,
}

impl FoundCamera {
    pub fn all() -> Vec<Self> {
        let mut cameras: Vec<_> = camera::list().into_iter().map(Self::from).collect();
        cameras.sort_by(|a, b| natord::compare(&a.name, &b.name));
        cameras
    }

    pub async fn simulated(connector: &Connector, rig: &Rig) -> Self {
        let problem = connector.camera().await.err();
        Self {
            name: rig.camera.name.clone(),
            model: "simulated".into(),
            formats: vec![Format {
                encoding: Encoding::Yuyv,
                width: rig.camera.width,
                height: rig.camera.height,
                fps: rig.camera.fps,
            }],
            problem: problem.as_ref().map(CameraError::to_string),
        }
    }
}

impl From<Listed> for FoundCamera {
    fn from(camera: Listed) -> Self {
        Self {
            name: names::stable("/dev/v4l", &camera.path),
            model: camera.model,
            formats: camera.formats,
            problem: camera.problem.as_ref().map(CameraError::to_string),
        }
    }
}

impl fmt::Display for FoundCamera {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Camera {}\n  {}", self.name, self.model)?;
        let size = |format: &Format| (format.encoding, format.width, format.height);
        for formats in self.formats.chunk_by(|a, b| size(a) == size(b)) {
            let (encoding, width, height) = size(&formats[0]);
            let encoding = format!("{encoding:?}").to_uppercase();
            let rates: Vec<_> = formats.iter().map(|each| each.fps.to_string()).collect();
            let rates = rates.join(", ");
            write!(f, "\n  {encoding} {width}x{height} at {rates} fps")?;
        }
        let mut problem = self.problem.iter();
        problem.try_for_each(|problem| write!(f, "\n  {problem}"))
    }
}
