//! All that passes between a running booth and its screen.

use std::path::PathBuf;
use std::sync::Arc;

use image::RgbImage;

use super::live_recognizer::{Mode, Sighting};
use crate::acquisition::DeviceError;
use crate::capture::Capture;
use crate::capture::checks::Step;
use crate::capture::{Halt, Progress};
use crate::enrollment::ImportStep;
use crate::enrollment::{EnrollRequest, Verdict};
use crate::gallery::{Person, PersonId};

pub enum Command {
    Dome(DomeCommand),
    Records(RecordsCommand),
}

/// Each cancels whatever the dome was doing.
#[derive(Clone, Debug, PartialEq)]
pub enum DomeCommand {
    /// Watch the seat, by the room's light or under the steady frontal one.
    Watch {
        mode: Mode,
        lit: bool,
    },
    Capture {
        no_flash: bool,
        insist: bool,
    },
    /// One frame of the last capture.
    Retake(Step),
    /// Go on after the stop button.
    Resume,
}

pub enum RecordsCommand {
    LookUp(PersonId),
    Save(Box<EnrollRequest>),
    Search(String),
    Erase(PersonId),
    ExportPortrait(PersonId, PathBuf),
    Import(PathBuf),
    Backup(PathBuf),
    CheckAudit,
    /// Stop an import, or give up a save that is waiting for the server.
    Abandon,
}

pub enum Event {
    Devices(Result<(), DeviceError>),
    /// Whether the steady light is on.
    Lit(bool),
    /// With the records of the first few candidates.
    Sighted(Sighting, Vec<Person>),
    Progress(Progress),
    Captured(Result<Box<Capture>, Halt>),

    /// How many are enrolled, whenever anything changes; or why that is not known.
    Gallery(Result<usize, String>),
    LookedUp(PersonId, Option<OnFile>),
    /// The capture is kept, and the save will be tried again.
    Waiting,
    Decided(Result<Verdict, String>),
    Found {
        query: String,
        people: Vec<Person>,
        total: usize,
    },
    Importing(ImportStep),
    /// How an erasure, an export, an import, a backup or an audit check ended.
    Finished(Result<String, String>),
    /// A look-up or a search failed.
    Unreadable(String),
}

#[derive(Clone)]
pub struct OnFile {
    pub person: Person,
    pub portrait: Option<Arc<RgbImage>>,
}
