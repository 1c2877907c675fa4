//! Saving a sweep as picture files, which only their owner can read.

use std::io;
use std::path::{Path, PathBuf};

use image::{ImageFormat, RgbImage};

use super::checks::Step;
use super::{CaptureError, Sweep};
use crate::rig::{Channel, lp};
use store::atomic_file;
use vision::Direction;

/// A folder that is ready for a sweep's pictures. Claim it before any light fires.
pub struct SweepFolder(PathBuf);

impl SweepFolder {
    pub fn claim(folder: &Path) -> Result<Self, CaptureError> {
        claim(folder).map(|()| Self(folder.to_owned()))
    }

    /// Writes each light's frame as the camera gave it, and `sweep.lp`.
    pub fn write(&self, sweep: &Sweep) -> Result<(), CaptureError> {
        let mut frames: Vec<(Channel, Direction, &RgbImage)> = Vec::new();
        for take in sweep.frames.split_usable().0 {
            if let (Step::Light(channel), Some(direction)) = (take.step, take.direction) {
                frames.push((channel, direction, &take.pixels));
            }
        }
        frames.sort_by_key(|frame| frame.0);
        let mut entries = Vec::new();
        for (channel, direction, pixels) in frames {
            let name = format!("light-{:02}.png", channel.number());
            let path = self.0.join(&name);
            let mut png = io::Cursor::new(Vec::new());
            (pixels.write_to(&mut png, ImageFormat::Png))
                .map_err(io::Error::other)
                .and_then(|()| atomic_file::write(&path, png.get_ref()))
                .map_err(unwritable(&path))?;
            let picture = Some(name);
            entries.push(lp::Entry { picture, direction });
        }
        let path = self.0.join("sweep.lp");
        atomic_file::write(&path, lp::write(&entries).as_bytes()).map_err(unwritable(&path))
    }
}

/// Makes a private folder, or takes one that is empty.
pub(super) fn claim(folder: &Path) -> Result<(), CaptureError> {
    atomic_file::create_private_folder(folder).map_err(unwritable(folder))?;
    match folder.read_dir().map_err(unwritable(folder))?.next() {
        None => Ok(()),
        Some(_) => Err(CaptureError::FolderInUse(folder.to_owned())),
    }
}

pub(super) fn unwritable(path: &Path) -> impl FnOnce(io::Error) -> CaptureError {
    let path = path.to_owned();
    |cause| CaptureError::Unwritable { path, cause }
}
