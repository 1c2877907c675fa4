//! A capture's recording on disk, and judging it again.
//!
//! The folder holds `recording.json`, the rig file, `serial.log` and each frame as a PNG. Only its
//! owner can read them.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use image::RgbImage;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::sweep::Report;
use super::sweep_folder::{claim, unwritable};
use super::{Capture, CaptureError, Halt, LightChoice, Order, Plan, Setup, Sweep};
use crate::acquisition::{Acquisition, Answer, Capabilities, Recording};
use crate::rig::RigFile;
use crate::runtime::off_runtime;
use store::atomic_file;
use vision::picture;

/// Format 1 had `no_flash` for `lights`, and lit in the rig file's order.
const FORMAT: u32 = 2;
const INDEX: &str = "recording.json";
const RIG: &str = "rig.toml";

#[derive(Serialize, Deserialize)]
struct Index {
    format: u32,
    program: String,
    #[serde(default, skip_serializing)]
    no_flash: bool,
    #[serde(default)]
    lights: LightChoice,
    /// What the order of the lights was drawn from.
    #[serde(default)]
    seed: Option<u64>,
    insist: bool,
    models: Models,
    capabilities: Capabilities,
    /// When each frame arrived.
    frames: Vec<Duration>,
    answers: Vec<Answer>,
    /// What broke the capture off, if a device did.
    fault: Option<String>,
}

/// Which networks judged the capture.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Models {
    pub detector: bool,
    pub embedding: bool,
}

/// A folder that is ready for one recording. Claim it before any light fires.
pub struct RecordingFolder {
    path: PathBuf,
    rig: RigFile,
}

type Captured = Result<(Sweep, Capture), Halt>;

impl RecordingFolder {
    pub fn claim(folder: &Path, rig: &RigFile) -> Result<Self, CaptureError> {
        claim(folder)?;
        Ok(Self {
            path: folder.to_owned(),
            rig: rig.clone(),
        })
    }

    /// As [`Sweep::capture`]. Whatever comes of that, it is written, unless this is cancelled first.
    pub async fn capture(
        self,
        acquisition: &mut Acquisition,
        setup: &Arc<Setup>,
        plan: Plan,
        report: Report<'_>,
    ) -> (Captured, Result<(), CaptureError>) {
        let recorder = acquisition.record();
        let seed = plan.order.seed();
        let plan = Plan {
            order: seed.map_or(Order::Listed, Order::Seeded),
            // A replay has no earlier frames to have followed the face in.
            face: None,
            ..plan
        };
        let captured = Sweep::capture(acquisition, setup, plan, report).await;
        let recording = recorder.finish();
        let index = Index {
            format: FORMAT,
            program: env!("CARGO_PKG_VERSION").into(),
            no_flash: false,
            lights: plan.lights,
            seed,
            insist: plan.insist,
            models: Models {
                detector: setup.matcher.finder().has_detector(),
                embedding: setup.matcher.has_embedding(),
            },
            capabilities: recording.capabilities.clone(),
            frames: recording.frames.iter().map(|(at, _)| *at).collect(),
            answers: recording.answers.clone(),
            fault: match &captured {
                Err(Halt::Device(fault)) => Some(fault.to_string()),
                _ => None,
            },
        };
        let written = off_runtime(move || {
            self.write(&index, &recording)
                .map_err(unwritable(&self.path))
        });
        (captured, written.await)
    }

    /// The index comes last, so a folder that has it is whole.
    fn write(&self, index: &Index, recording: &Recording) -> io::Result<()> {
        let frames = recording.frames.par_iter().enumerate();
        frames.try_for_each(|(number, (_, pixels))| {
            let mut png = io::Cursor::new(Vec::new());
            pixels
                .write_to(&mut png, image::ImageFormat::Png)
                .map_err(io::Error::other)?;
            atomic_file::write(&frame_path(&self.path, number), png.get_ref())
        })?;
        let line = |(at, is_sent, bytes): &(Duration, bool, Vec<u8>)| {
            let way = if *is_sent { '>' } else { '<' };
            format!("{:9.3} {way} {}\n", at.as_secs_f64(), bytes.escape_ascii())
        };
        let serial: String = recording.serial.iter().map(line).collect();
        atomic_file::write(&self.path.join("serial.log"), serial.as_bytes())?;
        atomic_file::write(&self.path.join(RIG), self.rig.text.as_bytes())?;
        atomic_file::write(&self.path.join(INDEX), &serde_json::to_vec_pretty(index)?)
    }
}

/// A recording, read back.
pub struct Replay {
    pub rig: RigFile,
    pub models: Models,
    pub plan: Plan,
    /// What broke the recorded capture off, if a device did.
    pub fault: Option<String>,
    recording: Recording,
}

impl Replay {
    pub fn read(folder: &Path) -> Result<Self, CaptureError> {
        let wrong = |cause: String| CaptureError::NotARecording {
            folder: folder.to_owned(),
            cause,
        };
        let file = std::fs::File::open(folder.join(INDEX))
            .map_err(|cause| wrong(format!("{INDEX}: {cause}")))?;
        let index: Index = serde_json::from_reader(io::BufReader::new(file))
            .map_err(|cause| wrong(format!("{INDEX}: {cause}")))?;
        if !(1..=FORMAT).contains(&index.format) {
            return Err(wrong(format!(
                "it has format {}, from ninelight {}",
                index.format, index.program
            )));
        }
        let is_picked = |number| {
            (index.answers.iter())
                .any(|answer| matches!(answer, Answer::Shot { frame, .. } if *frame == number))
        };
        let frame = |(number, at): (usize, &Duration)| {
            let pixels = match is_picked(number) {
                true => picture::open(&frame_path(folder, number))?.into_rgb8(),
                false => RgbImage::default(),
            };
            Ok((*at, Arc::new(pixels)))
        };
        let frames = index
            .frames
            .iter()
            .enumerate()
            .map(frame)
            .collect::<Result<Vec<_>, CaptureError>>()?;
        let mut sizes = frames
            .iter()
            .map(|(_, pixels)| pixels.dimensions())
            .filter(|size| size.0 > 0);
        if sizes
            .next()
            .is_some_and(|first| sizes.any(|size| size != first))
        {
            return Err(wrong("its frames differ in size".into()));
        }
        Ok(Self {
            rig: RigFile::read(&folder.join(RIG))?,
            models: index.models,
            plan: Plan {
                lights: if index.no_flash {
                    LightChoice::Steady
                } else {
                    index.lights
                },
                order: index.seed.map_or(Order::Listed, Order::Seeded),
                insist: index.insist,
                face: None,
            },
            fault: index.fault,
            recording: Recording {
                capabilities: index.capabilities,
                answers: index.answers,
                frames,
                serial: Vec::new(),
            },
        })
    }

    /// Runs the capture again, with the recording in place of the devices.
    pub async fn run(self, setup: &Arc<Setup>, report: Report<'_>) -> Captured {
        let mut acquisition = Acquisition::replaying(self.recording, &setup.rig);
        Sweep::capture(&mut acquisition, setup, self.plan, report).await
    }
}

fn frame_path(folder: &Path, number: usize) -> PathBuf {
    folder.join(format!("frame-{number:04}.png"))
}
