//! The hands-free start: a capture begins once the sitter has been well seated and still for a time.

use std::time::Duration;

use tokio::time::Instant;

use crate::tui::state::BoothState;
use vision::face::{Face, Prompt, window};

const LENGTH: Duration = Duration::from_secs(3);
/// How far the face may drift during the countdown, in window units.
const MOST_DRIFT: f32 = 0.12 * window::EYE_DISTANCE;

#[derive(Default)]
pub struct Countdown {
    /// Where the face was when it came to rest, and when.
    at_rest: Option<(Face, Instant)>,
    /// Whether the seating light has come on yet.
    pub was_lit: bool,
}

impl Countdown {
    pub fn restart(&mut self) {
        self.at_rest = None;
    }

    /// Takes in the newest sighting, and says whether it is time. Only a sighting ends the count,
    /// so a camera that has stalled starts nothing.
    pub fn advance(&mut self, state: &BoothState) -> bool {
        let is_ready = match (state.options.no_dome, state.sighting.prompt) {
            // A webcam alone has no seat to guide anyone into.
            (true, prompt) => !matches!(prompt, Some(Prompt::FaceCamera | Prompt::Straighten)),
            (false, prompt) => prompt.is_none() && state.is_lit,
        };
        self.at_rest = match (state.sighting.face.ok().filter(|_| is_ready), self.at_rest) {
            (Some(face), Some((first, _)))
                if window::distance(&first.pose, &face.pose) <= MOST_DRIFT =>
            {
                self.at_rest
            }
            (face, _) => face.map(|face| (face, Instant::now())),
        };
        (self.at_rest).is_some_and(|(_, since)| since.elapsed() >= LENGTH)
    }

    /// Rounded up. `None` until the sitter is at rest.
    pub fn seconds_left(&self) -> Option<u64> {
        let (_, since) = self.at_rest?;
        Some(
            LENGTH
                .as_secs()
                .saturating_sub(since.elapsed().as_secs())
                .max(1),
        )
    }
}
