//! What the API answers with. The fields are those of the matching command's `--json`.

use serde::Serialize;
use store::{Liveness, Waiver};
use utoipa::ToSchema;

/// A ticket as it stands. The fields from `outcome` on appear once the visit has ended.
#[derive(Serialize, ToSchema)]
pub struct Ticket {
    id: String,
    name: Option<String>,
    /// The one booth that may call the applicant, or null for any.
    booth: Option<String>,
    #[schema(format = DateTime)]
    added: String,
    /// `waiting`, `called`, or else the outcome.
    #[schema(value_type = String)]
    state: office::queue::TicketState,
    /// The booth that has the applicant, or had them last.
    called_by: Option<String>,
    /// `enrolled`, `renewed`, `referred`, `refused`, `no_consent`, `absent` or `cancelled`. A ruling
    /// may change it later.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>)]
    outcome: Option<office::Outcome>,
    /// Whether a card may be printed.
    #[serde(skip_serializing_if = "Option::is_none")]
    enrolled: Option<bool>,
    /// The capture's number in the person's history, or null if none was kept.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<u32>)]
    enrollment: Option<Option<u32>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cases: Option<Vec<i64>>,
    /// What an override let pass.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Vec<Object>>)]
    waived: Option<Vec<Waiver>>,
    /// `passed`, `failed` or `not_checked`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>)]
    liveness: Option<Liveness>,
    /// The checks that the portrait failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    failed_checks: Option<Vec<String>>,
}

impl From<office::queue::Ticket> for Ticket {
    fn from(ticket: office::queue::Ticket) -> Self {
        let answer = ticket.answer.as_ref();
        Self {
            id: ticket.id.to_string(),
            name: ticket.name.map(|name| name.to_string()),
            booth: ticket.booth,
            added: ticket.added.to_string(),
            state: ticket.state,
            called_by: ticket.called_by,
            outcome: answer.map(|answer| answer.outcome),
            enrolled: answer.map(|answer| answer.enrolled),
            enrollment: answer.map(|answer| answer.enrollment),
            cases: answer.map(|answer| answer.cases.clone()),
            waived: answer.map(|answer| answer.waived.clone()),
            liveness: answer.map(|answer| answer.liveness),
            failed_checks: answer.map(|answer| answer.failed_checks.clone()),
        }
    }
}

#[derive(Serialize, ToSchema)]
pub struct Outcomes {
    outcomes: Vec<Announcement>,
    /// Send it as `after` next time.
    cursor: i64,
}

/// An outcome as it was given. A later one for the same id takes its place.
#[derive(Serialize, ToSchema)]
struct Announcement {
    cursor: i64,
    #[schema(format = DateTime)]
    time: String,
    id: String,
    #[schema(value_type = String)]
    outcome: office::Outcome,
    /// Whether a card may be printed.
    enrolled: bool,
    detail: String,
}

impl From<office::Feed> for Outcomes {
    fn from(office::Feed { outcomes, cursor }: office::Feed) -> Self {
        let announcement = |one: office::Announcement| Announcement {
            cursor: one.cursor,
            time: one.time,
            id: one.id.to_string(),
            outcome: one.outcome,
            enrolled: one.enrolled,
            detail: one.detail,
        };
        Self {
            outcomes: outcomes.into_iter().map(announcement).collect(),
            cursor,
        }
    }
}

/// A file's bytes.
#[derive(ToSchema)]
#[schema(value_type = String, format = Binary)]
#[expect(dead_code, reason = "it only describes a body")]
pub struct Picture(Vec<u8>);
