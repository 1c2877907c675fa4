//! One module a command.

pub mod bench;
pub mod bench_records;
pub mod booth;
pub mod calibrate;
pub mod demo;
pub mod design;
pub mod devices;
pub mod doctor;
pub mod enroll;
pub mod eval;
pub mod firmware;
pub mod gallery;
pub mod identify;
pub mod inspect;
pub mod light;
mod live_search;
pub mod liveness;
pub mod liveness_eval;
pub mod manual;
pub mod models;
pub mod queue;
pub mod replay;
pub mod report;
pub mod review;
pub mod rig;
pub mod tables;
pub mod verify;
