//! The blocking side of a real camera: its stream, on a thread that drains it all the time.
//!
//! The driver fills four buffers and then waits, so a stream that is left alone turns stale.

use std::ops::RangeInclusive;
use std::sync::mpsc::{Receiver, TryRecvError};
use std::time::Duration;

use tokio::sync::{broadcast, oneshot, watch};
use tokio::time::Instant;
use tracing::{info, warn};

use super::decode::Decoder;
use super::node::Node;
use super::source::FrameSource;
use super::{CameraError, Format, Frame, controls};
use crate::rig::CameraSettings;

/// How long to wait for a frame before looking for a request.
const POLL: Duration = Duration::from_millis(50);
/// Bounds the harm from a driver that stamps frames by some other clock.
const OLDEST_STAMP: Duration = Duration::from_secs(1);
/// Frames closer together than this are not decoded, so 60 or 120 a second cost what 30 or 40 do.
const LEAST_SPACING: Duration = Duration::from_millis(22);

pub type Frames = broadcast::Sender<Result<Frame, CameraError>>;
/// An exposure to write, if any, and where to send the read-back.
pub type ExposureRequest = (
    Option<Duration>,
    oneshot::Sender<Result<Duration, CameraError>>,
);

/// What to open a camera for.
pub enum Usage {
    /// In exactly the rig's mode, with its settings locked.
    Dome(Box<CameraSettings>),
    /// The camera of this name in a mode that suits it, with its automatic modes on.
    Automatic(String),
}

pub struct Stream {
    source: FrameSource,
    node: Node,
    decoder: Decoder,
    /// When the last frame that was decoded arrived.
    last_decoded: Option<Instant>,
    /// Whether frames come faster than they are ever needed.
    is_fast: bool,
    /// `None` if the exposure cannot be set, or is left to the camera.
    pub exposures: Option<RangeInclusive<Duration>>,
}

impl Stream {
    pub fn start(usage: &Usage, timeout: Duration) -> Result<Self, CameraError> {
        let node = Node::open(match usage {
            Usage::Dome(rig) => &rig.name,
            Usage::Automatic(name) => name,
        })?;
        let offered = Format::offered_by(&node.device);
        let (format, settings) = match usage {
            Usage::Dome(rig) => (Format::choose(&offered, rig)?, (**rig).clone()),
            Usage::Automatic(name) => {
                let format = Format::for_webcam(&offered).ok_or(CameraError::NoKnownFormat)?;
                (format, format.settings(name))
            }
        };
        let (node, source) = FrameSource::start(node, format, timeout)?;
        let by_nokhwa = matches!(source, FrameSource::Nokhwa(_));
        info!(device = node.name, encoding = %format.encoding, %format, by_nokhwa, "camera streaming");

        // Only now, as some cameras forget their settings when streaming starts.
        let exposures = match usage {
            Usage::Dome(rig) => {
                controls::lock(&node, rig)?;
                controls::exposure_range(&node, rig.frame_period()).ok()
            }
            Usage::Automatic(_) => {
                controls::unlock(&node);
                None
            }
        };
        let layout = source.layout(&node)?;
        Ok(Self {
            decoder: Decoder::new(
                format.encoding,
                &layout,
                settings.size(),
                settings.full_range,
            ),
            last_decoded: None,
            is_fast: settings.frame_period() < LEAST_SPACING,
            source,
            node,
            exposures,
        })
    }

    /// Runs until the requests' sender is dropped or the camera fails.
    pub fn drain(
        mut self,
        requests: &Receiver<ExposureRequest>,
        spacing: &watch::Receiver<Duration>,
        frames: &Frames,
    ) {
        loop {
            match requests.try_recv() {
                Ok((Some(exposure), reply)) => _ = reply.send(self.set_exposure(exposure)),
                Ok((None, reply)) => _ = reply.send(controls::read_exposure(&self.node)),
                Err(TryRecvError::Disconnected) => return,
                Err(TryRecvError::Empty) => {}
            }
            let spacing = *spacing.borrow();
            if self.node.is_ready(POLL)
                && let Some(frame) = self.read(spacing).transpose()
            {
                let failure = frame.as_ref().err().filter(|e| **e != CameraError::Damaged);
                let failed = failure
                    .inspect(|error| warn!(%error, "camera failed"))
                    .is_some();
                if frames.send(frame).is_err() || failed {
                    return;
                }
            }
        }
    }

    fn set_exposure(&self, exposure: Duration) -> Result<Duration, CameraError> {
        self.exposures.as_ref().ok_or(CameraError::NoExposure)?;
        controls::set_exposure(&self.node, exposure)
    }

    /// Dated by the driver's stamp: a frame that waited in a buffer must not pass for a new one.
    /// `None` for a frame that is not needed.
    fn read(&mut self, wanted: Duration) -> Result<Option<Frame>, CameraError> {
        let spacing = wanted.max(LEAST_SPACING * u32::from(self.is_fast));
        self.source.next(&self.node, |raw| {
            let arrived = Instant::now() - raw.age.unwrap_or_default().min(OLDEST_STAMP);
            if self
                .last_decoded
                .is_some_and(|last| (last..last + spacing).contains(&arrived))
            {
                return Ok(None);
            }
            if raw.flagged {
                return Err(CameraError::Damaged);
            }
            let pixels = self.decoder.decode(raw.bytes).ok_or(CameraError::Damaged)?;
            self.last_decoded = Some(arrived);
            Ok(Some(Frame { pixels, arrived }))
        })?
    }
}
