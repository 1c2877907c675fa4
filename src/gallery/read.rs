//! Reading one person, as their newest standing enrollment shows them.

use super::LitPicture;
use super::Portrait;
use super::dossier::Dossier;
use super::parts::open_summary;
use super::record::Person;
use super::session::Gallery;
use super::store::values;
use super::text::PersonId;
use super::transaction::Transaction;
use super::{GalleryError, Result};

impl Gallery {
    /// How many people are enrolled.
    pub fn count(&mut self) -> Result<usize> {
        self.read(|t| t.count())
    }

    /// Answers for a damaged record too.
    pub fn is_enrolled(&mut self, id: &PersonId) -> Result<bool> {
        let sql = "SELECT standing FROM persons WHERE id = $1";
        self.read(|t| Ok(t.integer(sql, values![id])? > 0))
    }

    pub fn person(&mut self, id: &PersonId) -> Result<Option<Person>> {
        self.read(|t| t.dossier(id).and_then(|dossier| t.person(&dossier)))
    }

    pub fn pictures(&mut self, id: &PersonId) -> Result<Vec<LitPicture>> {
        self.of_current(id, "pictures", |t, of, record| t.pictures(of, record))
    }

    /// `None` if the record has no portrait.
    pub fn portrait(&mut self, id: &PersonId) -> Result<Option<Portrait>> {
        self.of_current(id, "portrait", |t, of, record| t.portrait(of, record))
    }

    fn of_current<T>(
        &mut self,
        id: &PersonId,
        part: &'static str,
        read: fn(&mut Transaction, &Dossier, &str) -> Result<Option<T>>,
    ) -> Result<T> {
        let found = self.read(|t| {
            let dossier = t.dossier(id)?;
            let read = read(t, &dossier, &dossier.must_be_enrolled()?.record)?;
            read.ok_or_else(|| dossier.damaged(part)).map(Some)
        })?;
        found.ok_or_else(|| GalleryError::NotEnrolled(id.clone()))
    }
}

impl Transaction<'_> {
    pub fn person(&mut self, dossier: &Dossier) -> Result<Option<Person>> {
        let Some(current) = dossier.current() else {
            return Ok(None);
        };
        let details = match open_summary(dossier.key()?, dossier.summary.clone()) {
            None => self.details(dossier, &current.record)?,
            summary => summary,
        };
        let details = details.ok_or_else(|| dossier.damaged("details"))?;
        let id = dossier.id.clone();
        Ok(Some(Person { id, details }))
    }
}
