//! Keeping what the devices gave during a capture, and giving it again in their place.
//!
//! A recording holds every frame and all the serial traffic, for a person to read. A replay uses
//! its [`Answer`]s: the exposures that the camera kept, and the frames that were picked.

use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use image::RgbImage;
use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use super::{DeviceError, Settled, Shot};
use crate::camera::{Camera, CameraError, Frame, Pending};
use crate::dome::{Link, Received};

/// Past this many bytes of pixels, only the frames that are picked are kept.
const MOST_BYTES: usize = 1 << 30;

/// What the capture code asked of the devices and was told, in order.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    Exposure(Duration),
    /// By its place among the frames.
    Shot {
        frame: usize,
        settled: Settled,
    },
}

/// The devices' limits, which the capture code plans by.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Capabilities {
    /// How many lights may be on at once. Zero with no dome.
    pub most_lit: u16,
    pub exposures: RangeInclusive<Duration>,
}

/// Times count from the start of the recording.
pub struct Recording {
    pub capabilities: Capabilities,
    pub answers: Vec<Answer>,
    pub frames: Vec<(Duration, Arc<RgbImage>)>,
    /// True for bytes sent to the board.
    pub serial: Vec<(Duration, bool, Vec<u8>)>,
}

struct InProgress {
    started: Instant,
    recording: Recording,
}

/// Records for as long as it lives.
pub struct Recorder(Arc<Mutex<InProgress>>);

impl Recorder {
    pub fn finish(self) -> Recording {
        let recording = &mut lock(&self.0).recording;
        Recording {
            capabilities: recording.capabilities.clone(),
            answers: std::mem::take(&mut recording.answers),
            frames: std::mem::take(&mut recording.frames),
            serial: std::mem::take(&mut recording.serial),
        }
    }
}

/// Passes what it is told to the recorder, if there is one. Clones share that.
#[derive(Clone, Default)]
pub(super) struct Tap(Arc<Mutex<Weak<Mutex<InProgress>>>>);

impl Tap {
    pub fn start(&self, capabilities: Capabilities) -> Recorder {
        let recording = Recording {
            capabilities,
            answers: Vec::new(),
            frames: Vec::new(),
            serial: Vec::new(),
        };
        let recorder = Arc::new(Mutex::new(InProgress {
            started: Instant::now(),
            recording,
        }));
        *lock(&self.0) = Arc::downgrade(&recorder);
        Recorder(recorder)
    }

    pub fn frame(&self, shot: &Shot) {
        self.note(shot.arrived, |recording, at| {
            if recording.frames.len() * shot.pixels.len() < MOST_BYTES {
                recording.frames.push((at, Arc::clone(&shot.pixels)));
            }
        });
    }

    pub fn picked(&self, shot: &Shot) {
        self.note(
            shot.arrived,
            |Recording {
                 frames, answers, ..
             },
             at| {
                if !frames
                    .last()
                    .is_some_and(|(_, last)| Arc::ptr_eq(last, &shot.pixels))
                {
                    frames.push((at, Arc::clone(&shot.pixels)));
                }
                answers.push(Answer::Shot {
                    frame: frames.len() - 1,
                    settled: shot.settled,
                });
            },
        );
    }

    pub fn exposure(&self, kept: Duration) {
        self.note(Instant::now(), |recording, _| {
            recording.answers.push(Answer::Exposure(kept))
        });
    }

    pub fn around(&self, link: Box<dyn Link>) -> Box<dyn Link> {
        Box::new(TappedLink(link, self.clone()))
    }

    fn serial(&self, is_sent: bool, bytes: &[u8]) {
        self.note(Instant::now(), |recording, at| {
            recording.serial.push((at, is_sent, bytes.to_vec()))
        });
    }

    fn note(&self, time: Instant, note: impl FnOnce(&mut Recording, Duration)) {
        if let Some(recorder) = lock(&self.0).upgrade() {
            let InProgress { started, recording } = &mut *lock(&recorder);
            note(recording, time.saturating_duration_since(*started));
        }
    }
}

struct TappedLink(Box<dyn Link>, Tap);

impl Link for TappedLink {
    fn send(&mut self, bytes: &[u8]) {
        self.1.serial(true, bytes);
        self.0.send(bytes);
    }

    fn receive(&mut self) -> Received<'_> {
        Box::pin(async {
            self.0
                .receive()
                .await
                .inspect(|bytes| self.1.serial(false, bytes))
        })
    }
}

/// Gives a recording's answers in turn. When they run out, or the code asks for something else than
/// it did, the camera is as good as unplugged.
pub(super) struct Player {
    answers: VecDeque<Answer>,
    frames: Vec<(Duration, Arc<RgbImage>)>,
    started: Instant,
}

impl Player {
    pub fn new(recording: Recording) -> Self {
        Self {
            answers: recording.answers.into(),
            frames: recording.frames,
            started: Instant::now(),
        }
    }

    pub fn has_exposure_next(&self) -> bool {
        matches!(self.answers.front(), Some(Answer::Exposure(_)))
    }

    pub fn exposure(&mut self) -> Result<Duration, CameraError> {
        match self.answers.pop_front() {
            Some(Answer::Exposure(kept)) => Ok(kept),
            _ => Err(CameraError::Unplugged),
        }
    }

    pub fn shot(&mut self) -> Result<Shot, DeviceError> {
        let Some(Answer::Shot { frame, settled }) = self.answers.pop_front() else {
            return Err(CameraError::Unplugged.into());
        };
        let (at, pixels) = self.frames.get(frame).ok_or(CameraError::Unplugged)?;
        Ok(Shot {
            pixels: Arc::clone(pixels),
            arrived: self.started.checked_add(*at).unwrap_or(self.started),
            settled,
        })
    }
}

/// The camera during a replay: it has the recorded one's exposures, and sends no frames of its own.
pub(super) struct IdleCamera(pub RangeInclusive<Duration>);

impl Camera for IdleCamera {
    fn next_frame(&mut self) -> Pending<'_, Frame> {
        Box::pin(std::future::pending())
    }

    fn set_exposure(&mut self, _: Duration) -> Pending<'_, Duration> {
        Box::pin(async { Err(CameraError::Unplugged) })
    }

    fn exposure_range(&self) -> RangeInclusive<Duration> {
        self.0.clone()
    }

    fn frame_timeout(&self) -> Duration {
        Duration::from_secs(3600)
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
