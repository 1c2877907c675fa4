//! How long to wait for a gallery that is away.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use crate::gallery::GalleryError;

pub(super) const RETRY: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Patience {
    /// Nothing can be lost yet: long enough for a server to restart.
    BeforeCapture,
    /// There is work in hand, and no one to give it up.
    Unattended,
    /// An operator is watching, and decides when to give up.
    Attended,
}

impl Patience {
    pub(super) fn outlasts(self, waited: Duration) -> bool {
        match self {
            Self::BeforeCapture => waited < Duration::from_secs(15),
            Self::Unattended => waited < Duration::from_secs(300),
            Self::Attended => true,
        }
    }

    /// Repeats an attempt while the gallery is away, telling `away` each time, which may give up.
    pub fn wait<T>(
        self,
        mut attempt: impl FnMut() -> Result<T, GalleryError>,
        mut away: impl FnMut(&GalleryError) -> ControlFlow<()>,
    ) -> Result<T, GalleryError> {
        let started = Instant::now();
        loop {
            match attempt() {
                Err(error)
                    if error.is_away()
                        && self.outlasts(started.elapsed())
                        && away(&error).is_continue() => {}
                done => return done,
            }
            std::thread::sleep(RETRY);
        }
    }
}
