//! Opening the gallery, for every command that uses it.

use std::ops::ControlFlow;
use std::os::unix::fs::PermissionsExt;

use anyhow::Result;

use crate::cli::{Globals, output};
use office::cautions::{self, Caution};
use office::looks::{self, Look};
use office::{RetryPolicy, SharedIndex};
use store::{Address, Gallery};
use vision::matching::Matcher;

impl Globals {
    /// A handle that has touched nothing, and warned of nothing.
    pub fn gallery_unchecked(&self) -> Result<Gallery> {
        let mut address = Address::new(self.gallery.as_deref(), self.sim)?;
        if let Some(booth) = self.rig()?.records.booth {
            address.booth = booth;
        }
        Ok(Gallery::new(address))
    }

    /// Where the gallery is, with this booth's name from the rig file.
    pub fn gallery_address(&self) -> Result<Address> {
        let address = self.gallery_unchecked()?.address().clone();
        let key = &address.key_file;
        if (key.metadata()).is_ok_and(|file| file.permissions().mode() & 0o077 != 0) {
            output::note(format_args!(
                "warning: other accounts can read the gallery's key; run: chmod 600 {key:?}"
            ));
        }
        Ok(address)
    }

    /// Whether the gallery is for practice, or will be. While its server is unreachable, `--sim` tells.
    pub fn is_practice(&self) -> Result<bool> {
        match self.gallery_unchecked()?.is_practice() {
            Err(error) if error.is_transient() => Ok(self.sim),
            answer => Ok(answer?),
        }
    }

    /// The gallery, known to be usable, or to be one that its first save may start.
    pub fn open_gallery(&self) -> Result<Gallery> {
        let mut gallery = Gallery::new(self.gallery_address()?);
        self.warn_of_cautions(&mut gallery)?;
        Ok(gallery)
    }

    /// The gallery, for a command that makes no sense before there is one.
    pub fn existing_gallery(&self) -> Result<Gallery> {
        let mut gallery = self.open_gallery()?;
        gallery.must_exist()?;
        Ok(gallery)
    }

    pub fn warn_of_cautions(&self, gallery: &mut Gallery) -> Result<()> {
        for caution in cautions::all(gallery)? {
            output::note(format_args!("warning: {caution}"));
        }
        Ok(())
    }
}

/// Waits a few seconds for a server that cannot be reached, and says so once.
pub fn with_retries<T>(attempt: impl FnMut() -> office::Result<T>) -> Result<T> {
    let mut has_said = false;
    Ok(RetryPolicy::BeforeCapture.run(attempt, |_| {
        if !std::mem::replace(&mut has_said, true) {
            output::note("Cannot reach the gallery server; waiting a few seconds for it.");
        }
        ControlFlow::Continue(())
    })?)
}

/// Says so if the gallery cannot take the entries.
pub fn record_looks(gallery: &mut Gallery, looks: &[Look]) -> Result<()> {
    if !with_retries(|| looks::record(gallery, looks))? {
        output::note(format_args!("warning: {}", Caution::LooksUnrecorded));
    }
    Ok(())
}

/// Loads everyone's codes, with progress if their templates must be rebuilt.
pub fn open_index(address: Address, matcher: &Matcher) -> Result<SharedIndex> {
    let index = SharedIndex::new(address, matcher);
    output::while_rebuilding(
        || index.rebuilding.get(),
        || with_retries(|| index.refresh()),
    )?;
    Ok(index)
}
