//! Learning what a camera does with the exposures that it is given.
//!
//! Whatever step they state, cameras round an exposure to their line time or down to a whole stop.
//! The read-back may show that up to a second late, and black or white frames may follow a write.

use std::ops::RangeInclusive;
use std::time::Duration;

use image::RgbImage;
use tokio::time::{Instant, timeout_at};
use tracing::debug;

use super::{Camera, CameraError, Frame, Pending};

/// A UVC camera's exposure is a count of these.
pub const UNIT: Duration = Duration::from_micros(100);
/// The first exposure written. No camera with few exposures is likely to have this one.
const PROBE: Duration = Duration::from_micros(10_700);
/// How long the read-back may take to become final.
const REPORT_DELAY: Duration = Duration::from_millis(1200);
/// After a write, no frame is trusted for the first time, and no blank frame for the second.
const UNSETTLED: Duration = Duration::from_millis(250);
const MAY_BE_BLANK: Duration = Duration::from_millis(750);
/// A camera that misses an exposure by this factor and by this time has only a few.
const COARSE: (f32, Duration) = (1.15, Duration::from_micros(600));
/// On such a camera, an exposure will do between these multiples of the one wanted. They are a stop
/// apart, and lean short because clipping cannot be undone.
const WILL_DO: RangeInclusive<f32> = 0.6..=1.23;

/// A camera whose `set_exposure` writes the control, and gives the read-back of that moment.
pub trait ReadBack: Camera {
    fn read_exposure(&mut self) -> Pending<'_, Duration>;
}

/// When the read-back shows the exposure that was kept.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Reporting {
    Unknown,
    Prompt,
    Late,
}

#[derive(Clone, Copy, Debug)]
struct Observed {
    written: Duration,
    kept: Duration,
}

/// Makes a camera keep the promises of [`Camera::set_exposure`]. A late report is waited for once
/// for each exposure, and then remembered.
pub struct ExposureTracker<C> {
    camera: C,
    reporting: Reporting,
    observed: Vec<Observed>,
    /// What the control was last given, and when.
    last_write: Option<(Duration, Instant)>,
}

impl<C: ReadBack> ExposureTracker<C> {
    /// Takes over a second, to see whether the camera reports late. Leaves it at `exposure`.
    pub async fn start(camera: C, exposure: Duration) -> Result<Self, CameraError> {
        let mut tracker = Self {
            camera,
            reporting: Reporting::Unknown,
            observed: Vec::new(),
            last_write: None,
        };
        let longest = *tracker.exposure_range().end();
        tracker
            .observe(tracker.writable(PROBE.min(longest.mul_f32(0.87))))
            .await?;
        tracker.set_exposure(exposure).await?;
        Ok(tracker)
    }

    fn writable(&self, exposure: Duration) -> Duration {
        let (least, most) = self.exposure_range().into_inner();
        (UNIT * exposure.div_duration_f64(UNIT).round() as u32).clamp(least, most)
    }

    fn is_coarse(&self) -> bool {
        self.observed.iter().any(|&Observed { written, kept }| {
            written.max(kept) > written.min(kept).mul_f32(COARSE.0)
                && written.abs_diff(kept) > COARSE.1
        })
    }

    /// What to write for this exposure. A kept exposure is not written back: a camera may round it
    /// again, so the write that first gave it is repeated.
    fn request_for(&self, wanted: Duration) -> Duration {
        let will_do = |seen: &&Observed| {
            seen.kept == wanted
                || self.is_coarse() && WILL_DO.contains(&seen.kept.div_duration_f32(wanted))
        };
        let known = self.observed.iter().filter(will_do);
        match known.min_by_key(|seen| seen.kept.abs_diff(wanted)) {
            Some(seen) => seen.written,
            // Coarse cameras round down.
            None if self.is_coarse() => self.writable(wanted.mul_f32(*WILL_DO.end())),
            None => self.writable(wanted),
        }
    }

    async fn write(&mut self, request: Duration) -> Result<Duration, CameraError> {
        self.last_write = None;
        let read_back = self.camera.set_exposure(request).await?;
        self.last_write = Some((request, Instant::now()));
        Ok(read_back)
    }

    /// Writes an exposure for the first time, and gives the one that the camera keeps.
    async fn observe(&mut self, written: Duration) -> Result<Duration, CameraError> {
        let before = self.camera.read_exposure().await?;
        let first = self.write(written).await?;
        let mut kept = first;
        if self.reporting != Reporting::Prompt {
            self.discard_frames(REPORT_DELAY).await?;
            kept = self.camera.read_exposure().await?;
            self.reporting = match self.reporting {
                _ if kept != first => Reporting::Late,
                // A read-back that has not moved may yet prove to be a late one.
                Reporting::Unknown if first != before => Reporting::Prompt,
                unchanged => unchanged,
            };
        }
        debug!(?written, ?kept, reporting = ?self.reporting, "new exposure");
        self.observed.push(Observed { written, kept });
        Ok(kept)
    }

    async fn discard_frames(&mut self, time: Duration) -> Result<(), CameraError> {
        let deadline = Instant::now() + time;
        while Instant::now() < deadline {
            match timeout_at(deadline, self.camera.next_frame()).await {
                Ok(Err(error)) if error != CameraError::Damaged => return Err(error),
                _ => {}
            }
        }
        Ok(())
    }
}

impl<C: ReadBack> Camera for ExposureTracker<C> {
    fn next_frame(&mut self) -> Pending<'_, Frame> {
        Box::pin(async {
            loop {
                let frame = self.camera.next_frame().await?;
                let is_spoiled = self.last_write.is_some_and(|(_, at)| {
                    frame.arrived < at + UNSETTLED
                        || frame.arrived < at + MAY_BE_BLANK && is_blank(&frame.pixels)
                });
                if !is_spoiled {
                    return Ok(frame);
                }
            }
        })
    }

    fn set_exposure(&mut self, exposure: Duration) -> Pending<'_, Duration> {
        Box::pin(async move {
            let request = self.request_for(exposure);
            let Some(&seen) = self.observed.iter().find(|seen| seen.written == request) else {
                return self.observe(request).await;
            };
            if self
                .last_write
                .is_none_or(|(written, _)| written != request)
            {
                self.write(request).await?;
            }
            Ok(seen.kept)
        })
    }

    fn exposure_range(&self) -> RangeInclusive<Duration> {
        self.camera.exposure_range()
    }

    fn frame_timeout(&self) -> Duration {
        self.camera.frame_timeout().max(2 * MAY_BE_BLANK)
    }

    fn set_frame_spacing(&mut self, spacing: Duration) {
        self.camera.set_frame_spacing(spacing);
    }
}

/// Black or white all over, in either range of luma.
fn is_blank(pixels: &RgbImage) -> bool {
    let greens = pixels.iter().skip(1).step_by(3 * 97);
    let (darkest, brightest) = greens.fold((255, 0), |(low, high), &code| {
        (code.min(low), code.max(high))
    });
    brightest.saturating_sub(darkest) <= 2 && !(20..230).contains(&darkest)
}
