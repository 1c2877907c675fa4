//! Reading one person's record.

use serde::Serialize;
use store::tables::parts;
use store::tables::persons::{self, Revised};
use store::{
    CaptureKind, Details, Enrollment, Gallery, Lighting, PersonId, PersonRecord, Standing, Terms,
    Transaction, audit,
};
use vision::matching::LitPicture;
use vision::portrait::Portrait;

use crate::error::NotFound;
use crate::rules::standing;
use crate::{Outcome, Result, pictures, transact};

/// Someone enrolled, as their newest standing enrollment shows them.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Person {
    pub id: PersonId,
    #[serde(flatten)]
    pub details: Details,
}

/// The same, with what holds for them now.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Status {
    #[serde(flatten)]
    pub person: Person,
    pub outcome: Outcome,
    #[serde(flatten)]
    pub terms: Terms,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct HistoryEntry {
    /// From 1, within the person.
    #[serde(rename = "enrollment")]
    pub number: u32,
    pub state: Standing,
    /// `None` if they are damaged.
    #[serde(flatten)]
    pub details: Option<Details>,
}

/// How many people are enrolled.
pub fn count(gallery: &mut Gallery) -> Result<usize> {
    Ok(gallery.read(persons::count)?)
}

/// Answers for a damaged record too.
pub fn is_enrolled(gallery: &mut Gallery, id: &PersonId) -> Result<bool> {
    transact::read(gallery, |t| {
        Ok(persons::load_even_damaged(t, id)?.current().is_some())
    })
}

/// Whether anyone with this id was ever erased here.
pub fn was_erased(gallery: &mut Gallery, id: &PersonId) -> Result<bool> {
    Ok(gallery.read(|t| audit::last_erasure(t, id))?.is_some())
}

pub fn find(gallery: &mut Gallery, id: &PersonId) -> Result<Option<Person>> {
    Ok(status(gallery, id)?.map(|status| status.person))
}

pub fn status(gallery: &mut Gallery, id: &PersonId) -> Result<Option<Status>> {
    transact::read(gallery, |t| {
        let record = persons::load(t, id)?;
        let (Some(person), Some(current)) = (person_in(t, &record)?, record.current()) else {
            return Ok(None);
        };
        let terms = Terms {
            lighting: lighting_in(t, &record)?,
            ..record.terms.clone()
        };
        Ok(Some(Status {
            person,
            outcome: standing::outcome(&record, current),
            terms,
        }))
    })
}

/// What the person last said of the lights. Every command that knows who is seated obeys it.
pub fn lighting(gallery: &mut Gallery, id: &PersonId) -> Result<Option<Lighting>> {
    transact::read(gallery, |t| {
        let record = persons::load(t, id)?;
        lighting_in(t, &record)
    })
}

/// Every capture kept under an id, oldest first, whatever became of it.
pub fn history(gallery: &mut Gallery, id: &PersonId) -> Result<Vec<HistoryEntry>> {
    transact::read(gallery, |t| {
        let record = persons::load(t, id)?;
        record
            .enrollments
            .iter()
            .map(|one| entry(t, &record, one))
            .collect()
    })
}

/// Of one enrollment, or else of the one that a card would show. Whoever shows it records a
/// [`Look`](crate::looks::Look).
pub fn portrait(
    gallery: &mut Gallery,
    id: &PersonId,
    enrollment: Option<u32>,
) -> Result<Option<Portrait>> {
    of_capture(gallery, id, enrollment, pictures::portrait)
}

/// The same for the pictures under each light.
pub fn pictures(
    gallery: &mut Gallery,
    id: &PersonId,
    enrollment: Option<u32>,
) -> Result<Vec<LitPicture>> {
    of_capture(gallery, id, enrollment, pictures::lit)
}

fn of_capture<T>(
    gallery: &mut Gallery,
    id: &PersonId,
    enrollment: Option<u32>,
    read: fn(&mut Transaction, &PersonRecord, &str) -> Result<T>,
) -> Result<T> {
    let found = transact::read(gallery, |t| {
        let record = persons::load(t, id)?;
        let one = enrollment.map_or(standing::card_capture(&record), |number| {
            record.numbered(number)
        });
        one.map(|one| read(t, &record, &one.record)).transpose()
    })?;
    Ok(found.ok_or_else(|| NotFound::NotEnrolled(id.clone()))?)
}

pub(crate) fn person_in(t: &mut Transaction, record: &PersonRecord) -> Result<Option<Person>> {
    if record.current().is_none() {
        return Ok(None);
    }
    let details = parts::current_details(t, record)?.ok_or_else(|| record.damaged("details"))?;
    Ok(Some(Person {
        id: record.id.clone(),
        details,
    }))
}

pub(crate) fn entry(
    t: &mut Transaction,
    record: &PersonRecord,
    one: &Enrollment,
) -> Result<HistoryEntry> {
    let details = parts::details(t, record, &one.record)?;
    Ok(HistoryEntry {
        number: one.number,
        state: one.state,
        details,
    })
}

/// Where no answer was kept, a capture under the steady light shows that it was no.
pub(crate) fn lighting_in(t: &mut Transaction, record: &PersonRecord) -> Result<Option<Lighting>> {
    if record.terms.lighting.is_some() {
        return Ok(record.terms.lighting);
    }
    for one in record.standing().rev() {
        match parts::details(t, record, &one.record)?.map(|details| details.capture) {
            Some(CaptureKind::SteadyLight) => return Ok(Some(Lighting::Steady)),
            Some(CaptureKind::Sweep) => break,
            _ => {}
        }
    }
    Ok(None)
}

pub(crate) fn references<'a>(
    t: &mut Transaction,
    record: &'a PersonRecord,
) -> Result<Vec<&'a Enrollment>> {
    let mut live = Vec::new();
    for one in record.standing() {
        let kind = parts::details(t, record, &one.record)?.map(|details| details.capture);
        live.extend(
            kind.filter(|kind| *kind != CaptureKind::Files)
                .map(|_| one.number),
        );
    }
    Ok(standing::references(record, |one| {
        live.contains(&one.number)
    }))
}

/// Everyone who has a standing enrollment.
pub fn enrolled(gallery: &mut Gallery) -> Result<Vec<PersonId>> {
    Ok(enrolled_after(gallery, 0)?
        .into_iter()
        .map(|one| one.id)
        .collect())
}

/// Those whose records have changed since this audit entry, in the order of their last changes.
pub(crate) fn enrolled_after(gallery: &mut Gallery, revision: i64) -> Result<Vec<Revised>> {
    const PEOPLE_A_READ: u32 = 8192;
    let mut all: Vec<Revised> = Vec::new();
    loop {
        let after = all.last().map_or(revision, |last| last.revision);
        match gallery.read(|t| persons::enrolled_after(t, after, PEOPLE_A_READ))? {
            more if more.is_empty() => return Ok(all),
            more => all.extend(more),
        }
    }
}
