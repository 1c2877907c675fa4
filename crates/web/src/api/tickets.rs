//! A visit: sending the applicant, waiting for the outcome, and fetching the portrait.

use std::time::Duration;

use axum::Json;
use axum::body::Bytes;
use axum::extract::{Path, Query, State};
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use office::portrait::{Order, Purpose};
use office::queue::sent;
use serde::Deserialize;
use store::{Name, PersonId};
use tokio::time::{Instant, timeout_at};
use utoipa::{IntoParams, ToSchema};
use vision::portrait::{FileOptions, Format};

use super::bodies::{Outcomes, Picture, Ticket};
use super::token::LicensingToken;
use crate::app::AppState;
use crate::limits;
use crate::problem::{Problem, Result};

const OUTCOMES_AT_ONCE: u32 = 1000;

#[derive(Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Applicant {
    name: Option<String>,
    /// The one booth that may call them.
    booth: Option<String>,
}

/// Send an applicant to the booths
///
/// Someone who is in the queue keeps their place. The same request again changes nothing, even if the
/// visit has ended meanwhile. Once you have read its outcome, it starts a new visit.
#[utoipa::path(
    put, path = "/v1/tickets/{id}", tag = "tickets", operation_id = "send_applicant",
    params(("id" = String, Path, description = "The applicant's id")),
    request_body = Applicant,
    responses((status = 200, description = "The ticket", body = Ticket), (status = "default", description = "A refusal or a failure", body = Problem, content_type = "application/problem+json"))
)]
pub async fn send(
    State(app): AppState,
    LicensingToken(login): LicensingToken,
    Path(id): Path<String>,
    body: Bytes,
) -> Result<Json<Ticket>> {
    let applicant = match body.trim_ascii() {
        [] => Applicant::default(),
        json => serde_json::from_slice(json).map_err(|error| {
            Problem::bad_request(format_args!(
                "The body is not an applicant in JSON: {error}."
            ))
        })?,
    };
    let given = |text: Option<String>| {
        text.filter(|text| !text.trim().is_empty())
            .map(|text| text.parse::<Name>())
            .transpose()
    };
    let (id, name, booth) = (id.parse()?, given(applicant.name)?, given(applicant.booth)?);
    let ticket = app.office(Some(&login), move |gallery, _| {
        sent::add(
            gallery,
            &id,
            name.as_ref(),
            booth.as_ref().map(Name::as_str),
        )
    });
    Ok(Json(ticket.await?.into()))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
pub struct Wait {
    /// Seconds to wait for the visit to end, up to 300.
    wait: Option<u64>,
}

/// Read a ticket, or wait for its visit to end
#[utoipa::path(
    get, path = "/v1/tickets/{id}", tag = "tickets", operation_id = "get_ticket",
    params(("id" = String, Path, description = "The applicant's id"), Wait),
    responses((status = 200, description = "The ticket as it stands when the wait ends", body = Ticket), (status = "default", description = "A refusal or a failure", body = Problem, content_type = "application/problem+json"))
)]
pub async fn wait(
    State(app): AppState,
    LicensingToken(login): LicensingToken,
    Path(id): Path<String>,
    Query(Wait { wait }): Query<Wait>,
) -> Result<Json<Ticket>> {
    let (id, seconds): (PersonId, _) = (id.parse()?, wait.unwrap_or(0));
    if seconds > limits::LONGEST_WAIT_SECONDS {
        let most = limits::LONGEST_WAIT_SECONDS;
        return Err(Problem::bad_request(format_args!(
            "Wait at most {most} seconds, and then ask again."
        )));
    } else if seconds > 0 && app.changes.subscribers() >= limits::WAITERS {
        let detail = "Too many requests are waiting. Follow /v1/outcomes instead.";
        return Err(Problem::new(StatusCode::TOO_MANY_REQUESTS, detail));
    }
    let (mut changes, deadline) = (
        app.changes.subscribe(),
        Instant::now() + Duration::from_secs(seconds),
    );
    loop {
        let asked = id.clone();
        let ticket = app
            .office(Some(&login), move |gallery, _| {
                sent::ticket(gallery, &asked)
            })
            .await?;
        if ticket.answer.is_some() || Instant::now() >= deadline {
            return Ok(Json(ticket.into()));
        }
        let _ = timeout_at(deadline, changes.touches(&id)).await;
    }
}

/// Take an applicant out of the queue
#[utoipa::path(
    delete, path = "/v1/tickets/{id}", tag = "tickets", operation_id = "cancel_ticket",
    params(("id" = String, Path, description = "The applicant's id")),
    responses((status = 200, description = "The cancelled ticket", body = Ticket), (status = "default", description = "A refusal or a failure", body = Problem, content_type = "application/problem+json"))
)]
pub async fn cancel(
    State(app): AppState,
    LicensingToken(login): LicensingToken,
    Path(id): Path<String>,
) -> Result<Json<Ticket>> {
    let id = id.parse()?;
    let ticket = app.office(Some(&login), move |gallery, _| sent::cancel(gallery, &id));
    Ok(Json(ticket.await?.into()))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
pub struct PortraitFile {
    /// `jpg`, which is the default, `png`, or `iso` for a standard face record.
    format: Option<String>,
    /// For `iso`: `19794-5:2005`, which is the default, `19794-5:2011` or `39794-5`.
    standard: Option<String>,
    /// Width and height in pixels, such as `413x531`.
    size: Option<String>,
    /// The largest file allowed.
    max_bytes: Option<usize>,
}

impl PortraitFile {
    fn options(self) -> Result<FileOptions, String> {
        let name = format!("portrait.{}", self.format.as_deref().unwrap_or("jpg"));
        let format = Format::of(name.as_ref()).ok_or("give jpg, png or iso as the format")?;
        if self.standard.is_some() && format != Format::IsoRecord {
            return Err("a standard is for the format iso".into());
        }
        Ok(FileOptions {
            format,
            standard: self
                .standard
                .map(|text| text.parse())
                .transpose()?
                .unwrap_or_default(),
            size: self.size.map(|text| text.parse()).transpose()?,
            max_bytes: self.max_bytes,
        })
    }
}

/// Fetch the portrait for the card
///
/// It is given only while a card may be printed, and only if the file passes the office's checks.
#[utoipa::path(
    get, path = "/v1/tickets/{id}/portrait", tag = "tickets", operation_id = "get_portrait",
    params(("id" = String, Path, description = "The applicant's id"), PortraitFile),
    responses(
        (status = 200, description = "The file", content((Picture = "application/octet-stream"), (Picture = "image/jpeg"), (Picture = "image/png"))),
        (status = "default", description = "A refusal or a failure", body = Problem, content_type = "application/problem+json")
    )
)]
pub async fn portrait(
    State(app): AppState,
    LicensingToken(login): LicensingToken,
    Path(id): Path<String>,
    Query(file): Query<PortraitFile>,
) -> Result<impl IntoResponse> {
    let options = file
        .options()
        .map_err(|why| Problem::bad_request(format_args!("Not taken: {why}.")))?;
    let (id, _place) = (id.parse()?, app.heavy()?);
    let released = app.office(Some(&login), move |gallery, app| {
        let order = Order {
            id: &id,
            enrollment: None,
            options,
            purpose: Purpose::Card,
        };
        office::portrait::release(gallery, order, app.matcher.finder())
    });
    let media_type = match options.format {
        Format::Jpeg => "image/jpeg",
        Format::Png => "image/png",
        Format::IsoRecord => "application/octet-stream",
    };
    Ok((
        [(header::CONTENT_TYPE, media_type)],
        released.await?.file.bytes,
    ))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
pub struct After {
    /// The cursor of the last answer.
    after: Option<i64>,
}

/// Read the outcomes of your applicants, in order
///
/// A ruling that changes an outcome is a new one. Ask again until none comes.
#[utoipa::path(
    get, path = "/v1/outcomes", tag = "tickets", operation_id = "list_outcomes",
    params(After),
    responses((status = 200, description = "Up to 1,000 outcomes", body = Outcomes), (status = "default", description = "A refusal or a failure", body = Problem, content_type = "application/problem+json"))
)]
pub async fn outcomes(
    State(app): AppState,
    LicensingToken(login): LicensingToken,
    Query(After { after }): Query<After>,
) -> Result<Json<Outcomes>> {
    let feed = app.office(Some(&login), move |gallery, _| {
        office::announcements(gallery, after.unwrap_or(0), OUTCOMES_AT_ONCE)
    });
    Ok(Json(feed.await?.into()))
}
