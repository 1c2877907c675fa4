//! The technician's flows: calibrating a rig, and finding its faults.
//!
//! Both look at one target, a mirror ball against a gray card, and neither keeps a picture.

mod advice;
mod ball;
mod card;
mod doctor;
mod exposure;
mod finding;
mod glint;
mod optics;
mod photographs;
mod response;
mod step;
mod survey;
#[cfg(test)]
mod tests;
mod timing;
mod wiring;

pub use ball::Circle;
pub use doctor::{Checkup, support_report};
pub use finding::{CalibrationError, Finding, Kind};
pub use photographs::directions_in;
pub use step::{Measurement, Step};
