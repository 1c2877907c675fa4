//! Enrolling a folder of old photos, each named for its person's id.
//!
//! Each photo is saved by itself and ids already enrolled are skipped, so the gallery is the only
//! record of progress: an interrupted import resumes when it is run again.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use super::Applicant;
use super::{EnrollRequest, Enroller, Verdict};
use crate::capture::{CaptureError, Setup, files};
use crate::gallery::{Gallery, PersonId};
use crate::matching::SharedIndex;
use crate::picture;

#[derive(Clone, Debug, PartialEq)]
pub enum Imported {
    Enrolled,
    Skipped(&'static str),
    Refused(String),
}

#[derive(Clone, Debug)]
pub struct ImportStep {
    pub done: usize,
    pub total: usize,
    pub path: PathBuf,
    pub outcome: Imported,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
pub struct ImportTally {
    pub enrolled: usize,
    pub skipped: usize,
    pub refused: usize,
}

impl std::fmt::Display for ImportTally {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self {
            enrolled,
            skipped,
            refused,
        } = self;
        write!(
            f,
            "{enrolled} enrolled, {skipped} skipped, {refused} refused"
        )
    }
}

/// Blocks. Only the gallery's failure stops it: a bad photo is refused, and the rest go on.
pub fn import(
    folder: &Path,
    setup: &Setup,
    index: &SharedIndex,
    cropped: bool,
    mut report: impl FnMut(ImportStep) -> ControlFlow<()>,
) -> Result<ImportTally, CaptureError> {
    if picture::pictures_in(folder)?.is_empty() {
        return Err(CaptureError::NoPictures(folder.to_owned()));
    }
    // A photo in a format that cannot be read must be reported, so every file is tried.
    let paths = picture::files_in(folder)?;
    let total = paths.len();
    let (mut gallery, mut seen) = (index.gallery(), HashSet::new());
    let mut tally = ImportTally::default();
    for (done, path) in (1..).zip(paths) {
        let outcome = match id_of(&path) {
            Err(why) => Imported::Refused(why),
            Ok(id) if !seen.insert(id.clone()) => Imported::Refused(format!(
                "another photo here has the id {id}; keep one of them"
            )),
            Ok(id) => match reason_to_skip(&id, &mut gallery)? {
                Some(why) => Imported::Skipped(why),
                None => enroll(id, &path, cropped, setup, index)?,
            },
        };
        *match outcome {
            Imported::Enrolled => &mut tally.enrolled,
            Imported::Skipped(_) => &mut tally.skipped,
            Imported::Refused(_) => &mut tally.refused,
        } += 1;
        if report(ImportStep {
            done,
            total,
            path,
            outcome,
        })
        .is_break()
        {
            break;
        }
    }
    Ok(tally)
}

fn id_of(path: &Path) -> Result<PersonId, String> {
    // What follows a dot is part of the id unless it names a picture format.
    let has_ending = image::ImageFormat::from_path(path).is_ok();
    let name = if has_ending {
        path.file_stem()
    } else {
        path.file_name()
    };
    let name = name.and_then(|name| name.to_str());
    let name = name.ok_or("the file's name is not valid text; rename it")?;
    name.parse().map_err(|error| format!("{error}"))
}

fn reason_to_skip(
    id: &PersonId,
    gallery: &mut Gallery,
) -> Result<Option<&'static str>, CaptureError> {
    Ok(if gallery.is_enrolled(id)? {
        Some("already enrolled")
    } else {
        gallery
            .has_erased(id)?
            .then_some("erased from this gallery")
    })
}

fn enroll(
    id: PersonId,
    path: &Path,
    cropped: bool,
    setup: &Setup,
    index: &SharedIndex,
) -> Result<Imported, CaptureError> {
    let capture = match files::load(path, cropped, setup).map(|loaded| loaded.capture) {
        Ok(Ok(capture)) => capture,
        Ok(Err(finding)) => return Ok(Imported::Refused(finding.to_string())),
        Err(unreadable) => return Ok(Imported::Refused(unreadable.to_string())),
    };
    let applicant = Applicant {
        id,
        name: None,
        replace: false,
        consent: Some(crate::gallery::Consent::attested()),
        enrolled: None,
    };
    Ok(
        match Enroller::new(index).admit(&mut EnrollRequest::new(&applicant, &capture, None))? {
            Verdict::Saved { .. } => Imported::Enrolled,
            Verdict::IdTaken => Imported::Skipped("already enrolled"),
            Verdict::Refused(finding) => Imported::Refused(finding.to_string()),
            Verdict::Duplicate { other, case, .. } => Imported::Refused(format!(
                "looks like {other}, who is enrolled; case {case} is open for review"
            )),
            other => Imported::Refused(other.refusal().unwrap_or_default().into()),
        },
    )
}
