//! An enrollment as the store holds it: parts that are sealed, read and damaged one by one.

use super::LitPicture;
use super::Portrait;
use super::Result;
use super::dossier::Dossier;
use super::key::Key;
use super::pictures;
use super::record::Details;
use super::store::{Value, values};
use super::transaction::{Transaction, or_lost};

/// Starts the id of a record made in format 2. No person's id can start with it.
pub const RECORD_PREFIX: char = '\t';

#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Details,
    Template,
    Portrait,
    Pictures,
    /// Kept in `enrollments`, which is narrow enough to scan.
    Code,
}

/// A value for each of [`Part::BULK`].
pub type Bulk<T> = [T; 4];

impl Part {
    /// The columns of `records`.
    pub const BULK: Bulk<Self> = [
        Self::Details,
        Self::Template,
        Self::Portrait,
        Self::Pictures,
    ];

    /// Also its column's.
    pub fn name(self) -> &'static str {
        ["details", "template", "portrait", "pictures", "code"][self as usize]
    }

    /// Names the record too, so that a part moved to another of the person's does not open.
    fn label(self, record: &str) -> String {
        let is_format_2 = record.starts_with(RECORD_PREFIX);
        [self.name(), if is_format_2 { record } else { "" }].concat()
    }

    pub fn seal(self, key: &Key, record: &str, bytes: Vec<u8>) -> Vec<u8> {
        key.seal(&self.label(record), bytes)
    }

    pub fn open(self, key: &Key, record: &str, sealed: Vec<u8>) -> Option<Vec<u8>> {
        key.open(&self.label(record), sealed)
    }
}

/// A summary is sealed as format 1 sealed the details, so that migration can copy them.
pub fn seal_summary(key: &Key, details: &Details) -> Vec<u8> {
    Part::Details.seal(key, "", details.pack())
}

pub fn open_summary(key: &Key, sealed: Vec<u8>) -> Option<Details> {
    Details::unpack(Part::Details.open(key, "", sealed)?)
}

impl Transaction<'_> {
    /// Empty if the store has lost it.
    pub fn sealed_part(&mut self, record: &str, part: Part) -> Result<Vec<u8>> {
        let sql = format!("SELECT {} FROM records WHERE id = $1", part.name());
        let row = or_lost(self.store.query(&sql, values![record]))?.pop();
        Ok(row.map(|mut row| row.bytes()).unwrap_or_default())
    }

    pub fn sealed_parts(&mut self, record: &str) -> Result<Bulk<Vec<u8>>> {
        let sql = "SELECT details, template, portrait, pictures FROM records WHERE id = $1";
        if let Some(mut row) = or_lost(self.store.query(sql, values![record]))?.pop() {
            return Ok(Part::BULK.map(|_| row.bytes()));
        }
        // The parts that lie before the damage can still be read.
        let mut parts = Bulk::default();
        for (sealed, part) in parts.iter_mut().zip(Part::BULK) {
            *sealed = self.sealed_part(record, part)?;
        }
        Ok(parts)
    }

    /// `None` if it is damaged, as with the three that follow.
    pub fn part(&mut self, of: &Dossier, record: &str, part: Part) -> Result<Option<Vec<u8>>> {
        let sealed = self.sealed_part(record, part)?;
        Ok((of.key.as_ref()).and_then(|key| part.open(key, record, sealed)))
    }

    pub fn details(&mut self, of: &Dossier, record: &str) -> Result<Option<Details>> {
        Ok((self.part(of, record, Part::Details)?).and_then(Details::unpack))
    }

    pub fn pictures(&mut self, of: &Dossier, record: &str) -> Result<Option<Vec<LitPicture>>> {
        Ok((self.part(of, record, Part::Pictures)?).and_then(pictures::unpack))
    }

    /// The inner `None` is for a record that never had one.
    pub fn portrait(&mut self, of: &Dossier, record: &str) -> Result<Option<Option<Portrait>>> {
        Ok((self.part(of, record, Part::Portrait)?).and_then(pictures::unpack_portrait))
    }

    pub fn put_part(&mut self, key: &Key, record: &str, part: Part, bytes: Vec<u8>) -> Result<()> {
        let sql = format!("UPDATE records SET {} = $1 WHERE id = $2", part.name());
        self.execute(&sql, values![part.seal(key, record, bytes), record])
    }

    /// Stores a record, in place of any with its id.
    pub fn put_record(&mut self, record: &str, sealed: Bulk<Vec<u8>>) -> Result<()> {
        self.remove_record(record)?;
        let columns = [record.into()].into_iter().chain(sealed.map(Value::from));
        let sql = "INSERT INTO records VALUES ($1, $2, '', $3, $4, $5)";
        self.execute(sql, columns.collect())
    }

    pub fn remove_record(&mut self, record: &str) -> Result<()> {
        self.execute("DELETE FROM records WHERE id = $1", values![record])
    }

    /// Copies the details of the newest standing enrollment into the dossier.
    pub fn summarize(&mut self, dossier: &mut Dossier) -> Result<()> {
        let details = match dossier.current() {
            Some(row) => self.details(dossier, &row.record)?,
            None => None,
        };
        let summary = dossier.key.as_ref().zip(details);
        dossier.summary = summary.map_or(Vec::new(), |(key, new)| seal_summary(key, &new));
        Ok(())
    }
}
