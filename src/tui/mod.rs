//! The terminal UI: state from events, and keys to commands.
//!
//! The booth's screens do no I/O. They turn keys into the booth's commands and draw what its events
//! have said, so no device or server can freeze them. `console` alone joins them to the terminal
//! and to the booth.

mod app;
pub mod calibration;
mod console;
mod keyboard;
mod license_barcode;
mod screens;
mod sim_controls;
mod state;
mod terminal;
#[cfg(test)]
mod tests;
mod widgets;
mod words;

pub use console::run;
pub use sim_controls::{Cast, SimControls};
pub use terminal::Terminal;
