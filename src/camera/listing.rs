//! Finding this computer's cameras, without disturbing one that is in use.

use nokhwa::utils::ApiBackend;

use super::controls::{self, ExposureMode};
use super::node::Node;
use super::{CameraError, Format};

pub struct Listed {
    pub path: String,
    pub model: String,
    pub formats: Vec<Format>,
    /// Why it would not serve a dome.
    pub problem: Option<CameraError>,
    /// It has no manual mode, so only its pictures can tell whether an exposure holds.
    pub shutter_priority: bool,
}

/// In the order of their numbers.
pub fn list() -> Vec<Listed> {
    let mut cameras = nokhwa::query(ApiBackend::Video4Linux).unwrap_or_default();
    cameras.sort_by_key(|camera| camera.index().as_index().ok());
    let listed = cameras.iter().filter_map(|camera| {
        let path = format!("/dev/video{}", camera.index());
        let (formats, mode) = match Node::open(&path) {
            Ok(node) if !node.sends_pictures() => return None,
            Ok(node) => examine(&node),
            Err(error) => (Vec::new(), Err(error)),
        };
        Some(Listed {
            path,
            model: camera.human_name(),
            formats,
            shutter_priority: mode == Ok(ExposureMode::ShutterPriority),
            problem: mode.err(),
        })
    });
    listed.collect()
}

/// Color is preferred, as a laptop's mono camera is its infrared one.
pub(super) fn first_webcam() -> Option<String> {
    let usable = list().into_iter().filter_map(|camera| {
        let is_mono = Format::for_webcam(&camera.formats)?.encoding.is_mono();
        Some((is_mono, camera.path))
    });
    usable
        .min_by_key(|(is_mono, _)| *is_mono)
        .map(|(_, path)| path)
}

fn examine(node: &Node) -> (Vec<Format>, Result<ExposureMode, CameraError>) {
    let formats = Format::offered_by(&node.device);
    let mode = match Format::for_dome(&formats) {
        None => Err(CameraError::NoKnownFormat),
        Some(_) => controls::exposure_mode(node),
    };
    (formats, mode)
}
