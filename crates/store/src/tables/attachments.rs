//! Files kept with a person, sealed under their key and erased with them. Backups leave them out.

use crate::backend::{table_row, values};
use crate::record::{PersonId, PersonRecord};
use crate::{Result, Transaction};

table_row! {
    struct Attachment {
        id: PersonId,
        name: String,
        sealed: Vec<u8>,
    }
}

fn label(name: &str) -> String {
    ["attachment ", name].concat()
}

/// The record must have a key, which noting a change gives it.
pub fn put(t: &mut Transaction, of: &PersonRecord, name: &str, bytes: Vec<u8>) -> Result<()> {
    let sealed = of.key()?.seal(&label(name), bytes);
    let (id, name) = (of.id.clone(), name.into());
    t.put(
        "attachments",
        Some("id, name"),
        &Attachment { id, name, sealed },
    )
}

pub fn names(t: &mut Transaction, id: &PersonId) -> Result<Vec<String>> {
    t.answers(
        "SELECT name AS answer FROM attachments WHERE id = $1 ORDER BY name",
        values![id],
    )
}

/// `None` if it is damaged, or gone.
pub fn get(t: &mut Transaction, of: &PersonRecord, name: &str) -> Result<Option<Vec<u8>>> {
    let sql = "SELECT sealed AS answer FROM attachments WHERE id = $1 AND name = $2";
    let sealed = t.answer(sql, values![of.id, name.to_owned()])?;
    Ok(sealed.and_then(|sealed| of.key.as_ref()?.open(&label(name), sealed)))
}
