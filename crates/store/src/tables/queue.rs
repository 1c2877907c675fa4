//! The latest ticket of each id.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

use super::persons;
use crate::backend::{named_column, table_row, values};
use crate::record::{Name, PersonId, PersonRecord};
use crate::{Result, Transaction};

const NAME: &str = "queued name";

/// How an applicant's visit ended.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Outcome {
    Enrolled,
    Renewed,
    /// An examiner is yet to decide.
    Referred,
    NoConsent,
    Refused,
    /// The applicant did not come when called.
    Absent,
    Cancelled,
}

named_column!(Outcome);

table_row! {
    #[derive(Clone, Debug, PartialEq)]
    pub struct TicketRow {
        pub id: PersonId,
        /// The audit entry that added it.
        pub number: i64,
        pub added: Timestamp,
        /// Sealed, or empty.
        pub name: Vec<u8>,
        /// `None` for any.
        pub booth: Option<String>,
        /// As it was when the ticket was finished.
        pub outcome: Option<Outcome>,
        /// The enrollment that finished it, if one did.
        pub record: Option<String>,
        pub called_by: Option<String>,
        pub claim: Option<String>,
        /// When the claim lapses, in milliseconds since 1970.
        pub lease: i64,
    }
}

pub fn get(t: &mut Transaction, id: &PersonId) -> Result<Option<TicketRow>> {
    Ok(t.select("SELECT * FROM queue WHERE id = $1", values![id])?
        .pop())
}

/// First come first.
pub fn unfinished(t: &mut Transaction) -> Result<Vec<TicketRow>> {
    t.select_readable(
        "SELECT * FROM queue WHERE outcome = '' ORDER BY number",
        vec![],
    )
}

pub fn put(t: &mut Transaction, ticket: &TicketRow) -> Result<()> {
    t.put("queue", Some("id"), ticket)
}

pub fn sealed_name(of: &PersonRecord, name: Option<&Name>) -> Result<Vec<u8>> {
    let key = of.key()?;
    Ok(name.map_or(Vec::new(), |name| key.seal(NAME, name.as_str().into())))
}

pub fn name(t: &mut Transaction, ticket: &TicketRow) -> Result<Option<Name>> {
    if ticket.name.is_empty() {
        return Ok(None);
    }
    let name = persons::key_of(t, &ticket.id)?.and_then(|key| key.open(NAME, ticket.name.clone()));
    Ok(name
        .and_then(|name| String::from_utf8(name).ok())
        .map(|name| Name(name.into())))
}
