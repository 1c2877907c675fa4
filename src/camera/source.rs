//! Where a camera's buffers come from: nokhwa, or V4L2 itself where nokhwa does not serve.

use std::io::{self, ErrorKind};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use nix::libc::{self, ENOTTY};
use nokhwa::utils::{ApiBackend, CameraFormat, CameraIndex, RequestedFormat, RequestedFormatType};
use tracing::debug;
use v4l::Fraction;
use v4l::buffer::{Flags, Metadata, Type};
use v4l::io::traits::CaptureStream;
use v4l::prelude::MmapStream;
use v4l::video::Capture;
use v4l::video::capture::Parameters;

use super::decode::join_planes;
use super::multiplanar::{self, MultiplanarStream};
use super::node::Node;
use super::{CameraError, Format};

pub enum FrameSource {
    Nokhwa(Box<nokhwa::Camera>),
    V4l2(MmapStream<'static>),
    Multiplanar {
        stream: MultiplanarStream,
        layout: v4l::Format,
        /// Bytes from one row to the next, in each plane.
        strides: Vec<usize>,
    },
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
        timeout: Duration,
    ) -> Result<(Node, Self), CameraError> {
        if node.is_multiplanar() {
            let source = Self::multiplanar(&node, format, timeout)?;
            return Ok((node, source));
        }
        let tried = Self::v4l2(&node, format, timeout)?;
        let Some(wanted) = format.for_nokhwa() else {
            return Ok((node, tried));
        };
        // Damage would go unseen, as nokhwa drops the driver's flag and the frame's length.
        if !Node::open(&node.name)?.sees_buffers() {
            return Ok((node, tried));
        }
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
                Self::v4l2(&node, format, timeout)?
            }
        };
        Ok((node, source))
    }

    /// A camera that is in use refuses the first request here, and so is left alone.
    fn v4l2(node: &Node, format: Format, timeout: Duration) -> Result<Self, CameraError> {
        let device = &node.device;
        set_format(node, format, |wanted| Ok((device.set_format(wanted)?, ())))?;
        set_rate(node, format, |interval| {
            device.set_params(&Parameters::new(interval)).map(drop)
        })?;
        let mut stream =
            MmapStream::new(device, Type::VideoCapture).map_err(|e| node.explain(e))?;
        stream.set_timeout(timeout);
        stream.next().map_err(|error| no_first_frame(node, error))?;
        Ok(Self::V4l2(stream))
    }

    fn multiplanar(node: &Node, format: Format, timeout: Duration) -> Result<Self, CameraError> {
        let handle = node.device.handle();
        let (layout, strides) = set_format(node, format, |wanted| {
            multiplanar::set_format(&handle, wanted)
        })?;
        set_rate(node, format, |interval| {
            multiplanar::set_interval(&handle, interval)
        })?;
        let mut stream = MultiplanarStream::start(handle, timeout).map_err(|e| node.explain(e))?;
        stream.next().map_err(|error| no_first_frame(node, error))?;
        Ok(Self::Multiplanar {
            stream,
            layout,
            strides,
        })
    }

    /// How the buffers that it lends are laid out.
    pub fn layout(&self, node: &Node) -> Result<v4l::Format, CameraError> {
        match self {
            Self::Multiplanar { layout, .. } => Ok(*layout),
            _ => node.device.format().map_err(|e| node.explain(e)),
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
                let filled = &bytes[..bytes.len().min(about.bytesused as usize)];
                Ok(read(RawFrame::new(filled, about)))
            }
            Self::Multiplanar {
                stream,
                layout,
                strides,
            } => {
                let (planes, about) = stream.next().map_err(|e| node.explain(e))?;
                if let [only] = planes[..] {
                    return Ok(read(RawFrame::new(only, &about)));
                }
                // The decoder takes an empty buffer as damaged.
                let joined = join_planes(&planes, strides, layout.height as usize);
                Ok(read(RawFrame::new(&joined.unwrap_or_default(), &about)))
            }
        }
    }
}

impl<'a> RawFrame<'a> {
    fn new(bytes: &'a [u8], about: &Metadata) -> Self {
        let stamp = Some(Duration::from(about.timestamp)).filter(|stamp| !stamp.is_zero());
        Self {
            bytes,
            flagged: about.flags.contains(Flags::ERROR),
            age: stamp.and_then(|stamp| monotonic_now().checked_sub(stamp)),
        }
    }
}

/// Tries each of the encoding's codes. A driver answers one that it lacks with another mode.
fn set_format<T>(
    node: &Node,
    format: Format,
    set: impl Fn(&v4l::Format) -> io::Result<(v4l::Format, T)>,
) -> Result<(v4l::Format, T), CameraError> {
    let mode = |format: &v4l::Format| (format.fourcc, format.width, format.height);
    for code in format.encoding.codes() {
        let wanted = v4l::Format::new(format.width, format.height, code);
        let granted = set(&wanted).map_err(|e| node.explain(e))?;
        if mode(&granted.0) == mode(&wanted) {
            return Ok(granted);
        }
    }
    Err(CameraError::RefusedFormat(format))
}

/// A driver that leaves the rate to the sensor does not know this request.
fn set_rate(
    node: &Node,
    format: Format,
    set: impl FnOnce(Fraction) -> io::Result<()>,
) -> Result<(), CameraError> {
    match set(Fraction::new(format.fps.seconds, format.fps.frames)) {
        Err(error) if error.raw_os_error() != Some(ENOTTY) => Err(node.explain(error)),
        _ => Ok(()),
    }
}

fn no_first_frame(node: &Node, error: io::Error) -> CameraError {
    match error.kind() {
        ErrorKind::TimedOut => CameraError::Stalled,
        _ => node.explain(error),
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
