//! One applicant's visit, at the booth or on the command line: their attempts, and any override.

use std::time::Duration;

use store::{PersonId, Reason, TextError};

use crate::enroll::Verdict;
use crate::report::VisitTally;
use crate::{Applicant, NewCapture, Outcome, Override, Request};

/// The booth offers an override after this many, so that it is never the first thing tried.
const REFUSALS_BEFORE_OVERRIDE: u32 = 2;

pub struct Visit {
    pub applicant: Applicant,
    /// Whether the last attempt was refused, and how many have been.
    is_refused: bool,
    refused: u32,
    attempts: u32,
    overridden: Option<Override>,
    is_enrolled: bool,
    tally: VisitTally,
}

impl Visit {
    pub fn begin(applicant: Applicant) -> Self {
        Self {
            applicant,
            is_refused: false,
            refused: 0,
            attempts: 0,
            overridden: None,
            is_enrolled: false,
            tally: VisitTally::default(),
        }
    }

    /// Takes in a whole capture, with the check that refused it, if any.
    pub fn attempted(&mut self, refusal: Option<&str>) {
        self.attempts += 1;
        self.count(refusal);
    }

    /// The same after the operator has had one frame taken again. An override was given for what
    /// they had seen, not for that.
    pub fn retaken(&mut self, refusal: Option<&str>) {
        self.overridden = None;
        self.count_retake();
        self.count(refusal);
    }

    /// Counts a frame that the sweep took again by itself.
    pub fn count_retake(&mut self) {
        self.tally.retakes += 1;
    }

    fn count(&mut self, refusal: Option<&str>) {
        self.is_refused = refusal.is_some();
        self.refused += u32::from(self.is_refused);
        self.tally.refusals.extend(refusal.map(Into::into));
    }

    /// An override was for one capture, and goes with it.
    pub fn start_over(&mut self) {
        self.overridden = None;
    }

    pub fn is_overridden(&self) -> bool {
        self.overridden.is_some()
    }

    pub fn may_save(&self) -> bool {
        !self.is_refused || self.is_overridden()
    }

    pub fn may_offer_override(&self) -> bool {
        self.is_refused && self.refused >= REFUSALS_BEFORE_OVERRIDE && !self.is_overridden()
    }

    /// Overrides the failed checks, and the likeness to those `compared`, whose portraits the operator
    /// has seen. A second override in one visit keeps the first one's reason too.
    pub fn override_with(
        &mut self,
        mut reason: Reason,
        mut compared: Vec<PersonId>,
    ) -> Result<(), TextError> {
        if let Some(earlier) = &self.overridden {
            reason = format!("{}; {reason}", earlier.reason).parse()?;
            compared.extend(earlier.compared.iter().cloned());
        }
        self.overridden = Some(Override { reason, compared });
        Ok(())
    }

    pub fn request(&self, capture: NewCapture) -> Request {
        Request {
            overridden: self.overridden.clone(),
            ..Request::new(self.applicant.clone(), capture)
        }
    }

    pub fn decided(&mut self, verdict: &Verdict) {
        self.is_enrolled = verdict.refusal().is_none();
        // A failed check was counted when it was found, and the trail counts a referral.
        let cause = verdict
            .refusal()
            .filter(|cause| !["failed_check", "referred", "discarded"].contains(cause));
        self.tally.refusals.extend(cause.map(Into::into));
    }

    /// What the queue is told if the visit ends with no capture kept.
    pub fn outcome(&self) -> Outcome {
        match self.is_refused
            || self
                .tally
                .refusals
                .last()
                .is_some_and(|cause| cause == "id_in_use")
        {
            true => Outcome::Refused,
            false => Outcome::Cancelled,
        }
    }

    /// `duration` is for someone who was there in person.
    pub fn tally(&self, duration: Option<Duration>) -> VisitTally {
        VisitTally {
            repeats: self.attempts.saturating_sub(1),
            duration: duration.filter(|_| self.is_enrolled),
            ..self.tally.clone()
        }
    }
}
