//! Work on the records that an operator starts and waits for.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::Instant;

use tokio_util::sync::CancellationToken;

use crate::capture::Setup;
use crate::import::{self, ImportError, ImportStep, ImportTally};
use office::duplicates::{self, Found};
use office::erase::{self, Evidence};
use office::portrait::{self, Order, Purpose};
use office::review::{self, Decision};
use office::rules::ruling::{Effect, Ruling};
use office::{SharedIndex, amend};
use store::backup::{self, BackedUp};
use store::{CaseNumber, Name, PersonId, Reason, audit};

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
    /// With what is wrong with it.
    WrotePortrait(PathBuf, Option<String>),
    Exported(PathBuf),
    Imported {
        tally: ImportTally,
        stopped: bool,
    },
    BackedUp(PathBuf, BackedUp),
    AuditIntact {
        entries: i64,
    },
    Decided(CaseNumber, Effect),
    Searched {
        found: Found,
        stopped: bool,
    },
}

#[derive(Debug, thiserror::Error)]
pub enum JobError {
    #[error(transparent)]
    Office(#[from] office::Error),
    #[error(transparent)]
    Store(#[from] store::Error),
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
            Self::Erase(id) => {
                let days = setup.rig.records.retention_days;
                erase::erase(&mut gallery, &id, Evidence::Keep { days })?.wipe?;
                Done::Erased(id)
            }
            Self::Rename(id, name) => {
                amend::rename(&mut gallery, &id, &name).map(|()| Done::Renamed(id))?
            }
            Self::Withdraw(id, number, reason) => {
                amend::withdraw(&mut gallery, &id, Some(number), &reason)?;
                Done::Withdrawn(id)
            }
            Self::ExportPortrait(id, file) => {
                let order = Order {
                    id: &id,
                    enrollment: None,
                    options: portrait::options_for(&file)?,
                    purpose: Purpose::Inspection,
                };
                let exported =
                    portrait::export(&mut gallery, order, setup.matcher.finder(), &file)?;
                let objection = exported.objection(&id).map(|why| why.to_string());
                Done::WrotePortrait(file, objection.or(exported.file.warning))
            }
            Self::Export(id, folder) => {
                office::export::export(&mut gallery, &id, &folder)?;
                Done::Exported(folder)
            }
            Self::Import(source) => {
                let each = |file| step(JobProgress::Imported(file));
                let tally = import::import(&source, setup, index, false, each)?;
                let stopped = stop.is_cancelled();
                Done::Imported { tally, stopped }
            }
            Self::Backup(file) => {
                let summary =
                    backup::create(&gallery, &file, &|done, total| _ = count(done, total))?;
                Done::BackedUp(file, summary)
            }
            Self::CheckAudit => Done::AuditIntact {
                entries: audit::verify(&mut gallery)?.entries,
            },
            Self::Decide(case, ruling, reason) => {
                let decision = Decision {
                    case,
                    ruling,
                    reason,
                    overrule: false,
                    seen: None,
                };
                Done::Decided(case, review::decide(index, &decision)?)
            }
            Self::FindDuplicates => {
                let found = duplicates::find(index, count)?;
                let stopped = stop.is_cancelled();
                Done::Searched { found, stopped }
            }
        };
        tracing::debug!(took = ?started.elapsed(), "job done");
        Ok(done)
    }
}
