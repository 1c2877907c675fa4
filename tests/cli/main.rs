//! The built program, run as its users run it.

mod booth;
mod calibration;
mod devices;
mod papers;
mod photos;
mod program;
mod recognition;
mod records;
mod serve;
mod support;
mod terminal;
