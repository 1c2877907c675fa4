//! Backing up and restoring. A backup is itself a gallery file, under the same key.
//!
//! A copy is made by replaying the audit trail in short reads until it has caught up. So no booth
//! waits for a backup, and the result is still exactly the gallery as it stood at the last read.

use std::path::Path;

use serde::Serialize;

use super::audit::Head;
use super::export::create_file;
use super::session::{Access, Transaction};
use super::{Action, Gallery, GalleryError, PersonId, Result};

/// Entries, and so at most records, held in memory at once.
const STEP: usize = 32;

/// Is told how many steps are done, of about how many.
type Progress<'a> = &'a dyn Fn(usize, usize);

fn counter(total: usize, progress: Progress) -> impl FnMut(usize) {
    let mut done = 0;
    move |more| {
        done += more;
        progress(done, total.max(done));
    }
}

#[derive(Debug, Default, PartialEq, Serialize)]
pub struct Restored {
    /// People copied from the backup.
    pub restored: usize,
    /// People left as the gallery has them.
    pub kept: usize,
    /// People left out, because the gallery has erased them.
    pub erased: usize,
    /// Whether the backup's trail came too. It cannot join one that has gone another way.
    pub audit_trail: bool,
}

impl Gallery {
    /// Writes a new file, which appears whole or not at all, and says how many people it holds.
    pub fn backup(&mut self, file: &Path, progress: Progress) -> Result<usize> {
        let file = &std::path::absolute(file).map_err(GalleryError::file(file))?;
        if file.symlink_metadata().is_ok() {
            return Err(GalleryError::WouldOverwrite { path: file.into() });
        }
        let partial = create_file(file)?;
        let step = &mut counter(self.require(Access::Read, |t| t.count())?, progress);
        let mut copy = Gallery::new(self.address().with_file(partial.partial_path())?);
        let copied = copy.require(Access::Create, |copy| {
            let mut erased = copy.catch_up(self, step)?.removed;
            // The backup holds the entry that tells of it, so its trail ends where ours does.
            self.require(Access::Write, |t| t.log(Action::Backup, None, ""))?;
            erased |= copy.catch_up(self, step)?.removed;
            Ok((copy.count()?, erased))
        });
        let (people, erased) = copied.map_err(|error| match error {
            GalleryError::DiskFull { place } if place == copy.address().to_string() => {
                let place = file.display().to_string();
                GalleryError::DiskFull { place }
            }
            error => error,
        })?;
        if erased {
            copy.wipe()?;
        }
        // A backup that would not restore should fail now, not on the day that it is needed.
        self.verify_audit()?;
        drop(copy);
        partial.commit_new().map_err(GalleryError::file(file))?;
        Ok(people)
    }

    /// Checks all of a backup, then brings in its people, all or nothing.
    pub fn restore(&mut self, file: &Path, progress: Progress) -> Result<Restored> {
        let length = file.metadata().map_err(GalleryError::file(file))?.len();
        let mut backup = Gallery::new(self.address().with_file(file)?);
        if length == 0 {
            let place = backup.address().to_string();
            return Err(GalleryError::NotAGallery { place });
        }
        let people: Vec<_> = backup.verify_audit()?.people.into_keys().collect();
        let step = &mut counter(2 * people.len(), progress);
        for id in &people {
            backup.require(Access::Read, |t| t.sealed(id))?;
            step(1);
        }
        let mut removed = false;
        let restored = self.require(Access::Create, |t| {
            let restored = if backup.continues(&t.head)? {
                let copied = t.catch_up(&mut backup, step)?;
                removed = copied.removed;
                Restored {
                    restored: copied.records,
                    kept: people.len().saturating_sub(copied.records),
                    erased: 0,
                    audit_trail: true,
                }
            } else {
                t.merge(&mut backup, &people, step)?
            };
            let detail = format!("{} of {} people", restored.restored, people.len());
            t.log(Action::Restore, None, &detail)?;
            Ok(restored)
        })?;
        if removed {
            self.wipe()?;
        }
        Ok(restored)
    }

    /// Whether this gallery's trail passes through `head`, as every trail does through the start.
    fn continues(&mut self, head: &Head) -> Result<bool> {
        let links = self.require(Access::Read, |t| t.links(head.number - 1, 1))?;
        Ok(head.number == 0 || links.iter().any(|link| link.signature == head.signature))
    }
}

#[derive(Default)]
struct Copied {
    records: usize,
    /// Whether anyone who had been here is now erased.
    removed: bool,
}

impl Transaction<'_> {
    /// Makes this gallery equal to `source`, whose trail continues this one's.
    fn catch_up(&mut self, source: &mut Gallery, step: &mut dyn FnMut(usize)) -> Result<Copied> {
        let mut copied = Copied::default();
        loop {
            let (links, records, end) = source.require(Access::Read, |source| {
                let links = source.links(self.head.number, STEP)?;
                let mut records = Vec::new();
                for link in &links {
                    // A record written again since is copied when its turn comes.
                    if let Some(id) = link.wrote()
                        && source.holder(&id)?.map(|now| now.revision) == Some(link.number)
                    {
                        records.extend(source.sealed(&id)?);
                    }
                }
                Ok((links, records, source.head))
            })?;
            let is_last = links.len() < STEP;
            for link in links {
                if let Some(id) = link.erased() {
                    copied.removed |= self.holder(&id)?.is_some();
                    self.remove(&id)?;
                }
                self.append(link)?;
            }
            copied.records += records.len();
            step(records.len());
            records
                .into_iter()
                .try_for_each(|record| self.put(record))?;
            if is_last {
                // The source's own head, so that a copy cannot make a shortened trail look whole.
                self.head = end;
                return Ok(copied);
            }
        }
    }

    /// Adds those of `people` whom this gallery has neither enrolled nor erased.
    fn merge(
        &mut self,
        backup: &mut Gallery,
        people: &[PersonId],
        step: &mut dyn FnMut(usize),
    ) -> Result<Restored> {
        let mut tally = Restored::default();
        for id in people {
            if self.holder(id)?.is_some() {
                tally.kept += 1;
            } else if self.has_erased(id)? {
                tally.erased += 1;
            } else if let Some(mut record) = backup.require(Access::Read, |t| t.sealed(id))? {
                record.holder.revision = self.log(Action::Restore, Some(id), "")?;
                self.put(record)?;
                tally.restored += 1;
            }
            step(1);
        }
        Ok(tally)
    }

    fn count(&mut self) -> Result<usize> {
        let mut counts = self.rows("SELECT count(*) FROM people", vec![], |row| row.integer())?;
        Ok(counts.pop().unwrap_or_default() as usize)
    }
}
