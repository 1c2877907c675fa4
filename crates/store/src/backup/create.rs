//! Making a backup, of all that is sound, from a gallery that need not be writable.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::bundle::{Bundle, Progress, counter};
use super::copy::{catch_up, copy_activity};
use crate::atomic_file::AtomicFile;
use crate::audit::{self, Action};
use crate::error::{DatabaseError, FileError, KeyError, or_lost};
use crate::record::{Damage, PersonId};
use crate::tables::persons;
use crate::{Access, Error, Gallery, Result, Transaction};

#[derive(Clone, Debug, PartialEq)]
pub struct BackedUp {
    pub people: usize,
    /// Those of whom some part could not be read. The rest of them is in the backup.
    pub damaged: Vec<PersonId>,
    /// What is wrong with the audit trail, which is copied as it is.
    pub trail_fault: Option<String>,
    /// Whether the gallery could take the entry that tells of this backup.
    pub logged: bool,
    /// The file whose key opens the backup.
    pub key_file: PathBuf,
}

/// Writes a new file, which appears whole or not at all.
pub fn create(gallery: &Gallery, file: &Path, progress: Progress) -> Result<BackedUp> {
    let file = &std::path::absolute(file).map_err(Error::file(file))?;
    if file.symlink_metadata().is_ok() {
        return Err(FileError::WouldOverwrite(file.into()).into());
    }
    let partial = AtomicFile::create(file).map_err(|error| match error.kind() {
        ErrorKind::NotFound => FileError::NoFolder(file.parent().unwrap_or(file).into()).into(),
        _ => Error::file(file)(error),
    })?;
    // A new connection, to learn which file holds the key now.
    let mut source = Gallery::new(gallery.address().clone());
    let (total, key_file) = source.require(Access::Read, |t| {
        or_lost(persons::count(t)).map(|total| (total, t.key_file().to_owned()))
    })?;
    let mut address = gallery.address().with_file(partial.partial_path())?;
    address.key_file = key_file;
    let (own_place, step) = (address.to_string(), counter(total, progress));
    let made = Gallery::new(address).require(Access::Create, |t| fill(t, &mut source, step));
    let made = made.map_err(|error| match error {
        Error::Database(DatabaseError::DiskFull(place)) if place == own_place => {
            DatabaseError::DiskFull(file.display().to_string()).into()
        }
        error => error,
    })?;
    partial.commit_new().map_err(Error::file(file))?;
    Ok(made)
}

fn fill(t: &mut Transaction, source: &mut Gallery, mut step: impl FnMut()) -> Result<BackedUp> {
    let mut damaged = BTreeSet::new();
    let mut check = |bundle: &Bundle| {
        match bundle.is_sound() {
            true => damaged.remove(&bundle.record.id),
            false => damaged.insert(bundle.record.id.clone()),
        };
        step();
    };
    let mut last = catch_up(t, source, &mut check)?;
    copy_activity(t, source)?;
    // The backup holds the entry that tells of it, so its trail ends where the gallery's does.
    let logged = source.write_if_able(|t| audit::log(t, Action::Backup, "").map(|()| true))?;
    if logged {
        last = catch_up(t, source, &mut check)?;
    }
    if last.office.key != *t.office_key() {
        return Err(KeyError::KeyChangedMidway.into());
    }
    // Noted in the backup, so that a restore can tell this damage from any that comes later.
    let damage = Damage {
        people: damaged.into_iter().collect(),
        trail: audit::fault(t)?,
    };
    t.stored_settings_mut().known_damage = damage.clone();
    Ok(BackedUp {
        people: persons::count(t)?,
        damaged: damage.people,
        trail_fault: damage.trail,
        logged,
        key_file: t.address.key_file.clone(),
    })
}
