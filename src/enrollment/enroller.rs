//! Decides whether an enrollment may be saved, and saves it.

use tokio::time::Instant;

use super::patience::{Patience, RETRY};
use super::request::{Applicant, EnrollRequest};
use super::verdict::Verdict;
use crate::gallery::{
    CaseKind, Event, Gallery, GalleryError, IfEnrolled, Receipt, Record, Saved, Suspicion, Ticket,
    TicketState, Waiver,
};
use crate::gallery_index::IndexedGallery;
use crate::gallery_index::SharedIndex;
use crate::runtime::off_runtime;
use vision::matching::Probe;

type Result<T> = std::result::Result<T, GalleryError>;

/// Applies the rules, and saves what passes them.
#[derive(Clone)]
pub struct Enroller {
    pub(super) index: SharedIndex,
}

impl Enroller {
    pub fn new(index: &SharedIndex) -> Self {
        Self {
            index: index.clone(),
        }
    }

    /// The simulator enrolls only for practice, and a real camera never does. Files go into either.
    /// It needs no matcher, so a command can ask before it loads any model.
    pub fn check_gallery(gallery: &mut Gallery, live: bool) -> Result<()> {
        let place = gallery.address().to_string();
        match (gallery.address().simulated, gallery.is_practice()?) {
            (true, false) => Err(GalleryError::Simulated { place }),
            (false, true) if live => Err(GalleryError::Practice { place }),
            _ => Ok(()),
        }
    }

    /// What would refuse this applicant whatever the capture, to ask before any light fires.
    /// `live` says that the pictures will come from a camera.
    pub fn screen(&self, applicant: &Applicant, live: bool) -> Result<Option<Verdict>> {
        if applicant.consent.is_none() {
            return Ok(Some(Verdict::NoConsent));
        }
        let gallery = &mut self.index.lock().gallery;
        Self::check_gallery(gallery, live)?;
        let is_taken = !applicant.replace && gallery.is_enrolled(&applicant.id)?;
        Ok(is_taken.then_some(Verdict::IdTaken))
    }

    /// Saves the enrollment if every rule allows it. After an error that `is_away`, call again.
    pub fn admit(&self, request: &mut EnrollRequest) -> Result<Verdict> {
        let is_live = request.is_live();
        let Some(mut record) = request.record.take() else {
            return Ok(Verdict::NoConsent);
        };
        let verdict = match request.waived_checks() {
            Err(finding) => Ok(Verdict::Refused(finding)),
            Ok(checks) => {
                let mut open = self.index.lock();
                let verdict = Self::check_gallery(&mut open.gallery, is_live)
                    .and_then(|()| open.search_and_save(request, &mut record, &checks));
                open.gallery.set_turn(false);
                verdict
            }
        };
        request.record = Some(record);
        match &verdict {
            Ok(verdict) => tracing::info!(refusal = verdict.refusal(), "enrollment decided"),
            Err(error) => tracing::warn!(away = error.is_away(), "enrollment not decided"),
        }
        verdict
    }

    /// Admits, and while the gallery is away says so and keeps trying.
    pub async fn submit(
        &self,
        mut request: EnrollRequest,
        patience: Patience,
        mut away: impl FnMut(&GalleryError),
    ) -> Result<Verdict> {
        let started = Instant::now();
        loop {
            let enroller = self.clone();
            let verdict;
            (verdict, request) = off_runtime(move || (enroller.admit(&mut request), request)).await;
            match verdict {
                Err(error) if error.is_away() && patience.outlasts(started.elapsed()) => {
                    away(&error)
                }
                verdict => return verdict,
            }
            tokio::time::sleep(RETRY).await;
        }
    }
}

impl IndexedGallery {
    fn search_and_save(
        &mut self,
        request: &mut EnrollRequest,
        record: &mut Record,
        checks: &[Waiver],
    ) -> Result<Verdict> {
        if request.in_doubt
            && let Some(receipt) = self.gallery.was_saved(record)?
        {
            return Ok(saved(receipt, record));
        }
        if record.details.name.is_none() {
            let ticket = self.gallery.ticket(&record.id)?;
            let is_open = |ticket: &Ticket| !matches!(ticket.state, TicketState::Finished(_));
            record.details.name = ticket.filter(is_open).and_then(|ticket| ticket.name);
        }
        // The outcome of the comparison with the record on file, which is made and logged once.
        let mut verification = None;
        loop {
            self.index.refresh(&mut self.gallery)?;
            let is_renewal = self.gallery.is_enrolled(&record.id)?;
            if is_renewal && !request.replace {
                return Ok(Verdict::IdTaken);
            } else if is_renewal && verification.is_none() {
                verification = Some(self.begin_renewal(record, &request.probe)?);
            }
            let mut objections =
                Vec::from_iter(verification.clone().flatten().filter(|_| is_renewal));
            objections.extend(self.likely_duplicates(&record.id, &request.probe)?);

            record.details.waived = checks.to_vec();
            if let Some(first) = objections
                .iter()
                .position(|one| !request.excuses(&one.other))
            {
                let case = self.gallery.hold(record, &objections)?[first];
                let Suspicion { kind, other, score } = objections.swap_remove(first);
                return Ok(match kind {
                    CaseKind::Renewal => Verdict::NotVerified { score, case },
                    _ => Verdict::Duplicate { other, score, case },
                });
            }
            record
                .details
                .waived
                .extend(objections.into_iter().map(waiver));

            request.in_doubt = true;
            let if_enrolled = match is_renewal {
                true => IfEnrolled::Renew,
                false => IfEnrolled::Refuse,
            };
            match self
                .gallery
                .save(record, if_enrolled, self.index.cursor())?
            {
                Saved::Done(receipt) => return Ok(saved(receipt, record)),
                // Another booth has enrolled someone meanwhile, perhaps this very id or face.
                Saved::IdTaken | Saved::SearchAgain => self.gallery.set_turn(true),
            }
        }
    }

    /// Carries the name over, and verifies the face. Gives the objection, if there is one.
    fn begin_renewal(&mut self, record: &mut Record, probe: &Probe) -> Result<Option<Suspicion>> {
        if record.details.name.is_none() {
            record.details.name = match self.gallery.person(&record.id) {
                Err(GalleryError::DamagedRecord { .. }) => None,
                on_file => on_file?.and_then(|person| person.details.name),
            };
        }
        let objection = self.failed_renewal(&record.id, probe)?;
        let event = match objection {
            None => Event::Verified,
            Some(_) => Event::NotVerified,
        };
        self.gallery.log(&record.id, event)?;
        Ok(objection)
    }
}

fn waiver(Suspicion { kind, other, score }: Suspicion) -> Waiver {
    match kind {
        CaseKind::Renewal => Waiver::NotVerified { other, score },
        _ => Waiver::Duplicate { other, score },
    }
}

fn saved(receipt: Receipt, record: &Record) -> Verdict {
    Verdict::Saved {
        replaced: receipt.renewed,
        waived: record.details.waived.clone(),
        cases: receipt.cases,
    }
}
