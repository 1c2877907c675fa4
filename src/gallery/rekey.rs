//! Changing the office's key.
//!
//! Each person's key is wrapped anew, in one transaction, and their records stay as they are. The
//! old key's signer is kept in the settings, so that the earlier trail still verifies.

use std::path::PathBuf;

use super::audit::chain::Action;
use super::header::key_label;
use super::key::Key;
use super::key_file::OfficeKey;
use super::scan::PAGE;
use super::session::{Access, Gallery};
use super::store::values;
use super::text::PersonId;
use super::transaction::Transaction;
use super::{GalleryError, Result};

#[must_use = "the wipe may be pending"]
pub struct Rekeyed {
    /// Where the old key is kept, for earlier backups.
    pub retired: PathBuf,
    /// Those whose own key is damaged, and could not be wrapped anew.
    pub damaged: Vec<PersonId>,
    pub wipe: Result<()>,
}

impl Gallery {
    /// A gallery that another's change of key has left under a retired key takes the current one.
    pub fn rekey(&mut self) -> Result<Rekeyed> {
        let key_file = self.address().key_file.clone();
        // A new connection, to learn which file holds the key now.
        let mut gallery = Self::new(self.address().clone());
        let (next, retired, damaged) = gallery.require(Access::Write, |t| {
            t.may_supervise()?;
            let (next, retired) = match &t.header.office.file {
                old if *old != key_file => (OfficeKey::read_or_create(&key_file)?, old.clone()),
                _ if t.header.settings.practice && t.address.knows_a_real_gallery() => {
                    return Err(GalleryError::SharedKey);
                }
                _ => OfficeKey::prepare_next(&key_file)?,
            };
            let damaged = t.rewrap(&next.key)?;
            let former = (t.header.head.number, t.office_key().signer());
            t.settings_mut().former_signers.push(former);
            t.header.office = next.clone();
            t.log(Action::Rekey, "")?;
            Ok((next, retired, damaged))
        })?;
        if next.file != key_file {
            next.promote(&key_file)?;
        }
        Ok(Rekeyed {
            retired,
            damaged,
            wipe: self.wipe().map(drop),
        })
    }
}

impl Transaction<'_> {
    fn rewrap(&mut self, new: &Key) -> Result<Vec<PersonId>> {
        let (mut damaged, end) = (Vec::new(), self.header.head.number);
        for after in (0..end).step_by(PAGE as usize) {
            let sql = "SELECT slot, id, wrapped FROM keys WHERE slot > $1 AND slot <= $2";
            for mut row in self.query(sql, values![after, after + PAGE])? {
                let (slot, id, wrapped) = (row.integer(), row.id(), row.bytes());
                let (label, is_erased) = (key_label(&id), wrapped.iter().all(|&byte| byte == 0));
                match self.office_key().unwrap(&label, wrapped) {
                    Some(key) => {
                        let sql = "UPDATE keys SET wrapped = $1 WHERE slot = $2";
                        self.execute(sql, values![new.wrap(&label, &key), slot])?;
                    }
                    None => damaged.extend((!is_erased).then_some(id)),
                }
            }
            self.store.mark_for_wipe(after + 1, after + PAGE)?;
        }
        Ok(damaged)
    }
}
