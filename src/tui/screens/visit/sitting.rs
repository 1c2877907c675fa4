//! A visit as the booth holds it: the office's rules, with the capture that is on screen.

use std::sync::Arc;

use image::RgbImage;
use office::enroll::Verdict;
use office::report::VisitTally;
use office::{Applicant, Discard, Visit};
use tokio::time::Instant;
use vision::liveness::{Attack, Liveness};

use crate::capture::{Capture, Finding, Flaw, LightChoice};
use crate::submission::Submission;

pub struct Sitting {
    pub visit: Visit,
    pub lights: LightChoice,
    /// Of the record that this renews.
    pub old_portrait: Option<Arc<RgbImage>>,
    /// The operator has confirmed that this capture is of a person in the seat.
    pub is_seen_in_person: bool,
    /// The sitter agreed to a recording of the devices.
    pub may_record: bool,
    /// Of the last save.
    pub discard: Discard,
    capture: Option<Box<Capture>>,
    /// Why the last attempt was refused.
    refusal: Option<Finding>,
    began: Instant,
}

impl Sitting {
    pub fn begin(applicant: Applicant, lights: LightChoice, may_record: bool) -> Self {
        Self {
            visit: Visit::begin(applicant),
            lights,
            old_portrait: None,
            is_seen_in_person: false,
            may_record,
            discard: Discard::default(),
            capture: None,
            refusal: None,
            began: Instant::now(),
        }
    }

    /// What the day's report gets for someone who did not consent.
    pub fn without_consent() -> VisitTally {
        let refusals = Vec::from_iter(Verdict::NoConsent.refusal().map(String::from));
        VisitTally {
            refusals,
            ..VisitTally::default()
        }
    }

    pub fn capture(&self) -> Option<&Capture> {
        self.capture.as_deref()
    }

    pub fn may_save(&self) -> bool {
        self.capture.is_some() && self.visit.may_save()
    }

    pub fn is_sweep(&self) -> bool {
        self.lights == LightChoice::Sweep
    }

    /// What the last attempt looked like, if not a person.
    pub fn attack(&self) -> Option<Attack> {
        self.refusal?.flaw.attack()
    }

    /// Whether the operator has yet to confirm what the lights did not check.
    pub fn needs_witness(&self) -> bool {
        let is_unchecked = |capture: &Capture| matches!(capture.liveness, Liveness::NotChecked(_));
        self.capture().is_some_and(is_unchecked) && !self.is_seen_in_person
    }

    /// Whether to offer one picture under the steady light, to someone who cannot hold still.
    pub fn may_use_steady_light(&self) -> bool {
        let moved = |finding: Finding| matches!(finding.flaw, Flaw::Moved | Flaw::Restless);
        self.lights != LightChoice::Steady && self.refusal.is_some_and(moved)
    }

    pub fn start_over(&mut self) {
        self.capture = None;
        self.visit.start_over();
    }

    /// Takes in a capture, or one with a frame retaken.
    pub fn captured(&mut self, capture: Box<Capture>) {
        (self.refusal, self.is_seen_in_person) = (capture.refusal(), false);
        let cause = self.refusal.map(|finding| finding.flaw.name());
        match self.capture.replace(capture) {
            Some(_) => self.visit.retaken(cause),
            None => self.visit.attempted(cause),
        }
    }

    /// Takes in a refusal that left no capture.
    pub fn halted(&mut self, finding: Finding) {
        self.refusal = Some(finding);
        self.visit.attempted(Some(finding.flaw.name()));
        self.start_over();
    }

    pub fn submission(&mut self) -> Option<Submission> {
        let mut submission = Submission::new(&self.visit, self.capture()?);
        let witnessed = "the operator confirmed that a person was in the seat";
        (submission.request.capture.notes).extend(self.is_seen_in_person.then(|| witnessed.into()));
        self.discard = submission.request.discard.clone();
        Some(submission)
    }

    pub fn tally(&self) -> VisitTally {
        self.visit.tally(Some(self.began.elapsed()))
    }
}
