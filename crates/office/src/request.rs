//! What a front end hands in to have someone enrolled.

use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering};

use jiff::Timestamp;
use store::{CaptureKind, Consent, Lighting, Liveness, Name, PersonId, Reason};
use vision::matching::{LitPicture, StoredTemplate};
use vision::portrait::Portrait;

#[derive(Clone, Debug, PartialEq)]
pub struct Applicant {
    pub id: PersonId,
    pub name: Option<Name>,
    /// Whether this renews a record under the same id.
    pub replace: bool,
    /// `None` unless they have said yes.
    pub consent: Option<Consent>,
    /// What they said of the lights at this visit, if they were asked.
    pub lighting: Option<Lighting>,
    /// When an imported picture was first enrolled, so that retention does not start again.
    pub enrolled: Option<Timestamp>,
}

impl Applicant {
    pub fn new(id: PersonId, consent: Option<Consent>) -> Self {
        Self {
            id,
            name: None,
            replace: false,
            consent,
            lighting: None,
            enrolled: None,
        }
    }
}

/// A capture as a record keeps it.
#[derive(Clone)]
pub struct NewCapture {
    pub kind: CaptureKind,
    /// Kept so that a better matcher can rebuild the template without calling the person back.
    pub pictures: Vec<LitPicture>,
    pub portrait: Option<Portrait>,
    pub template: StoredTemplate,
    pub liveness: Liveness,
    /// Names the calibration that was in force.
    pub calibration: Option<String>,
    pub notes: Vec<String>,
    /// The names of the checks that the portrait failed.
    pub failed_checks: Vec<String>,
    /// What keeps it from being saved without an override.
    pub refusals: Vec<FailedCheck>,
}

impl NewCapture {
    /// The caller fills in whatever else it has.
    pub fn new(kind: CaptureKind, pictures: Vec<LitPicture>, template: StoredTemplate) -> Self {
        Self {
            kind,
            pictures,
            portrait: None,
            template,
            liveness: Liveness::NotChecked,
            calibration: None,
            notes: Vec::new(),
            failed_checks: Vec::new(),
            refusals: Vec::new(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct FailedCheck {
    pub check: &'static str,
    pub message: String,
}

/// An operator's word that a refusal should not stand.
#[derive(Clone, Debug, PartialEq)]
pub struct Override {
    pub reason: Reason,
    /// The ids whose face on file the operator has compared with the applicant's.
    pub compared: Vec<PersonId>,
}

/// A capture on its way into the gallery. Submitting it twice saves it once.
#[derive(Clone)]
pub struct Request {
    pub applicant: Applicant,
    pub capture: NewCapture,
    pub overridden: Option<Override>,
    pub discard: Discard,
    /// Kept in the audit entry, where it outlasts even an erasure.
    pub(crate) receipt: String,
}

impl Request {
    pub fn new(applicant: Applicant, capture: NewCapture) -> Self {
        Self {
            applicant,
            capture,
            overridden: None,
            discard: Discard::default(),
            receipt: hex::encode(rand::random::<[u8; 12]>()),
        }
    }
}

/// Calls off a save from another thread. Either it or the commit comes first, and both know which.
#[derive(Clone, Default)]
pub struct Discard(Arc<AtomicU8>);

impl Discard {
    const DISCARDED: u8 = 1;
    const SENT: u8 = 2;

    /// Stops every commit from now on. Gives `false` if one was sent already, and may have arrived.
    pub fn call_off(&self) -> bool {
        self.0.fetch_or(Self::DISCARDED, Ordering::SeqCst) & Self::SENT == 0
    }

    pub fn is_called_off(&self) -> bool {
        self.0.load(Ordering::SeqCst) & Self::DISCARDED != 0
    }

    pub(crate) fn may_commit(&self) -> bool {
        let send = |state| (state & Self::DISCARDED == 0).then_some(state | Self::SENT);
        self.0
            .fetch_update(Ordering::SeqCst, Ordering::SeqCst, send)
            .is_ok()
    }
}
