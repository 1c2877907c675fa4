//! The enrolled people: encrypted records, the stores that hold them, and the audit trail.
//!
//! A [`Gallery`] is one booth's handle on a SQLite file or a PostgreSQL database. Every write takes
//! the store's one write lock and appends to the audit trail, so the trail's numbering orders all
//! changes. That number is the [`Cursor`] by which booths, duplicate searches and backups catch up.
//!
//! Calls block, for a bounded time. `docs/records.md` describes the stored format.

mod address;
mod audit;
mod backup;
mod erase;
mod error;
mod export;
mod key;
mod pictures;
mod read;
mod record;
mod save;
mod sealed;
mod session;
mod store;
#[cfg(test)]
pub mod tests;
mod text;

pub use address::Address;
pub use audit::{Action, Entry, Event};
pub use error::GalleryError;
pub use pictures::{LitPicture, Portrait};
pub use read::{Change, Cursor};
pub use record::{Capture, Details, Model, Person, Record, Versioned};
pub use save::{IfEnrolled, Saved};
pub use session::Gallery;
pub use text::{Name, PersonId, Query, Reason, TextError};

type Result<T, E = GalleryError> = std::result::Result<T, E>;
