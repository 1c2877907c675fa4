//! What holds for every request: its limits, the headers that protect its answer, and its count.

use std::time::Instant;

use axum::body::HttpBody;
use axum::extract::{MatchedPath, Request, State};
use axum::http::{HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use tokio::time::timeout;

use crate::app::AppState;
use crate::limits;
use crate::problem::{self, Problem};

const HEADERS: [(&str, &str); 6] = [
    ("cache-control", "no-store"),
    (
        "content-security-policy",
        "default-src 'none'; img-src 'self'; style-src 'self'; script-src 'self'; form-action 'self'; \
         base-uri 'none'; frame-ancestors 'none'",
    ),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
];

pub async fn around_every_request(State(app): AppState, request: Request, next: Next) -> Response {
    let (route, started) = (
        request.extensions().get::<MatchedPath>().cloned(),
        Instant::now(),
    );
    let mut response = problem::of_plain_refusal(within_limits(request, next).await).await;
    let headers = response.headers_mut();
    headers.extend(HEADERS.map(|(name, value)| {
        (
            HeaderName::from_static(name),
            HeaderValue::from_static(value),
        )
    }));
    if app.is_https {
        headers.insert(
            header::STRICT_TRANSPORT_SECURITY,
            HeaderValue::from_static("max-age=31536000"),
        );
    }
    // The pattern, and never the path, which may hold an id.
    let route = route.as_ref().map_or("none", MatchedPath::as_str);
    app.metrics
        .count(route, response.status(), started.elapsed());
    response
}

async fn within_limits(request: Request, next: Next) -> Response {
    if request.body().size_hint().lower() > limits::PICTURE_BYTES as u64 {
        let detail = format!(
            "The body is past the limit of {} MB.",
            limits::PICTURE_BYTES >> 20
        );
        return Problem::new(StatusCode::PAYLOAD_TOO_LARGE, detail).into_response();
    } else if request.method().is_safe() {
        return next.run(request).await;
    }
    let late = |_| {
        Problem::new(
            StatusCode::REQUEST_TIMEOUT,
            "The request took too long. Send it again.",
        )
    };
    timeout(limits::BODY_TIME, next.run(request))
        .await
        .map_err(late)
        .into_response()
}
