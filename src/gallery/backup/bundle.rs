//! A dossier with its records, as it is carried from one gallery to another.

use crate::gallery::Result;
use crate::gallery::dossier::{Dossier, EnrollmentRow};
use crate::gallery::key::Key;
use crate::gallery::parts::{Bulk, Part, open_summary};
use crate::gallery::session::{Access, Gallery};
use crate::gallery::transaction::{Transaction, or_lost};

/// Audit entries, and so at most people, held in memory at once.
pub const STEP: i64 = 32;

/// Is told how many people are done, of about how many.
pub type Progress<'a> = &'a dyn Fn(usize, usize);

pub fn counter(total: usize, progress: Progress) -> impl FnMut() {
    let mut done = 0;
    move || {
        done += 1;
        progress(done, total.max(done));
    }
}

pub struct Bundle {
    pub dossier: Dossier,
    /// Still sealed, one for each of the dossier's enrollments.
    pub records: Vec<Bulk<Vec<u8>>>,
}

/// One enrollment, opened. Each part that is damaged is `None`.
pub struct Opened {
    pub code: Option<Vec<u8>>,
    pub parts: Bulk<Option<Vec<u8>>>,
}

impl Opened {
    pub fn new(key: Option<&Key>, row: &EnrollmentRow, sealed: &Bulk<Vec<u8>>) -> Self {
        let open = |part: Part, sealed: &[u8]| part.open(key?, &row.record, sealed.into());
        Self {
            code: open(Part::Code, &row.code),
            parts: Part::BULK.map(|part| open(part, &sealed[part as usize])),
        }
    }

    pub fn is_sound(&self) -> bool {
        self.code.is_some() && self.parts.iter().all(Option::is_some)
    }

    /// The code and the record, sealed for a dossier with another key. Damage stays damage.
    pub fn seal(mut self, key: &Key, record: &str) -> (Vec<u8>, Bulk<Vec<u8>>) {
        let seal =
            |part: Part, bytes: Option<_>| bytes.map_or(vec![], |b| part.seal(key, record, b));
        let parts = Part::BULK.map(|part| seal(part, self.parts[part as usize].take()));
        (seal(Part::Code, self.code), parts)
    }
}

impl Bundle {
    pub fn opened(&self) -> impl Iterator<Item = (&EnrollmentRow, Opened)> {
        let key = self.dossier.key.as_ref();
        let rows = self.dossier.enrollments.iter().zip(&self.records);
        rows.map(move |(row, sealed)| (row, Opened::new(key, row, sealed)))
    }

    pub fn is_sound(&self) -> bool {
        let Dossier { key, summary, .. } = &self.dossier;
        let has_summary = || {
            key.as_ref()
                .and_then(|key| open_summary(key, summary.clone()))
        };
        self.opened().all(|(_, opened)| opened.is_sound())
            && (self.dossier.current().is_none() || has_summary().is_some())
    }
}

impl Transaction<'_> {
    pub fn bundle(&mut self, dossier: Dossier) -> Result<Bundle> {
        let rows = dossier.enrollments.iter();
        let records = rows.map(|row| self.sealed_parts(&row.record));
        let records = records.collect::<Result<_>>()?;
        Ok(Bundle { dossier, records })
    }

    /// Those last changed by the entries above `after`, up to `last`.
    pub fn bundles(&mut self, after: i64, last: i64) -> Result<Vec<Bundle>> {
        let dossiers = or_lost(self.dossiers_revised(after, last))?.into_iter();
        dossiers.map(|dossier| self.bundle(dossier)).collect()
    }
}

impl Gallery {
    /// Passes over a gallery that no one is writing to, such as a backup.
    pub(super) fn each_bundle(
        &mut self,
        mut each: impl FnMut(&mut Transaction, Bundle) -> Result<()>,
    ) -> Result<()> {
        let end = self.require(Access::Read, |t| Ok(t.header.head.number))?;
        (0..end).step_by(STEP as usize).try_for_each(|after| {
            self.require(Access::Read, |t| {
                let bundles = t.bundles(after, after + STEP)?;
                bundles.into_iter().try_for_each(|bundle| each(t, bundle))
            })
        })
    }
}
