//! Loading a dossier from the narrow tables, logging a change to it, and storing it whole.

use std::collections::HashMap;

use super::Result;
use super::audit::chain::Action;
use super::case::Case;
use super::dossier::{Dossier, EnrollmentRow, REASON};
use super::header::key_label;
use super::key::Key;
use super::record::Standing;
use super::store::{Value, values};
use super::text::{PersonId, Reason, name_of};
use super::transaction::Transaction;

/// The three queries that load the dossiers which meet a condition on `persons`.
macro_rules! select_dossiers {
    ($condition:literal) => {
        [
            concat!(
                "SELECT id, slot, revision, digest, details,
                    (SELECT wrapped FROM keys WHERE keys.slot = persons.slot)
                 FROM persons WHERE ",
                $condition
            ),
            concat!(
                "SELECT id, number, state, record, code
                 FROM persons JOIN enrollments USING (slot) WHERE ",
                $condition
            ),
            concat!(
                "SELECT cases.* FROM persons JOIN cases USING (id) WHERE ",
                $condition
            ),
        ]
    };
}

impl Transaction<'_> {
    /// An empty one for an id that was never seen.
    pub fn dossier(&mut self, id: &PersonId) -> Result<Dossier> {
        let found = self.load(select_dossiers!("id = $1"), values![id])?.pop();
        Ok(found.unwrap_or_else(|| Dossier::empty(id.clone())))
    }

    /// For less work than the whole dossier.
    pub fn key_of(&mut self, id: &PersonId) -> Result<Option<Key>> {
        let sql = "SELECT wrapped FROM keys WHERE slot = (SELECT slot FROM persons WHERE id = $1)";
        let row = self.row(sql, values![id])?;
        Ok(row.and_then(|mut row| self.office_key().unwrap(&key_label(id), row.bytes())))
    }

    /// Those last changed by the entries above `after`, up to `last`, in that order.
    pub fn dossiers_revised(&mut self, after: i64, last: i64) -> Result<Vec<Dossier>> {
        let sql = select_dossiers!("revision > $1 AND revision <= $2");
        self.load(sql, values![after, last])
    }

    fn load(&mut self, sql: [&str; 3], parameters: Vec<Value>) -> Result<Vec<Dossier>> {
        let mut dossiers = HashMap::new();
        for mut row in self.query(sql[0], parameters.clone())? {
            let mut new = Dossier::empty(row.id());
            (new.slot, new.revision, new.digest) = (Some(row.integer()), row.integer(), row.text());
            (new.summary, new.wrapped_key) = (row.bytes(), row.bytes());
            new.key = (self.office_key()).unwrap(&key_label(&new.id), new.wrapped_key.clone());
            dossiers.insert(new.id.clone(), new);
        }
        if dossiers.is_empty() {
            return Ok(Vec::new());
        }
        for mut row in self.query(sql[1], parameters.clone())? {
            dossiers.entry(row.id()).and_modify(|dossier| {
                dossier.enrollments.push(EnrollmentRow {
                    number: row.integer() as u32,
                    standing: Standing::read(&row.text()),
                    record: row.text(),
                    code: row.bytes(),
                });
            });
        }
        for case in self
            .query_new(sql[2], parameters)?
            .into_iter()
            .map(Case::read)
        {
            (dossiers.entry(case.id.clone())).and_modify(|dossier| dossier.cases.push(case));
        }
        let mut dossiers: Vec<_> = dossiers.into_values().collect();
        dossiers.sort_by_key(|dossier| dossier.revision);
        for dossier in &mut dossiers {
            dossier.enrollments.sort_by_key(|row| row.number);
            dossier.cases.sort_by_key(|case| case.number);
        }
        Ok(dossiers)
    }

    /// Logs a change to a dossier, and gives the entry's number.
    pub fn note(
        &mut self,
        dossier: &mut Dossier,
        action: Action,
        detail: &str,
        reason: Option<&Reason>,
    ) -> Result<i64> {
        let sealed = match reason {
            Some(reason) => dossier.key()?.seal(REASON, reason.as_str().into()),
            None => Vec::new(),
        };
        let number = self.log_for(dossier.id.as_str(), action, detail, sealed)?;
        if action.revises() {
            dossier.revision = number;
        }
        Ok(number)
    }

    /// Stores a dossier whose changes have been noted.
    pub fn store_dossier(&mut self, dossier: &mut Dossier) -> Result<()> {
        dossier.digest = dossier.fresh_digest().unwrap_or_default();
        self.store_as_is(dossier)
    }

    pub fn store_as_is(&mut self, dossier: &mut Dossier) -> Result<()> {
        if let Some(slot) = dossier.slot {
            self.execute("DELETE FROM enrollments WHERE slot = $1", values![slot])?;
            self.execute("DELETE FROM cases WHERE id = $1", values![&dossier.id])?;
        }
        let slot = *dossier.slot.get_or_insert(dossier.revision);
        let (id, standing) = (&dossier.id, dossier.standing().count() as i64);
        let summary = dossier.summary.clone();
        self.execute(
            "INSERT INTO persons VALUES ($1, $2, $3, $4, $5, $6)
             ON CONFLICT (slot) DO UPDATE SET revision = $3, standing = $4, digest = $5, details = $6",
            values![slot, id, dossier.revision, standing, &dossier.digest, summary],
        )?;
        if std::mem::take(&mut dossier.is_key_unstored) {
            self.execute(
                "INSERT INTO keys VALUES ($1, $2, $3) ON CONFLICT (slot) DO UPDATE SET wrapped = $3",
                values![slot, id, dossier.wrapped_key.clone()],
            )?;
        }
        for row in &dossier.enrollments {
            let state = name_of(row.standing);
            self.execute(
                "INSERT INTO enrollments VALUES ($1, $2, $3, $4, $5)",
                values![slot, row.number, state, &row.record, row.code.clone()],
            )?;
        }
        let sql = "INSERT INTO cases VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)";
        (dossier.cases.iter()).try_for_each(|case| self.execute(sql, case.columns()))
    }

    /// How many people are enrolled.
    pub fn count(&mut self) -> Result<usize> {
        Ok(self.integer("SELECT count(*) FROM persons WHERE standing > 0", vec![])? as usize)
    }
}
