//! Searching everyone against everyone, for second identities that were let in.

use std::ops::ControlFlow;

use super::enroller::Enroller;
use crate::gallery::{Case, Change, Cursor, GalleryError, PersonId};
use crate::gallery_index::IndexedGallery;

type Result<T> = std::result::Result<T, GalleryError>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Found {
    /// Those that this search opened.
    pub cases: Vec<Case>,
    /// Those whose pictures could not be searched with.
    pub damaged: Vec<PersonId>,
}

impl Enroller {
    /// Opens a case for each pair that is alike and has had none, so a search that is stopped loses
    /// nothing. `progress` hears how many enrollments are done, of how many.
    pub fn find_duplicates(
        &self,
        mut progress: impl FnMut(usize, usize) -> ControlFlow<()>,
    ) -> Result<Found> {
        let (mut enrollments, mut found) = (Vec::new(), Found::default());
        self.index
            .gallery()
            .changes_since(Cursor::default(), |change| match change {
                Change::Enrolled { id, codes } => {
                    enrollments.extend(codes.iter().map(|code| (id.clone(), code.enrollment)));
                }
                Change::Damaged { id } => found.damaged.push(id),
                Change::Erased { .. } => {}
            })?;
        self.index.refresh()?;
        for (done, (id, enrollment)) in (1..).zip(&enrollments) {
            // Locked for each, so that a booth goes on recognizing in between.
            match self.index.lock().open_cases_for(id, *enrollment) {
                Err(GalleryError::DamagedRecord { id, .. }) => found.damaged.push(id),
                cases => found.cases.extend(cases?),
            }
            if progress(done, enrollments.len()).is_break() {
                break;
            }
        }
        found.damaged.dedup();
        Ok(found)
    }
}

impl IndexedGallery {
    fn open_cases_for(&mut self, id: &PersonId, enrollment: u32) -> Result<Vec<Case>> {
        let Some(probe) = self.index.probe(&mut self.gallery, id, enrollment)? else {
            return Ok(Vec::new());
        };
        let mut cases = Vec::new();
        for alike in self.likely_duplicates(id, &probe)? {
            let pair = [(id, Some(enrollment)), (&alike.other, None)];
            cases.extend(self.gallery.open_case(pair, alike.score)?);
        }
        Ok(cases)
    }
}
