//! Loading a person's record from the narrow tables, checking it, and storing it whole.

use std::collections::HashMap;

use super::keys::KeyRow;
use super::{parts, snapshots};
use crate::audit::{self, Action, REVISING};
use crate::backend::{TableRow, Value, table_row, values};
use crate::key::Key;
use crate::record::{Case, Enrollment, PersonId, PersonRecord, key_label};
use crate::{Result, Transaction};

table_row! {
    struct PersonRow {
        slot: i64,
        id: PersonId,
        revision: i64,
        standing: u32,
        digest: String,
        details: Vec<u8>,
        terms: Vec<u8>,
    }
}

table_row! {
    pub struct Revised {
        pub id: PersonId,
        pub revision: i64,
    }
}

/// An empty record for an id that was never seen. One that fails its check is an error, so that it
/// is neither used nor signed again.
pub fn load(t: &mut Transaction, id: &PersonId) -> Result<PersonRecord> {
    let record = load_even_damaged(t, id)?;
    match record.fault {
        Some(part) => Err(record.damaged(part)),
        None => Ok(record),
    }
}

/// To erase or repair it. Where damage has given this id to another's row, that record is given.
pub fn load_even_damaged(t: &mut Transaction, id: &PersonId) -> Result<PersonRecord> {
    let by_id = select(t, "persons.id = $1", values![id])?.pop();
    if let Some((record, latest)) = &by_id
        && record.key.is_some()
        && record.fault.is_none()
        && *latest <= record.revision
    {
        return Ok(by_id.expect("it was just seen").0);
    }
    // The trail says which entry last changed the record, whatever the row says.
    let latest = audit::latest_change(t, id)?;
    let by_revision = match &latest {
        Some(entry) => select(t, "revision = $1", values![entry.number])?.pop(),
        None => None,
    };
    let mut record = match by_revision.or(by_id) {
        Some((record, _)) => with_true_id(t, record)?,
        None => PersonRecord::new(id.clone()),
    };
    let is_belied = |entry: audit::SignedEntry| {
        entry.number > record.revision || record.is_blank() && entry.action() != Some(Action::Erase)
    };
    if record.id == *id && latest.is_some_and(is_belied) {
        record.fault = Some("history");
    }
    Ok(record)
}

/// Those last changed by the entries above `after`, up to `last`, in that order, damaged or not.
pub(crate) fn revised(t: &mut Transaction, after: i64, last: i64) -> Result<Vec<PersonRecord>> {
    let found = select(t, "revision > $1 AND revision <= $2", values![after, last])?.into_iter();
    found.map(|(record, _)| with_true_id(t, record)).collect()
}

/// Damaged or not.
pub(crate) fn in_slot(t: &mut Transaction, slot: i64) -> Result<Option<PersonRecord>> {
    let found = select(t, "persons.slot = $1", values![slot])?.pop();
    found.map(|(record, _)| with_true_id(t, record)).transpose()
}

/// Each record that meets a condition, with the last audit entry that claims to have changed it.
fn select(
    t: &mut Transaction,
    condition: &str,
    parameters: Vec<Value>,
) -> Result<Vec<(PersonRecord, i64)>> {
    // The sum keeps the planner on the index of persons.
    let sql = format!(
        "SELECT persons.*, (SELECT wrapped FROM keys WHERE keys.slot = persons.slot) AS wrapped,
            (SELECT count(*) FROM cases WHERE cases.id = persons.id) AS cases,
            (SELECT coalesce(max(number + 0), 0) FROM audit WHERE person = persons.id AND {REVISING}) AS latest
         FROM persons WHERE {condition}"
    );
    let (mut found, mut has_cases) = (HashMap::new(), false);
    for mut row in t.connection.query(&sql, parameters.clone())? {
        let wrapped: Vec<u8> = row.take("wrapped").unwrap_or_default();
        let (Ok(cases), Ok(latest)) = (row.take::<i64>("cases"), row.take("latest")) else {
            continue;
        };
        // A row that cannot be read is missed by the trail, which names its person.
        if let Ok(row) = PersonRow::read(row) {
            has_cases |= cases > 0;
            found.insert(row.slot, (opened(row, wrapped, t.office_key()), latest));
        }
    }
    let mut children = |sql: String| t.connection.query(&sql, parameters.clone());
    let enrollments = match found.is_empty() {
        true => Vec::new(),
        false => children(format!(
            "SELECT enrollments.* FROM persons JOIN enrollments USING (slot) WHERE {condition}"
        ))?,
    };
    let cases = match has_cases {
        true => children(format!(
            "SELECT slot, cases.* FROM persons JOIN cases USING (id) WHERE {condition}"
        ))?,
        false => Vec::new(),
    };
    // One of these that cannot be read is missed by the digest.
    for mut row in enrollments {
        if let Some((record, _)) = row
            .take("slot")
            .ok()
            .and_then(|slot: i64| found.get_mut(&slot))
        {
            record.enrollments.extend(Enrollment::read(row));
        }
    }
    for mut row in cases {
        if let Some((record, _)) = row
            .take("slot")
            .ok()
            .and_then(|slot: i64| found.get_mut(&slot))
        {
            record.cases.extend(Case::read(row));
        }
    }
    let mut found = Vec::from_iter(found.into_values());
    found.sort_by_key(|(record, _)| record.revision);
    for (record, _) in &mut found {
        record.enrollments.sort_by_key(|one| one.number);
        record.cases.sort_by_key(|case| case.number);
        record.fault = record.check();
    }
    Ok(found)
}

fn opened(row: PersonRow, wrapped: Vec<u8>, office: &Key) -> PersonRecord {
    PersonRecord {
        revision: row.revision,
        slot: Some(row.slot),
        digest: row.digest,
        key: office.unwrap(&key_label(&row.id), wrapped.clone()),
        wrapped_key: wrapped,
        sealed_terms: row.terms,
        summary: row.details,
        ..PersonRecord::new(row.id)
    }
}

/// A key opens only under its owner's id, so it tells which of the id's stored copies is true.
fn with_true_id(t: &mut Transaction, mut record: PersonRecord) -> Result<PersonRecord> {
    if record.fault != Some("key") {
        return Ok(record);
    }
    let sql = "SELECT id AS answer FROM keys WHERE slot = $1
               UNION ALL SELECT person FROM audit WHERE number = $2";
    for id in t.answers::<PersonId>(sql, values![record.slot, record.revision])? {
        if let Some(key) = t
            .office_key()
            .unwrap(&key_label(&id), record.wrapped_key.clone())
        {
            let sql = "SELECT * FROM cases WHERE id = $1 ORDER BY number";
            record.cases = t.select_readable(sql, values![id])?;
            (record.id, record.key) = (id, Some(key));
            record.fault = record.check().or(Some("id"));
            break;
        }
    }
    Ok(record)
}

/// Logs a change to a record, and gives the entry's number. `reason` is sealed under the person's
/// key, which a blank record is given unless it is being erased.
pub fn note(
    t: &mut Transaction,
    record: &mut PersonRecord,
    action: Action,
    detail: &str,
    reason: Option<&str>,
) -> Result<i64> {
    if action != Action::Erase {
        record.key_or_new(t.office_key())?;
    }
    let sealed = match reason {
        Some(reason) => record.key()?.seal(audit::REASON, reason.into()),
        None => Vec::new(),
    };
    let number = audit::append_new(t, Some(&record.id), action, detail, sealed)?;
    if action.revises() {
        record.revision = number;
    }
    Ok(number)
}

/// Signs and stores a record whose changes have been noted.
pub fn store(t: &mut Transaction, record: &mut PersonRecord) -> Result<()> {
    if let Some(part) = record.fault {
        return Err(record.damaged(part));
    }
    parts::summarize(t, record)?;
    record.seal_terms();
    record.sign();
    store_as_is(t, record)
}

pub(crate) fn store_as_is(t: &mut Transaction, record: &mut PersonRecord) -> Result<()> {
    if let Some(slot) = record.slot {
        t.execute("DELETE FROM enrollments WHERE slot = $1", values![slot])?;
        t.execute("DELETE FROM cases WHERE id = $1", values![record.id])?;
    }
    let (slot, id) = (
        *record.slot.get_or_insert(record.revision),
        record.id.clone(),
    );
    let row = PersonRow {
        slot,
        id: id.clone(),
        revision: record.revision,
        standing: record.standing().count() as u32,
        digest: record.digest.clone(),
        details: record.summary.clone(),
        terms: record.sealed_terms.clone(),
    };
    t.put("persons", Some("slot"), &row)?;
    if std::mem::take(&mut record.is_key_unstored) {
        let wrapped = record.wrapped_key.clone();
        t.put("keys", Some("slot"), &KeyRow { slot, id, wrapped })?;
    }
    for Enrollment {
        number,
        state,
        record,
        code,
    } in &record.enrollments
    {
        let sql = "INSERT INTO enrollments (slot, number, state, record, code) VALUES ($1, $2, $3, $4, $5)";
        t.execute(sql, values![slot, number, state, record, code])?;
    }
    record
        .cases
        .iter()
        .try_for_each(|case| t.put("cases", Some("number"), case))
}

/// Removes all that a record holds, and leaves it blank, to be noted and stored.
pub fn destroy(t: &mut Transaction, record: &mut PersonRecord) -> Result<()> {
    for enrollment in &record.enrollments {
        parts::remove(t, &enrollment.record)?;
    }
    t.execute("DELETE FROM queue WHERE id = $1", values![record.id])?;
    t.execute("DELETE FROM attachments WHERE id = $1", values![record.id])?;
    if let Some(slot) = record.slot.filter(|_| !record.is_blank()) {
        snapshots::destroy(t, slot)?;
        t.connection.mark_for_wipe(slot, slot)?;
    }
    record.clear();
    Ok(())
}

/// For less work than the whole record.
pub(crate) fn key_of(t: &mut Transaction, id: &PersonId) -> Result<Option<Key>> {
    let sql = "SELECT * FROM keys WHERE slot = (SELECT slot FROM persons WHERE id = $1)";
    let row = t.select_readable::<KeyRow>(sql, values![id])?.pop();
    Ok(row.and_then(|row| t.office_key().unwrap(&key_label(id), row.wrapped)))
}

/// How many people are enrolled.
pub fn count(t: &mut Transaction) -> Result<usize> {
    let sql = "SELECT count(*) AS answer FROM persons WHERE standing > 0";
    Ok(t.answer::<u32>(sql, vec![])?.unwrap_or(0) as usize)
}

/// Up to `limit` of those who are enrolled and were last changed after this entry, in that order.
pub fn enrolled_after(t: &mut Transaction, revision: i64, limit: u32) -> Result<Vec<Revised>> {
    let sql = "SELECT id, revision FROM persons WHERE revision > $1 AND standing + 0 > 0 ORDER BY revision LIMIT $2";
    t.select_readable(sql, values![revision, limit])
}

/// Some of those who are enrolled, the latest to come first.
pub fn newest(t: &mut Transaction, offset: usize, limit: usize) -> Result<Vec<PersonId>> {
    let sql =
        "SELECT id AS answer FROM persons WHERE standing > 0 ORDER BY slot DESC LIMIT $1 OFFSET $2";
    t.answers(sql, values![(limit as i64), (offset as i64)])
}
