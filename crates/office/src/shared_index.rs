//! One face index, shared between tasks.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use store::{Address, Gallery, PersonId};
use vision::matching::{Matcher, Probe, Recognition};

use crate::looks::Backlog;
use crate::{FaceIndex, Rebuilding, Result};

/// Clones share one connection and one index.
#[derive(Clone)]
pub struct SharedIndex {
    pub address: Address,
    /// Reading it never blocks.
    pub rebuilding: Rebuilding,
    pub looks: Backlog,
    shared: Arc<Mutex<FaceIndex>>,
}

impl SharedIndex {
    pub fn new(address: Address, matcher: &Matcher) -> Self {
        let index = FaceIndex::new(Gallery::new(address.clone()), matcher);
        Self {
            address,
            rebuilding: index.rebuilding.clone(),
            looks: Backlog::default(),
            shared: Arc::new(Mutex::new(index)),
        }
    }

    /// A connection of its own, for work that would hold up recognition.
    pub fn gallery(&self) -> Gallery {
        Gallery::new(self.address.clone())
    }

    /// Catches up with every booth's changes.
    pub fn refresh(&self) -> Result<()> {
        self.lock().refresh()
    }

    /// Among everyone, or against the one person `claimed`.
    pub fn recognize(
        &self,
        probe: &Probe,
        claimed: Option<&PersonId>,
    ) -> Result<Recognition<PersonId>> {
        match claimed {
            Some(id) => self.lock().verify(id, probe),
            None => self.lock().identify(probe, None),
        }
    }

    pub fn lock(&self) -> MutexGuard<'_, FaceIndex> {
        self.shared.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
