//! The settings of a format 1 gallery, which stored none.

use crate::Result;
use crate::address::SIMULATED;
use crate::backend::{Connection, TableRow, table_row, values};
use crate::error::or_lost;
use crate::key::Key;
use crate::record::{Details, PersonId, StoredSettings, key_label};

table_row! {
    struct FirstRecord {
        revision: i64,
        id: PersonId,
        record_key: Vec<u8>,
        details: Vec<u8>,
    }
}

pub fn infer(
    connection: &mut dyn Connection,
    office: &Key,
    key_check: &[u8],
    entries: i64,
) -> Result<StoredSettings> {
    Ok(StoredSettings {
        identity: hex::encode(key_check),
        practice: or_lost(was_all_simulated(connection, office))?,
        format_1_end: entries,
        ..StoredSettings::default()
    })
}

/// There was no mark for practice, but each record names its booth. Where no record can be read,
/// the trail's enrollments tell.
fn was_all_simulated(connection: &mut dyn Connection, office: &Key) -> Result<bool> {
    let sql = "SELECT revision, id, record_key, details FROM people JOIN records USING (id)
               WHERE revision > $1 ORDER BY revision LIMIT 16";
    let (mut after, mut any) = (0_i64, false);
    while let rows @ [_, ..] = &connection.query(sql, values![after])?[..] {
        after += 1;
        for row in rows.iter().cloned().flat_map(FirstRecord::read) {
            after = after.max(row.revision);
            let key = office.unwrap(&key_label(&row.id), row.record_key);
            let details = key.and_then(|key| key.open("details", row.details));
            match details.and_then(Details::unpack) {
                Some(details) if !details.booth.ends_with(SIMULATED) => return Ok(false),
                details => any |= details.is_some(),
            }
        }
    }
    let sql = "SELECT DISTINCT booth FROM audit WHERE action = 'enroll'";
    let mut booths = connection.query(sql, vec![])?;
    let is_simulated = |booth: String| booth.ends_with(SIMULATED);
    Ok(any
        || !booths.is_empty()
            && booths
                .iter_mut()
                .all(|row| row.take("booth").is_ok_and(is_simulated)))
}
