//! Files that appear whole or not at all, and that only their owner can read.

use std::fs::{DirBuilder, File};
use std::io::{self, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// A file being written beside its destination. Dropping it uncommitted leaves nothing behind.
pub struct AtomicFile {
    partial: NamedTempFile,
    path: PathBuf,
}

impl AtomicFile {
    pub fn create(path: &Path) -> io::Result<Self> {
        let path = std::path::absolute(path)?;
        // Keep the kind alone: the full error names a temporary file that the user never asked for.
        let partial = NamedTempFile::with_prefix_in(".ninelight-partial-", folder_of(&path))
            .map_err(|error| error.kind())?;
        Ok(Self { partial, path })
    }

    pub fn file(&mut self) -> &mut File {
        self.partial.as_file_mut()
    }

    /// Where the file is until it is committed.
    pub fn partial_path(&self) -> &Path {
        self.partial.path()
    }

    /// Puts the file in place of any that is there. It is on disk when this returns.
    pub fn commit(self) -> io::Result<()> {
        self.partial.as_file().sync_all()?;
        self.partial.persist(&self.path)?;
        File::open(folder_of(&self.path))?.sync_all()
    }

    /// The same, but fails with `AlreadyExists` rather than replace a file.
    pub fn commit_new(self) -> io::Result<()> {
        self.partial.as_file().sync_all()?;
        self.partial.persist_noclobber(&self.path)?;
        File::open(folder_of(&self.path))?.sync_all()
    }
}

/// Writes a whole file, in place of any that is there.
pub fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = AtomicFile::create(path)?;
    file.file().write_all(bytes)?;
    file.commit()
}

/// Makes a folder and its missing parents, open to their owner alone.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}
