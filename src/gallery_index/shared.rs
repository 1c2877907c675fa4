//! One gallery connection and its index, shared between tasks.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{GalleryIndex, Rebuilding};
use crate::gallery::{Address, Cursor, Gallery, GalleryError, Person, PersonId};
use vision::matching::{Matcher, Probe, Recognition};

/// Clones share one connection and one index. Every call blocks.
#[derive(Clone)]
pub struct SharedIndex {
    shared: Arc<Mutex<IndexedGallery>>,
    address: Address,
    rebuilding: Rebuilding,
}

pub struct IndexedGallery {
    pub gallery: Gallery,
    pub index: GalleryIndex,
}

impl SharedIndex {
    pub fn new(address: Address, matcher: &Matcher) -> Self {
        let shared = IndexedGallery {
            gallery: Gallery::new(address.clone()),
            index: GalleryIndex::new(matcher),
        };
        Self {
            rebuilding: shared.index.rebuilding.clone(),
            shared: Arc::new(Mutex::new(shared)),
            address,
        }
    }

    pub fn booth_name(&self) -> &str {
        &self.address.booth
    }

    /// While templates are being rebuilt, how many are done and of how many. It never blocks.
    pub fn rebuilding(&self) -> Option<(usize, usize)> {
        self.rebuilding.get()
    }

    /// A connection of its own, for work that would hold up recognition.
    pub fn gallery(&self) -> Gallery {
        Gallery::new(self.address.clone())
    }

    /// Catches up with every booth's changes. Gives how far that is, and how many are enrolled.
    pub fn refresh(&self) -> Result<(Cursor, usize), GalleryError> {
        let IndexedGallery { gallery, index, .. } = &mut *self.lock();
        index.refresh(gallery)?;
        Ok((index.cursor(), index.len()))
    }

    pub fn person(&self, id: &PersonId) -> Result<Option<Person>, GalleryError> {
        self.lock().gallery.person(id)
    }

    /// Among everyone, or against the one person `claimed`.
    pub fn recognize(
        &self,
        probe: &Probe,
        claimed: Option<&PersonId>,
    ) -> Result<Recognition<PersonId>, GalleryError> {
        let IndexedGallery { gallery, index, .. } = &mut *self.lock();
        match claimed {
            Some(id) => index.verify(gallery, id, probe),
            None => index.identify(gallery, probe),
        }
    }

    pub fn lock(&self) -> MutexGuard<'_, IndexedGallery> {
        self.shared.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
