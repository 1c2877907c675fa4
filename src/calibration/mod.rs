//! The technician's flows: calibrating a rig, and finding its faults.
//!
//! Both look at one target, a mirror ball against a gray card, and neither keeps a picture.

mod advice;
mod backdrop;
mod ball;
mod card;
mod diagnosis;
mod doctor;
mod exposure;
mod framing;
mod glint;
mod optics;
mod photos;
mod response;
mod statistics;
mod step;
mod support_report;
mod survey;
mod task;
#[cfg(test)]
mod tests;
mod timing;
mod wiring;

pub use ball::Circle;
pub use diagnosis::{CalibrationError, Diagnosis, FaultKind};
pub use doctor::Checkup;
pub use photos::directions_in;
pub use step::{CalibrationStep, Measurement};
pub use support_report::SupportReport;
pub use task::{CalibrationCommand, CalibrationEvent, CalibrationTask};
