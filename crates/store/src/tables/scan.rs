//! Passing over everyone, quickly enough for millions, and then following their changes.
//!
//! The narrow tables are read in order of slot, a page in each transaction, and joined here. While
//! one page is read, the last is unsealed on every core. A scan checks no record's digest: load the
//! record before acting on what it gives.

use rayon::prelude::*;

use super::parts::{self, Part};
use super::persons::{self, KeyRow};
use crate::backend::{Row, TableRow, values};
use crate::key::Key;
use crate::record::{Details, Enrollment, PersonId, PersonRecord, Standing, key_label};
use crate::{Gallery, Result, Transaction};

/// Slots read in one transaction: a few megabytes, so that no long read holds up a save.
pub(crate) const PAGE: i64 = 4096;
/// The same for whole records.
const REVISIONS: i64 = 512;

/// How far through the audit trail a reader has come. The default is the very start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cursor(pub i64);

/// What is now kept of one id, in place of whatever the reader has.
#[derive(Clone, Debug, PartialEq)]
pub enum Change<T> {
    Kept(PersonId, T),
    /// The reader may never have heard of them.
    Erased(PersonId),
    Damaged(PersonId),
}

#[derive(Clone, Debug, PartialEq)]
pub struct EnrollmentCode {
    pub enrollment: u32,
    pub state: Standing,
    /// `None` if it is damaged.
    pub code: Option<Vec<u8>>,
}

/// The newest standing enrollment's details.
#[derive(Clone, Debug, PartialEq)]
pub enum Summary {
    NotEnrolled,
    Read(Box<Details>),
    /// This copy is missing or damaged, and the record may have another.
    Unread,
}

/// Passes on the codes of all who have changed after `cursor`, and gives the cursor to ask from next.
/// After an error, ask again from the old one: applying a change twice is harmless.
pub fn codes(
    gallery: &mut Gallery,
    cursor: Cursor,
    each: impl FnMut(Change<Vec<EnrollmentCode>>),
) -> Result<Cursor> {
    let open = |key: &Key, one: Enrollment| EnrollmentCode {
        enrollment: one.number,
        state: one.state,
        code: Part::Code.open(key, &one.record, one.code),
    };
    let sql = "SELECT * FROM enrollments WHERE slot > $1 AND slot <= $2 ORDER BY slot, number";
    let of_rows = |key: &Key, rows: Vec<Row>| {
        let all = rows
            .into_iter()
            .map(|row| Some(open(key, Enrollment::read(row).ok()?)));
        all.collect()
    };
    let of_record = |key: &Key, of: &PersonRecord| {
        of.enrollments
            .iter()
            .map(|one| open(key, one.clone()))
            .collect()
    };
    changes(gallery, cursor, sql, of_rows, of_record, each)
}

/// The same for summaries, of which `keep` makes what the reader wants, on every core.
pub fn summaries<T: Send>(
    gallery: &mut Gallery,
    cursor: Cursor,
    keep: impl Fn(Summary) -> T + Sync,
    each: impl FnMut(Change<T>),
) -> Result<Cursor> {
    let open = |key: &Key, is_enrolled: bool, sealed| {
        keep(match parts::open_summary(key, sealed) {
            _ if !is_enrolled => Summary::NotEnrolled,
            Some(details) => Summary::Read(Box::new(details)),
            None => Summary::Unread,
        })
    };
    let sql = "SELECT slot, standing, details FROM persons
               WHERE slot > $1 AND slot <= $2 AND length(details) > 0 ORDER BY slot";
    let of_rows = |key: &Key, mut rows: Vec<Row>| {
        let mut row = rows.pop()?;
        Some(open(
            key,
            row.take::<i64>("standing").ok()? > 0,
            row.take("details").ok()?,
        ))
    };
    let of_record =
        |key: &Key, of: &PersonRecord| open(key, of.current().is_some(), of.summary.clone());
    changes(gallery, cursor, sql, of_rows, of_record, each)
}

/// `sql` selects a page's rows in order of slot. Where they or the key cannot be read, the whole
/// record is loaded, which tells whose it truly is.
fn changes<T: Send>(
    gallery: &mut Gallery,
    Cursor(mut after): Cursor,
    sql: &str,
    of_rows: impl Fn(&Key, Vec<Row>) -> Option<T> + Sync,
    of_record: impl Fn(&Key, &PersonRecord) -> T,
    mut each: impl FnMut(Change<T>),
) -> Result<Cursor> {
    let change = |record: PersonRecord| match &record.key {
        _ if record.is_damaged() => Change::Damaged(record.id),
        Some(key) => Change::Kept(record.id.clone(), of_record(key, &record)),
        None => Change::Erased(record.id),
    };
    if after == 0 {
        let mut unread = Vec::new();
        after = scan(gallery, sql, of_rows, |found| match found {
            Ok((id, kept)) => each(Change::Kept(id, kept)),
            Err(slot) => unread.push(slot),
        })?;
        for slot in unread {
            gallery
                .read(|t| persons::in_slot(t, slot))?
                .map(change)
                .into_iter()
                .for_each(&mut each);
        }
    }
    loop {
        let (records, end) = gallery.read(|t| match t.last_entry() {
            end if end <= after => Ok((Vec::new(), end)),
            end => persons::revised(t, after, after + REVISIONS).map(|records| (records, end)),
        })?;
        records.into_iter().map(change).for_each(&mut each);
        after += REVISIONS;
        if after >= end {
            return Ok(Cursor(end));
        }
    }
}

/// Passes on each person who is not erased, or else their slot. Gives an entry up to which it covers
/// every change.
fn scan<T: Send>(
    gallery: &mut Gallery,
    sql: &str,
    of_rows: impl Fn(&Key, Vec<Row>) -> Option<T> + Sync,
    mut each: impl FnMut(Result<(PersonId, T), i64>),
) -> Result<i64> {
    let open = |Page { office, people }| {
        let open = |(row, rows): (KeyRow, Vec<Row>)| {
            let key = office.unwrap(&key_label(&row.id), row.wrapped);
            let kept = key.and_then(|key| of_rows(&key, rows));
            kept.map(|kept| (row.id, kept)).ok_or(row.slot)
        };
        people
            .into_par_iter()
            .with_min_len(64)
            .map(open)
            .collect::<Vec<_>>()
    };
    let end = gallery.read(|t| Ok::<_, crate::Error>(t.last_entry()))?;
    let (mut after, mut last_page) = (0, None::<Page>);
    while after < end || last_page.is_some() {
        let (mut opened, to_open) = (Vec::new(), last_page.take());
        last_page = rayon::in_place_scope(|scope| {
            scope.spawn(|_| opened = to_open.map(open).unwrap_or_default());
            match after < end {
                true => gallery.read(|t| Page::read(t, sql, after).map(Some)),
                false => Ok(None),
            }
        })?;
        opened.into_iter().for_each(&mut each);
        after += PAGE;
    }
    Ok(end)
}

/// As it was read, still sealed.
struct Page {
    office: Key,
    people: Vec<(KeyRow, Vec<Row>)>,
}

impl Page {
    fn read(t: &mut Transaction, sql: &str, after: i64) -> Result<Self> {
        let slots = values![after, (after + PAGE)];
        let keys = "SELECT * FROM keys WHERE slot > $1 AND slot <= $2 ORDER BY slot";
        let keys: Vec<KeyRow> = t.select_readable(keys, slots.clone())?;
        let rows = t.connection.query(sql, slots)?.into_iter();
        let mut rows = rows
            .filter_map(|mut row| Some((row.take::<i64>("slot").ok()?, row)))
            .peekable();
        let people = keys.into_iter().filter_map(|key| {
            let mut own = Vec::new();
            while let Some((slot, row)) = rows.next_if(|(slot, _)| *slot <= key.slot) {
                own.extend((slot == key.slot).then_some(row));
            }
            // Erasure zeroes a key and leaves no rows. Zeros beside rows are damage.
            let is_erased = own.is_empty() && key.wrapped.iter().all(|&byte| byte == 0);
            (!is_erased).then_some((key, own))
        });
        Ok(Self {
            people: people.collect(),
            office: t.office_key().clone(),
        })
    }
}
