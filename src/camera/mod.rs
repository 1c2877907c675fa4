//! A narrow camera trait, and a real camera behind it.

mod controls;
mod decode;
mod encoding;
mod error;
mod exposure;
mod format;
mod listing;
mod multiplanar;
mod node;
mod offer;
mod source;
mod stream;
#[cfg(test)]
mod tests;
mod webcam;

use std::ops::RangeInclusive;
use std::pin::Pin;
use std::time::Duration;

use image::RgbImage;
use tokio::time::{Instant, timeout_at};

pub use encoding::Encoding;
pub use error::CameraError;
pub use exposure::{ExposureTracker, ReadBack};
pub use format::{Format, FrameRate};
pub use listing::{Listed, list};
pub use webcam::{open, open_automatic};

pub type Pending<'a, T> = Pin<Box<dyn Future<Output = Result<T, CameraError>> + Send + 'a>>;

#[derive(Clone, Debug)]
pub struct Frame {
    /// Encoded with the camera's tone curve.
    pub pixels: RgbImage,
    /// When it reached the computer. Its exposure ended some time before.
    pub arrived: Instant,
}

/// A streaming camera whose automatic modes are off. Read it with `frame`, which cannot hang.
pub trait Camera: Send {
    /// The oldest frame not yet taken, of the few that are queued. One that came damaged is
    /// [`CameraError::Damaged`]. Waits for ever on a stalled camera. Safe to cancel.
    fn next_frame(&mut self) -> Pending<'_, Frame>;

    /// Sets an exposure time near this one, and gives the one that the camera says it kept, which
    /// may be most of a stop away. Asking for that one gives it again. Frames already on their way
    /// keep the old exposure.
    fn set_exposure(&mut self, exposure: Duration) -> Pending<'_, Duration>;

    fn exposure_range(&self) -> RangeInclusive<Duration>;

    /// How long `frame` waits for a sound frame.
    fn frame_timeout(&self) -> Duration;

    /// Says that frames closer together than this are not needed, so that they need not be decoded.
    fn set_frame_spacing(&mut self, _spacing: Duration) {}
}

impl dyn Camera + '_ {
    /// The next sound frame, which may have been queued for a while.
    pub async fn frame(&mut self) -> Result<Frame, CameraError> {
        let deadline = Instant::now() + self.frame_timeout();
        let mut cause = CameraError::Stalled;
        while Instant::now() < deadline {
            match timeout_at(deadline, self.next_frame()).await {
                Ok(Err(CameraError::Damaged)) => cause = CameraError::Damaged,
                Ok(frame) => return frame,
                Err(_) => break,
            }
        }
        Err(cause)
    }

    /// The first sound frame to arrive at `time` or later.
    pub async fn frame_after(&mut self, time: Instant) -> Result<Frame, CameraError> {
        loop {
            let frame = self.frame().await?;
            if frame.arrived >= time {
                return Ok(frame);
            }
        }
    }
}
