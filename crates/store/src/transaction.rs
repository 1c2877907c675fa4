//! Work in progress on one consistent state of the gallery.

use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;

use crate::Result;
use crate::address::Address;
use crate::backend::{Column, Connection, TableRow, Value, values};
use crate::header::Header;
use crate::key::Key;
use crate::record::{Settings, StoredSettings};

pub struct Transaction<'a> {
    pub address: &'a Address,
    /// Whether this transaction started the gallery.
    pub is_first: bool,
    pub(crate) connection: &'a mut dyn Connection,
    /// Changes to it are stored at the commit.
    pub(crate) header: Header,
    /// Once it has been asked for.
    pub(crate) now: Option<Timestamp>,
}

impl Transaction<'_> {
    pub fn settings(&self) -> &Settings {
        &self.header.settings.office
    }

    /// Log the change too: other programs read the settings again only when the trail has grown.
    pub fn settings_mut(&mut self) -> &mut Settings {
        &mut self.stored_settings_mut().office
    }

    pub fn is_practice(&self) -> bool {
        self.header.settings.practice
    }

    /// The file whose key opens the gallery.
    pub fn key_file(&self) -> &Path {
        &self.header.office.file
    }

    /// How many entries the audit trail has.
    pub fn last_entry(&self) -> i64 {
        self.header.end.number
    }

    /// The clock that all users of the database share.
    pub fn clock(&mut self) -> Result<Timestamp> {
        self.connection.clock()
    }

    /// The date of all that this transaction writes: the clock, but never before the trail's last
    /// entry. A clock that is set back would otherwise shorten retention.
    pub fn now(&mut self) -> Result<Timestamp> {
        let now = match self.now {
            Some(now) => now,
            None => {
                let last = self.time_of(self.last_entry())?;
                self.clock()?.max(last.unwrap_or_default())
            }
        };
        Ok(*self.now.insert(now))
    }

    pub fn set_now(&mut self, now: Timestamp) {
        self.now = Some(now);
    }

    /// When an audit entry was made.
    pub fn time_of(&mut self, entry: i64) -> Result<Option<Timestamp>> {
        let sql = "SELECT time AS answer FROM audit WHERE number = $1";
        let time: Option<String> = self.answer(sql, values![entry])?;
        Ok(time.and_then(|time| time.parse().ok()))
    }

    /// Whether an overwritten key may still lie in the database's files.
    pub fn is_wipe_pending(&mut self) -> Result<bool> {
        Ok(!self
            .connection
            .query("SELECT part FROM wipes LIMIT 1", vec![])?
            .is_empty())
    }

    pub(crate) fn office_key(&self) -> &Key {
        &self.header.office.key
    }

    pub(crate) fn stored_settings_mut(&mut self) -> &mut StoredSettings {
        Arc::make_mut(&mut self.header.settings)
    }

    pub(crate) fn execute(&mut self, sql: &str, parameters: Vec<Value>) -> Result<()> {
        self.connection.execute(sql, parameters)
    }

    /// Every row, or an error if one cannot be read.
    pub(crate) fn select<T: TableRow>(
        &mut self,
        sql: &str,
        parameters: Vec<Value>,
    ) -> Result<Vec<T>> {
        let rows = self.connection.query(sql, parameters)?.into_iter();
        rows.map(|row| T::read(row).map_err(|bad| self.address.damaged(bad)))
            .collect()
    }

    /// The rows that can be read, for a caller whose signature check will miss the others.
    pub(crate) fn select_readable<T: TableRow>(
        &mut self,
        sql: &str,
        parameters: Vec<Value>,
    ) -> Result<Vec<T>> {
        let rows = self.connection.query(sql, parameters)?;
        Ok(rows.into_iter().flat_map(T::read).collect())
    }

    /// The column named `answer` of each row.
    pub(crate) fn answers<T: Column>(
        &mut self,
        sql: &str,
        parameters: Vec<Value>,
    ) -> Result<Vec<T>> {
        let rows = self.connection.query(sql, parameters)?.into_iter();
        rows.map(|mut row| row.take("answer").map_err(|bad| self.address.damaged(bad)))
            .collect()
    }

    /// The same, of a query that finds at most one row.
    pub(crate) fn answer<T: Column>(
        &mut self,
        sql: &str,
        parameters: Vec<Value>,
    ) -> Result<Option<T>> {
        Ok(self.answers::<Option<T>>(sql, parameters)?.pop().flatten())
    }

    /// Inserts a row. With a `key` column, it takes the place of the row that has the same.
    pub(crate) fn put<T: TableRow>(
        &mut self,
        table: &str,
        key: Option<&str>,
        row: &T,
    ) -> Result<()> {
        let marks = Vec::from_iter((1..=T::COLUMNS.len()).map(|nth| format!("${nth}")));
        let (columns, marks) = (T::COLUMNS.join(", "), marks.join(", "));
        let mut sql = format!("INSERT INTO {table} ({columns}) VALUES ({marks})");
        if let Some(key) = key {
            let others = T::COLUMNS.iter().filter(|column| **column != key);
            let updates =
                Vec::from_iter(others.map(|column| format!("{column} = excluded.{column}")));
            sql += &format!(" ON CONFLICT ({key}) DO UPDATE SET {}", updates.join(", "));
        }
        self.execute(&sql, row.values())
    }
}
