//! The terminal UI: state from events, keys to commands, a file for each panel.
//!
//! The screens do no I/O. They turn keys into the booth's commands and draw what its events have
//! said, so no device or server can freeze them.

mod app;
pub mod calibration;
mod console;
mod keyboard;
mod license;
mod screens;
mod shared;
mod sim_controls;
mod terminal;
#[cfg(test)]
mod tests;
mod widgets;

pub use console::run;
pub use sim_controls::{Cast, SimControls};
pub use terminal::Terminal;
