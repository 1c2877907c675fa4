//! Reading everyone, a page of slots in each transaction, from its snapshot or else from its rows.
//!
//! While one page is read, the last is unsealed on another core, and the one before that passed on.

use rayon::prelude::*;

use super::{Change, Cursor, Reading};
use crate::backend::{Row, values};
use crate::key::Key;
use crate::record::{PersonId, key_label};
use crate::tables::keys::KeyRow;
use crate::tables::persons;
use crate::tables::snapshots::{self, Kind, PAGE, Snapshot};
use crate::{Access, Error, Gallery, Result, Transaction};

/// Fewer on a page open quickly enough from their rows.
const FEWEST_IN_A_SNAPSHOT: usize = 32;

/// Each person who is not erased, or else the slot of one whose rows or key cannot be read.
type People<T> = Vec<Result<(PersonId, T), i64>>;

/// As it was read, still sealed.
enum Page {
    Snapshot(Snapshot),
    Rows {
        made: i64,
        office: Key,
        people: Vec<(KeyRow, Vec<Row>)>,
    },
}

struct Opened<T> {
    people: People<T>,
    /// The last audit entry that it takes in.
    made: i64,
    is_from_rows: bool,
}

/// Passes on each person once, and gives an entry up to which that covers every change.
pub fn everyone<R: Reading>(
    gallery: &mut Gallery,
    reading: &R,
    mut each: impl FnMut(Change<R::Kept>),
) -> Result<Cursor> {
    let (end, usable) = gallery.read(|t| {
        let is_stale = reading
            .snapshots()
            .map(|kind| snapshots::are_stale(t, kind))
            .transpose()?;
        Ok::<_, Error>((
            t.last_entry(),
            reading.snapshots().filter(|_| is_stale == Some(false)),
        ))
    })?;
    let (mut covered, mut unread) = (end, Vec::new());
    let mut pass_on = |gallery: &mut Gallery, after: i64, opened: Option<Opened<R::Kept>>| {
        let opened = match opened {
            Some(opened) => opened,
            None => Page::read::<R>(gallery, None, after)?
                .open(reading)
                .expect("rows always open"),
        };
        if let Some(kind) = reading.snapshots()
            && opened.is_from_rows
            && after + PAGE <= end
            && opened.people.len() >= FEWEST_IN_A_SNAPSHOT
        {
            keep(gallery, kind, after, &opened);
        }
        covered = covered.min(opened.made);
        for person in opened.people {
            match person {
                Ok((id, kept)) => each(Change::Kept(id, kept)),
                Err(slot) => unread.push(slot),
            }
        }
        Ok::<_, Error>(())
    };
    let (mut to_open, mut to_pass_on) = (None::<(i64, Page)>, None);
    for after in (0..end + 2 * PAGE).step_by(PAGE as usize) {
        let (sealed, ready) = (to_open.take(), to_pass_on.take());
        to_open = rayon::in_place_scope(|scope| {
            scope.spawn(|_| to_pass_on = sealed.map(|(after, page)| (after, page.open(reading))));
            if let Some((after, opened)) = ready {
                pass_on(gallery, after, opened)?;
            }
            let page = (after < end).then(|| Page::read::<R>(gallery, usable, after));
            Ok::<_, Error>(page.transpose()?.map(|page| (after, page)))
        })?;
    }
    // The whole record tells whose it truly is.
    for slot in unread {
        let record = gallery.read(|t| persons::in_slot(t, slot))?;
        record
            .into_iter()
            .for_each(|record| each(reading.change(record)));
    }
    Ok(Cursor(covered))
}

/// It only saves time, so the scan goes on if it cannot be stored.
fn keep<T: serde::Serialize>(gallery: &mut Gallery, kind: Kind, after: i64, opened: &Opened<T>) {
    let bytes = postcard::to_stdvec(&opened.people).expect("numbers and text always serialize");
    if let Err(error) =
        gallery.write_if_able(|t| snapshots::put(t, kind, after, opened.made, bytes))
    {
        tracing::debug!(fault = error.kind(), "a snapshot was not stored");
    }
}

impl Page {
    fn read<R: Reading>(
        gallery: &mut Gallery,
        snapshots: Option<Kind>,
        after: i64,
    ) -> Result<Self> {
        gallery.require(Access::Read, |t| {
            match snapshots
                .map(|kind| snapshots::get(t, kind, after))
                .transpose()?
                .flatten()
            {
                Some(snapshot) => Ok(Self::Snapshot(snapshot)),
                None => Self::of_rows(t, R::SQL, after),
            }
        })
    }

    fn of_rows(t: &mut Transaction, sql: &str, after: i64) -> Result<Self> {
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
        Ok(Self::Rows {
            made: t.last_entry(),
            office: t.office_key().clone(),
            people: people.collect(),
        })
    }

    /// `None` for a snapshot that is damaged.
    fn open<R: Reading>(self, reading: &R) -> Option<Opened<R::Kept>> {
        Some(match self {
            Self::Snapshot(snapshot) => Opened {
                made: snapshot.made(),
                people: postcard::from_bytes(&snapshot.open()?).ok()?,
                is_from_rows: false,
            },
            Self::Rows {
                made,
                office,
                people,
            } => {
                let open = |(row, rows): (KeyRow, Vec<Row>)| {
                    let key = office.unwrap(&key_label(&row.id), row.wrapped);
                    let kept = key.and_then(|key| reading.of_rows(&key, rows));
                    kept.map(|kept| (row.id, kept)).ok_or(row.slot)
                };
                Opened {
                    people: people.into_par_iter().with_min_len(64).map(open).collect(),
                    made,
                    is_from_rows: true,
                }
            }
        })
    }
}
