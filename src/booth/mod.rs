//! The running booth: its tasks, with typed commands in and typed events out.
//!
//! | Task | Job |
//! |---|---|
//! | `device_task` | Owns the dome and the camera: watches the seat, captures, reconnects |
//! | `gallery_monitor` | Keeps the index current, and reports within a second if the gallery stalls |
//! | `gallery_task` | Reads and changes records on command, each piece of work on its own thread |
//! | `office_task` | Holds the applicant called from the queue, and records each visit |
//!
//! The terminal UI drives them through a [`Booth`]. The plain commands call `capture` and
//! `enrollment` directly, and [`look`] or [`verify`] for one decision from the camera.

mod commands;
mod device_task;
mod events;
mod face_tracker;
mod gallery_monitor;
mod gallery_task;
mod jobs;
mod live_recognizer;
mod office_task;
mod one_decision;
mod running;
mod seat;
#[cfg(test)]
mod tests;

pub use commands::{
    Command, DomeCommand, GalleryCommand, NameSearch, OfficeCommand, Options, Recordings,
};
pub use events::{CaseFace, Event, GalleryStatus, HistoryEntry, Office, OnFile};
pub use jobs::{Done, Job, JobError, JobProgress};
pub use live_recognizer::{Mode, Sighting};
pub use one_decision::{Lighting, look, verify};
pub use running::Booth;
