//! Passing over everyone, quickly enough for millions.
//!
//! The narrow tables are read in order of slot, a page in each transaction, and joined here. While
//! one page is read, the last is unsealed on every core.

use rayon::prelude::*;

use super::Result;
use super::dossier::Dossier;
use super::header::key_label;
use super::key::Key;
use super::session::Gallery;
use super::store::{Row, values};
use super::text::PersonId;
use super::transaction::Transaction;

/// Slots read in one transaction: a few megabytes, so that no long read holds up a save.
pub const PAGE: i64 = 4096;
/// The same for whole dossiers.
const REVISIONS: i64 = 512;

/// How far through the gallery's history a reader has come. The default is the very start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cursor(pub(super) i64);

/// One id as a scan finds it.
pub struct Scanned {
    pub id: PersonId,
    /// `None` if it is erased or damaged.
    pub key: Option<Key>,
    /// The query's rows for this person, less their slot.
    pub rows: Vec<Row>,
}

/// A page as it was read, still sealed.
struct Sealed {
    office: Key,
    people: Vec<(PersonId, Vec<u8>, Vec<Row>)>,
}

impl Gallery {
    /// `sql` selects a slot and more, for `slot > $1 AND slot <= $2`, in order of slot. The scan
    /// covers every change up to the cursor that it gives, and perhaps some later ones.
    pub(super) fn scan<T: Send>(
        &mut self,
        sql: &str,
        open: impl Fn(Scanned) -> Option<T> + Sync,
        mut each: impl FnMut(T),
    ) -> Result<Cursor> {
        let end = self.read(|t| Ok(t.header.head.number))?;
        let (mut after, mut last_page) = (0, None::<Sealed>);
        while after < end || last_page.is_some() {
            let (mut opened, to_open) = (Vec::new(), last_page.take());
            last_page = rayon::in_place_scope(|scope| {
                scope.spawn(|_| opened = to_open.map(|page| page.open(&open)).unwrap_or_default());
                match after < end {
                    true => self.read(|t| t.page(sql, after).map(Some)),
                    false => Ok(None),
                }
            })?;
            opened.into_iter().for_each(&mut each);
            after += PAGE;
        }
        Ok(Cursor(end))
    }

    /// Passes on each dossier that has changed after `cursor`, and gives the cursor reached.
    pub(super) fn follow(
        &mut self,
        Cursor(mut after): Cursor,
        mut each: impl FnMut(Dossier),
    ) -> Result<Cursor> {
        loop {
            let (dossiers, end) = self.read(|t| match t.header.head.number {
                end if end <= after => Ok((Vec::new(), end)),
                end => Ok((t.dossiers_revised(after, after + REVISIONS)?, end)),
            })?;
            dossiers.into_iter().for_each(&mut each);
            after += REVISIONS;
            if after >= end {
                return Ok(Cursor(end));
            }
        }
    }
}

impl Transaction<'_> {
    fn page(&mut self, sql: &str, after: i64) -> Result<Sealed> {
        let keys =
            "SELECT slot, id, wrapped FROM keys WHERE slot > $1 AND slot <= $2 ORDER BY slot";
        let keys = self.query(keys, values![after, after + PAGE])?;
        let rows = self.query(sql, values![after, after + PAGE])?;
        let mut rows = rows
            .into_iter()
            .map(|mut row| (row.integer(), row))
            .peekable();
        let people = keys.into_iter().map(|mut key| {
            let (slot, mut own) = (key.integer(), Vec::new());
            while let Some((row_slot, row)) = rows.next_if(|row| row.0 <= slot) {
                own.extend((row_slot == slot).then_some(row));
            }
            (key.id(), key.bytes(), own)
        });
        Ok(Sealed {
            office: self.office_key().clone(),
            people: people.collect(),
        })
    }
}

impl Sealed {
    fn open<T: Send>(self, open: &(impl Fn(Scanned) -> Option<T> + Sync)) -> Vec<T> {
        let people = self.people.into_par_iter().with_min_len(64);
        let opened = people.filter_map(|(id, wrapped, rows)| {
            let key = self.office.unwrap(&key_label(&id), wrapped);
            open(Scanned { id, key, rows })
        });
        opened.collect()
    }
}
