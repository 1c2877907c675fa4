//! What a database must do.

use jiff::Timestamp;

use super::row::{Row, Value};
use crate::Result;

/// Dropping it rolls back whatever is not committed.
pub trait Connection: Send {
    /// Starts a transaction that sees one state of the gallery.
    fn begin_reading(&mut self) -> Result<()>;

    /// Starts a transaction that holds the gallery's one write lock.
    fn begin_writing(&mut self) -> Result<()>;

    /// Takes or gives up a lock that holds up only others who ask for it.
    fn set_retry_lock(&mut self, wanted: bool) -> Result<()>;

    /// Runs one statement. Its parameters must first appear in order: `$1`, `$2` and so on.
    fn query(&mut self, sql: &str, parameters: Vec<Value>) -> Result<Vec<Row>>;

    /// Runs a statement that gives nothing. It may be sent, and fail, with the next call.
    fn execute(&mut self, sql: &str, parameters: Vec<Value>) -> Result<()>;

    /// Runs statements that take and give nothing.
    fn script(&mut self, sql: &str) -> Result<()>;

    /// Runs whichever script is this database's, with no deadline.
    fn change_schema(&mut self, sqlite: &str, postgres: &str) -> Result<()>;

    /// Drops the prepared statements, which a change of schema may have outdated.
    fn forget_statements(&mut self) {}

    /// Refuses what is plainly something other than a gallery.
    fn condition(&mut self) -> Result<Condition>;

    /// The one clock that all users of the database share.
    fn clock(&mut self) -> Result<Timestamp>;

    /// Notes in `wipes` that the keys in these slots were overwritten, if old values may linger.
    fn mark_for_wipe(&mut self, first: i64, last: i64) -> Result<()>;

    /// Removes marked keys from the database's own files, outside any transaction.
    fn wipe(&mut self) -> Result<()>;

    /// Whether the server has hung up, or the file has been moved or deleted.
    fn is_closed(&self) -> bool;
}

#[derive(Clone, Copy, PartialEq)]
pub enum Condition {
    /// No gallery is there yet.
    Empty,
    Sound,
    /// The database's own structure is damaged. It may be read, but writing would spread the harm.
    Unsound,
}
