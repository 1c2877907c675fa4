//! Changing the office's key.
//!
//! Each person's key is wrapped anew, in one transaction, and their records stay as they are. The
//! old key's signer is kept in the settings, so that the earlier trail still verifies.

use std::path::PathBuf;

use crate::audit::{self, Action};
use crate::backend::values;
use crate::error::KeyError;
use crate::key::Key;
use crate::key_file::OfficeKey;
use crate::record::{PersonId, key_label};
use crate::tables::keys::KeyRow;
use crate::tables::persons;
use crate::tables::snapshots::{self, PAGE};
use crate::{Access, Error, Gallery, Result, Transaction};

#[must_use = "the wipe may be pending"]
pub struct Rekeyed {
    /// Where the old key is kept, for earlier backups.
    pub retired: PathBuf,
    /// Those whose own key is damaged, and could not be wrapped anew.
    pub damaged: Vec<PersonId>,
    pub wipe: Result<()>,
}

/// A gallery that another's change of key has left under a retired key takes the current one.
pub fn rekey(gallery: &mut Gallery) -> Result<Rekeyed> {
    let key_file = gallery.address().key_file.clone();
    // A new connection, to learn which file holds the key now.
    let mut fresh = Gallery::new(gallery.address().clone());
    let (next, retired, damaged) = fresh.require(Access::Write, |t| {
        let (next, retired) = match &t.header.office.file {
            old if *old != key_file => (OfficeKey::read_or_create(&key_file)?, old.clone()),
            _ if t.is_practice() && t.address.knows_a_real_gallery() => {
                return Err(Error::from(KeyError::SharedKey));
            }
            _ => OfficeKey::prepare_next(&key_file)?,
        };
        let damaged = rewrap(t, &next.key)?;
        let former = (t.last_entry(), t.office_key().signer());
        t.stored_settings_mut().former_signers.push(former);
        t.header.office = next.clone();
        audit::log(t, Action::Rekey, "")?;
        Ok((next, retired, damaged))
    })?;
    if next.file != key_file {
        next.promote(&key_file)?;
    }
    let wipe = gallery.wipe().map(drop);
    Ok(Rekeyed {
        retired,
        damaged,
        wipe,
    })
}

fn rewrap(t: &mut Transaction, new: &Key) -> Result<Vec<PersonId>> {
    let mut damaged = Vec::new();
    for after in (0..t.last_entry()).step_by(PAGE as usize) {
        let sql = "SELECT * FROM keys WHERE slot > $1 AND slot <= $2";
        for KeyRow { slot, id, wrapped } in
            t.select_readable(sql, values![after, (after + PAGE)])?
        {
            if wrapped.iter().all(|&byte| byte == 0) {
                continue;
            }
            // The id in this table may be what is damaged.
            let (id, key) = match t.office_key().unwrap(&key_label(&id), wrapped) {
                None => {
                    persons::in_slot(t, slot)?.map_or((id, None), |record| (record.id, record.key))
                }
                key => (id, key),
            };
            match key {
                Some(key) => {
                    let wrapped = new.wrap(&key_label(&id), &key);
                    t.put("keys", Some("slot"), &KeyRow { slot, id, wrapped })?;
                }
                None => damaged.push(id),
            }
        }
        snapshots::destroy(t, after + 1)?;
        t.connection.mark_for_wipe(after + 1, after + PAGE)?;
    }
    Ok(damaged)
}
