//! Work in progress on one consistent state of the gallery.

use std::sync::Arc;

use jiff::Timestamp;

use super::account::account;
use super::address::Address;
use super::header::{Header, Settings};
use super::key::Key;
use super::schema::FORMAT_1_VIEW;
use super::store::{Row, Store, Value, values};
use super::{GalleryError, Result};

pub struct Transaction<'a> {
    pub store: &'a mut dyn Store,
    pub address: &'a Address,
    /// Changes to it are stored at the commit.
    pub header: Header,
    /// Whether this transaction started the gallery.
    pub is_first: bool,
    /// Once it has been asked for.
    pub now: Option<Timestamp>,
}

impl Transaction<'_> {
    pub fn office_key(&self) -> &Key {
        &self.header.office.key
    }

    pub fn settings_mut(&mut self) -> &mut Settings {
        Arc::make_mut(&mut self.header.settings)
    }

    pub fn execute(&mut self, sql: &str, parameters: Vec<Value>) -> Result<()> {
        self.store.execute(sql, parameters)
    }

    /// Runs a query written for format 2, on either format.
    pub fn query(&mut self, sql: &str, parameters: Vec<Value>) -> Result<Vec<Row>> {
        match self.header.format {
            1 => self.store.query(&[FORMAT_1_VIEW, sql].concat(), parameters),
            _ => self.store.query(sql, parameters),
        }
    }

    /// Runs a query on tables that format 1 has nothing for: cases, the queue, visits and booths.
    pub fn query_new(&mut self, sql: &str, parameters: Vec<Value>) -> Result<Vec<Row>> {
        match self.header.format {
            1 => Ok(Vec::new()),
            _ => self.store.query(sql, parameters),
        }
    }

    /// The row of a query that finds at most one.
    pub fn row(&mut self, sql: &str, parameters: Vec<Value>) -> Result<Option<Row>> {
        Ok(self.query(sql, parameters)?.pop())
    }

    /// The number that a query gives, or 0.
    pub fn integer(&mut self, sql: &str, parameters: Vec<Value>) -> Result<i64> {
        let row = self.row(sql, parameters)?;
        Ok(row.map_or(0, |mut row| row.integer()))
    }

    /// The date of all that this transaction writes: the store's clock, but never before the
    /// trail's last entry. A clock that is set back would otherwise shorten retention.
    pub fn now(&mut self) -> Result<Timestamp> {
        let now = match self.now {
            Some(now) => now,
            None => {
                let last = self.time_of(self.header.head.number)?;
                self.store.clock()?.max(last.unwrap_or_default())
            }
        };
        Ok(*self.now.insert(now))
    }

    /// When an audit entry was made.
    pub fn time_of(&mut self, entry: i64) -> Result<Option<Timestamp>> {
        let row = self.row("SELECT time FROM audit WHERE number = $1", values![entry])?;
        Ok(row.and_then(|mut row| row.text().parse().ok()))
    }

    /// Any account may, until supervisors are named.
    pub fn may_supervise(&self) -> Result<()> {
        let (account, supervisors) = (account(), &self.header.settings.supervisors);
        if supervisors.is_empty() || supervisors.iter().any(|name| name == account) {
            return Ok(());
        }
        let supervisors = supervisors.join(", ");
        Err(GalleryError::NotSupervisor {
            account,
            supervisors,
        })
    }
}

/// Takes rows that the store itself cannot read as missing, so that their neighbors can be used.
pub fn or_lost<T: Default>(read: Result<T>) -> Result<T> {
    match read {
        Err(GalleryError::Damaged { .. }) => Ok(T::default()),
        read => read,
    }
}
