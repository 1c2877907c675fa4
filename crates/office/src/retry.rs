//! How long to wait for a gallery that cannot be reached.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use backon::{BlockingRetryable, ConstantBuilder};

use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RetryPolicy {
    /// Nothing can be lost yet: long enough for a server to restart.
    BeforeCapture,
    /// There is work in hand, and no one to give it up.
    Unattended,
    /// An operator is watching, and decides when to give up.
    Attended,
}

impl RetryPolicy {
    /// Repeats an attempt after each transient error, telling `waiting`, which may give up.
    pub fn run<T>(
        self,
        attempt: impl FnMut() -> Result<T>,
        mut waiting: impl FnMut(&Error) -> ControlFlow<()>,
    ) -> Result<T> {
        let limit = match self {
            Self::BeforeCapture => Duration::from_secs(15),
            Self::Unattended => Duration::from_secs(300),
            Self::Attended => Duration::MAX,
        };
        let (pauses, started) = (
            ConstantBuilder::new().with_delay(Duration::from_millis(500)),
            Instant::now(),
        );
        let goes_on = |error: &Error| {
            error.is_transient() && started.elapsed() < limit && waiting(error).is_continue()
        };
        attempt
            .retry(pauses.without_max_times())
            .when(goes_on)
            .call()
    }
}
