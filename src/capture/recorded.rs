//! A capture's recording as files, and judging it again.
//!
//! They are `recording.json`, the rig file, `serial.log` and the frames as PNGs.

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use image::RgbImage;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::destination::{NamedFiles, png};
use super::error::NotARecording;
use super::sweep::Report;
use super::{Capture, CaptureError, Destination, Halt, LightChoice, Order, Plan, Setup, Sweep};
use crate::acquisition::{Acquisition, Answer, Capabilities, Recording};
use crate::rig::RigFile;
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

impl Index {
    fn is_picked(&self, number: usize) -> bool {
        let picks =
            |answer: &Answer| matches!(answer, Answer::Shot { frame, .. } if *frame == number);
        self.answers.iter().any(picks)
    }
}

/// A recording that is yet to be kept.
pub struct Recorded {
    index: Index,
    recording: Recording,
}

type Captured = Result<(Sweep, Capture), Halt>;

impl Recorded {
    /// As [`Sweep::capture`]. Whatever comes of that, it is recorded.
    pub async fn capture(
        acquisition: &mut Acquisition,
        setup: &Arc<Setup>,
        plan: Plan,
        report: Report<'_>,
    ) -> (Captured, Self) {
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
        (captured, Self { index, recording })
    }

    /// Blocks. A gallery is spared the frames that a replay does not read, nine in ten of them.
    pub fn keep(&self, rig: &RigFile, destination: &Destination) -> Result<(), CaptureError> {
        destination.keep(self.files(rig, matches!(destination, Destination::Folder(_))))
    }

    /// The index comes last, so a recording that has it is whole.
    fn files(&self, rig: &RigFile, every_frame: bool) -> image::ImageResult<NamedFiles> {
        let Self { index, recording } = self;
        let mut files = (recording.frames.par_iter().enumerate())
            .filter(|(number, _)| every_frame || index.is_picked(*number))
            .map(|(number, (_, pixels))| Ok((frame_name(number), png(pixels)?)))
            .collect::<image::ImageResult<NamedFiles>>()?;
        let line = |(at, is_sent, bytes): &(Duration, bool, Vec<u8>)| {
            let way = if *is_sent { '>' } else { '<' };
            format!("{:9.3} {way} {}\n", at.as_secs_f64(), bytes.escape_ascii())
        };
        let serial: String = recording.serial.iter().map(line).collect();
        let index = serde_json::to_vec_pretty(index).map_err(io::Error::other)?;
        files.push(("serial.log".into(), serial.into_bytes()));
        files.push((RIG.into(), rig.text.clone().into_bytes()));
        files.push((INDEX.into(), index));
        Ok(files)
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
        let wrong = |cause| CaptureError::NotARecording {
            folder: folder.to_owned(),
            cause,
        };
        let file = std::fs::File::open(folder.join(INDEX))
            .map_err(|cause| wrong(NotARecording::Unreadable(cause)))?;
        let index: Index = serde_json::from_reader(io::BufReader::new(file))
            .map_err(|cause| wrong(NotARecording::Malformed(cause)))?;
        if !(1..=FORMAT).contains(&index.format) {
            return Err(wrong(NotARecording::Format {
                format: index.format,
                program: index.program,
            }));
        }
        let frame = |(number, at): (usize, &Duration)| {
            let pixels = match index.is_picked(number) {
                true => picture::open(&folder.join(frame_name(number)))?.into_rgb8(),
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
            return Err(wrong(NotARecording::SizesDiffer));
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

fn frame_name(number: usize) -> String {
    format!("frame-{number:04}.png")
}
