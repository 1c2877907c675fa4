//! The audit trail: adding to it, reading it, and checking it.

mod chain;
mod entries;
mod verify;

pub use chain::{Action, log, log_about};
pub(crate) use chain::{REASON, REVISING, SignedEntry, append, append_new, latest_change, range};
pub use entries::{
    Count, Entry, Filter, about, after, after_queuing, counts, creator, last_erasure, read, within,
};
pub(crate) use verify::fault;
pub use verify::{Checked, verify};
