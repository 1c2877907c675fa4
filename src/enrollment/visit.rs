//! One applicant's time at an attended booth: their attempts, and when a check may be overridden.

use tokio::time::Instant;

use super::request::{Applicant, EnrollRequest, Override};
use super::verdict::Verdict;
use crate::capture::{Capture, Finding, Flaw};
use crate::gallery::{Outcome, PersonId, Reason, TextError, VisitTally};

/// An override is offered after this many, so that it is never the first thing tried.
const REFUSALS_BEFORE_OVERRIDE: u32 = 2;

pub struct Visit {
    pub applicant: Applicant,
    /// One picture in place of the sweep.
    pub no_flash: bool,
    /// The sitter agreed to a recording of the devices.
    pub may_record: bool,
    capture: Option<Box<Capture>>,
    /// Why the last attempt was refused, and how many have been.
    refusal: Option<Finding>,
    refused: u32,
    overridden: Option<Override>,
    /// The gallery holds a case for a reviewer.
    is_referred: bool,
    began: Instant,
    attempts: u32,
    causes: Vec<String>,
}

impl Visit {
    pub fn begin(applicant: Applicant, no_flash: bool, may_record: bool) -> Self {
        Self {
            applicant,
            no_flash,
            may_record,
            capture: None,
            refusal: None,
            refused: 0,
            overridden: None,
            is_referred: false,
            began: Instant::now(),
            attempts: 0,
            causes: Vec::new(),
        }
    }

    /// What the day's report gets for someone who did not consent.
    pub fn without_consent() -> VisitTally {
        VisitTally {
            enrolled: false,
            refusals: Vec::from_iter(Verdict::NoConsent.refusal().map(String::from)),
            retakes: 0,
            duration: None,
        }
    }

    pub fn capture(&self) -> Option<&Capture> {
        self.capture.as_deref()
    }

    pub fn is_overridden(&self) -> bool {
        self.overridden.is_some()
    }

    pub fn may_save(&self) -> bool {
        (self.capture()).is_some_and(|capture| capture.refusal().is_none() || self.is_overridden())
    }

    pub fn may_override(&self) -> bool {
        self.refusal.is_some() && self.refused >= REFUSALS_BEFORE_OVERRIDE && !self.is_overridden()
    }

    /// Whether to offer one picture under the steady light, to someone who cannot hold still.
    pub fn may_use_steady_light(&self) -> bool {
        let moved = |finding: Finding| matches!(finding.flaw, Flaw::Moved | Flaw::Restless);
        !self.no_flash && self.refusal.is_some_and(moved)
    }

    /// Drops the capture. An override was for that capture, and goes with it.
    pub fn start_over(&mut self) {
        (self.capture, self.overridden) = (None, None);
    }

    /// Takes in a capture, or one with a frame retaken.
    pub fn captured(&mut self, capture: Box<Capture>) {
        // An override was given for what the operator had seen, not for a later frame.
        self.overridden.take_if(|_| self.capture.is_some());
        self.count(capture.refusal());
        self.capture = Some(capture);
    }

    /// Takes in a refusal that left no capture.
    pub fn halted(&mut self, finding: Finding) {
        self.count(Some(finding));
        self.start_over();
    }

    fn count(&mut self, refusal: Option<Finding>) {
        self.refusal = refusal;
        self.attempts += 1;
        self.refused += u32::from(refusal.is_some());
        (self.causes).extend(refusal.map(|finding| finding.flaw.name().to_owned()));
    }

    /// Overrides the failed checks, and the likeness to `compared`, whose portrait the operator has
    /// seen. A second override in one visit keeps the first one's reason too.
    pub fn override_with(
        &mut self,
        reason: &str,
        compared: Option<&PersonId>,
    ) -> Result<(), TextError> {
        let mut reason: Reason = reason.parse()?;
        let mut ids = Vec::from_iter(compared.cloned());
        if let Some(earlier) = &self.overridden {
            reason = format!("{}; {reason}", earlier.reason).parse()?;
            ids.extend(earlier.compared.iter().flatten().cloned());
        }
        let compared = Some(ids);
        self.overridden = Some(Override { reason, compared });
        Ok(())
    }

    pub fn request(&self) -> Option<EnrollRequest> {
        let overridden = self.overridden.clone();
        Some(EnrollRequest::new(
            &self.applicant,
            self.capture()?,
            overridden,
        ))
    }

    pub fn decided(&mut self, verdict: &Verdict) {
        self.is_referred |= matches!(
            verdict,
            Verdict::Duplicate { .. } | Verdict::NotVerified { .. }
        );
        // A failed check was counted when it was found.
        if !matches!(verdict, Verdict::Refused(_)) {
            self.causes.extend(verdict.refusal().map(String::from));
        }
    }

    /// What the queue is told of a visit that ends with nothing saved.
    pub fn outcome(&self) -> Outcome {
        match self.refusal {
            _ if self.is_referred => Outcome::Referred,
            Some(_) => Outcome::Refused,
            None => Outcome::Cancelled,
        }
    }

    pub fn tally(&self, enrolled: bool) -> VisitTally {
        VisitTally {
            enrolled,
            refusals: self.causes.clone(),
            retakes: self.attempts.saturating_sub(1),
            duration: Some(self.began.elapsed()),
        }
    }
}
