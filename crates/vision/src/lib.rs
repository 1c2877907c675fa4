//! From pixels to scores: pictures, networks, faces, shape, matching and the portrait.
//!
//! Nothing here uses a database, a device or a clock.

#![deny(unsafe_code)]

mod direction;
pub mod face;
pub mod generated;
pub mod liveness;
pub mod matching;
pub mod network;
pub mod picture;
pub mod portrait;
pub mod shape;
mod simd;
pub mod yale_b;

pub use direction::Direction;
