//! Writing a person's stored portrait to a file.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::atomic_file::AtomicFile;
use crate::gallery::{Event, Gallery, GalleryError, PersonId};
use vision::portrait::Check;
use vision::portrait::Portrait;
use vision::portrait::encoding::{self, Format, Size};

#[derive(Debug, thiserror::Error)]
pub enum ExportError {
    #[error(transparent)]
    Gallery(#[from] GalleryError),
    #[error("{0:?} does not end in .jpg, .png or .iso; choose one of those")]
    UnknownFormat(PathBuf),
    #[error("{0} has no portrait; enroll them again to take one")]
    NoPortrait(PersonId),
    #[error("cannot write {path:?}: {cause}; check that its folder exists, and has room")]
    Unwritable { path: PathBuf, cause: io::Error },
}

#[derive(Serialize)]
pub struct Exported {
    pub width: u32,
    pub height: u32,
    /// At which it prints 45 mm high.
    pub dpi: u16,
    /// In the file's pixels.
    pub eye_distance: u32,
    pub warning: Option<String>,
    /// As the gallery holds it.
    #[serde(skip)]
    pub stored: Portrait,
}

/// Writes the format that the name ends in. The file appears only once the export is logged.
pub fn export(
    gallery: &mut Gallery,
    id: &PersonId,
    file: &Path,
    size: Option<Size>,
) -> Result<Exported, ExportError> {
    let format = Format::of(file).ok_or_else(|| ExportError::UnknownFormat(file.into()))?;
    let stored = (gallery.portrait(id)?).ok_or_else(|| ExportError::NoPortrait(id.clone()))?;
    let resized = size.map(|size| encoding::resized(&stored, size));
    let Portrait {
        image,
        eye_distance,
    } = resized.as_ref().unwrap_or(&stored);

    let unwritable = |cause| ExportError::Unwritable {
        path: file.into(),
        cause,
    };
    let mut partial = AtomicFile::create(file).map_err(unwritable)?;
    let bytes = encoding::encode(image, format).map_err(unwritable)?;
    partial.file().write_all(&bytes).map_err(unwritable)?;
    gallery.log(id, Event::Exported("portrait"))?;
    partial.commit().map_err(unwritable)?;

    Ok(Exported {
        width: image.width(),
        height: image.height(),
        dpi: encoding::dots_an_inch(image),
        eye_distance: eye_distance.round() as u32,
        warning: too_coarse(stored.eye_distance.round(), eye_distance.round()),
        stored,
    })
}

/// Enlarging adds no detail, so the stored pixels count as well as the file's.
fn too_coarse(stored: f32, exported: f32) -> Option<String> {
    let least = *Check::EyeDistance.limits().start();
    let (eyes, remedy) = match stored < least {
        true => (stored, "enroll again closer, or with a sharper camera"),
        false => (exported, "export it larger"),
    };
    (eyes < least).then(|| {
        format!("the eyes are {eyes} px apart, under the {least} that a license needs; {remedy}")
    })
}
