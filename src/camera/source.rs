//! Where a camera's buffers come from: nokhwa, or V4L2 itself for a mode that nokhwa cannot open.

use std::io::ErrorKind;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use nix::libc;
use nokhwa::utils::{ApiBackend, CameraFormat, CameraIndex, RequestedFormat, RequestedFormatType};
use tracing::debug;
use v4l::Fraction;
use v4l::buffer::{Flags, Type};
use v4l::io::traits::CaptureStream;
use v4l::prelude::MmapStream;
use v4l::video::Capture;
use v4l::video::capture::Parameters;

use super::node::Node;
use super::{CameraError, Format};

pub enum FrameSource {
    Nokhwa(Box<nokhwa::Camera>),
    V4l2(MmapStream<'static>),
}

/// One buffer, not yet decoded.
pub struct RawFrame<'a> {
    pub bytes: &'a [u8],
    /// The driver says that it is damaged.
    pub flagged: bool,
    /// How long it waited in the driver, if it has a stamp.
    pub age: Option<Duration>,
}

impl FrameSource {
    /// Streams in this mode, and returns once a frame has come. Gives the node to go on with.
    ///
    /// nokhwa fails on a camera that was left in a mode that it does not know, and waits for ever
    /// for a first frame. So the mode is set and tried without it, and then handed over.
    pub fn start(
        node: Node,
        format: Format,
        patience: Duration,
    ) -> Result<(Node, Self), CameraError> {
        let tried = Self::v4l2(&node, format, patience)?;
        let Some(wanted) = format.for_nokhwa() else {
            return Ok((node, tried));
        };
        // The handle that set a UVC camera's mode may keep every other handle from streaming.
        let name = node.name.clone();
        drop((tried, node));
        let node = Node::open(&name)?;
        let source = match open_exactly(node.index, wanted) {
            Ok(mut camera) => {
                camera.open_stream().map_err(|e| node.explain(e))?;
                camera.frame_raw().map_err(|e| node.explain(e))?;
                Self::Nokhwa(camera.into())
            }
            Err(error) => {
                debug!(%error, "nokhwa cannot open this mode");
                Self::v4l2(&node, format, patience)?
            }
        };
        Ok((node, source))
    }

    /// A camera that is in use refuses the first request here, and so is left alone.
    fn v4l2(node: &Node, format: Format, patience: Duration) -> Result<Self, CameraError> {
        let explain = |error| node.explain(error);
        let wanted = v4l::Format::new(format.width, format.height, format.encoding.code());
        let granted = node.device.set_format(&wanted).map_err(explain)?;
        if (granted.fourcc, granted.width, granted.height)
            != (wanted.fourcc, wanted.width, wanted.height)
        {
            return Err(node.explain(format!("it lists {format} and then refuses it")));
        }
        let interval = Fraction::new(format.fps.seconds, format.fps.frames);
        node.device
            .set_params(&Parameters::new(interval))
            .map_err(explain)?;
        let mut stream = MmapStream::new(&node.device, Type::VideoCapture).map_err(explain)?;
        stream.set_timeout(patience);
        match stream.next().map(drop) {
            Ok(()) => Ok(Self::V4l2(stream)),
            Err(error) if error.kind() == ErrorKind::TimedOut => Err(CameraError::Stalled),
            Err(error) => Err(explain(error)),
        }
    }

    /// Lends the next buffer. Call it only when the node is ready, or nokhwa may never return.
    pub fn next<T>(
        &mut self,
        node: &Node,
        read: impl FnOnce(RawFrame) -> T,
    ) -> Result<T, CameraError> {
        match self {
            Self::Nokhwa(camera) => {
                let flagged = node.is_next_damaged();
                let buffer = camera.frame().map_err(|e| node.explain(e))?;
                let stamp = buffer.capture_timestamp();
                let age = stamp
                    .and_then(|stamp| SystemTime::now().duration_since(UNIX_EPOCH + stamp).ok());
                Ok(read(RawFrame {
                    bytes: buffer.buffer(),
                    flagged,
                    age,
                }))
            }
            Self::V4l2(stream) => {
                let (bytes, about) = stream.next().map_err(|e| node.explain(e))?;
                let stamp = Some(Duration::from(about.timestamp)).filter(|stamp| !stamp.is_zero());
                Ok(read(RawFrame {
                    bytes: &bytes[..bytes.len().min(about.bytesused as usize)],
                    flagged: about.flags.contains(Flags::ERROR),
                    age: stamp.and_then(|stamp| monotonic_now().checked_sub(stamp)),
                }))
            }
        }
    }
}

fn open_exactly(index: u32, format: CameraFormat) -> Result<nokhwa::Camera, nokhwa::NokhwaError> {
    let encodings = [format.format()];
    let request = RequestedFormat::with_formats(RequestedFormatType::Exact(format), &encodings);
    nokhwa::Camera::with_backend(CameraIndex::Index(index), request, ApiBackend::Video4Linux)
}

/// The clock that drivers stamp frames by.
fn monotonic_now() -> Duration {
    let mut now = libc::timespec {
        tv_sec: 0,
        tv_nsec: 0,
    };
    // SAFETY: it only fills in the structure.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut now) };
    Duration::new(now.tv_sec as u64, now.tv_nsec as u32)
}
