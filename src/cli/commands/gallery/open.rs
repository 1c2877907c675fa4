//! Opening the gallery, for every command that uses it.

use std::ops::ControlFlow;
use std::os::unix::fs::PermissionsExt;

use anyhow::Result;

use crate::cli::{Globals, output};
use crate::enrollment::Patience;
use crate::gallery::{Address, Gallery, GalleryError};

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

    /// Whether the gallery is for practice, or will be. While its server is away, `--sim` tells.
    pub fn is_practice(&self) -> Result<bool> {
        match self.gallery_unchecked()?.is_practice() {
            Err(error) if error.is_away() => Ok(self.sim),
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
        for caution in gallery.cautions()? {
            output::note(format_args!("warning: {caution}"));
        }
        Ok(())
    }
}

/// Waits a few seconds for a server that is away, and says so once.
pub fn patiently<T>(attempt: impl FnMut() -> Result<T, GalleryError>) -> Result<T> {
    let mut has_said = false;
    Ok(Patience::BeforeCapture.wait(attempt, |_| {
        if !std::mem::replace(&mut has_said, true) {
            output::note("The gallery is away; waiting a few seconds for it.");
        }
        ControlFlow::Continue(())
    })?)
}
