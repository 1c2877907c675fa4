//! The office's key file, and the two kinds of file that a change of key puts beside it.
//!
//! `gallery.key.next` holds the new key from before the gallery is changed until it replaces
//! `gallery.key`. `gallery.key.retired-1` and so on hold earlier keys, for earlier backups. Whenever
//! a change is cut off, one of these files opens the gallery.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::key::Key;
use super::{Error, Result};

/// A key, and the file that holds it.
#[derive(Clone)]
pub struct OfficeKey {
    pub key: Key,
    pub file: PathBuf,
}

impl OfficeKey {
    fn read(file: &Path) -> Result<Self> {
        let (key, file) = (Key::read(file)?, file.into());
        Ok(Self { key, file })
    }

    pub fn read_or_create(file: &Path) -> Result<Self> {
        let (key, file) = (Key::read_or_create(file)?, file.into());
        Ok(Self { key, file })
    }

    /// The key that `fits`, from the key file or beside it. Finishes a change that was cut off.
    pub fn find(file: &Path, fits: impl Fn(&Key) -> bool) -> Result<Option<Self>> {
        // Before the key file, as another program may be moving it there.
        let next = Self::read(&beside(file, "next"));
        let current = match Self::read(file) {
            Ok(current) if fits(&current.key) => return Ok(Some(current)),
            unfit => unfit,
        };
        if let Some(next) = next.ok().filter(|next| fits(&next.key)) {
            return Ok(Some(next.clone().promote(file).unwrap_or(next)));
        }
        match retired(file).find(|old| fits(&old.key)) {
            Some(old) => Ok(Some(old)),
            None => current.map(|_| None),
        }
    }

    /// Retires the key in `file`, and gives the one that is to follow it.
    pub fn prepare_next(file: &Path) -> Result<(Self, PathBuf)> {
        let current = Key::read(file)?;
        let kept = match retired(file).find(|old| old.key == current) {
            Some(old) => old.file,
            None => {
                let mut names = (1..).map(|number| beside(file, &format!("retired-{number}")));
                let free = names
                    .find(|name| !name.exists())
                    .expect("numbers never end");
                current.write_new(&free).map_err(Error::file(&free))?;
                free
            }
        };
        // One left by a change that was cut off may be in use already, so it is never replaced.
        Ok((Self::read_or_create(&beside(file, "next"))?, kept))
    }

    /// Moves the next key into the key file.
    pub fn promote(self, file: &Path) -> Result<Self> {
        let target = resolved(file);
        let moved = match fs::rename(&self.file, &target) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            moved => moved,
        };
        let folder = target.parent().unwrap_or(&target);
        (moved.and_then(|()| File::open(folder)?.sync_all())).map_err(Error::file(file))?;
        let file = file.into();
        Ok(Self { file, ..self })
    }
}

/// A key file may be a link to a removable drive, and the new key belongs there too.
fn resolved(file: &Path) -> PathBuf {
    file.canonicalize().unwrap_or(file.into())
}

fn beside(file: &Path, ending: &str) -> PathBuf {
    resolved(file).with_added_extension(ending)
}

fn retired(file: &Path) -> impl Iterator<Item = OfficeKey> {
    let prefix = beside(file, "retired-");
    let neighbors = prefix.parent().and_then(|folder| folder.read_dir().ok());
    let files = neighbors.into_iter().flatten().flatten();
    let prefix = prefix.into_os_string().into_encoded_bytes();
    (files.map(|entry| entry.path()))
        .filter(move |path| path.as_os_str().as_encoded_bytes().starts_with(&prefix))
        .filter_map(|path| OfficeKey::read(&path).ok())
}
