//! Writing a person's stored portrait to a file.

use std::io::Write;
use std::path::Path;

use serde::Serialize;
use store::atomic_file::AtomicFile;
use store::audit::{self, Action};
use store::tables::persons;
use store::{Access, Gallery, PersonId};
use vision::portrait::encoding::{self, Format, Size};
use vision::portrait::{Check, Portrait};

use crate::error::{Conflict, NotFound, SetupError};
use crate::rules::standing::{card_capture, may_print, outcome};
use crate::{Result, pictures, transact};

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

/// Gives a supervisor the portrait of one enrollment, or else the person's own, if a card may be
/// printed with it. The export is logged if `prepare` succeeds with it.
pub fn release<T>(
    gallery: &mut Gallery,
    id: &PersonId,
    enrollment: Option<u32>,
    prepare: impl FnOnce(Portrait) -> Result<T>,
) -> Result<T> {
    let printable = |t: &mut store::Transaction| {
        let record = persons::load(t, id)?;
        let one = enrollment.map_or(card_capture(&record), |number| record.numbered(number));
        let one = one
            .ok_or_else(|| NotFound::NotEnrolled(id.clone()))?
            .clone();
        match outcome(&record, &one) {
            outcome if may_print(outcome) => Ok((record, one)),
            outcome => Err(crate::Error::from(Conflict::NoCard {
                id: id.clone(),
                outcome,
            })),
        }
    };
    let portrait = transact::supervised(gallery, Access::Read, |t| {
        let (record, one) = printable(t)?;
        pictures::portrait(t, &record, &one.record)
    })?;
    let prepared = prepare(portrait.ok_or_else(|| NotFound::NoPortrait(id.clone()))?)?;
    transact::supervised(gallery, Access::Write, |t| {
        // A ruling may have come meanwhile.
        printable(t)?;
        Ok(audit::log_about(t, id, Action::Export, "portrait")?)
    })?;
    Ok(prepared)
}

/// Writes the format that the name ends in. The file appears only once the export is logged.
pub fn export(
    gallery: &mut Gallery,
    id: &PersonId,
    enrollment: Option<u32>,
    file: &Path,
    size: Option<Size>,
) -> Result<Exported> {
    let format = Format::of(file).ok_or_else(|| SetupError::UnknownFormat(file.into()))?;
    let (partial, exported) = release(gallery, id, enrollment, |stored| {
        write(stored, file, format, size)
    })?;
    partial.commit().map_err(store::Error::file(file))?;
    Ok(exported)
}

fn write(
    stored: Portrait,
    file: &Path,
    format: Format,
    size: Option<Size>,
) -> Result<(AtomicFile, Exported)> {
    let resized = size.map(|size| encoding::resized(&stored, size));
    let Portrait {
        image,
        eye_distance,
    } = resized.as_ref().unwrap_or(&stored);

    let written = AtomicFile::create(file).and_then(|mut partial| {
        partial
            .file()
            .write_all(&encoding::encode(image, format)?)?;
        Ok(partial)
    });
    let exported = Exported {
        width: image.width(),
        height: image.height(),
        dpi: encoding::dots_an_inch(image),
        eye_distance: eye_distance.round() as u32,
        warning: too_coarse(stored.eye_distance.round(), eye_distance.round()),
        stored,
    };
    Ok((written.map_err(store::Error::file(file))?, exported))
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
