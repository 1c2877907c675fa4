//! Writing a first rig file: the built-in one, comments and all, with the devices found.

use std::cmp::Reverse;
use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;

use super::{FoundCamera, FoundPort};
use crate::cli::{Globals, output};
use crate::rig::{CameraSettings, Rig, RigFile};

#[derive(Serialize)]
struct WrittenLine {
    kind: &'static str,
    path: String,
}

pub fn write(
    path: &Path,
    ports: &[FoundPort],
    cameras: &[FoundCamera],
    globals: &Globals,
) -> Result<()> {
    let domes: Vec<_> = ports.iter().filter(|p| p.dome == Some(true)).collect();
    let serving = best_first(cameras);
    ensure!(
        !serving.is_empty() || cameras.is_empty(),
        "no camera will serve a dome, so nothing was written: see each camera's reason above"
    );
    ensure!(
        !serving.is_empty() || !domes.is_empty(),
        "no dome and no camera were found, so nothing was written: plug them in and try again"
    );

    let mut rig = Rig::built_in();
    if let Some(dome) = domes.first() {
        rig.board.port.clone_from(&dome.name);
    }
    if let Some(camera) = serving.first() {
        rig.camera = camera.clone();
        // Until it is measured: a frame each to expose, read out and send, and one to spare.
        let four_frames = 4 * camera.frame_period().as_millis() as u32;
        rig.timing.settle_ms = rig.timing.settle_ms.max(four_frames);
    }
    let text = RigFile::starter(&rig);

    let file = path.display();
    match File::create_new(path).and_then(|mut new| new.write_all(text.as_bytes())) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            bail!("{file} already exists, and may hold a calibration: name a new file")
        }
        written => written.with_context(|| format!("cannot write {file}"))?,
    }
    warn_unless_one(domes.len(), "dome", "`port` under [board]");
    warn_unless_one(serving.len(), "camera", "`name` under [camera]");
    globals.report(
        &WrittenLine {
            kind: "rig",
            path: file.to_string(),
        },
        format_args!("Wrote {file}. Next, run `ninelight calibrate --rig {file}`."),
    )
}

/// The settings of each camera that serves: color before mono, and then the highest picture.
fn best_first(cameras: &[FoundCamera]) -> Vec<CameraSettings> {
    let mut cameras: Vec<_> = cameras.iter().collect();
    cameras.sort_by_key(|camera| {
        camera
            .mode
            .map(|mode| (mode.encoding.is_mono(), Reverse(mode.height)))
    });
    cameras
        .into_iter()
        .filter_map(FoundCamera::settings)
        .collect()
}

fn warn_unless_one(count: usize, device: &str, setting: &str) {
    match count {
        0 => output::note(format_args!(
            "warning: no {device} was found; set {setting}"
        )),
        1 => {}
        _ => output::note(format_args!(
            "warning: one of {count} {device}s was taken; check {setting}"
        )),
    }
}
