//! Passing over everyone, quickly enough for millions, and then following their changes.
//!
//! A scan checks no record's digest: load the record before acting on what it gives.

mod pages;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::parts::{self, Part};
use super::persons;
use super::snapshots::Kind;
use crate::backend::{Row, TableRow};
use crate::key::Key;
use crate::record::{Details, Enrollment, Name, PersonId, PersonRecord, Standing};
use crate::{Gallery, Result};

/// Audit entries whose records are read in one transaction.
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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EnrollmentCode {
    pub enrollment: u32,
    pub state: Standing,
    /// `None` if it is damaged.
    #[serde(with = "serde_bytes")]
    pub code: Option<Vec<u8>>,
}

/// Something of the newest standing enrollment's details.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Summary<T> {
    NotEnrolled,
    Read(T),
    /// This copy is missing or damaged, and the record may have another.
    Unread,
}

/// What a scan takes from each person.
trait Reading: Sync {
    type Kept: Send + Serialize + DeserializeOwned;
    /// Selects a page's rows, in order of slot.
    const SQL: &str;

    fn snapshots(&self) -> Option<Kind>;
    fn of_rows(&self, key: &Key, rows: Vec<Row>) -> Option<Self::Kept>;
    fn of_record(&self, key: &Key, record: &PersonRecord) -> Self::Kept;

    fn change(&self, record: PersonRecord) -> Change<Self::Kept> {
        match &record.key {
            _ if record.is_damaged() => Change::Damaged(record.id),
            Some(key) => Change::Kept(record.id.clone(), self.of_record(key, &record)),
            None => Change::Erased(record.id),
        }
    }
}

/// Passes on the codes of all who have changed after `cursor`, and gives the cursor to ask from next.
/// Someone may come twice. After an error, ask again from the old cursor.
pub fn codes(
    gallery: &mut Gallery,
    cursor: Cursor,
    each: impl FnMut(Change<Vec<EnrollmentCode>>),
) -> Result<Cursor> {
    changes(gallery, cursor, &Codes, each)
}

/// The same for everyone's details, of which `keep` makes what the reader wants, on every core.
pub fn summaries<T: Send + Serialize + DeserializeOwned>(
    gallery: &mut Gallery,
    keep: impl Fn(Details) -> T + Sync,
    each: impl FnMut(Change<Summary<T>>),
) -> Result<Cursor> {
    changes(gallery, Cursor::default(), &Summaries(keep, None), each)
}

const NAMES: Summaries<fn(Details) -> Option<Name>> =
    Summaries(|details| details.name, Some(Kind::Names));

/// Passes on each person once, as they were at some time after the cursor that it gives.
pub fn names(
    gallery: &mut Gallery,
    each: impl FnMut(Change<Summary<Option<Name>>>),
) -> Result<Cursor> {
    pages::everyone(gallery, &NAMES, each)
}

pub fn names_after(
    gallery: &mut Gallery,
    cursor: Cursor,
    each: impl FnMut(Change<Summary<Option<Name>>>),
) -> Result<Cursor> {
    revised(gallery, cursor, &NAMES, each)
}

fn changes<R: Reading>(
    gallery: &mut Gallery,
    mut cursor: Cursor,
    reading: &R,
    mut each: impl FnMut(Change<R::Kept>),
) -> Result<Cursor> {
    if cursor == Cursor::default() {
        cursor = pages::everyone(gallery, reading, &mut each)?;
    }
    revised(gallery, cursor, reading, each)
}

fn revised<R: Reading>(
    gallery: &mut Gallery,
    Cursor(mut after): Cursor,
    reading: &R,
    mut each: impl FnMut(Change<R::Kept>),
) -> Result<Cursor> {
    loop {
        let (records, end) = gallery.read(|t| match t.last_entry() {
            end if end <= after => Ok((Vec::new(), end)),
            end => persons::revised(t, after, after + REVISIONS).map(|records| (records, end)),
        })?;
        records
            .into_iter()
            .for_each(|record| each(reading.change(record)));
        after += REVISIONS;
        if after >= end {
            return Ok(Cursor(end));
        }
    }
}

struct Codes;

impl Reading for Codes {
    type Kept = Vec<EnrollmentCode>;
    const SQL: &str =
        "SELECT * FROM enrollments WHERE slot > $1 AND slot <= $2 ORDER BY slot, number";

    fn snapshots(&self) -> Option<Kind> {
        Some(Kind::Codes)
    }

    fn of_rows(&self, key: &Key, rows: Vec<Row>) -> Option<Self::Kept> {
        rows.into_iter()
            .map(|row| Some(code(key, Enrollment::read(row).ok()?)))
            .collect()
    }

    fn of_record(&self, key: &Key, record: &PersonRecord) -> Self::Kept {
        record
            .enrollments
            .iter()
            .map(|one| code(key, one.clone()))
            .collect()
    }
}

fn code(key: &Key, one: Enrollment) -> EnrollmentCode {
    EnrollmentCode {
        enrollment: one.number,
        state: one.state,
        code: Part::Code.open(key, &one.record, one.code),
    }
}

struct Summaries<F>(F, Option<Kind>);

impl<T, F: Fn(Details) -> T> Summaries<F> {
    fn open(&self, key: &Key, is_enrolled: bool, sealed: Vec<u8>) -> Summary<T> {
        match parts::open_summary(key, sealed) {
            _ if !is_enrolled => Summary::NotEnrolled,
            Some(details) => Summary::Read(self.0(details)),
            None => Summary::Unread,
        }
    }
}

impl<T: Send + Serialize + DeserializeOwned, F: Fn(Details) -> T + Sync> Reading for Summaries<F> {
    type Kept = Summary<T>;
    const SQL: &str = "SELECT slot, standing, details FROM persons
                       WHERE slot > $1 AND slot <= $2 AND length(details) > 0 ORDER BY slot";

    fn snapshots(&self) -> Option<Kind> {
        self.1
    }

    fn of_rows(&self, key: &Key, mut rows: Vec<Row>) -> Option<Self::Kept> {
        let mut row = rows.pop()?;
        Some(self.open(
            key,
            row.take::<i64>("standing").ok()? > 0,
            row.take("details").ok()?,
        ))
    }

    fn of_record(&self, key: &Key, record: &PersonRecord) -> Self::Kept {
        self.open(key, record.current().is_some(), record.summary.clone())
    }
}
