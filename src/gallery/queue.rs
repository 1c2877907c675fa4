//! Applicants whom the licensing system has sent, and the booths' claims on them.
//!
//! A claim is a lease by the store's clock. A booth that dies stops renewing it, and its applicant
//! is then waiting again, in the same place.

use std::fmt;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::address::is_booth;
use super::audit::chain::Action;
use super::header::key_label;
use super::session::{Access, Gallery};
use super::store::{Value, values};
use super::text::{Name, PersonId, name_of, named};
use super::transaction::Transaction;
use super::{GalleryError, Result};

/// Outlasts a few missed renewals.
const LEASE_MS: i64 = 20_000;
const NAME: &str = "queued name";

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
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum TicketState {
    Waiting,
    Called,
    #[serde(untagged)]
    Finished(Outcome),
}

/// Stored by name.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Enrolled,
    Renewed,
    /// Stopped for a reviewer, whose decision may yet change the outcome.
    Referred,
    NoConsent,
    Refused,
    /// The applicant did not come when called.
    Absent,
    Cancelled,
}

impl Outcome {
    pub(super) fn saved(renewed: bool) -> Self {
        if renewed {
            Self::Renewed
        } else {
            Self::Enrolled
        }
    }
}

impl fmt::Display for TicketState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&name_of(self).replace('_', " "))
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

impl Gallery {
    /// Someone who is in the queue already keeps their place, and any booth's claim on them.
    pub fn enqueue(
        &mut self,
        id: &PersonId,
        name: Option<&Name>,
        booth: Option<&str>,
    ) -> Result<Ticket> {
        self.require(Access::Start, |t| {
            let mut dossier = t.dossier(id)?;
            let key = dossier.key_or_new(t.office_key())?;
            let name = name.map_or(Vec::new(), |name| key.seal(NAME, name.as_str().into()));
            let number = t.note(
                &mut dossier,
                Action::Queue,
                booth.unwrap_or("any booth"),
                None,
            )?;
            t.store_dossier(&mut dossier)?;
            t.execute(
                "DELETE FROM queue WHERE id = $1 AND outcome <> ''",
                values![id],
            )?;
            let now = t.now()?;
            t.execute(
                "INSERT INTO queue VALUES ($1, $2, $3, $4, $5, '', '', '', 0)
                 ON CONFLICT (id) DO UPDATE SET name = $4, booth = $5",
                values![id, number, now, name, booth.unwrap_or_default()],
            )?;
            (t.ticket(id)?).ok_or_else(|| GalleryError::NotQueued(id.clone()))
        })
    }

    /// Takes someone out of the queue, even from a booth that has called them.
    pub fn dequeue(&mut self, id: &PersonId) -> Result<()> {
        self.require(Access::Write, |t| {
            let sql = "UPDATE queue SET outcome = $1 WHERE id = $2 AND outcome = '' RETURNING id";
            let removed = t.row(sql, values![name_of(Outcome::Cancelled), id])?;
            (removed.map(drop)).ok_or_else(|| GalleryError::NotQueued(id.clone()))
        })
    }

    /// The latest ticket of an id, finished or not.
    pub fn ticket(&mut self, id: &PersonId) -> Result<Option<Ticket>> {
        self.read(|t| t.ticket(id))
    }

    /// All who are waiting or at a booth, first come first.
    pub fn queue(&mut self) -> Result<Vec<Ticket>> {
        self.read(|t| t.queue())
    }

    /// Those whom this booth may call, first come first.
    pub fn waiting(&mut self) -> Result<Vec<Ticket>> {
        self.read(|t| t.waiting())
    }

    pub fn call_next(&mut self) -> Result<Option<Claim>> {
        let called = self.transact(Access::Write, |t| {
            let Some(mut ticket) = t.waiting()?.into_iter().next() else {
                return Ok(None);
            };
            let (token, booth) = (
                hex::encode(rand::random::<[u8; 12]>()),
                t.address.booth_label(),
            );
            let sql = "UPDATE queue SET called_by = $1, claim = $2, lease = $3 WHERE id = $4";
            let lease = t.lease()?;
            t.execute(sql, values![&booth, &token, lease, &ticket.id])?;
            (ticket.state, ticket.called_by) = (TicketState::Called, Some(booth));
            Ok(Some(Claim { ticket, token }))
        })?;
        Ok(called.flatten())
    }

    /// `false` if the ticket is finished, or another booth has called the applicant since.
    pub fn renew(&mut self, Claim { ticket, token }: &Claim) -> Result<bool> {
        self.require(Access::Write, |t| {
            let sql = "UPDATE queue SET lease = $1 WHERE id = $2 AND claim = $3 AND outcome = ''
                       RETURNING id";
            let lease = t.lease()?;
            Ok(t.row(sql, values![lease, &ticket.id, token])?.is_some())
        })
    }

    /// Gives the applicant back, to wait in the same place.
    pub fn release(&mut self, Claim { ticket, token }: &Claim) -> Result<()> {
        let sql = "UPDATE queue SET claim = '', lease = 0 WHERE id = $1 AND claim = $2";
        self.require(Access::Write, |t| {
            t.execute(sql, values![&ticket.id, token])
        })
    }

    /// Does nothing if the claim is lost, or a save has finished the ticket.
    pub fn finish(&mut self, Claim { ticket, token }: &Claim, outcome: Outcome) -> Result<()> {
        let sql = "UPDATE queue SET outcome = $1 WHERE id = $2 AND claim = $3 AND outcome = ''";
        let parameters = values![name_of(outcome), &ticket.id, token];
        self.require(Access::Write, |t| t.execute(sql, parameters))
    }

    /// Lets every claim lapse, as the passing of time would.
    #[cfg(test)]
    pub fn lapse_claims(&mut self) -> Result<()> {
        let sql = "UPDATE queue SET lease = lease - $1";
        self.require(Access::Write, |t| t.execute(sql, values![LEASE_MS]))
    }
}

impl Transaction<'_> {
    /// Finishes the ticket of someone who has just been saved, by whichever booth or command.
    pub fn settle_ticket(&mut self, id: &PersonId, outcome: Outcome) -> Result<()> {
        let sql = "UPDATE queue SET outcome = $1 WHERE id = $2 AND outcome IN ('', 'referred')";
        self.execute(sql, values![name_of(outcome), id])
    }

    /// A booth that has called the applicant may yet override, so it finishes its own tickets.
    pub fn refer_uncalled(&mut self, id: &PersonId) -> Result<()> {
        let sql = "UPDATE queue SET outcome = $1 WHERE id = $2 AND outcome = '' AND lease <= $3";
        let now = self.store.clock()?.as_millisecond();
        self.execute(sql, values![name_of(Outcome::Referred), id, now])
    }

    pub fn settle_referral(&mut self, id: &PersonId, outcome: Outcome) -> Result<()> {
        let sql = "UPDATE queue SET outcome = $1 WHERE id = $2 AND outcome = 'referred'";
        self.execute(sql, values![name_of(outcome), id])
    }

    fn lease(&mut self) -> Result<i64> {
        Ok(self.store.clock()?.as_millisecond() + LEASE_MS)
    }

    fn waiting(&mut self) -> Result<Vec<Ticket>> {
        let (mut tickets, here) = (self.queue()?, self.address.booth_label().to_lowercase());
        tickets.retain(|ticket| {
            let is_here = |booth: &String| is_booth(&here, &booth.to_lowercase());
            ticket.state == TicketState::Waiting && ticket.booth.as_ref().is_none_or(is_here)
        });
        Ok(tickets)
    }

    fn queue(&mut self) -> Result<Vec<Ticket>> {
        self.tickets("outcome = '' ORDER BY number", vec![])
    }

    fn ticket(&mut self, id: &PersonId) -> Result<Option<Ticket>> {
        Ok(self.tickets("id = $1", values![id])?.pop())
    }

    fn tickets(&mut self, condition: &str, parameters: Vec<Value>) -> Result<Vec<Ticket>> {
        let sql = format!(
            "SELECT id, added, name, booth, outcome, called_by, lease, (SELECT wrapped FROM keys
                WHERE slot = (SELECT slot FROM persons WHERE persons.id = queue.id))
             FROM queue WHERE {condition}"
        );
        let rows = self.query_new(&sql, parameters)?;
        let now = self.store.clock()?.as_millisecond();
        let unless_empty = |text: String| Some(text).filter(|text| !text.is_empty());
        let mut tickets = Vec::new();
        for mut row in rows {
            let (id, added, name) = (row.id(), row.text(), row.bytes());
            let (booth, outcome, called_by) = (row.text(), named(&row.text()), row.text());
            let (lease, key) = (
                row.integer(),
                self.office_key().unwrap(&key_label(&id), row.bytes()),
            );
            let name = key.and_then(|key| key.open(NAME, name));
            tickets.push(Ticket {
                id,
                name: name.and_then(|name| String::from_utf8(name).ok()).map(Name),
                booth: unless_empty(booth),
                added: added.parse().unwrap_or_default(),
                state: match outcome {
                    Some(outcome) => TicketState::Finished(outcome),
                    None if lease > now => TicketState::Called,
                    None => TicketState::Waiting,
                },
                called_by: unless_empty(called_by),
            });
        }
        Ok(tickets)
    }
}
