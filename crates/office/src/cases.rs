//! Opening cases, and reading them.

use sha2::{Digest, Sha256};
use store::audit::{self, Action, Entry};
use store::tables::scan::Cursor;
use store::tables::{cases, persons};
use store::{
    Access, Attestation, Case, CaseNumber, CaseState, Gallery, PersonId, PersonRecord, Reason,
    Transaction,
};
use vision::portrait::Portrait;

use crate::error::NotFound;
use crate::people::{self, HistoryEntry};
use crate::rules::admission::{Application, Likenesses, Objection};
use crate::rules::standing::{cases_on, ruling_against};
use crate::transact::{self, unless_damaged};
use crate::{Result, pictures};

/// What an examiner looks at.
#[derive(Clone)]
pub struct CaseFile {
    pub case: Case,
    pub applicant: Side,
    pub on_file: Side,
    pub decision: Option<Attestation>,
    /// The ruling by which the capture on file was itself refused or withdrawn.
    pub earlier: Option<(Case, Option<Attestation>)>,
    /// Oldest first. Each has its words as its `reason`.
    pub notes: Vec<Entry>,
}

/// One of a case's two faces. What is erased or damaged is `None`.
#[derive(Clone, Default)]
pub struct Side {
    pub enrollment: Option<HistoryEntry>,
    pub portrait: Option<Portrait>,
}

/// Oldest first.
pub fn open(gallery: &mut Gallery) -> Result<Vec<Case>> {
    Ok(gallery.read(cases::open)?)
}

/// Open or closed, and on either side.
pub fn of(gallery: &mut Gallery, id: &PersonId) -> Result<Vec<Case>> {
    Ok(gallery.read(|t| cases::of(t, id))?)
}

/// Whoever shows it records a [`Look`](crate::looks::Look).
pub fn file(gallery: &mut Gallery, number: CaseNumber) -> Result<CaseFile> {
    transact::run(gallery, Access::Read, |t| {
        let (record, case) = load(t, number)?;
        let other = unless_damaged(persons::load(t, &case.other))?;
        let on_file = other.as_ref().zip(case.other_record.as_deref());
        let earlier = on_file.and_then(|(other, capture)| {
            ruling_against(other, capture).map(|ruled| (ruled.clone(), other.decision(ruled)))
        });
        let mut notes = audit::about(t, &case.id)?;
        notes.retain(|entry| entry.is(Action::Note) && entry.detail == format!("case {number}"));
        Ok(CaseFile {
            notes,
            applicant: side(t, &record, &case.record)?,
            on_file: on_file
                .map(|(other, capture)| side(t, other, capture))
                .transpose()?
                .unwrap_or_default(),
            decision: record.decision(&case),
            earlier,
            case,
        })
    })
}

/// The same as [`of`], from the signed records, each with who decided it.
pub fn with_decisions(
    gallery: &mut Gallery,
    id: &PersonId,
) -> Result<Vec<(Case, Option<Attestation>)>> {
    transact::read(gallery, |t| {
        let mut all = Vec::new();
        for listed in cases::of(t, id)? {
            let signed = unless_damaged(load(t, listed.number))?;
            all.extend(signed.map(|(record, case)| (case.clone(), record.decision(&case))));
        }
        Ok(all)
    })
}

/// Changes with each ruling, and when a new capture takes the case over.
pub fn version(case: &Case) -> String {
    let hash = Sha256::new()
        .chain_update(case.state.to_string())
        .chain_update(&case.record);
    let hash = hash
        .chain_update(&case.fingerprint)
        .chain_update(&case.decision);
    hex::encode(&hash.finalize()[..8])
}

/// A note is never changed, so no one can overwrite another's. It is erased with the applicant.
pub fn add_note(gallery: &mut Gallery, number: CaseNumber, words: &Reason) -> Result<()> {
    transact::run(gallery, Access::Write, |t| {
        let ((mut record, _), detail) = (load(t, number)?, format!("case {number}"));
        persons::note(t, &mut record, Action::Note, &detail, Some(words.as_str()))?;
        Ok(())
    })
}

fn side(t: &mut Transaction, record: &PersonRecord, capture: &str) -> Result<Side> {
    let Some(one) = record.named(capture) else {
        return Ok(Side::default());
    };
    Ok(Side {
        enrollment: Some(people::entry(t, record, one)?),
        portrait: unless_damaged(pictures::portrait(t, record, capture))?.flatten(),
    })
}

/// A case, from the record that signs it.
pub(crate) fn load(t: &mut Transaction, number: CaseNumber) -> Result<(PersonRecord, Case)> {
    let id = cases::applicant(t, number)?.ok_or(NotFound::NoCase(number))?;
    let record = persons::load(t, &id)?;
    let case = record
        .cases
        .iter()
        .find(|case| case.number == number)
        .cloned();
    Ok((record, case.ok_or(NotFound::NoCase(number))?))
}

/// Whether a face has become searchable since `searched`.
pub(crate) fn has_faces_after(t: &mut Transaction, Cursor(searched): Cursor) -> Result<bool> {
    use Action::{Capture, Enroll, Repair, Replace, Restore};
    Ok(!audit::after(t, searched, &[Enroll, Replace, Capture, Restore, Repair], 1)?.is_empty())
}

/// Of the other people whom a search found alike.
pub(crate) fn records_of(t: &mut Transaction, found: &Likenesses) -> Result<Vec<PersonRecord>> {
    let mut records: Vec<PersonRecord> = Vec::new();
    for hit in found.others.iter().filter(|hit| hit.passes) {
        if records.iter().all(|record| record.id != hit.id) {
            records.extend(unless_damaged(persons::load(t, &hit.id))?);
        }
    }
    Ok(records)
}

pub(crate) fn application<'a>(
    t: &mut Transaction,
    record: &'a PersonRecord,
    others: &'a [PersonRecord],
    found: &'a Likenesses,
    reviewed: Option<&'a str>,
) -> Result<Application<'a>> {
    Ok(Application {
        record,
        references: people::references(t, record)?,
        others,
        found,
        reviewed,
    })
}

/// Opens a case for each objection to a capture that has none open. The record is then to be stored.
pub(crate) fn open_for(
    t: &mut Transaction,
    record: &mut PersonRecord,
    capture: &str,
    fingerprint: &str,
    objections: &[Objection],
) -> Result<()> {
    let before = Vec::from_iter(
        cases_on(record, capture)
            .filter(|case| case.is_open())
            .cloned(),
    );
    for Objection {
        kind,
        other,
        other_capture,
        score,
        ..
    } in objections
    {
        if before
            .iter()
            .any(|case| (case.kind, &case.other) == (*kind, other))
        {
            continue;
        }
        let detail = format!("{kind}, compared with {other}, score {score:.2}");
        let number = persons::note(t, record, Action::Case, &detail, None)?;
        record.cases.push(Case {
            number,
            id: record.id.clone(),
            other: other.clone(),
            score: *score,
            kind: *kind,
            state: CaseState::Open,
            opened: t.now()?,
            booth: t.address.booth_label(),
            record: capture.into(),
            other_record: Some(other_capture.clone()),
            fingerprint: fingerprint.into(),
            decision: Vec::new(),
        });
    }
    Ok(())
}
