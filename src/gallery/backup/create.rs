//! Making a backup, of all that is sound, from a gallery that need not be writable.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::bundle::{Bundle, Progress, counter};
use crate::atomic_file::AtomicFile;
use crate::gallery::audit::chain::Action;
use crate::gallery::header::Damage;
use crate::gallery::session::{Access, Gallery};
use crate::gallery::text::PersonId;
use crate::gallery::transaction::{Transaction, or_lost};
use crate::gallery::{GalleryError, Result};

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

impl Gallery {
    /// Writes a new file, which appears whole or not at all.
    pub fn backup(&mut self, file: &Path, progress: Progress) -> Result<BackedUp> {
        let file = &std::path::absolute(file).map_err(GalleryError::file(file))?;
        if file.symlink_metadata().is_ok() {
            return Err(GalleryError::WouldOverwrite { path: file.into() });
        }
        let partial = AtomicFile::create(file).map_err(|error| match error.kind() {
            ErrorKind::NotFound => GalleryError::NoFolder {
                path: file.parent().unwrap_or(file).into(),
            },
            _ => GalleryError::file(file)(error),
        })?;
        // A new connection, to learn which file holds the key now.
        let mut source = Self::new(self.address().clone());
        let (total, key_file) = source.require(Access::Read, |t| {
            Ok((or_lost(t.count())?, t.header.office.file.clone()))
        })?;
        let mut address = self.address().with_file(partial.partial_path())?;
        address.key_file = key_file;
        let (own_place, step) = (address.to_string(), counter(total, progress));
        let made = Self::new(address).require(Access::Create, |t| t.fill_from(&mut source, step));
        let made = made.map_err(|error| match error {
            GalleryError::DiskFull { place } if place == own_place => {
                let place = file.display().to_string();
                GalleryError::DiskFull { place }
            }
            error => error,
        })?;
        partial.commit_new().map_err(GalleryError::file(file))?;
        Ok(made)
    }
}

impl Transaction<'_> {
    fn fill_from(&mut self, source: &mut Gallery, mut step: impl FnMut()) -> Result<BackedUp> {
        let mut damaged = BTreeSet::new();
        let mut check = |bundle: &Bundle| {
            match bundle.is_sound() {
                true => damaged.remove(&bundle.dossier.id),
                false => damaged.insert(bundle.dossier.id.clone()),
            };
            step();
        };
        let mut last = self.catch_up(source, &mut check)?;
        self.copy_activity(source)?;
        // The backup holds the entry that tells of it, so its trail ends where the gallery's does.
        let logged = source.write_if_able(|t| t.log(Action::Backup, "").map(|()| true))?;
        if logged {
            last = self.catch_up(source, &mut check)?;
        }
        if last.office.key != *self.office_key() {
            return Err(GalleryError::KeyChangedMidway);
        }
        // Noted in the backup, so that a restore can tell this damage from any that comes later.
        let damage = Damage {
            people: damaged.into_iter().collect(),
            trail: self.trail_fault()?,
        };
        self.settings_mut().known_damage = damage.clone();
        Ok(BackedUp {
            people: self.count()?,
            damaged: damage.people,
            trail_fault: damage.trail,
            logged,
            key_file: self.address.key_file.clone(),
        })
    }
}
