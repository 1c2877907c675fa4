//! The booth's screens. Each takes its state from events, and turns keys into commands.

pub mod cases;
pub mod form;
pub mod gallery;
pub mod help;
pub mod history;
pub mod job;
pub mod quit;
pub mod report;
pub mod screen;
pub mod visit;
pub mod watch;
