//! What a running booth tells its screen. The screen finds the words.

use std::path::PathBuf;
use std::sync::Arc;

use image::RgbImage;
use jiff::civil::Date;
use tokio::sync::mpsc::UnboundedSender;

use super::commands::NameSearch;
use super::jobs::{Done, JobError, JobProgress};
use super::live_recognizer::Sighting;
use crate::acquisition::DeviceError;
use crate::capture::{Capture, CaptureError, Halt, Progress};
use office::cautions::Caution;
use office::directory::Page;
use office::enroll::Verdict;
use office::people::{self, Person};
use office::queue::Ticket;
use office::report::BoothReport;
use store::tables::scan::Cursor;
use store::{Attestation, Case, CaseNumber, Details, Lighting, PersonId, Standing, Wording};

pub enum Event {
    Devices(Result<(), DeviceError>),
    /// Whether the steady light is on.
    Lit(bool),
    Sighted(Box<Sighting>),
    Progress(Progress),
    Captured(Result<Box<Capture>, Halt>),
    /// The recording's folder.
    Recorded(Result<PathBuf, CaptureError>),

    /// Whenever it changes, which includes any booth's change to the records.
    Gallery(GalleryStatus),
    LookedUp(PersonId, Option<Box<OnFile>>),
    Found(NameSearch, Page),
    History(PersonId, Vec<HistoryEntry>),
    Cases(Vec<Case>),
    /// The applicant's face, and the one on file.
    CaseOpened(CaseNumber, Box<[CaseFace; 2]>),
    Report(Date, Vec<BoothReport>),
    /// In place of the answer to a command that has no error of its own.
    Failed(office::Error),
    CannotEnroll(office::Error),
    /// The capture is kept, and the save will be tried again.
    SaveWaiting,
    Decided(Result<Verdict, office::Error>),
    Working(JobProgress),
    Finished(Result<Done, JobError>),

    Office(Office),
    /// `None` if no one is waiting.
    Called(Option<Ticket>),
    /// The called applicant's lease ran out, and another booth may have them.
    CallLapsed(PersonId),
}

#[derive(Clone)]
pub enum GalleryStatus {
    Opening,
    /// Templates from another version of the matcher are being made again.
    Rebuilding {
        done: usize,
        total: usize,
    },
    Ready(GallerySummary),
    /// It has neither answered nor failed.
    Stalled,
    Failed(Arc<office::Error>),
}

impl GalleryStatus {
    pub fn is_in_trouble(&self) -> bool {
        matches!(self, Self::Stalled | Self::Failed(_))
    }
}

#[derive(Clone, PartialEq)]
pub struct GallerySummary {
    pub cursor: Cursor,
    pub enrolled: usize,
    /// Those who cannot be recognized, because their records are damaged.
    pub damaged: Vec<PersonId>,
}

/// What the office has set, and what it has in hand.
#[derive(Clone, PartialEq)]
pub struct Office {
    pub is_practice: bool,
    /// Never empty.
    pub wordings: Vec<Wording>,
    /// Applicants in the queue whom this booth may call.
    pub waiting: usize,
    pub open_cases: usize,
    pub cautions: Vec<Caution>,
}

impl Default for Office {
    fn default() -> Self {
        Self {
            is_practice: false,
            wordings: vec![Wording::default()],
            waiting: 0,
            open_cases: 0,
            cautions: Vec::new(),
        }
    }
}

pub struct OnFile {
    pub person: Person,
    /// What they last said of the lights.
    pub lighting: Option<Lighting>,
    pub portrait: Option<Arc<RgbImage>>,
}

pub struct HistoryEntry {
    pub enrollment: people::HistoryEntry,
    pub portrait: Option<Arc<RgbImage>>,
}

pub struct CaseFace {
    pub details: Option<Details>,
    /// What became of this capture.
    pub state: Option<Standing>,
    /// The ruling by which it was refused or withdrawn.
    pub ruling: Option<(CaseNumber, Option<Attestation>)>,
    pub portrait: Option<Arc<RgbImage>>,
}

/// The tasks' end of the channel to the screen.
#[derive(Clone)]
pub struct Events(pub UnboundedSender<Event>);

impl Events {
    /// With the screen gone there is no one to tell, and the commands end too.
    pub fn send(&self, event: Event) {
        let _ = self.0.send(event);
    }
}
