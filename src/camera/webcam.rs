//! A real camera, as a [`Camera`].

use std::ops::RangeInclusive;
use std::os::unix::thread::JoinHandleExt;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use nix::libc::{c_int, pthread_kill};
use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, sigaction};
use tokio::sync::broadcast::error::RecvError;
use tokio::sync::{broadcast, oneshot, watch};
use tokio::time::{Instant, timeout};

use super::stream::{ExposureRequest, Stream, Usage};
use super::{Camera, CameraError, ExposureTracker, Frame, Pending, ReadBack, listing};
use crate::rig::CameraSettings;

/// A slow reader loses the oldest frames, and is never further behind than this.
const QUEUED_FRAMES: usize = 2;
/// Allowed on top of the frame timeout, each time that a camera starts to stream.
const WAKING: Duration = Duration::from_secs(2);
/// Automatic exposure and white balance need this long to find the scene.
const ADAPTING: Duration = Duration::from_millis(800);

struct Webcam {
    frames: broadcast::Receiver<Result<Frame, CameraError>>,
    exposures: Option<RangeInclusive<Duration>>,
    frame_timeout: Duration,
    requests: mpsc::Sender<ExposureRequest>,
    spacing: watch::Sender<Duration>,
    /// Last, so that the thread has been told to end by the time this waits for it.
    _thread: StreamThread,
}

/// Starts the rig's camera in exactly its mode, with its settings locked.
pub async fn open(
    rig: &CameraSettings,
    frame_timeout: Duration,
) -> Result<Box<dyn Camera>, CameraError> {
    let webcam = Webcam::start(Usage::Dome(rig.clone().into()), frame_timeout).await?;
    Ok(match webcam.exposures {
        Some(_) => Box::new(ExposureTracker::start(webcam, rig.exposure()).await?),
        None => Box::new(webcam),
    })
}

/// Starts any webcam with its automatic modes on, in a mode that suits it, so its frames may have
/// any size. Its exposure cannot be set. Only the rig's `name` is used, and while that is the
/// default, the computer's first color camera stands in for it.
pub async fn open_automatic(
    rig: &CameraSettings,
    frame_timeout: Duration,
) -> Result<Box<dyn Camera>, CameraError> {
    let found = (rig.name == CameraSettings::default().name).then(listing::first_webcam);
    let name = found.flatten().unwrap_or_else(|| rig.name.clone());
    let mut camera: Box<dyn Camera> =
        Box::new(Webcam::start(Usage::Automatic(name), frame_timeout).await?);
    camera.frame_after(Instant::now() + ADAPTING).await?;
    Ok(camera)
}

impl Webcam {
    async fn start(usage: Usage, frame_timeout: Duration) -> Result<Self, CameraError> {
        let (requests, inbox) = mpsc::channel();
        let (outbox, frames) = broadcast::channel(QUEUED_FRAMES);
        let (spacing, wanted) = watch::channel(Duration::ZERO);
        let (report, started) = oneshot::channel();
        let within = WAKING + frame_timeout;
        // nokhwa's camera cannot move between threads.
        let thread = StreamThread::spawn(move || match Stream::start(&usage, within) {
            Ok(stream) => {
                if report.send(Ok(stream.exposures.clone())).is_ok() {
                    stream.drain(&inbox, &wanted, &outbox);
                }
            }
            Err(error) => _ = report.send(Err(error)),
        });
        let mut webcam = Self {
            frames,
            exposures: None,
            frame_timeout,
            requests,
            spacing,
            _thread: thread,
        };
        webcam.exposures = answer(started, WAKING + within).await?;
        Ok(webcam)
    }

    fn ask(&self, exposure: Option<Duration>) -> Pending<'static, Duration> {
        let (reply, read_back) = oneshot::channel();
        // A thread that has ended drops the reply, which reads as an unplug.
        let _ = self.requests.send((exposure, reply));
        Box::pin(answer(read_back, self.frame_timeout))
    }
}

async fn answer<T>(
    reply: oneshot::Receiver<Result<T, CameraError>>,
    within: Duration,
) -> Result<T, CameraError> {
    let answer = timeout(within, reply).await;
    let answer = answer.map_err(|_| CameraError::Stalled)?;
    answer.unwrap_or(Err(CameraError::Unplugged))
}

impl Camera for Webcam {
    fn next_frame(&mut self) -> Pending<'_, Frame> {
        Box::pin(async {
            loop {
                match self.frames.recv().await {
                    Ok(frame) => return frame,
                    Err(RecvError::Closed) => return Err(CameraError::Unplugged),
                    Err(RecvError::Lagged(_)) => {}
                }
            }
        })
    }

    fn set_exposure(&mut self, exposure: Duration) -> Pending<'_, Duration> {
        self.ask(Some(exposure))
    }

    fn exposure_range(&self) -> RangeInclusive<Duration> {
        let nominal = CameraSettings::default().exposure();
        self.exposures.clone().unwrap_or(nominal..=nominal)
    }

    fn frame_timeout(&self) -> Duration {
        self.frame_timeout
    }

    fn set_frame_spacing(&mut self, spacing: Duration) {
        self.spacing.send_replace(spacing);
    }
}

impl ReadBack for Webcam {
    fn read_exposure(&mut self) -> Pending<'_, Duration> {
        self.ask(None)
    }
}

/// Dropping it waits for the thread to let go of the camera, so that it can be opened again at once.
struct StreamThread {
    handle: JoinHandle<()>,
    /// Disconnects when the thread ends.
    ended: mpsc::Receiver<()>,
}

impl StreamThread {
    fn spawn(work: impl FnOnce() + Send + 'static) -> Self {
        let (running, ended) = mpsc::channel();
        let handle = thread::spawn(move || {
            let _running = running;
            work();
        });
        Self { handle, ended }
    }

    /// nokhwa waits for a first frame in `poll`, with no timeout. Only a signal ends that.
    fn interrupt(&self) {
        extern "C" fn do_nothing(_: c_int) {}
        let action = SigAction::new(
            SigHandler::Handler(do_nothing),
            SaFlags::SA_RESTART,
            SigSet::empty(),
        );
        // SAFETY: the handler touches nothing, the signal is otherwise ignored, and the thread's id
        // stays valid while its handle lives.
        unsafe {
            if sigaction(Signal::SIGURG, &action).is_ok() {
                pthread_kill(self.handle.as_pthread_t(), Signal::SIGURG as c_int);
            }
        }
    }
}

impl Drop for StreamThread {
    /// Gives up after 2 s, as a wedged driver can hold a thread for ever.
    fn drop(&mut self) {
        for _ in 0..10 {
            match self.ended.recv_timeout(Duration::from_millis(200)) {
                Err(RecvTimeoutError::Timeout) => self.interrupt(),
                _ => return,
            }
        }
        tracing::warn!("the camera's driver has not let go");
    }
}
