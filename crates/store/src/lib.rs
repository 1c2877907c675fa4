//! Sealed rows, the audit chain, backups and migrations, on SQLite and PostgreSQL.
//!
//! A [`Gallery`] is one program's handle on a file or a database, and runs each [`Transaction`].
//! The functions in [`tables`] read and write typed rows within one. No rule of the office is here.
//!
//! Every write takes the one write lock, and every change to a person appends to the audit trail, so
//! the trail's numbering orders all changes. Calls block, for a bounded time.
//! `docs/gallery-format.md` describes the stored bytes.

mod account;
mod address;
pub mod atomic_file;
pub mod audit;
pub mod backend;
pub mod backup;
pub mod error;
mod gallery;
mod header;
mod key;
mod key_file;
mod record;
pub mod rekey;
mod schema;
mod span;
pub mod tables;
mod transaction;

pub use address::{Address, is_booth};
pub use error::Error;
pub use gallery::{Access, Gallery};
pub use key::Key;
pub use record::*;
pub use span::Span;
pub use transaction::Transaction;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A property test's runner, which tries the same cases every time.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::TestRunner {
    use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
    let config = Config {
        cases,
        failure_persistence: None,
        ..Config::default()
    };
    TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha))
}
