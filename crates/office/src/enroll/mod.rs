//! Deciding on an application, and keeping its capture, safely among other booths and over a
//! connection that may drop.

mod keep;
mod verdict;

use store::audit::{self, Action};
use store::error::OpenError;
use store::tables::persons;
use store::{Access, CaptureKind, CaseKind, Gallery, PersonRecord, Transaction};
use vision::matching::Probe;

use crate::answer::announce;
use crate::error::SetupError;
use crate::rules::admission::Likenesses;
use crate::rules::standing::ruling_against;
use crate::{Applicant, Error, Outcome, Request, Result, SharedIndex, cases, queue, transact};
use keep::{Packed, keep};
pub use verdict::Verdict;

/// The simulator enrolls only for practice, and a real camera never does. Files go into either.
pub fn check_gallery(gallery: &mut Gallery, is_live: bool) -> Result<()> {
    let place = gallery.address().to_string();
    match (gallery.address().simulated, gallery.is_practice()?) {
        (true, false) => Err(Error::Store(OpenError::Simulated(place).into())),
        (false, true) if is_live => Err(SetupError::Practice(place).into()),
        _ => Ok(()),
    }
}

/// What would refuse this applicant whatever the capture, to ask before any light fires.
pub fn screen(
    gallery: &mut Gallery,
    applicant: &Applicant,
    is_live: bool,
) -> Result<Option<Verdict>> {
    if applicant.consent.is_none() {
        return Ok(Some(Verdict::NoConsent));
    }
    check_gallery(gallery, is_live)?;
    transact::read(gallery, |t| {
        let record = persons::load(t, &applicant.id)?;
        Ok(is_taken(&record, applicant).then_some(Verdict::IdTaken))
    })
}

/// Searches for the face, and applies every rule. After a transient error, call again.
pub fn admit(index: &SharedIndex, request: &Request, probe: &Probe) -> Result<Verdict> {
    if request.applicant.consent.is_none() {
        return Ok(Verdict::NoConsent);
    } else if let (Some(failed), None) = (request.capture.refusals.first(), &request.overridden) {
        return Ok(Verdict::FailedCheck(failed.clone()));
    }
    let (packed, faces) = (Packed::new(request), &mut *index.lock());
    check_gallery(
        &mut faces.gallery,
        request.capture.kind != CaptureKind::Files,
    )?;
    let mut search_and_save = || loop {
        let found = faces.likenesses(&request.applicant.id, probe)?;
        match save_packed(&mut faces.gallery, &packed, &found)? {
            Some(verdict) => return Ok(verdict),
            None => faces.gallery.set_retry_lock(true),
        }
    };
    let verdict: Result<Verdict> = search_and_save();
    faces.gallery.set_retry_lock(false);
    match &verdict {
        Ok(verdict) => tracing::info!(refusal = verdict.refusal(), "enrollment decided"),
        Err(error) => tracing::warn!(fault = error.kind(), "enrollment not decided"),
    }
    verdict
}

/// The write of [`admit`]. Gives `None` if a face was added after the search, which must be repeated.
pub fn save(
    gallery: &mut Gallery,
    request: &Request,
    found: &Likenesses,
) -> Result<Option<Verdict>> {
    save_packed(gallery, &Packed::new(request), found)
}

/// Adds many people in one transaction, with no search for duplicates, and says how many.
pub fn save_unsearched(gallery: &mut Gallery, requests: &[Request]) -> Result<usize> {
    let packed: Vec<_> = requests.iter().map(Packed::new).collect();
    transact::run(gallery, Access::Start, |t| {
        let mut added = 0;
        for packed in &packed {
            let mut record = persons::load(t, &packed.request.applicant.id)?;
            if record.enrollments.is_empty() {
                keep(t, &mut record, packed, &[], &[])?;
                added += 1;
            }
        }
        Ok(added)
    })
}

/// Ends a transaction without its changes.
enum Stop {
    Discarded,
    Failed(Error),
}

impl<E: Into<Error>> From<E> for Stop {
    fn from(error: E) -> Self {
        Self::Failed(error.into())
    }
}

fn save_packed(
    gallery: &mut Gallery,
    packed: &Packed,
    found: &Likenesses,
) -> Result<Option<Verdict>> {
    let saved = gallery.require(Access::Start, |t| match decide(t, packed, found)? {
        Some(Verdict::Kept { .. }) if !packed.request.discard.may_commit() => Err(Stop::Discarded),
        verdict => Ok(verdict),
    });
    saved.or_else(|stop| match stop {
        Stop::Discarded => Ok(Some(Verdict::Discarded)),
        Stop::Failed(error) => Err(error),
    })
}

fn is_taken(record: &PersonRecord, applicant: &Applicant) -> bool {
    !applicant.replace && record.current().is_some()
}

fn decide(t: &mut Transaction, packed: &Packed, found: &Likenesses) -> Result<Option<Verdict>> {
    let Request {
        applicant, receipt, ..
    } = packed.request;
    let mut record = persons::load(t, &applicant.id)?;
    if record.revision > 0
        && audit::about(t, &record.id)?
            .iter()
            .any(|entry| entry.detail.ends_with(receipt))
    {
        // An earlier call committed, and its reply was lost.
        let newest = record
            .enrollments
            .last()
            .map(|one| Verdict::kept(t, &record, &one.record, &[]));
        return Ok(Some(newest.transpose()?.unwrap_or(Verdict::Discarded)));
    } else if is_taken(&record, applicant) {
        return Ok(Some(Verdict::IdTaken));
    } else if cases::has_faces_after(t, found.searched)? {
        return Ok(None);
    }

    let fingerprint = record.fingerprint(&packed.hash);
    let same_pictures = record
        .cases
        .iter()
        .filter(|case| Some(&case.fingerprint) == fingerprint.as_ref());
    if let Some(ruled) = same_pictures
        .filter_map(|case| ruling_against(&record, &case.record))
        .next()
    {
        queue::finish_with(t, &record, &ruled.record)?;
        announce(
            t,
            &record.id,
            Outcome::Refused,
            &format!("as ruled in case {}", ruled.number),
        )?;
        return Verdict::kept(t, &record, &ruled.record, &[]).map(Some);
    }

    let others = cases::records_of(t, found)?;
    let application = cases::application(t, &record, &others, found, None)?;
    if let Some(case) = application.reserved_by() {
        return Ok(Some(Verdict::IdUnderReview(case)));
    }
    let objections = application.objections();
    let retaken = Vec::from_iter(
        application
            .retaken()
            .into_iter()
            .map(|one| one.record.clone()),
    );
    if record.current().is_some() {
        let is_verified = objections.iter().all(|one| one.kind != CaseKind::Renewal);
        audit::log_about(
            t,
            &record.id,
            Action::Verify,
            if is_verified {
                "verified"
            } else {
                "not verified"
            },
        )?;
    }
    let capture = keep(t, &mut record, packed, &objections, &retaken)?;
    Verdict::kept(t, &record, &capture, &objections).map(Some)
}
