//! A judged capture on its way to the office.

use std::ops::ControlFlow;
use std::sync::Arc;

use office::enroll::{self, Verdict};
use office::{FailedCheck, NewCapture, Request, RetryPolicy, SharedIndex, Visit};
use vision::liveness::Liveness;
use vision::matching::Probe;
use vision::portrait::Portrait;

use crate::capture::{Capture, Finding};

pub struct Submission {
    pub request: Request,
    probe: Arc<Probe>,
}

impl Submission {
    pub fn new(visit: &Visit, capture: &Capture) -> Self {
        let (image, eye_distance) = (
            image::RgbImage::clone(&capture.portrait),
            capture.eye_distance,
        );
        let refusals = capture
            .findings
            .iter()
            .filter(|finding| finding.flaw.refuses());
        let kept = NewCapture {
            portrait: Some(Portrait {
                image,
                eye_distance,
            }),
            liveness: stored_liveness(capture.liveness),
            calibration: capture.calibration.clone(),
            notes: capture.findings.iter().map(ToString::to_string).collect(),
            failed_checks: capture
                .assessment
                .failed()
                .map(|one| one.check.name().into())
                .collect(),
            refusals: refusals.map(failed_check).collect(),
            ..NewCapture::new(
                capture.kind,
                capture.pictures.clone(),
                capture.model.clone(),
            )
        };
        Self {
            request: visit.request(kept),
            probe: Arc::clone(&capture.probe),
        }
    }

    /// Blocks. While the gallery cannot be reached it tells `waiting`, and tries again.
    pub fn submit(
        &self,
        index: &SharedIndex,
        policy: RetryPolicy,
        mut waiting: impl FnMut(&office::Error),
    ) -> office::Result<Verdict> {
        policy.run(
            || enroll::admit(index, &self.request, &self.probe),
            |error| {
                waiting(error);
                match self.request.discard.is_called_off() {
                    true => ControlFlow::Break(()),
                    false => ControlFlow::Continue(()),
                }
            },
        )
    }
}

pub fn stored_liveness(liveness: Liveness) -> store::Liveness {
    match liveness {
        Liveness::Passed => store::Liveness::Passed,
        Liveness::Failed(_) => store::Liveness::Failed,
        Liveness::NotChecked(_) => store::Liveness::NotChecked,
    }
}

pub fn failed_check(finding: &Finding) -> FailedCheck {
    FailedCheck {
        check: finding.flaw.name(),
        message: finding.to_string(),
    }
}
