//! A refusal or a failure, as an RFC 9457 problem.

use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use office::error::{Denied, SetupError};
use serde::Serialize;
use utoipa::ToSchema;

pub type Result<T, E = Problem> = std::result::Result<T, E>;

pub const MEDIA_TYPE: &str = "application/problem+json";

/// Why a request failed (RFC 9457).
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Problem {
    #[serde(rename = "type")]
    kind: &'static str,
    pub title: &'static str,
    pub status: u16,
    /// The cause, for a person to read.
    pub detail: String,
    /// Names a refusal by the office, such as `NoCard` or `UnfitPortrait`, for a program to read.
    #[serde(skip_serializing_if = "Option::is_none")]
    code: Option<&'static str>,
    /// In seconds.
    #[serde(skip)]
    pub retry_after: Option<u64>,
}

impl Problem {
    pub fn new(status: StatusCode, detail: impl ToString) -> Self {
        let is_passing = [
            StatusCode::TOO_MANY_REQUESTS,
            StatusCode::SERVICE_UNAVAILABLE,
        ]
        .contains(&status);
        Self {
            kind: "about:blank",
            title: status.canonical_reason().unwrap_or_default(),
            status: status.as_u16(),
            detail: detail.to_string(),
            code: None,
            retry_after: is_passing.then_some(1),
        }
    }

    pub fn bad_request(detail: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, detail)
    }

    pub fn no_gallery() -> Self {
        let detail = "The server cannot use the gallery at present. Try again in a moment.";
        Self::new(StatusCode::SERVICE_UNAVAILABLE, detail)
    }

    pub fn status(&self) -> StatusCode {
        StatusCode::from_u16(self.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR)
    }
}

impl From<office::Error> for Problem {
    fn from(error: office::Error) -> Self {
        use office::Error::*;
        let status = match &error {
            NotFound(_) => StatusCode::NOT_FOUND,
            Denied(self::Denied::Removed(_)) => StatusCode::UNAUTHORIZED,
            Denied(_) => StatusCode::FORBIDDEN,
            Conflict(_) => StatusCode::CONFLICT,
            Setup(SetupError::Portrait(_)) => StatusCode::UNPROCESSABLE_ENTITY,
            _ if error.damaged_person().is_some() => StatusCode::CONFLICT,
            // These name files and servers, which are the log's business and no client's.
            _ => {
                tracing::warn!(%error, "cannot use the gallery");
                return Self::no_gallery();
            }
        };
        // What follows the last semicolon is a remedy for the command line.
        let message = error.to_string();
        let cause = match message.rsplit_once("; ") {
            Some((cause, remedy)) if remedy.contains('`') => cause,
            _ => &message,
        };
        let mut letters = cause.chars();
        let first = letters.next().map(|first| first.to_ascii_uppercase());
        let sentence: String = first.into_iter().chain(letters).chain(['.']).collect();
        Self {
            code: Some(error.kind()),
            ..Self::new(status, sentence)
        }
    }
}

impl From<store::TextError> for Problem {
    fn from(error: store::TextError) -> Self {
        Self::bad_request(format_args!("Not taken: {error}."))
    }
}

impl From<tokio::task::JoinError> for Problem {
    fn from(_: tokio::task::JoinError) -> Self {
        Self::new(
            StatusCode::INTERNAL_SERVER_ERROR,
            "The server failed. Its log has the cause.",
        )
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let mut response = (
            self.status(),
            [(header::CONTENT_TYPE, MEDIA_TYPE)],
            Json(&self),
        )
            .into_response();
        let headers = response.headers_mut();
        headers.extend(
            self.retry_after
                .map(|seconds| (header::RETRY_AFTER, seconds.into())),
        );
        if self.status() == StatusCode::UNAUTHORIZED {
            headers.insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        // For the pages, which show it otherwise.
        response.extensions_mut().insert(self);
        response
    }
}

/// Makes a problem of the plain refusals that axum's router and extractors give.
pub async fn of_plain_refusal(response: Response) -> Response {
    let kind = response.headers().get(header::CONTENT_TYPE);
    let is_plain = kind.is_none_or(|kind| kind.as_bytes().starts_with(b"text/plain"));
    if !is_plain || !response.status().is_client_error() {
        return response;
    }
    let (head, body) = response.into_parts();
    let words = axum::body::to_bytes(body, usize::MAX)
        .await
        .unwrap_or_default();
    let detail = match (String::from_utf8_lossy(&words), head.status) {
        (_, StatusCode::NOT_FOUND) => "There is nothing at this address.".into(),
        (_, StatusCode::METHOD_NOT_ALLOWED) => "This address does not take that method.".into(),
        (words, _) => words,
    };
    let mut response = Problem::new(head.status, detail).into_response();
    let allowed = head.headers.get(header::ALLOW).cloned();
    response
        .headers_mut()
        .extend(allowed.map(|methods| (header::ALLOW, methods)));
    response
}
