//! Enrolling an office's old photos, from a folder or from a CSV file that lists them.
//!
//! Each photo is saved by itself and ids already enrolled are skipped, so the gallery is the only
//! record of progress: an interrupted import resumes when it is run again.

mod dates;
mod listing;
mod report;
mod table;
#[cfg(test)]
pub mod tests;

use std::collections::{HashSet, VecDeque};
use std::ops::ControlFlow;
use std::path::Path;
use std::thread::{self, ScopedJoinHandle};

use crate::capture::{self, Capture, Setup};
use crate::submission::Submission;
use office::enroll::Verdict;
use office::report::{VisitTally, record_visit};
use office::{Applicant, RetryPolicy, SharedIndex, Visit, people};
use store::{Gallery, PersonId};

use listing::{Entry, Listing};
pub use report::{ImportError, ImportStep, ImportTally, Imported};

/// Each photo in hand may be hundreds of megabytes.
const MOST_THREADS: usize = 8;
const BAD_ENTRY: &str = "bad_entry";
const UNREADABLE: &str = "unreadable";

/// An entry on its way to the gallery.
enum Pending<'scope> {
    Settled(Imported),
    Judging(
        &'scope Applicant,
        ScopedJoinHandle<'scope, Result<Capture, Imported>>,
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
    let (mut gallery, mut seen, mut visit) =
        (index.gallery(), HashSet::new(), VisitTally::default());
    let ahead = thread::available_parallelism()
        .map_or(1, usize::from)
        .min(MOST_THREADS);

    let run = thread::scope(|scope| {
        let (mut waiting, mut pending) = (entries.iter(), VecDeque::new());
        for (done, entry) in (1..).zip(&entries) {
            for next in waiting.by_ref().take(ahead + 1 - pending.len()) {
                pending.push_back(match &next.applicant {
                    Err(why) => Pending::Settled(Imported::Refused(BAD_ENTRY, why.clone())),
                    Ok(Applicant { id, .. }) if !seen.insert(id) => {
                        Pending::Settled(Imported::Refused(
                            BAD_ENTRY,
                            format!("another photo here has the id {id}; keep one of them"),
                        ))
                    }
                    Ok(applicant) => match reason_to_skip(&applicant.id, &mut gallery)? {
                        Some(why) => Pending::Settled(Imported::Skipped(why)),
                        None => Pending::Judging(
                            applicant,
                            scope.spawn(|| judge(&next.photo, cropped, setup)),
                        ),
                    },
                });
            }
            let outcome = match pending.pop_front().expect("this entry was queued") {
                Pending::Settled(outcome) => outcome,
                Pending::Judging(applicant, judging) => match judging.join() {
                    Ok(Ok(capture)) => save(applicant, &capture, index)?,
                    Ok(Err(refused)) => refused,
                    // One file that breaks a decoder must not end an import of thousands.
                    Err(_) => Imported::Refused(
                        UNREADABLE,
                        "the picture could not be decoded; save it again".into(),
                    ),
                },
            };
            tally.count(&outcome);
            if let Imported::Refused(cause, _) = outcome {
                visit.refusals.push(cause.into());
            }
            if report(step(entry, done, entries.len(), outcome)).is_break() {
                break;
            }
        }
        Ok(())
    });
    if let Err(error) = record_visit(&mut gallery, &visit) {
        tracing::warn!(
            fault = error.kind(),
            "the import's refusals are not in the report"
        );
    }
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

fn reason_to_skip(id: &PersonId, gallery: &mut Gallery) -> office::Result<Option<&'static str>> {
    let look_up = || match people::is_enrolled(gallery, id)? {
        true => Ok(Some("already enrolled")),
        false => Ok(people::was_erased(gallery, id)?.then_some("erased from this gallery")),
    };
    RetryPolicy::Unattended.run(look_up, |_| ControlFlow::Continue(()))
}

fn judge(photo: &Path, cropped: bool, setup: &Setup) -> Result<Capture, Imported> {
    let loaded = capture::load(photo, cropped, setup);
    let loaded = loaded.map_err(|error| Imported::Refused(UNREADABLE, error.to_string()))?;
    (loaded.capture).map_err(|finding| Imported::Refused(finding.flaw.name(), finding.to_string()))
}

fn save(applicant: &Applicant, capture: &Capture, index: &SharedIndex) -> office::Result<Imported> {
    let submission = Submission::new(&Visit::begin(applicant.clone()), capture);
    let verdict = match submission.submit(index, RetryPolicy::Unattended, |_| ()) {
        Err(error) if error.damaged_person().is_some() => {
            return Ok(Imported::Refused("damaged", error.to_string()));
        }
        verdict => verdict?,
    };
    Ok(match (&verdict, verdict.refusal()) {
        (_, None) => Imported::Enrolled(capture.findings.clone()),
        (Verdict::IdTaken, _) => Imported::Skipped("already enrolled"),
        (Verdict::FailedCheck(failed), _) => {
            Imported::Refused(failed.check, failed.message.clone())
        }
        (_, Some(cause)) => Imported::Refused(cause, verdict.to_string()),
    })
}
