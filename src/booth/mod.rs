//! The running booth: a device task and a gallery task, with commands in and events out.
//!
//! The terminal UI drives captures and enrollments through a [`Booth`]. The plain commands call
//! `capture` and `enrollment` directly.

mod device_task;
mod face_tracker;
mod gallery_task;
mod messages;
mod running;

pub use face_tracker::{Mode, Sighting, look};
pub use messages::{Command, DomeCommand, Event, OnFile, RecordsCommand};
pub use running::Booth;
