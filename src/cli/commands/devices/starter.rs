//! Writing a first rig file: the built-in one, comments and all, with the devices found.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result, bail};
use serde_json::json;
use toml_edit::{DocumentMut, value};

use super::{FoundCamera, FoundPort};
use crate::camera::Format;
use crate::cli::{Globals, output};
use crate::rig::{CameraSettings, RigFile};

pub fn write(
    path: &Path,
    ports: &[FoundPort],
    cameras: &[FoundCamera],
    globals: &Globals,
) -> Result<()> {
    let domes: Vec<_> = ports.iter().filter(|p| p.dome == Some(true)).collect();
    let cameras = best_cameras(cameras);

    let mut rig: DocumentMut = RigFile::built_in().text.parse()?;
    if let Some(dome) = domes.first() {
        rig["board"]["port"] = value(&dome.name);
    }
    if let Some((camera, format)) = cameras.first() {
        rig["camera"]["name"] = value(&camera.name);
        rig["camera"]["width"] = value(i64::from(format.width));
        rig["camera"]["height"] = value(i64::from(format.height));
        rig["camera"]["fps"] = value(i64::from(format.fps));
    }

    let file = path.display();
    match File::create_new(path).and_then(|mut new| new.write_all(rig.to_string().as_bytes())) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            bail!("{file} already exists, and may hold a calibration: name a new file")
        }
        written => written.with_context(|| format!("cannot write {file}"))?,
    }
    warn_unless_one(domes.len(), "dome", "`port` under [board]");
    warn_unless_one(cameras.len(), "camera", "`name` under [camera]");
    globals.report(
        &json!({"kind": "rig", "path": file.to_string()}),
        format_args!("Wrote {file}. Next, run `ninelight calibrate --rig {file}`."),
    )
}

/// Those with no problem if there are any, each with its format nearest the usual one.
fn best_cameras(cameras: &[FoundCamera]) -> Vec<(&FoundCamera, Format)> {
    let any_sound = cameras.iter().any(|camera| camera.problem.is_none());
    let usual = CameraSettings::default();
    cameras
        .iter()
        .filter(|camera| camera.problem.is_none() || !any_sound)
        .filter_map(|camera| Some((camera, Format::nearest(&camera.formats, &usual)?)))
        .collect()
}

fn warn_unless_one(count: usize, device: &str, setting: &str) {
    match count {
        0 => output::note(format_args!(
            "warning: no {device} was found; set {setting}"
        )),
        1 => {}
        _ => output::note(format_args!(
            "warning: the first of {count} {device}s was taken; check {setting}"
        )),
    }
}
