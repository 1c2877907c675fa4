//! The server: an API for the licensing system, and pages for the examiner.
//!
//! It is a front end, and has no rule of the office. Each handler learns who is asking, and calls the
//! `office` as them. `docs/server.md` is its manual.

#![forbid(unsafe_code)]

mod api;
mod app;
mod background;
mod changes;
mod limits;
mod listener;
mod lock;
mod metrics;
mod middleware;
mod pages;
mod problem;

use std::sync::Arc;

use axum::extract::DefaultBodyLimit;
use axum::middleware::from_fn_with_state;
use office::SharedIndex;

pub use app::MakeProbe;
pub use listener::{ListenError, Listener, Transport};

/// Answers until it is dropped. The `index` has been refreshed.
pub async fn serve(listener: Listener, index: SharedIndex, make_probe: MakeProbe) {
    let app = Arc::new(app::App::new(index, make_probe, listener.is_https()));
    let router = (api::router().merge(pages::router()))
        .layer(DefaultBodyLimit::max(limits::FORM_BYTES))
        .layer(from_fn_with_state(
            Arc::clone(&app),
            middleware::around_every_request,
        ))
        .with_state(Arc::clone(&app));
    tokio::join!(
        listener.accept(router),
        background::watch(&app),
        background::keep_indexes_current(&app)
    );
}
