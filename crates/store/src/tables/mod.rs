//! The tables, one file for each, as functions over a [`Transaction`](crate::Transaction).

pub mod activity;
pub mod attachments;
pub mod cases;
pub(crate) mod keys;
pub mod parts;
pub mod persons;
pub mod queue;
pub mod scan;
pub(crate) mod snapshots;
