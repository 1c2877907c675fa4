//! The rules, as plain functions over typed records. None reads a database or a clock.

pub mod access;
pub mod admission;
pub mod card;
pub mod retention;
pub mod ruling;
pub mod standing;
