//! What a store must do, and the values that pass to and from it.

use jiff::Timestamp;

use crate::gallery::Result;
use crate::gallery::text::PersonId;

/// A connection. Dropping it rolls back whatever is not committed.
pub trait Store: Send {
    /// Starts a transaction that sees one state of the gallery.
    fn begin_reading(&mut self) -> Result<()>;

    /// Starts a transaction that holds the gallery's one write lock.
    fn begin_writing(&mut self) -> Result<()>;

    /// Waits for the turn to save, or gives it up. The turn is no lock, and holds up only others who
    /// wait for it.
    fn set_turn(&mut self, wanted: bool) -> Result<()>;

    /// Runs one statement. Its parameters must first appear in order: `$1`, `$2` and so on.
    fn query(&mut self, sql: &str, parameters: Vec<Value>) -> Result<Vec<Row>>;

    /// Runs a statement that gives nothing. It may be sent, and fail, with the next call.
    fn execute(&mut self, sql: &str, parameters: Vec<Value>) -> Result<()>;

    /// Runs statements that take and give nothing.
    fn script(&mut self, sql: &str) -> Result<()>;

    /// Refuses what is plainly something other than a gallery.
    fn condition(&mut self) -> Result<Condition>;

    /// Makes the table of keys, then runs a script that makes more tables and may take long.
    fn add_tables(&mut self, script: &str) -> Result<()>;

    /// The one clock that all users of the store share.
    fn clock(&mut self) -> Result<Timestamp>;

    /// Notes that the keys in these slots were overwritten, and their old values must be wiped.
    fn mark_for_wipe(&mut self, first: i64, last: i64) -> Result<()>;

    fn is_wipe_pending(&mut self) -> Result<bool>;

    /// Removes marked keys from the store's own files, outside any transaction.
    fn wipe(&mut self) -> Result<()>;

    /// Whether the server has hung up, or the file has been moved or deleted.
    fn is_closed(&self) -> bool;
}

#[derive(Clone, Copy, PartialEq)]
pub enum Condition {
    /// No gallery is there yet.
    Empty,
    Sound,
    /// The store's own structure is damaged. It may be read, but writing would spread the harm.
    Unsound,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Null,
    Integer(i64),
    Text(String),
    Bytes(Vec<u8>),
}

/// A statement's parameters.
macro_rules! values_of {
    ($($value:expr),* $(,)?) => { vec![$($value.into()),*] };
}
pub(in crate::gallery) use values_of as values;

/// A row's values, taken from left to right. One that is missing or of another type reads as zero
/// or empty, so that damage shows where a seal or a signature is checked, and stops no other row.
#[derive(Clone)]
pub struct Row(std::vec::IntoIter<Value>);

impl Row {
    pub(super) fn new(values: Vec<Value>) -> Self {
        Self(values.into_iter())
    }

    pub fn integer(&mut self) -> i64 {
        match self.0.next() {
            Some(Value::Integer(integer)) => integer,
            _ => 0,
        }
    }

    pub fn text(&mut self) -> String {
        match self.0.next() {
            Some(Value::Text(text)) => text,
            _ => String::new(),
        }
    }

    #[cfg(test)]
    pub fn into_values(self) -> Vec<Value> {
        self.0.collect()
    }

    pub fn id(&mut self) -> PersonId {
        PersonId(self.text())
    }

    pub fn bytes(&mut self) -> Vec<u8> {
        match self.0.next() {
            Some(Value::Bytes(bytes)) => bytes,
            _ => Vec::new(),
        }
    }
}

impl From<i64> for Value {
    fn from(integer: i64) -> Self {
        Self::Integer(integer)
    }
}

impl From<u32> for Value {
    fn from(integer: u32) -> Self {
        Self::Integer(integer.into())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<&String> for Value {
    fn from(text: &String) -> Self {
        text.as_str().into()
    }
}

impl From<&PersonId> for Value {
    fn from(id: &PersonId) -> Self {
        id.as_str().into()
    }
}

/// Of fixed width, so that times sort as text.
impl From<Timestamp> for Value {
    fn from(time: Timestamp) -> Self {
        Self::Text(format!("{time:.3}"))
    }
}

impl From<Vec<u8>> for Value {
    fn from(bytes: Vec<u8>) -> Self {
        Self::Bytes(bytes)
    }
}
