//! Checking that the trail is unbroken, and that it accounts for all that is kept of each person.
//!
//! The check goes page by page, in bounded memory, while booths go on working.

use std::collections::HashMap;

use super::chain::{Action, SignedEntry, range};
use crate::backend::{table_row, values};
use crate::error::{DamageError, TrailFault};
use crate::header::TrailEnd;
use crate::record::{PersonId, PersonRecord};
use crate::tables::persons;
use crate::{Access, Error, Gallery, Result, Transaction};

const PAGE: i64 = 512;

pub struct Checked {
    pub entries: i64,
    /// How many are enrolled.
    pub people: usize,
}

table_row! {
    struct Revision {
        number: i64,
        id: PersonId,
    }
}

pub fn verify(gallery: &mut Gallery) -> Result<Checked> {
    let mut end = TrailEnd::default();
    loop {
        let page = |t: &mut Transaction| {
            check_page(t, &mut end)?
                .then(|| persons::count(t))
                .transpose()
        };
        if let Some(people) = gallery.require(Access::Read, page)? {
            return Ok(Checked {
                entries: end.number,
                people,
            });
        }
    }
}

/// What is wrong with the whole trail, if anything, in the words that a backup keeps.
pub fn fault(t: &mut Transaction) -> Result<Option<String>> {
    let mut end = TrailEnd::default();
    loop {
        match check_page(t, &mut end) {
            Err(Error::Damage(DamageError::Tampered { cause, .. })) => {
                return Ok(Some(cause.to_string()));
            }
            Err(Error::Damage(DamageError::Damaged { cause, .. })) => {
                return Ok(Some(cause.to_string()));
            }
            Ok(true) => return Ok(None),
            more => more?,
        };
    }
}

/// Checks the page after `end`, and says whether that was the last.
fn check_page(t: &mut Transaction, end: &mut TrailEnd) -> Result<bool> {
    let place = t.address.to_string();
    let tampered = |cause| Err(DamageError::Tampered { place, cause }.into());
    // The first and last pages have no bound, so that nothing hides beyond the trail's ends.
    let is_last = end.number + PAGE >= t.last_entry();
    let after = if end.number > 0 { end.number } else { i64::MIN };
    let last = if is_last { i64::MAX } else { end.number + PAGE };
    let entries = range(t, after, last)?;
    for entry in &entries {
        let number = end.number + 1;
        let signature = entry.signature_after(&t.header.signer(number), end);
        if entry.number != number {
            return tampered(TrailFault::Missing(number));
        } else if entry.signature != signature {
            return tampered(TrailFault::Altered(number));
        }
        *end = TrailEnd { number, signature };
    }
    let (found, written) = (end.number, t.last_entry());
    if is_last && *end != t.header.end {
        tampered(TrailFault::Shortened { found, written })
    } else if !is_last && found < last {
        tampered(TrailFault::Missing(found + 1))
    } else if let Some(id) = unaccounted(t, &entries, after, last)? {
        tampered(TrailFault::Unaccounted(id))
    } else {
        Ok(is_last)
    }
}

/// Someone whose record is not as the entries on this page left it.
fn unaccounted(
    t: &mut Transaction,
    entries: &[SignedEntry],
    after: i64,
    last: i64,
) -> Result<Option<PersonId>> {
    let revises = |entry: &&SignedEntry| {
        entry.person.is_some() && entry.action().is_some_and(Action::revises)
    };
    let revising: HashMap<_, _> = entries
        .iter()
        .filter(revises)
        .map(|entry| (entry.number, entry))
        .collect();
    let is_accounted = |record: &PersonRecord| {
        revising.get(&record.revision).is_some_and(|entry| {
            entry.person.as_ref() == Some(&record.id)
                && (entry.action() == Some(Action::Erase)) == record.is_blank()
                // Without the key there is no telling, and the record is reported as damaged instead.
                && record.fault.is_none_or(|part| part == "key")
        })
    };
    if let Some(record) = persons::revised(t, after, last)?
        .into_iter()
        .find(|record| !is_accounted(record))
    {
        return Ok(Some(record.id));
    }
    let behind = "SELECT number, person AS id FROM audit WHERE number > $1 AND number <= $2
        AND number > coalesce((SELECT revision FROM persons WHERE id = person), 0)";
    let hollow = "SELECT revision AS number, id FROM persons JOIN enrollments USING (slot)
        WHERE revision > $1 AND revision <= $2
        AND NOT EXISTS (SELECT 1 FROM records WHERE records.id = record)";
    for sql in [behind, hollow] {
        let mut found = t.select::<Revision>(sql, values![after, last])?.into_iter();
        if let Some(revision) = found.find(|revision| revising.contains_key(&revision.number)) {
            return Ok(Some(revision.id));
        }
    }
    Ok(None)
}
