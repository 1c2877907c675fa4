//! The booth's screens. Each takes its state from events, and turns keys into commands.

pub mod form;
pub mod gallery;
pub mod help;
pub mod visit;
pub mod watch;
