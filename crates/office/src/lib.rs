//! The office: what may be done with people's records, and doing it.
//!
//! [`rules`] are plain functions over typed records, with no database. Each other module is one kind
//! of work: it loads what a rule needs, calls it, and writes the effect and its audit entry in one
//! transaction. Every front end calls these, and has no rule of its own. Calls block.

pub mod amend;
mod answer;
pub mod attachments;
pub mod cases;
pub mod cautions;
mod clock;
pub mod directory;
pub mod duplicates;
pub mod enroll;
pub mod erase;
pub mod error;
pub mod export;
mod face_index;
pub mod impostors;
pub mod logins;
pub mod looks;
pub mod model;
pub mod people;
mod pictures;
pub mod portrait;
pub mod purge;
mod query;
pub mod queue;
pub mod report;
mod request;
pub mod restore;
mod retry;
pub mod review;
pub mod rules;
pub mod settings;
mod shared_index;
pub mod templates;
mod transact;
mod visit;

pub use answer::{Announcement, Answer, Feed, announcements};
pub use clock::confirm_clock;
pub use error::Error;
pub use face_index::{DUPLICATE_STRICTNESS, FaceIndex, Rebuilding};
pub use query::Query;
pub use request::{Applicant, Discard, FailedCheck, NewCapture, Override, Request};
pub use retry::RetryPolicy;
pub use shared_index::SharedIndex;
pub use store::tables::queue::Outcome;
pub use visit::Visit;

pub type Result<T, E = Error> = std::result::Result<T, E>;
