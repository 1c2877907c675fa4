//! A page of people's codes or names as one sealed value, which opens far faster than their own rows.
//!
//! Each has a key of its own, which is kept, overwritten and wiped exactly as a person's is. Erasing
//! anyone on a page destroys that key. The next scan makes the snapshot again from the rows, as it does
//! for one that is damaged or stale. Backups leave them out.

use super::keys::KeyRow;
use crate::audit::{self, Action};
use crate::backend::{table_row, values};
use crate::error::or_lost;
use crate::key::{Key, WRAPPED_BYTES};
use crate::record::PersonId;
use crate::{Result, Transaction};

/// Slots on a page: a few megabytes of rows, so that reading them holds up no save.
pub const PAGE: i64 = 4096;
/// People changed since the oldest snapshot. Catching up with more takes longer than a third of a second.
const MOST_CHANGED: i64 = 8192;

#[derive(Clone, Copy)]
pub enum Kind {
    Codes = 1,
    Names = 2,
}

table_row! {
    struct SnapshotRow {
        slot: i64,
        made: i64,
        sealed: Vec<u8>,
    }
}

/// As it was read, still sealed.
pub struct Snapshot {
    row: SnapshotRow,
    key: Key,
}

impl Kind {
    /// Of the page that starts after the slot `after`.
    fn slot(self, after: i64) -> i64 {
        -(after / PAGE * 2 + self as i64)
    }
}

fn label(slot: i64, made: i64) -> String {
    format!("snapshot {slot} at {made}")
}

impl Snapshot {
    /// The last audit entry that it takes in.
    pub fn made(&self) -> i64 {
        self.row.made
    }

    pub fn open(self) -> Option<Vec<u8>> {
        self.key
            .open(&label(self.row.slot, self.row.made), self.row.sealed)
    }
}

pub fn are_stale(t: &mut Transaction, kind: Kind) -> Result<bool> {
    let sql = "SELECT count(*) AS answer FROM (
                   SELECT 1 FROM persons
                   WHERE revision > (SELECT min(made) FROM snapshots WHERE (slot + $1) % 2 = 0)
                   LIMIT $2) AS changed";
    let changed = or_lost(t.answer(sql, values![(kind as i64), MOST_CHANGED]))?;
    Ok(changed.is_none_or(|changed: i64| changed == MOST_CHANGED))
}

/// `None` if there is none, or its key is damaged.
pub fn get(t: &mut Transaction, kind: Kind, after: i64) -> Result<Option<Snapshot>> {
    let slot = kind.slot(after);
    let row =
        or_lost(t.select_readable("SELECT * FROM snapshots WHERE slot = $1", values![slot]))?.pop();
    let Some(row @ SnapshotRow { made, .. }) = row else {
        return Ok(None);
    };
    let key =
        key_row(t, slot)?.and_then(|key| t.office_key().unwrap(&label(slot, made), key.wrapped));
    Ok(key.map(|key| Snapshot { row, key }))
}

/// Does nothing if anyone has been erased since it was `made`, as it might hold them.
pub fn put(t: &mut Transaction, kind: Kind, after: i64, made: i64, bytes: Vec<u8>) -> Result<()> {
    if !audit::after(t, made, &[Action::Erase], 1)?.is_empty() {
        return Ok(());
    }
    let (slot, key) = (kind.slot(after), Key::random());
    let (sealed, wrapped) = (
        key.seal(&label(slot, made), bytes),
        t.office_key().wrap(&label(slot, made), &key),
    );
    put_key(t, slot, wrapped)?;
    t.put(
        "snapshots",
        Some("slot"),
        &SnapshotRow { slot, made, sealed },
    )
}

/// Destroys those of the page that has this person's `slot`.
pub fn destroy(t: &mut Transaction, slot: i64) -> Result<()> {
    for kind in [Kind::Codes, Kind::Names] {
        let slot = kind.slot(slot - 1);
        if key_row(t, slot)?.is_some() {
            t.execute("DELETE FROM snapshots WHERE slot = $1", values![slot])?;
            put_key(t, slot, vec![0; WRAPPED_BYTES])?;
            t.connection.mark_for_wipe(slot, slot)?;
        }
    }
    Ok(())
}

fn key_row(t: &mut Transaction, slot: i64) -> Result<Option<KeyRow>> {
    Ok(
        t.select_readable("SELECT * FROM keys WHERE slot = $1", values![slot])?
            .pop(),
    )
}

fn put_key(t: &mut Transaction, slot: i64, wrapped: Vec<u8>) -> Result<()> {
    let id = PersonId("".into());
    t.put("keys", Some("slot"), &KeyRow { slot, id, wrapped })
}
