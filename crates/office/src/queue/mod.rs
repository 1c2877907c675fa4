//! Applicants whom the licensing system has sent, and the booths' claims on them.
//!
//! A claim is a lease by the database's clock. A booth that dies stops renewing it, and its applicant
//! is then waiting again, in the same place.

pub mod sent;

use std::fmt;
use std::time::Duration;

use jiff::Timestamp;
use serde::Serialize;
use store::audit::Action;
use store::tables::persons;
use store::tables::queue::{self, TicketRow};
use store::{Access, Gallery, Name, PersonId, PersonRecord, Transaction, is_booth};

use crate::answer::{announce, outcome_of};
use crate::error::NotFound;
use crate::{Answer, Outcome, Result, transact};

/// Outlasts a few missed renewals.
const LEASE_MS: i64 = 20_000;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Ticket {
    pub id: PersonId,
    pub name: Option<Name>,
    /// `None` for any booth.
    pub booth: Option<String>,
    pub added: Timestamp,
    pub state: TicketState,
    /// The booth that has the applicant, or had them last.
    pub called_by: Option<String>,
    /// Once it is finished. It follows the capture, so a ruling changes it.
    #[serde(flatten)]
    pub answer: Option<Answer>,
    /// The audit entry that added it, which says who did.
    #[serde(skip)]
    pub entry: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum TicketState {
    Waiting,
    Called,
    #[serde(untagged)]
    Finished(Outcome),
}

impl fmt::Display for TicketState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Waiting => f.pad("waiting"),
            Self::Called => f.pad("called"),
            Self::Finished(outcome) => f.pad(&outcome.to_string().replace('_', " ")),
        }
    }
}

/// One booth's hold on an applicant.
#[derive(Clone, Debug, PartialEq)]
pub struct Claim {
    pub ticket: Ticket,
    token: String,
}

impl Claim {
    pub const RENEW_EVERY: Duration = Duration::from_secs(5);
}

/// Someone who is in the queue already keeps their place, and any booth's claim on them.
pub fn add(
    gallery: &mut Gallery,
    id: &PersonId,
    name: Option<&Name>,
    booth: Option<&str>,
) -> Result<Ticket> {
    transact::run(gallery, Access::Start, |t| put(t, id, name, booth, ""))
}

/// `remark` ends the detail of the audit entry.
fn put(
    t: &mut Transaction,
    id: &PersonId,
    name: Option<&Name>,
    booth: Option<&str>,
    remark: &str,
) -> Result<Ticket> {
    let mut record = persons::load(t, id)?;
    let detail = [booth.unwrap_or("any booth"), remark].concat();
    let number = persons::note(t, &mut record, Action::Queue, &detail, None)?;
    persons::store(t, &mut record)?;
    let (name, booth) = (queue::sealed_name(&record, name)?, booth.map(Into::into));
    let row = match unfinished(t, id)? {
        Some(row) => TicketRow { name, booth, ..row },
        None => TicketRow {
            id: id.clone(),
            number,
            added: t.now()?,
            name,
            booth,
            outcome: None,
            record: None,
            called_by: None,
            claim: None,
            lease: 0,
        },
    };
    queue::put(t, &row)?;
    // As it is stored, so that every later reading gives the same.
    let row = queue::get(t, id)?.unwrap_or(row);
    ticket_of(t, row)
}

/// Takes someone out of the queue, even from a booth that has called them.
pub fn remove(gallery: &mut Gallery, id: &PersonId) -> Result<()> {
    transact::run(gallery, Access::Write, |t| {
        let row = unfinished(t, id)?.ok_or_else(|| NotFound::NotQueued(id.clone()))?;
        close(t, TicketRow { claim: None, ..row }, Outcome::Cancelled)
    })
}

/// The latest ticket of an id, finished or not.
pub fn ticket(gallery: &mut Gallery, id: &PersonId) -> Result<Option<Ticket>> {
    transact::read(gallery, |t| {
        queue::get(t, id)?.map(|row| ticket_of(t, row)).transpose()
    })
}

/// All who are waiting or at a booth, first come first.
pub fn list(gallery: &mut Gallery) -> Result<Vec<Ticket>> {
    transact::read(gallery, |t| {
        queue::unfinished(t)?
            .into_iter()
            .map(|row| ticket_of(t, row))
            .collect()
    })
}

/// How many this booth may call.
pub fn waiting(gallery: &mut Gallery) -> Result<usize> {
    transact::read(gallery, |t| Ok(callable(t)?.len()))
}

pub fn call_next(gallery: &mut Gallery) -> Result<Option<Claim>> {
    let call = |t: &mut Transaction| -> Result<_> {
        let Some(mut row) = callable(t)?.into_iter().next() else {
            return Ok(None);
        };
        let token = hex::encode(rand::random::<[u8; 12]>());
        (row.called_by, row.claim, row.lease) = (
            Some(t.address.booth_label()),
            Some(token.clone()),
            lease(t)?,
        );
        queue::put(t, &row)?;
        Ok(Some(Claim {
            ticket: ticket_of(t, row)?,
            token,
        }))
    };
    Ok(gallery.transact(Access::Write, call)?.flatten())
}

/// `false` if the applicant was taken out of the queue, or another booth has called them since.
pub fn renew(gallery: &mut Gallery, claim: &Claim) -> Result<bool> {
    with_claim(gallery, claim, |t, row| {
        let lease = lease(t)?;
        Ok(queue::put(t, &TicketRow { lease, ..row })?)
    })
}

/// Lets go of the applicant. Unless a capture has finished their ticket, they wait in the same place.
pub fn release(gallery: &mut Gallery, claim: &Claim) -> Result<()> {
    with_claim(gallery, claim, |t, row| {
        Ok(queue::put(
            t,
            &TicketRow {
                claim: None,
                lease: 0,
                ..row
            },
        )?)
    })
    .map(drop)
}

/// Does nothing if the claim is lost, or a capture has finished the ticket.
pub fn finish(gallery: &mut Gallery, claim: &Claim, outcome: Outcome) -> Result<()> {
    let finished = with_claim(gallery, claim, |t, row| match row.outcome {
        None => close(t, row, outcome),
        Some(_) => Ok(()),
    });
    finished.map(drop)
}

/// Ties the id's ticket to a capture that was just kept, unless it already has a final answer. Says
/// whether that finished it.
pub(crate) fn finish_with(
    t: &mut Transaction,
    record: &PersonRecord,
    capture: &str,
) -> Result<bool> {
    let Some(row) = queue::get(t, &record.id)? else {
        return Ok(false);
    };
    // A capture that was retaken has handed its cases on, and its ticket goes with them.
    let is_pending = |earlier: &str| match outcome_of(record, earlier) {
        Some(Outcome::Refused) => {
            row.outcome == Some(Outcome::Referred)
                && record.cases.iter().all(|case| case.record != earlier)
        }
        outcome => outcome == Some(Outcome::Referred),
    };
    let was_open = row.outcome.is_none();
    if was_open || row.record.as_deref().is_some_and(is_pending) {
        let (outcome, record) = (outcome_of(record, capture), Some(capture.into()));
        queue::put(
            t,
            &TicketRow {
                outcome,
                record,
                ..row
            },
        )?;
    }
    Ok(was_open)
}

pub(crate) fn name_of_waiting(t: &mut Transaction, record: &PersonRecord) -> Result<Option<Name>> {
    let row = match record.is_blank() {
        true => None,
        false => unfinished(t, &record.id)?,
    };
    Ok(row.map(|row| queue::name(t, &row)).transpose()?.flatten())
}

fn with_claim(
    gallery: &mut Gallery,
    claim: &Claim,
    work: impl FnOnce(&mut Transaction, TicketRow) -> Result<()>,
) -> Result<bool> {
    transact::run(gallery, Access::Write, |t| {
        let row =
            queue::get(t, &claim.ticket.id)?.filter(|row| row.claim.as_ref() == Some(&claim.token));
        Ok(row.map(|row| work(t, row)).transpose()?.is_some())
    })
}

fn close(t: &mut Transaction, row: TicketRow, outcome: Outcome) -> Result<()> {
    announce(t, &row.id, outcome, "with no capture")?;
    Ok(queue::put(
        t,
        &TicketRow {
            outcome: Some(outcome),
            ..row
        },
    )?)
}

fn unfinished(t: &mut Transaction, id: &PersonId) -> Result<Option<TicketRow>> {
    Ok(queue::get(t, id)?.filter(|row| row.outcome.is_none()))
}

fn lease(t: &mut Transaction) -> Result<i64> {
    Ok(t.clock()?.as_millisecond() + LEASE_MS)
}

fn callable(t: &mut Transaction) -> Result<Vec<TicketRow>> {
    let (now, here) = (
        t.clock()?.as_millisecond(),
        t.address.booth_label().to_lowercase(),
    );
    let is_here = |booth: &String| is_booth(&here, &booth.to_lowercase());
    let mut rows = queue::unfinished(t)?;
    rows.retain(|row| row.lease <= now && row.booth.as_ref().is_none_or(is_here));
    Ok(rows)
}

/// Leave to print a card comes only from the signed record, never from the ticket's own row.
fn ticket_of(t: &mut Transaction, row: TicketRow) -> Result<Ticket> {
    let mut answer = row.outcome.map(Answer::without_capture);
    if let Some(capture) = &row.record {
        let record = persons::load(t, &row.id)?;
        answer = record
            .named(capture)
            .map(|one| Answer::of(t, &record, one))
            .transpose()?
            .or(answer);
    }
    let state = match &answer {
        Some(answer) => TicketState::Finished(answer.outcome),
        None if row.lease > t.clock()?.as_millisecond() => TicketState::Called,
        None => TicketState::Waiting,
    };
    let name = queue::name(t, &row)?;
    let TicketRow {
        id,
        booth,
        added,
        called_by,
        number,
        ..
    } = row;
    Ok(Ticket {
        id,
        name,
        booth,
        added,
        state,
        called_by,
        answer,
        entry: number,
    })
}
