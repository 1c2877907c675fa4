//! The examiner's pages, rendered here. All but the sign-in need a [`session::Examiner`].

mod case;
mod case_list;
mod day_report;
mod layout;
mod people;
mod pictures;
mod record;
mod ruling;
mod ruling_forms;
mod session;
mod sign_in;
mod throttle;
mod words;

use std::sync::Arc;

use axum::Router;
use axum::extract::Request;
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::{Next, from_fn};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};

use crate::app::App;
use crate::problem::{self, Problem};
pub use session::Sessions;
pub use throttle::Throttle;

pub fn router() -> Router<Arc<App>> {
    let asset = |media_type, text| get(([(header::CONTENT_TYPE, media_type)], text));
    Router::new()
        .route("/", get(case_list::page))
        .route("/cases/{number}", get(case::page))
        .route("/cases/{number}/report", get(case::report))
        .route("/cases/{number}/notes", post(ruling::add_note))
        .route("/cases/{number}/ruling", post(ruling::decide))
        .route("/people", get(people::search))
        .route("/person", get(people::person))
        .route("/picture", get(pictures::picture))
        .route("/report", get(day_report::page))
        .route("/sign-in", get(sign_in::page).post(sign_in::sign_in))
        .route("/sign-out", post(sign_in::sign_out))
        .route(
            "/style.css",
            asset("text/css", include_str!("assets/style.css")),
        )
        .route(
            "/case.js",
            asset("text/javascript", include_str!("assets/case.js")),
        )
        .route(
            "/icon.svg",
            asset("image/svg+xml", include_str!("assets/icon.svg")),
        )
        .route_layer(from_fn(around_every_page))
}

/// Refuses other sites' forms, and shows any problem as a page.
async fn around_every_page(request: Request, next: Next) -> Response {
    let is_safe = request.method().is_safe();
    let asked = request.uri().path_and_query().filter(|_| is_safe);
    let asked = asked.map_or("/".into(), ToString::to_string);
    let response = match is_safe || is_same_origin(request.headers()) {
        true => problem::of_plain_refusal(next.run(request).await).await,
        false => Problem::new(
            StatusCode::FORBIDDEN,
            "The form was sent from another site.",
        )
        .into_response(),
    };
    match response.extensions().get::<Problem>() {
        None => response,
        Some(problem) if problem.status() == StatusCode::UNAUTHORIZED => {
            Redirect::to(&format!("/sign-in?next={}", words::encoded(&asked))).into_response()
        }
        Some(problem) => layout::with_status(problem, layout::problem(problem)),
    }
}

/// By what a browser says of the sender. A signed-in form also carries its session's secret.
fn is_same_origin(headers: &HeaderMap) -> bool {
    let text = |name: &str| {
        headers
            .get(name)
            .map(|value| value.to_str().unwrap_or_default())
    };
    match (text("sec-fetch-site"), text("origin")) {
        (Some(site), _) => site == "same-origin",
        (None, Some(origin)) => origin
            .split_once("://")
            .is_some_and(|(_, host)| Some(host) == text("host")),
        (None, None) => true,
    }
}
