//! A person's record with its bulk, as it is carried from one gallery to another.

use crate::audit::{self, Action};
use crate::error::{DamageError, or_lost};
use crate::key::Key;
use crate::record::{Case, Enrollment, PersonRecord};
use crate::tables::parts::{self, Bulk, Part, open_summary};
use crate::tables::persons;
use crate::{Error, Result, Transaction};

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
    pub record: PersonRecord,
    /// Still sealed, one for each of the record's enrollments.
    pub(super) bulk: Vec<Bulk<Vec<u8>>>,
}

/// One enrollment, opened. Each part that is damaged is `None`.
pub struct Opened {
    pub code: Option<Vec<u8>>,
    pub parts: Bulk<Option<Vec<u8>>>,
}

impl Opened {
    pub fn new(key: Option<&Key>, row: &Enrollment, sealed: &Bulk<Vec<u8>>) -> Self {
        let open = |part: Part, sealed: &[u8]| part.open(key?, &row.record, sealed.into());
        Self {
            code: open(Part::Code, &row.code),
            parts: Part::BULK.map(|part| open(part, &sealed[part as usize])),
        }
    }

    /// The code and the bulk, sealed for a record with another key. Damage stays damage.
    pub fn seal(mut self, key: &Key, record: &str) -> (Vec<u8>, Bulk<Vec<u8>>) {
        let seal =
            |part: Part, bytes: Option<_>| bytes.map_or(vec![], |b| part.seal(key, record, b));
        let parts = Part::BULK.map(|part| seal(part, self.parts[part as usize].take()));
        (seal(Part::Code, self.code), parts)
    }
}

impl Bundle {
    pub(super) fn of(t: &mut Transaction, record: PersonRecord) -> Result<Self> {
        let bulk = record
            .enrollments
            .iter()
            .map(|one| parts::all_sealed(t, &one.record));
        let bulk = bulk.collect::<Result<_>>()?;
        Ok(Self { record, bulk })
    }

    /// Those last changed by the entries above `after`, up to `last`. Someone whose rows are lost
    /// comes as an empty, damaged record, so that they are named.
    pub(super) fn revised(t: &mut Transaction, after: i64, last: i64) -> Result<Vec<Self>> {
        let mut records = or_lost(persons::revised(t, after, last))?;
        for entry in or_lost(audit::range(t, after, last))? {
            let revises = entry.action().is_some_and(Action::revises);
            let Some(id) = entry
                .person
                .filter(|id| revises && records.iter().all(|one| one.id != *id))
            else {
                continue;
            };
            if or_lost(audit::latest_change(t, &id))?
                .is_none_or(|latest| latest.number != entry.number)
            {
                continue;
            }
            let record = match persons::load_even_damaged(t, &id) {
                Err(Error::Damage(DamageError::Damaged { .. })) => PersonRecord::new(id),
                record => record?,
            };
            if record.slot.is_none() {
                records.push(PersonRecord {
                    fault: Some("history"),
                    ..record
                });
            } else if record.revision <= entry.number {
                records.push(record);
            }
        }
        records
            .into_iter()
            .map(|record| Self::of(t, record))
            .collect()
    }

    pub(super) fn opened(&self) -> impl Iterator<Item = (&Enrollment, Opened)> {
        let key = self.record.key.as_ref();
        let all = self.record.enrollments.iter().zip(&self.bulk);
        all.map(move |(one, sealed)| (one, Opened::new(key, one, sealed)))
    }

    /// A code or a summary that is empty is yet to be made, and is no damage.
    pub(super) fn is_sound(&self) -> bool {
        let PersonRecord {
            key,
            summary,
            fault,
            ..
        } = &self.record;
        let is_sound = |(one, opened): (&Enrollment, Opened)| {
            (one.code.is_empty() || opened.code.is_some())
                && opened.parts.iter().all(Option::is_some)
        };
        let opens = |key: &Key| open_summary(key, summary.clone()).is_some();
        fault.is_none()
            && self.opened().all(is_sound)
            && (summary.is_empty() || key.as_ref().is_some_and(opens))
    }
}

/// Adds to `ours` the enrollments of `theirs` that it lacks, with their cases. It is then to be stored.
pub fn adopt(t: &mut Transaction, ours: &mut PersonRecord, theirs: &Bundle) -> Result<()> {
    persons::note(t, ours, Action::Restore, "", None)?;
    let key = ours.key()?.clone();
    for (one, opened) in theirs.opened() {
        if ours.named(&one.record).is_some() {
            continue;
        }
        let (code, bulk) = opened.seal(&key, &one.record);
        parts::put_sealed(t, &one.record, bulk)?;
        ours.enrollments.push(Enrollment {
            number: ours.next_number(),
            code,
            ..one.clone()
        });
        for case in theirs
            .record
            .cases
            .iter()
            .filter(|case| case.record == one.record)
        {
            let detail = format!("case {} of a restored backup", case.number);
            let number = persons::note(t, ours, Action::Case, &detail, None)?;
            let decision = theirs
                .record
                .decision(case)
                .map(|by| ours.sealed_decision(&by));
            let decision = decision.transpose()?.unwrap_or_default();
            ours.cases.push(Case {
                number,
                decision,
                ..case.clone()
            });
        }
    }
    Ok(())
}
