//! What a front end hands to the enroller.

use std::sync::Arc;

use jiff::Timestamp;

use crate::capture::Capture;
use crate::capture::checks::Finding;
use crate::gallery::{self, Consent, Name, PersonId, Reason, Record, Waiver};
use vision::matching::Probe;
use vision::portrait::Portrait;

/// Who is being enrolled.
#[derive(Clone, Debug, PartialEq)]
pub struct Applicant {
    pub id: PersonId,
    pub name: Option<Name>,
    /// Whether this renews a record under the same id.
    pub replace: bool,
    /// `None` unless they have said yes.
    pub consent: Option<Consent>,
    /// When an imported picture was first enrolled, so that retention does not start again.
    pub enrolled: Option<Timestamp>,
}

/// An operator's word that a refusal should not stand.
#[derive(Clone, Debug, PartialEq)]
pub struct Override {
    pub reason: Reason,
    /// The records that the operator has compared with the face, or `None` to cover any.
    pub compared: Option<Vec<PersonId>>,
}

/// A capture on its way into the gallery. Submitting it twice saves it once.
pub struct EnrollRequest {
    /// `None` without consent.
    pub(super) record: Option<Record>,
    pub(super) probe: Arc<Probe>,
    /// The findings that refuse the capture.
    refusals: Vec<Finding>,
    pub(super) replace: bool,
    overridden: Option<Override>,
    /// A save was sent, and may have been committed.
    pub(super) in_doubt: bool,
}

impl EnrollRequest {
    pub fn new(applicant: &Applicant, capture: &Capture, overridden: Option<Override>) -> Self {
        let record = applicant.consent.clone().map(|consent| {
            let (id, pictures) = (applicant.id.clone(), capture.pictures.clone());
            let mut record =
                Record::new(id, capture.kind, consent, pictures, capture.model.clone());
            record.portrait = Some(Portrait {
                image: image::RgbImage::clone(&capture.portrait),
                eye_distance: capture.eye_distance,
            });
            record.first_enrolled = applicant.enrolled;
            record.details.name = applicant.name.clone();
            record.details.calibration = capture.calibration.clone();
            record.details.override_reason = overridden.as_ref().map(|o| o.reason.clone());
            record.details.notes = capture.findings.iter().map(ToString::to_string).collect();
            record
        });
        let findings = capture.findings.iter().copied();
        Self {
            record,
            probe: Arc::clone(&capture.probe),
            refusals: findings.filter(|finding| finding.flaw.refuses()).collect(),
            replace: applicant.replace,
            overridden,
            in_doubt: false,
        }
    }

    pub(super) fn is_live(&self) -> bool {
        let is_files = |record: &Record| record.details.capture == gallery::CaptureKind::Files;
        !self.record.as_ref().is_some_and(is_files)
    }

    /// The failed checks that the override waives, or the first that it does not.
    pub(super) fn waived_checks(&self) -> Result<Vec<Waiver>, Finding> {
        let waive = |&finding: &Finding| match self.overridden {
            Some(_) => Ok(Waiver::FailedCheck {
                check: finding.flaw.name().into(),
                message: finding.to_string(),
            }),
            None => Err(finding),
        };
        self.refusals.iter().map(waive).collect()
    }

    /// Whether the override covers a comparison with this person's face.
    pub(super) fn excuses(&self, id: &PersonId) -> bool {
        let covers = |o: &Override| o.compared.as_ref().is_none_or(|ids| ids.contains(id));
        self.overridden.as_ref().is_some_and(covers)
    }
}
