//! The two comparisons that a face must pass: with its own record, and with everyone else.

use crate::gallery::{CaseKind, GalleryError, PersonId, Suspicion};
use crate::gallery_index::IndexedGallery;
use vision::matching::Probe;

/// A false duplicate stops an honest applicant, so half as many are tolerated as false matches.
/// Much stricter, and a second photo of the same person slips through.
pub const DUPLICATE_STRICTNESS: f32 = 2.0;

impl IndexedGallery {
    /// The objection, if the face is not that of the record which it would renew.
    pub(super) fn failed_renewal(
        &mut self,
        id: &PersonId,
        probe: &Probe,
    ) -> Result<Option<Suspicion>, GalleryError> {
        let score = match self.index.verify(&mut self.gallery, id, probe) {
            Ok(found) if found.matched() == Some(id) => return Ok(None),
            Ok(found) => (found.candidates.iter())
                .find(|candidate| candidate.key == *id)
                .map_or(0.0, |own| own.score),
            // With nothing to compare, someone must vouch for the applicant.
            Err(GalleryError::DamagedRecord { .. } | GalleryError::NotEnrolled(_)) => 0.0,
            Err(error) => return Err(error),
        };
        let (kind, other) = (CaseKind::Renewal, id.clone());
        Ok(Some(Suspicion { kind, other, score }))
    }

    /// Everyone else whom the face is likely to be, best first. If `id` is enrolled, that leaves
    /// out those whom a reviewer has told apart from them.
    pub(super) fn likely_duplicates(
        &mut self,
        id: &PersonId,
        probe: &Probe,
    ) -> Result<Vec<Suspicion>, GalleryError> {
        let found =
            (self.index).search(&mut self.gallery, probe, Some(id), DUPLICATE_STRICTNESS)?;
        let mut alike: Vec<_> = (found.passing())
            .map(|candidate| Suspicion {
                kind: CaseKind::Duplicate,
                other: candidate.key.clone(),
                score: candidate.score,
            })
            .collect();
        if !alike.is_empty() && self.gallery.is_enrolled(id)? {
            let cases = self.gallery.cases_of(id)?;
            let twins: Vec<_> = (cases.iter().filter(|case| case.tells_apart()))
                .flat_map(|case| [&case.id, &case.other])
                .collect();
            alike.retain(|suspicion| !twins.contains(&&suspicion.other));
        }
        Ok(alike)
    }
}
