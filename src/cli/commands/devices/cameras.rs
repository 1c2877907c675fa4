//! The cameras that `devices` lists, and whether each will serve a dome.

use std::fmt;
use std::time::Duration;

use serde::Serialize;
use tokio::time::Instant;

use super::names;
use crate::acquisition::Devices;
use crate::camera::{self, CameraError, Encoding, Format, FrameRate, Listed};
use crate::cli::connect::Connector;
use crate::rig::{CameraSettings, Rig, Timing};

#[derive(Serialize)]
#[serde(tag = "kind", rename = "camera")]
pub struct FoundCamera {
    /// What to put in rig.toml.
    pub name: String,
    model: String,
    formats: Vec<Format>,
    serves: bool,
    /// The mode that a new rig would get.
    pub mode: Option<Format>,
    problem: Option<String>,
    /// What it will do less well.
    notes: Vec<String>,
    #[serde(skip)]
    full_range: bool,
}

impl FoundCamera {
    /// With `probe`, each camera that seems fit is opened as a new rig would open it.
    pub async fn all(probe: bool) -> Vec<Self> {
        let mut cameras = Vec::new();
        for mut listed in camera::list() {
            let mut full_range = false;
            if let (true, None, Some(mode)) =
                (probe, &listed.problem, Format::for_dome(&listed.formats))
            {
                match has_full_range(mode, &listed.path).await {
                    Ok(found) => full_range = found,
                    Err(error) => listed.problem = Some(error),
                }
            }
            cameras.push(Self {
                full_range,
                ..Self::from(listed)
            });
        }
        cameras.sort_by(|a, b| natord::compare(&a.name, &b.name));
        cameras
    }

    pub async fn simulated(connector: &Connector, rig: &Rig) -> Self {
        let listed = Listed {
            path: rig.camera.name.clone(),
            model: "simulated".into(),
            formats: vec![Format {
                encoding: Encoding::Yuyv,
                width: rig.camera.width,
                height: rig.camera.height,
                fps: FrameRate::near(rig.camera.fps),
            }],
            problem: connector.camera().await.err(),
            shutter_priority: false,
        };
        Self {
            name: rig.camera.name.clone(),
            ..Self::from(listed)
        }
    }

    /// For a new rig, if it serves.
    pub fn settings(&self) -> Option<CameraSettings> {
        let settings = self.mode?.settings(&self.name);
        Some(CameraSettings {
            crop: settings.crop_to(settings.height),
            full_range: self.full_range,
            ..settings
        })
    }
}

/// Opens the camera and looks for its black, since the UVC driver never says where that is.
async fn has_full_range(mode: Format, path: &str) -> Result<bool, CameraError> {
    /// Midway between black in full range and in limited range.
    const BELOW_LIMITED_BLACK: u8 = 8;
    let settings = CameraSettings {
        full_range: true,
        ..mode.settings(path)
    };
    let mut camera = camera::open(&settings, Timing::default().frame_timeout()).await?;
    camera.set_exposure(Duration::ZERO).await?;
    let frame = camera
        .frame_after(Instant::now() + Duration::from_millis(400))
        .await?;
    camera.set_exposure(settings.exposure()).await?;
    let pixels = frame.pixels.pixels();
    let dark = pixels
        .clone()
        .filter(|rgb| rgb.0.iter().all(|&code| code < BELOW_LIMITED_BLACK));
    Ok(mode.encoding.may_be_limited_range() && dark.count() > pixels.len() / 20)
}

impl From<Listed> for FoundCamera {
    fn from(camera: Listed) -> Self {
        let mode = Format::for_dome(&camera.formats).filter(|_| camera.problem.is_none());
        let notes = mode.into_iter().flat_map(|mode| {
            [
                (mode.height < CameraSettings::LICENSE_HEIGHT).then(|| {
                    let pixels = mode.height / 5;
                    format!("it puts only {pixels} pixels between the eyes, and a license portrait wants 120")
                }),
                mode.encoding.is_mono().then(|| "its portraits will have no color".into()),
                camera.shutter_priority.then(|| {
                    "it has shutter priority and no manual mode: `ninelight doctor` tells whether its exposure holds".into()
                }),
            ]
        });
        Self {
            name: names::stable("/dev/v4l", &camera.path),
            serves: mode.is_some(),
            mode,
            notes: notes.flatten().collect(),
            problem: camera.problem.as_ref().map(CameraError::to_string),
            model: camera.model,
            formats: camera.formats,
            full_range: false,
        }
    }
}

impl fmt::Display for FoundCamera {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Camera {}\n  {}", self.name, self.model)?;
        let size = |format: &Format| (format.encoding, format.width, format.height);
        for formats in self.formats.chunk_by(|a, b| size(a) == size(b)) {
            let (encoding, width, height) = size(&formats[0]);
            let rates: Vec<_> = formats.iter().map(|each| each.rate().to_string()).collect();
            let rates = rates.join(", ");
            write!(f, "\n  {encoding} {width}x{height} at {rates} fps")?;
        }
        if let Some(mode) = self.mode {
            write!(f, "\n  will serve a dome, in {} {mode}", mode.encoding)?;
        }
        if let Some(problem) = &self.problem {
            write!(f, "\n  will not serve a dome: {problem}")?;
        }
        self.notes
            .iter()
            .try_for_each(|note| write!(f, "\n  {note}"))
    }
}
