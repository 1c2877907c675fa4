//! Enrolling an office's old photos, from a folder or from a CSV file that lists them.
//!
//! Each photo is saved by itself and ids already enrolled are skipped, so the gallery is the only
//! record of progress: an interrupted import resumes when it is run again.

mod dates;
mod listing;
mod report;
mod table;

use std::collections::{HashSet, VecDeque};
use std::ops::ControlFlow;
use std::path::Path;
use std::thread::{self, ScopedJoinHandle};

use crate::capture::{self, Capture, Setup};
use crate::enrollment::{Applicant, EnrollRequest, Enroller, Patience, Verdict};
use crate::gallery::{Gallery, GalleryError, PersonId};
use crate::gallery_index::SharedIndex;

use listing::{Entry, Listing};
pub use report::{ImportError, ImportStep, ImportTally, Imported};

/// Each photo in hand may be hundreds of megabytes.
const MOST_THREADS: usize = 8;

/// An entry on its way to the gallery.
enum Pending<'scope> {
    Settled(Imported),
    Judging(
        &'scope Applicant,
        ScopedJoinHandle<'scope, Result<Capture, String>>,
    ),
}

/// Blocks. Only the gallery's failure stops it: a bad photo is refused, and the rest go on.
/// Photos are judged ahead on every core, and saved in order, so that of two alike the first stays.
pub fn import(
    source: &Path,
    setup: &Setup,
    index: &SharedIndex,
    cropped: bool,
    mut report: impl FnMut(ImportStep) -> ControlFlow<()>,
) -> Result<ImportTally, ImportError> {
    let Listing { entries, remarks } = list(source)?;
    let mut tally = ImportTally {
        remarks,
        ..ImportTally::default()
    };
    let (mut gallery, enroller, mut seen) = (index.gallery(), Enroller::new(index), HashSet::new());
    let ahead = thread::available_parallelism()
        .map_or(1, usize::from)
        .min(MOST_THREADS);

    let run = thread::scope(|scope| {
        let (mut waiting, mut pending) = (entries.iter(), VecDeque::new());
        for (done, entry) in (1..).zip(&entries) {
            for next in waiting.by_ref().take(ahead + 1 - pending.len()) {
                pending.push_back(match &next.applicant {
                    Err(why) => Pending::Settled(Imported::Refused(why.clone())),
                    Ok(Applicant { id, .. }) if !seen.insert(id) => {
                        Pending::Settled(Imported::Refused(format!(
                            "another photo here has the id {id}; keep one of them"
                        )))
                    }
                    Ok(applicant) => {
                        match patiently(|| reason_to_skip(&applicant.id, &mut gallery))? {
                            Some(why) => Pending::Settled(Imported::Skipped(why)),
                            None => Pending::Judging(
                                applicant,
                                scope.spawn(|| judge(&next.photo, cropped, setup)),
                            ),
                        }
                    }
                });
            }
            let outcome = match pending.pop_front().expect("this entry was queued") {
                Pending::Settled(outcome) => outcome,
                Pending::Judging(applicant, judging) => match judging.join() {
                    Ok(Ok(capture)) => save(applicant, &capture, &enroller)?,
                    Ok(Err(why)) => Imported::Refused(why),
                    // One file that breaks a decoder must not end an import of thousands.
                    Err(_) => {
                        Imported::Refused("the picture could not be decoded; save it again".into())
                    }
                },
            };
            tally.count(&outcome);
            if report(step(entry, done, entries.len(), outcome)).is_break() {
                break;
            }
        }
        Ok(())
    });
    tracing::info!(
        tally.enrolled,
        tally.skipped,
        tally.refused,
        finished = run.is_ok(),
        "import"
    );
    match run {
        Ok(()) => Ok(tally),
        Err(cause) => Err(ImportError::stopped(cause, &tally)),
    }
}

fn list(source: &Path) -> Result<Listing, ImportError> {
    let path = source.to_owned();
    let listing = match source.is_dir() {
        true => listing::of_folder(source)?,
        false => table::read(source).map_err(|cause| ImportError::Table {
            path: path.clone(),
            cause,
        })?,
    };
    if listing.entries.is_empty() {
        return Err(ImportError::Empty {
            path,
            remarks: listing.remarks,
        });
    }
    Ok(listing)
}

fn step(entry: &Entry, done: usize, total: usize, outcome: Imported) -> ImportStep {
    ImportStep {
        done,
        total,
        path: entry.photo.clone(),
        line: entry.line,
        id: entry
            .applicant
            .as_ref()
            .ok()
            .map(|applicant| applicant.id.clone()),
        outcome,
    }
}

/// Waits for a gallery server that is away.
fn patiently<T>(attempt: impl FnMut() -> Result<T, GalleryError>) -> Result<T, GalleryError> {
    Patience::Unattended.wait(attempt, |_| ControlFlow::Continue(()))
}

fn reason_to_skip(
    id: &PersonId,
    gallery: &mut Gallery,
) -> Result<Option<&'static str>, GalleryError> {
    Ok(match gallery.is_enrolled(id)? {
        true => Some("already enrolled"),
        false => gallery
            .has_erased(id)?
            .then_some("erased from this gallery"),
    })
}

fn judge(photo: &Path, cropped: bool, setup: &Setup) -> Result<Capture, String> {
    let loaded = capture::load(photo, cropped, setup).map_err(|error| error.to_string())?;
    loaded.capture.map_err(|finding| finding.to_string())
}

fn save(
    applicant: &Applicant,
    capture: &Capture,
    enroller: &Enroller,
) -> Result<Imported, GalleryError> {
    let mut request = EnrollRequest::new(applicant, capture, None);
    Ok(match patiently(|| enroller.admit(&mut request))? {
        Verdict::Saved { .. } => Imported::Enrolled(capture.findings.clone()),
        Verdict::IdTaken | Verdict::NotVerified { .. } => Imported::Skipped("already enrolled"),
        Verdict::NoConsent => Imported::Refused("no consent".into()),
        Verdict::Refused(finding) => Imported::Refused(finding.to_string()),
        Verdict::Duplicate { other, case, .. } => Imported::Refused(format!(
            "looks like {other}, who is enrolled; case {case} is open for review"
        )),
    })
}
