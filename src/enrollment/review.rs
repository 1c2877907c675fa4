//! What a reviewer's decision does to the applicant's enrollment.

use std::fmt;

use serde::Serialize;

use super::enroller::Enroller;
use crate::gallery::{
    Case, CaseKind, CaseNumber, CaseState, Closing, GalleryError, Proceedings, Reason, Ruling,
    Standing, Suspicion,
};
use crate::gallery_index::IndexedGallery;

type Result<T> = std::result::Result<T, GalleryError>;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "effect", rename_all = "snake_case")]
pub enum Effect {
    /// The capture that was held now stands.
    Enrolled,
    /// It never will.
    Refused,
    /// It is still held, for these cases.
    Held {
        cases: Vec<CaseNumber>,
    },
    /// An enrollment that an override let in no longer stands.
    Withdrawn,
    Unchanged,
}

impl fmt::Display for Effect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Enrolled => f.write_str("the applicant is enrolled"),
            Self::Refused => f.write_str("the applicant is refused"),
            Self::Held { cases } => {
                let cases: Vec<_> = cases.iter().map(|case| format!("case {case}")).collect();
                write!(f, "the applicant still waits for {}", cases.join(" and "))
            }
            Self::Withdrawn => f.write_str("the overridden enrollment is withdrawn"),
            Self::Unchanged => f.write_str("no enrollment is changed"),
        }
    }
}

impl Enroller {
    /// Closes a case. Only a supervisor may.
    pub fn decide(&self, case: CaseNumber, ruling: Ruling, reason: &Reason) -> Result<Effect> {
        let mut open = self.index.lock();
        loop {
            let proceedings = open.gallery.proceedings(case)?;
            let (standing, suspicions) = open.consequence(&proceedings, ruling)?;
            let closing = Closing {
                ruling,
                reason,
                standing,
                suspicions,
                searched: open.index.cursor(),
            };
            let Some(opened) = open.gallery.close_case(&proceedings, &closing)? else {
                continue;
            };
            let still_open = proceedings.related.iter().filter(|case| case.is_open());
            return Ok(match standing {
                Standing::Held => Effect::Held {
                    cases: still_open.map(|case| case.number).chain(opened).collect(),
                },
                same if same == proceedings.standing => Effect::Unchanged,
                Standing::Stands => Effect::Enrolled,
                Standing::Refused => Effect::Refused,
                Standing::Withdrawn => Effect::Withdrawn,
            });
        }
    }
}

impl IndexedGallery {
    /// What the applicant's enrollment becomes, and any new objections to it.
    fn consequence(
        &mut self,
        of: &Proceedings,
        ruling: Ruling,
    ) -> Result<(Standing, Vec<Suspicion>)> {
        let clears = (of.case.kind == CaseKind::Renewal) == (ruling == Ruling::Same);
        let standing = match (of.standing, clears) {
            (Standing::Held, true) if of.related.iter().any(Case::is_open) => Standing::Held,
            (Standing::Held, true) => return self.admit_held(of),
            (Standing::Held, false) => Standing::Refused,
            // Of two identities that a search has found, the faces do not tell which is false.
            (Standing::Stands, false) if of.case.kind != CaseKind::Search => Standing::Withdrawn,
            (unchanged, _) => unchanged,
        };
        Ok((standing, Vec::new()))
    }

    /// Others may have enrolled while the capture was held, so it is compared again.
    fn admit_held(&mut self, of: &Proceedings) -> Result<(Standing, Vec<Suspicion>)> {
        let id = &of.case.id;
        self.index.refresh(&mut self.gallery)?;
        let probe = self.index.probe(&mut self.gallery, id, of.enrollment)?;
        let probe = probe.ok_or_else(|| GalleryError::DamagedRecord {
            id: id.clone(),
            part: "pictures",
        })?;
        let mut objections = self.likely_duplicates(id, &probe)?;
        if self.gallery.is_enrolled(id)? {
            objections.extend(self.failed_renewal(id, &probe)?);
        }
        let decided = of
            .related
            .iter()
            .filter(|case| case.state != CaseState::Lapsed);
        let cleared: Vec<_> = decided.chain([&of.case]).map(|case| &case.other).collect();
        objections.retain(|objection| !cleared.contains(&&objection.other));
        Ok(match objections.is_empty() {
            true => (Standing::Stands, objections),
            false => (Standing::Held, objections),
        })
    }
}
