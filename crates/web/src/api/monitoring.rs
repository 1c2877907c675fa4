//! Whether the server is well, for whatever watches it.

use axum::Json;
use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use office::{cases, people, queue};
use serde::Serialize;
use utoipa::ToSchema;

use super::token::Token;
use crate::app::AppState;
use crate::metrics;
use crate::problem::{Problem, Result};

#[derive(Serialize, ToSchema)]
pub struct Health {
    /// Always `ok`.
    status: &'static str,
}

/// Learn whether the server can use its gallery
#[utoipa::path(
    get, path = "/healthz", tag = "monitoring", security(()),
    responses((status = 200, description = "It can", body = Health), (status = "default", description = "A refusal or a failure", body = Problem, content_type = "application/problem+json"))
)]
pub async fn health(State(app): AppState) -> Result<Json<Health>> {
    app.office(None, |gallery, _| Ok(gallery.must_exist()?))
        .await?;
    Ok(Json(Health { status: "ok" }))
}

/// Read the figures for Prometheus, with a token of any scope
#[utoipa::path(
    get, path = "/metrics", tag = "monitoring",
    responses((status = 200, description = "OpenMetrics text", body = String, content_type = "text/plain"), (status = "default", description = "A refusal or a failure", body = Problem, content_type = "application/problem+json"))
)]
pub async fn metrics(State(app): AppState, Token(login): Token) -> Result<impl IntoResponse> {
    let text = app.office(Some(&login), |gallery, app| {
        Ok(app.metrics.text(&[
            ("people", "People enrolled", people::count(gallery)?),
            (
                "open_cases",
                "Cases that wait for an examiner",
                cases::open(gallery)?.len(),
            ),
            (
                "queued",
                "Applicants waiting or at a booth",
                queue::list(gallery)?.len(),
            ),
            (
                "waiting_requests",
                "Requests that wait for an outcome",
                app.changes.subscribers(),
            ),
        ]))
    });
    Ok(([(header::CONTENT_TYPE, metrics::MEDIA_TYPE)], text.await?))
}
