//! Decides whether an enrollment may be saved.

use std::sync::Arc;
use std::time::Duration;

use super::Applicant;
use crate::capture::Capture;
use crate::capture::checks::Finding;
use crate::gallery::{
    Event, GalleryError, IfEnrolled, Person, PersonId, Portrait, Reason, Record, Saved,
};
use crate::matching::Probe;
use crate::matching::{IndexedGallery, SharedIndex};
use crate::runtime::off_runtime;

/// A false duplicate stops an honest applicant, so half as many are tolerated as false matches.
/// Much stricter, and a second photo of the same person slips through.
pub const DUPLICATE_STRICTNESS: f32 = 2.0;
const RETRY: Duration = Duration::from_millis(500);

/// An operator's word that a check should not stand.
#[derive(Clone, Debug, PartialEq)]
pub struct Override {
    pub reason: Reason,
    /// The records that the operator has compared with the face, or `None` to cover any.
    pub compared: Option<Vec<PersonId>>,
}

/// A capture on its way into the gallery. Submitting it twice saves it once.
pub struct EnrollRequest {
    record: Record,
    probe: Arc<Probe>,
    refusal: Option<Finding>,
    replace: bool,
    overridden: Option<Override>,
    /// A save was sent, and no answer came.
    in_doubt: bool,
}

impl EnrollRequest {
    pub fn new(applicant: &Applicant, capture: &Capture, overridden: Option<Override>) -> Self {
        Self {
            record: record(
                capture,
                applicant,
                overridden.as_ref().map(|o| o.reason.clone()),
            ),
            probe: Arc::clone(&capture.probe),
            refusal: capture.refusal().filter(|_| overridden.is_none()),
            replace: applicant.replace,
            overridden,
            in_doubt: false,
        }
    }

    fn excuses(&self, id: &PersonId) -> bool {
        let covers = |o: &Override| o.compared.as_ref().is_none_or(|ids| ids.contains(id));
        self.overridden.as_ref().is_some_and(covers)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    /// Committed.
    Saved {
        replaced: bool,
    },
    Refused(Finding),
    IdTaken,
    /// The face is likely this other person's.
    Duplicate {
        person: Person,
        score: f32,
    },
    /// The face is not that of the record it would replace.
    NotVerified {
        person: Person,
        score: f32,
    },
}

/// Applies the rules, and saves what passes them.
#[derive(Clone)]
pub struct Enroller {
    index: SharedIndex,
}

impl Enroller {
    pub fn new(index: &SharedIndex) -> Self {
        Self {
            index: index.clone(),
        }
    }

    /// Saves the enrollment if every check allows it. After an error that `is_away`, call again.
    pub fn admit(&self, request: &mut EnrollRequest) -> Result<Verdict, GalleryError> {
        match request.refusal {
            Some(finding) => Ok(Verdict::Refused(finding)),
            None => self.index.lock().admit(request),
        }
    }

    /// Admits, and for as long as the server is away says so and keeps trying.
    pub async fn submit(
        &self,
        mut request: EnrollRequest,
        mut away: impl FnMut(&GalleryError),
    ) -> Result<Verdict, GalleryError> {
        loop {
            let enroller = self.clone();
            let verdict;
            (verdict, request) = off_runtime(move || (enroller.admit(&mut request), request)).await;
            match verdict {
                Err(error) if error.is_away() => away(&error),
                verdict => return verdict,
            }
            tokio::time::sleep(RETRY).await;
        }
    }
}

impl IndexedGallery {
    fn admit(&mut self, request: &mut EnrollRequest) -> Result<Verdict, GalleryError> {
        if request.in_doubt && self.gallery.was_saved(&request.record)? {
            return Ok(Verdict::Saved {
                replaced: request.replace,
            });
        }
        let if_enrolled = if request.replace {
            IfEnrolled::Replace
        } else {
            IfEnrolled::Refuse
        };
        loop {
            self.index.refresh(&mut self.gallery)?;
            let old = self.gallery.person(&request.record.id)?;
            let replaced = old.is_some();
            let objection = match old {
                Some(_) if !request.replace => Some(Verdict::IdTaken),
                Some(old) => {
                    let name = &mut request.record.details.name;
                    *name = name.take().or(old.details.name.clone());
                    self.verify(request, old)?
                }
                None => None,
            };
            if let Some(verdict) = objection {
                return Ok(verdict);
            }
            if let Some(duplicate) = self.search(request)? {
                return Ok(duplicate);
            }
            request.in_doubt = true;
            match (self.gallery).save(&request.record, if_enrolled, self.index.cursor())? {
                Saved::Done => return Ok(Verdict::Saved { replaced }),
                Saved::IdTaken => return Ok(Verdict::IdTaken),
                // Another booth enrolled someone meanwhile, perhaps this very face.
                Saved::SearchAgain => {}
            }
        }
    }

    fn verify(
        &mut self,
        request: &EnrollRequest,
        person: Person,
    ) -> Result<Option<Verdict>, GalleryError> {
        let found = (self.index).verify(&mut self.gallery, &person.id, &request.probe)?;
        let verified = found.matched() == Some(&person.id);
        let event = if verified {
            Event::Verified
        } else {
            Event::NotVerified
        };
        self.gallery.log(&person.id, event)?;
        let own = found
            .candidates
            .iter()
            .find(|candidate| candidate.key == person.id);
        let score = own.map_or(0.0, |own| own.score);
        let passes = verified || request.excuses(&person.id);
        Ok((!passes).then_some(Verdict::NotVerified { person, score }))
    }

    fn search(&mut self, request: &EnrollRequest) -> Result<Option<Verdict>, GalleryError> {
        let found = (self.index).search(&mut self.gallery, &request.probe, DUPLICATE_STRICTNESS)?;
        for candidate in found.passing() {
            if candidate.key != request.record.id
                && !request.excuses(&candidate.key)
                && let Some(person) = self.gallery.person(&candidate.key)?
            {
                let score = candidate.score;
                return Ok(Some(Verdict::Duplicate { person, score }));
            }
        }
        Ok(None)
    }
}

fn record(capture: &Capture, applicant: &Applicant, reason: Option<Reason>) -> Record {
    let (id, pictures) = (applicant.id.clone(), capture.pictures.clone());
    let mut record = Record::new(id, capture.kind, pictures, capture.model.clone());
    record.portrait = Some(Portrait {
        image: image::RgbImage::clone(&capture.portrait),
        eye_distance: capture.eye_distance,
    });
    record.details.name = applicant.name.clone();
    record.details.calibration = capture.calibration.clone();
    record.details.override_reason = reason;
    record.details.notes = capture.findings.iter().map(ToString::to_string).collect();
    record
}
