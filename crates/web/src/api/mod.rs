//! The licensing system's API. Its OpenAPI document is made from the handlers.

mod bodies;
mod monitoring;
mod tickets;
mod token;
mod verify;

use std::sync::Arc;

use axum::routing::get;
use axum::{Json, Router};
use utoipa::OpenApi;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::app::App;

#[derive(OpenApi)]
#[openapi(
    info(
        title = "ninelight",
        description = "Send applicants to the booths, learn how each visit ended, and fetch the card's portrait."
    ),
    security(("token" = []))
)]
struct Document;

pub fn router() -> Router<Arc<App>> {
    let (router, mut document) = OpenApiRouter::with_openapi(Document::openapi())
        .routes(routes!(tickets::send, tickets::wait, tickets::cancel))
        .routes(routes!(tickets::portrait))
        .routes(routes!(tickets::outcomes))
        .routes(routes!(verify::verify))
        .routes(routes!(monitoring::health))
        .routes(routes!(monitoring::metrics))
        .split_for_parts();
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    document
        .components
        .get_or_insert_default()
        .add_security_scheme("token", bearer);
    router.route("/openapi.json", get(Json(document)))
}
