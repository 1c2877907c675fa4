//! The enrolled people: encrypted records, the stores that hold them, and the audit trail.
//!
//! A [`Gallery`] is one booth's handle on a SQLite file or a PostgreSQL database. Every write takes
//! the store's one write lock, and every change to a person appends to the audit trail, so the
//! trail's numbering orders all changes. That number is the [`Cursor`] by which booths, duplicate
//! searches and backups catch up.
//!
//! The gallery only stores: `enrollment` holds the rules. Calls block, for a bounded time.
//! `docs/gallery-format.md` describes the stored format.

// What is stored.
mod case;
mod consent;
mod pictures;
mod record;
mod span;
mod text;

// Reaching it.
mod account;
mod address;
mod dossier;
mod dossier_rows;
mod error;
mod header;
mod key;
mod key_file;
mod parts;
mod scan;
mod schema;
mod session;
mod store;
mod transaction;

// What is done with it.
mod activity;
mod audit;
mod backup;
mod erase;
mod history;
mod listing;
mod office;
mod queue;
mod read;
mod rekey;
mod retention;
mod review;
mod ruling;
mod save;
mod templates;
#[cfg(test)]
pub mod tests;

pub use activity::{BoothReport, VisitTally};
pub use address::Address;
pub use audit::entries::{AuditFilter, Entry, Event};
pub use backup::{BackedUp, IfDamaged};
pub use case::{Case, CaseKind, CaseNumber, CaseState, Suspicion};
pub use consent::{Consent, Wording};
pub use error::GalleryError;
pub use history::Enrollment;
pub use listing::{Directory, Listing, Page};
pub use office::Caution;
pub use queue::{Claim, Outcome, Ticket, TicketState};
pub use record::{CaptureKind, Details, Person, Record, Standing, Waiver};
pub use review::{CaseFile, Side};
pub use ruling::{Closing, Proceedings, Ruling};
pub use save::{IfEnrolled, Receipt, Saved};
pub use scan::Cursor;
pub use session::Gallery;
pub use span::Span;
pub use templates::{Change, Stored, TemplateSource};
pub use text::{ConsentWords, Language, Name, PersonId, Query, Reason, TextError};
use vision::matching::LitPicture;
pub use vision::matching::StoredTemplate as Model;
use vision::portrait::Portrait;

type Result<T, E = GalleryError> = std::result::Result<T, E>;
