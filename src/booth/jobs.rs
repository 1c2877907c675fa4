//! Work on the records that an operator starts and waits for.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::Instant;

use tokio_util::sync::CancellationToken;

use crate::capture::Setup;
use crate::enrollment::{self, Effect, Enroller, Found};
use crate::gallery::{BackedUp, CaseNumber, GalleryError, Name, PersonId, Reason, Ruling};
use crate::gallery_index::SharedIndex;
use crate::import::{self, ImportError, ImportStep, ImportTally};
use crate::portrait_export::ExportError;
use crate::portrait_export::Exported;

pub enum Job {
    Erase(PersonId),
    Rename(PersonId, Name),
    /// One enrollment, by its number.
    Withdraw(PersonId, u32, Reason),
    ExportPortrait(PersonId, PathBuf),
    /// All that is held on one person, into a folder.
    Export(PersonId, PathBuf),
    Import(PathBuf),
    Backup(PathBuf),
    CheckAudit,
    Decide(CaseNumber, Ruling, Reason),
    FindDuplicates,
}

pub enum JobProgress {
    Counted { done: usize, total: usize },
    Imported(ImportStep),
}

pub enum Done {
    Erased(PersonId),
    Renamed(PersonId),
    Withdrawn(PersonId),
    WrotePortrait(PathBuf, Box<Exported>),
    Exported(PathBuf),
    Imported { tally: ImportTally, stopped: bool },
    BackedUp(PathBuf, BackedUp),
    AuditIntact { entries: i64 },
    Decided(CaseNumber, Effect),
    Searched { found: Found, stopped: bool },
}

#[derive(Debug, thiserror::Error)]
pub enum JobError {
    #[error(transparent)]
    Gallery(#[from] GalleryError),
    #[error(transparent)]
    Export(#[from] ExportError),
    #[error(transparent)]
    Import(#[from] ImportError),
}

impl Job {
    pub fn can_stop(&self) -> bool {
        matches!(self, Self::Import(_) | Self::FindDuplicates)
    }

    /// Blocks, on a connection of its own.
    pub(super) fn run(
        self,
        setup: &Setup,
        index: &SharedIndex,
        stop: &CancellationToken,
        report: impl Fn(JobProgress) + Sync,
    ) -> Result<Done, JobError> {
        let (mut gallery, started) = (index.gallery(), Instant::now());
        let step = |progress| {
            report(progress);
            match stop.is_cancelled() {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            }
        };
        let count = |done, total| step(JobProgress::Counted { done, total });
        let done = match self {
            Self::Erase(id) => gallery.erase(&id).map(|_| Done::Erased(id))?,
            Self::Rename(id, name) => gallery.rename(&id, &name).map(|()| Done::Renamed(id))?,
            Self::Withdraw(id, number, reason) => {
                gallery.withdraw(&id, Some(number), &reason)?;
                Done::Withdrawn(id)
            }
            Self::ExportPortrait(id, file) => {
                let exported = crate::portrait_export::export(&mut gallery, &id, &file, None)?;
                Done::WrotePortrait(file, Box::new(exported))
            }
            Self::Export(id, folder) => {
                enrollment::export(&mut gallery, &id, &folder)?;
                Done::Exported(folder)
            }
            Self::Import(source) => {
                let each = |file| step(JobProgress::Imported(file));
                let tally = import::import(&source, setup, index, false, each)?;
                let stopped = stop.is_cancelled();
                Done::Imported { tally, stopped }
            }
            Self::Backup(file) => {
                let summary = gallery.backup(&file, &|done, total| _ = count(done, total))?;
                Done::BackedUp(file, summary)
            }
            Self::CheckAudit => Done::AuditIntact {
                entries: gallery.verify_audit()?.head.number,
            },
            Self::Decide(case, ruling, reason) => {
                Done::Decided(case, Enroller::new(index).decide(case, ruling, &reason)?)
            }
            Self::FindDuplicates => {
                let found = Enroller::new(index).find_duplicates(count)?;
                let stopped = stop.is_cancelled();
                Done::Searched { found, stopped }
            }
        };
        tracing::debug!(took = ?started.elapsed(), "job done");
        Ok(done)
    }
}
