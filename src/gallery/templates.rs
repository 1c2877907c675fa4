//! What the matcher needs: everyone's codes, a few people's templates, and rebuilding both.

use super::LitPicture;
use super::Model;
use super::Portrait;
use super::Result;
use super::audit::chain::Action;
use super::header::key_label;
use super::key::Key;
use super::parts::Part;
use super::record::{Standing, Versioned};
use super::scan::{Cursor, Scanned};
use super::session::Gallery;
use super::store::{Row, values};
use super::text::PersonId;
use super::transaction::Transaction;

#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    /// The codes of all of someone's standing enrollments, in place of any that the reader has.
    Enrolled { id: PersonId, codes: Vec<Stored> },
    /// Someone is not enrolled, whom the reader may never have heard of.
    Erased { id: PersonId },
    /// Someone is enrolled, but their key is damaged and nothing of theirs can be read.
    Damaged { id: PersonId },
}

/// One enrollment's code or template.
#[derive(Clone, Debug, PartialEq)]
pub struct Stored {
    pub enrollment: u32,
    /// `None` if it is damaged.
    pub content: Option<Versioned>,
}

/// All that an enrollment's model is built from.
pub struct TemplateSource {
    pub pictures: Vec<LitPicture>,
    /// `None` also if it is damaged.
    pub portrait: Option<Portrait>,
    pub origin: Origin,
}

/// Names the enrollment that a source came from, as it then was.
#[derive(Clone)]
pub struct Origin {
    pub id: PersonId,
    pub enrollment: u32,
    sealed_details: Vec<u8>,
}

impl Gallery {
    /// Passes on what has changed after `cursor`, and gives the cursor to ask from next time.
    /// After an error, ask again from the old one: applying a change twice is harmless.
    pub fn changes_since(
        &mut self,
        mut cursor: Cursor,
        mut apply: impl FnMut(Change),
    ) -> Result<Cursor> {
        if cursor == Cursor::default() {
            let sql = "SELECT slot, state, number, record, code FROM enrollments
                       WHERE slot > $1 AND slot <= $2 ORDER BY slot, number";
            let open = |Scanned { id, key, rows }| {
                let codes =
                    standing(rows).map(|mut row| (row.integer() as u32, row.text(), row.bytes()));
                Some(change(id, key.as_ref(), codes))
            };
            cursor = self.scan(sql, open, &mut apply)?;
        }
        self.follow(cursor, |dossier| {
            let codes = dossier.standing();
            let codes = codes.map(|row| (row.number, row.record.clone(), row.code.clone()));
            apply(change(dossier.id.clone(), dossier.key.as_ref(), codes));
        })
    }

    /// For each id, the templates of its standing enrollments: none if it has just been erased.
    pub fn templates_of(&mut self, ids: &[PersonId]) -> Result<Vec<Vec<Stored>>> {
        let mut found = self.read(|t| {
            ids.iter()
                .map(|id| t.templates(id))
                .collect::<Result<Vec<_>>>()
        })?;
        found.resize(ids.len(), Vec::new());
        Ok(found)
    }

    /// `None` if there is no such enrollment any more. It need not be a standing one.
    pub fn source(&mut self, id: &PersonId, enrollment: u32) -> Result<Option<TemplateSource>> {
        self.read(|t| {
            let dossier = t.dossier(id)?;
            let Some(row) = dossier.numbered(enrollment) else {
                return Ok(None);
            };
            let pictures = t.pictures(&dossier, &row.record)?;
            Ok(Some(TemplateSource {
                pictures: pictures.ok_or_else(|| dossier.damaged("pictures"))?,
                portrait: t.portrait(&dossier, &row.record)?.flatten(),
                origin: Origin {
                    id: id.clone(),
                    enrollment,
                    sealed_details: t.sealed_part(&row.record, Part::Details)?,
                },
            }))
        })
    }

    /// Stores rebuilt models in one transaction, and says how many. It leaves out each whose
    /// enrollment has changed since its source was read, and all if the gallery takes no writes.
    pub fn store_models(&mut self, models: &[(Origin, Model)]) -> Result<usize> {
        if models.is_empty() {
            return Ok(0);
        }
        self.write_if_able(|t| {
            let mut stored = 0;
            for (origin, model) in models {
                stored += usize::from(t.store_model(origin, model)?);
            }
            Ok(stored)
        })
    }
}

/// The rows whose first column is the state of a standing enrollment, less that column.
fn standing(rows: Vec<Row>) -> impl Iterator<Item = Row> {
    let stands = |mut row: Row| (Standing::read(&row.text()) == Standing::Stands).then_some(row);
    rows.into_iter().filter_map(stands)
}

fn change(
    id: PersonId,
    key: Option<&Key>,
    codes: impl Iterator<Item = (u32, String, Vec<u8>)>,
) -> Change {
    let mut codes = codes.peekable();
    match (codes.peek(), key) {
        (None, _) => Change::Erased { id },
        (_, None) => Change::Damaged { id },
        (_, Some(key)) => {
            let open = |(enrollment, record, sealed): (_, String, _)| Stored {
                enrollment,
                content: (Part::Code.open(key, &record, sealed)).and_then(Versioned::unpack),
            };
            let codes = codes.map(open).collect();
            Change::Enrolled { id, codes }
        }
    }
}

impl Transaction<'_> {
    fn templates(&mut self, id: &PersonId) -> Result<Vec<Stored>> {
        let sql = "SELECT state, number, record,
                       (SELECT wrapped FROM keys WHERE keys.slot = persons.slot)
                   FROM persons JOIN enrollments USING (slot)
                   WHERE id = $1 ORDER BY number";
        let mut templates = Vec::new();
        for mut row in standing(self.query(sql, values![id])?) {
            let (enrollment, record) = (row.integer() as u32, row.text());
            let key = self.office_key().unwrap(&key_label(id), row.bytes());
            let sealed = self.sealed_part(&record, Part::Template)?;
            let bytes = key.and_then(|key| Part::Template.open(&key, &record, sealed));
            templates.push(Stored {
                enrollment,
                content: bytes.and_then(Versioned::unpack),
            });
        }
        Ok(templates)
    }

    fn store_model(&mut self, origin: &Origin, model: &Model) -> Result<bool> {
        let mut dossier = self.dossier(&origin.id)?;
        let mut rows = dossier.enrollments.iter_mut();
        let (Some(row), Some(key)) = (
            rows.find(|row| row.number == origin.enrollment),
            &dossier.key,
        ) else {
            return Ok(false);
        };
        if self.sealed_part(&row.record, Part::Details)? != origin.sealed_details {
            return Ok(false);
        }
        let pack = |bytes| Versioned::pack(bytes, model.version);
        row.code = Part::Code.seal(key, &row.record, pack(&model.code));
        self.put_part(key, &row.record, Part::Template, pack(&model.template))?;
        let detail = format!(
            "enrollment {}, template version {}",
            row.number, model.version
        );
        self.note(&mut dossier, Action::Rebuild, &detail, None)?;
        self.store_dossier(&mut dossier)?;
        Ok(true)
    }
}
