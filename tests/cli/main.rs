//! The built program, run as its users run it.

mod booth;
mod devices;
mod papers;
mod photos;
mod program;
mod recognition;
mod records;
mod service;
mod support;
