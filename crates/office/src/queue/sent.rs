//! The queue as a token has it: only the tickets that it sent, and every request safe to repeat.

use jiff::SignedDuration;
use store::audit::{self, Action, Entry};
use store::tables::queue::{self, TicketRow};
use store::{Access, Gallery, Name, PersonId, Transaction};

use super::{Ticket, close, put, ticket_of, unfinished};
use crate::answer::BY_TOKEN;
use crate::error::{Conflict, NotFound};
use crate::{Outcome, Result, transact};

/// For this long, the same request again may be a retry, though the visit has ended meanwhile.
const LONGEST_RETRY: SignedDuration = SignedDuration::from_hours(24);

/// Sends an applicant. A repeat changes nothing, until the token has read the outcome of a capture.
pub fn add(
    gallery: &mut Gallery,
    id: &PersonId,
    name: Option<&Name>,
    booth: Option<&str>,
) -> Result<Ticket> {
    transact::run(gallery, Access::Write, |t| {
        match own(t, id)? {
            Some(row) => {
                let is_repeat = row.outcome.is_none()
                    || row.record.is_some()
                        && t.now()?.duration_since(row.added) < LONGEST_RETRY
                        && !is_outcome_read(t, id, row.number)?;
                let ticket = ticket_of(t, row)?;
                if is_repeat && (ticket.name.as_ref(), ticket.booth.as_deref()) == (name, booth) {
                    return Ok(ticket);
                }
            }
            None if unfinished(t, id)?.is_some() => {
                return Err(Conflict::OthersTicket(id.clone()).into());
            }
            None => {}
        }
        put(t, id, name, booth, BY_TOKEN)
    })
}

/// The first reading of an outcome goes in the audit trail.
pub fn ticket(gallery: &mut Gallery, id: &PersonId) -> Result<Ticket> {
    let (ticket, is_news) = transact::run(gallery, Access::Read, |t| {
        let ticket = own_ticket(t, id)?;
        let is_news = ticket.answer.is_some() && !is_outcome_read(t, id, ticket.entry)?;
        Ok((ticket, is_news))
    })?;
    if is_news {
        gallery.write_if_able(|t| audit::log_about(t, id, Action::View, "outcome"))?;
    }
    Ok(ticket)
}

pub fn cancel(gallery: &mut Gallery, id: &PersonId) -> Result<Ticket> {
    transact::run(gallery, Access::Write, |t| {
        let row = own(t, id)?.ok_or_else(|| NotFound::NotQueued(id.clone()))?;
        match row.outcome {
            None => close(t, TicketRow { claim: None, ..row }, Outcome::Cancelled)?,
            Some(Outcome::Cancelled) => {}
            Some(_) => return Err(Conflict::VisitEnded(id.clone()).into()),
        }
        own_ticket(t, id)
    })
}

/// The enrollment that the token's ticket ended in, if a card may be printed for it.
pub(crate) fn enrollment(t: &mut Transaction, id: &PersonId) -> Result<u32> {
    let (answer, id) = (own_ticket(t, id)?.answer, id.clone());
    let answer = answer.ok_or_else(|| Conflict::VisitPending(id.clone()))?;
    let (number, outcome) = (
        answer.enrollment.filter(|_| answer.enrolled),
        answer.outcome,
    );
    Ok(number.ok_or(Conflict::NoCard { id, outcome })?)
}

/// Someone else's ticket is as good as absent.
fn own_ticket(t: &mut Transaction, id: &PersonId) -> Result<Ticket> {
    let row = own(t, id)?.ok_or_else(|| NotFound::NotQueued(id.clone()))?;
    ticket_of(t, row)
}

fn own(t: &mut Transaction, id: &PersonId) -> Result<Option<TicketRow>> {
    let Some(row) = queue::get(t, id)? else {
        return Ok(None);
    };
    let added = audit::within(t, row.number - 1, row.number)?.pop();
    let is_own = |entry: Entry| {
        Some(&*entry.account) == transact::token(t)
            && entry.detail.ends_with(BY_TOKEN)
            && entry.id.as_ref() == Some(id)
    };
    Ok(added.is_some_and(is_own).then_some(row))
}

fn is_outcome_read(t: &mut Transaction, id: &PersonId, since: i64) -> Result<bool> {
    let entries = audit::about(t, id)?;
    let is_reading = |entry: &Entry| {
        entry.number > since
            && entry.account == t.address.account
            && (entry.is(Action::View) || entry.is(Action::Export))
    };
    Ok(entries.iter().any(is_reading))
}
