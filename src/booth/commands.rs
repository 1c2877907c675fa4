//! What a screen can ask of a running booth.

use std::path::PathBuf;

use jiff::civil::Date;

use super::jobs::Job;
use super::live_recognizer::Mode;
use crate::capture::{LightChoice, Step};
use crate::rig::RigFile;
use crate::submission::Submission;
use office::Applicant;
use office::Outcome;
use office::report::VisitTally;
use store::{CaseNumber, PersonId};

/// What is fixed when the booth starts.
#[derive(Clone, Default)]
pub struct Options {
    /// There is a camera and no light board.
    pub no_dome: bool,
    pub record: Option<Recordings>,
}

/// How to keep the captures of sitters who agree to it.
#[derive(Clone)]
pub struct Recordings {
    /// Gets a folder for each. With none, they go into the gallery.
    pub folder: Option<PathBuf>,
    pub rig: RigFile,
}

pub enum Command {
    Dome(DomeCommand),
    Gallery(GalleryCommand),
    Office(OfficeCommand),
}

/// Each cancels whatever the dome was doing.
#[derive(Clone, Debug, PartialEq)]
pub enum DomeCommand {
    /// Watch the seat, by the ambient light or under the steady frontal one.
    Watch { mode: Mode, lit: bool },
    Capture {
        lights: LightChoice,
        insist: bool,
        /// The sitter's id, if they agreed to a recording.
        record: Option<PersonId>,
    },
    /// One frame of the last capture.
    Retake(Step),
    /// Go on after the stop button.
    Resume,
}

pub enum GalleryCommand {
    LookUp(PersonId),
    /// Takes the place of any search that has not begun.
    Search(NameSearch),
    History(PersonId),
    ListCases,
    OpenCase(CaseNumber),
    Report(Date),
    /// Asks, before any capture, whether the gallery would take this applicant at all.
    Screen(Applicant),
    Save(Box<Submission>),
    Start(Job),
    /// Stop a job that can be stopped, or give up a save that is waiting for the gallery.
    Abandon,
}

#[derive(Clone, Default, PartialEq)]
pub struct NameSearch {
    pub words: String,
    pub offset: usize,
    pub limit: usize,
}

/// Those about the called applicant do nothing if no one was called.
pub enum OfficeCommand {
    CallNext,
    /// Give the called applicant back to the queue.
    PutBack,
    Finish(Outcome),
    /// Count a visit in the day's report.
    Record(VisitTally),
}

impl From<DomeCommand> for Command {
    fn from(command: DomeCommand) -> Self {
        Self::Dome(command)
    }
}

impl From<GalleryCommand> for Command {
    fn from(command: GalleryCommand) -> Self {
        Self::Gallery(command)
    }
}

impl From<OfficeCommand> for Command {
    fn from(command: OfficeCommand) -> Self {
        Self::Office(command)
    }
}
