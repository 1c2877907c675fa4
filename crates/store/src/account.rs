//! The system account, and the list of real galleries that it has used.
//!
//! The list is what tells an office's first day from a mistyped path or an unmounted disk.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use nix::unistd::{Uid, User};

use crate::atomic_file;

/// From the process itself: anyone can set `$USER`.
pub fn account() -> &'static str {
    static ACCOUNT: LazyLock<String> = LazyLock::new(|| match User::from_uid(Uid::current()) {
        Ok(Some(user)) => user.name,
        _ => format!("uid {}", Uid::current()),
    });
    &ACCOUNT
}

/// A file with one gallery's place on each line.
#[derive(Clone)]
pub struct KnownGalleries(pub PathBuf);

impl KnownGalleries {
    fn read(&self) -> Option<String> {
        fs::read_to_string(&self.0).ok()
    }

    /// With no list, a key shows that an older version or another booth has made a gallery.
    pub fn has_any(&self, key_file: &Path) -> bool {
        // The key first: a program that is starting a gallery writes the list before the key.
        let has_key = key_file.exists();
        self.read().map_or(has_key, |list| !list.is_empty())
    }

    pub fn lists_any(&self) -> bool {
        self.read().is_some_and(|list| !list.is_empty())
    }

    pub fn has(&self, place: &str) -> bool {
        self.read()
            .is_some_and(|list| list.lines().any(|known| known == place))
    }

    /// Called before a key is made, so that the key is not taken as a sign of a real gallery.
    pub fn begin(&self) {
        self.append("");
    }

    pub fn remember(&self, place: &str) {
        if !self.has(place) {
            self.append(&format!("{place}\n"));
        }
    }

    /// Work goes on if this fails: without a list, the key is the sign.
    fn append(&self, text: &str) {
        let mut options = fs::File::options();
        let written = atomic_file::create_private_folder(self.0.parent().unwrap_or(&self.0))
            .and_then(|()| options.create(true).append(true).open(&self.0))
            .and_then(|mut file| std::io::Write::write_all(&mut file, text.as_bytes()));
        if let Err(error) = written {
            tracing::debug!(%error, "cannot write the list of galleries");
        }
    }
}
