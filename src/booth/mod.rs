//! The running booth: a device task and a gallery task, with commands in and events out.
//!
//! The terminal UI drives captures and enrollments through a [`Booth`]. The plain commands call
//! `capture` and `enrollment` directly.

mod device_task;
#[cfg(test)]
mod endurance;
mod face_tracker;
mod gallery_task;
mod live_recognizer;
mod look;
mod messages;
mod running;
mod seat;

pub use live_recognizer::{Mode, Sighting};
pub use look::{Lighting, look};
pub use messages::{Command, DomeCommand, Event, OnFile, RecordsCommand};
pub use running::Booth;
