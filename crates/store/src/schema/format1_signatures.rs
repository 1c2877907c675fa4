//! Signing the records of a format 1 gallery, which signed none.

use crate::Result;
use crate::backend::values;
use crate::record::Standing;
use crate::tables::persons;
use crate::transaction::Transaction;

/// Audit entries, and so at most people, held in memory at once.
const PAGE: i64 = 512;

/// Signs each record that is as format 1 left it. Any other keeps its signature, good or bad.
pub fn sign_records(t: &mut Transaction) -> Result<()> {
    let end = t.header.settings.format_1_end;
    for after in (0..end).step_by(PAGE as usize) {
        for mut record in persons::revised(t, after, end.min(after + PAGE))? {
            let is_original = matches!(&record.enrollments[..], [only]
                if only.record == record.id.as_str() && only.state == Standing::Stands);
            if is_original && record.cases.is_empty() {
                record.sign();
                let sql = "UPDATE persons SET digest = $1 WHERE revision = $2";
                t.execute(sql, values![record.digest, record.revision])?;
            }
        }
    }
    Ok(())
}
