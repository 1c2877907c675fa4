//! Signing in and out.

use std::sync::Arc;

use axum::Form;
use axum::extract::{FromRequestParts, Query, State};
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Redirect, Response};
use maud::{Markup, html};
use office::rules::access::must_be_current;
use serde::Deserialize;
use store::Login;

use super::layout::{self, Secret};
use super::session::{self, Examiner};
use crate::app::{App, AppState};
use crate::problem::{Problem, Result};

impl FromRequestParts<Arc<App>> for Examiner {
    type Rejection = Problem;

    async fn from_request_parts(request: &mut Parts, app: &Arc<App>) -> Result<Self> {
        let examiner = app.sessions.find(&request.headers);
        let examiner =
            examiner.ok_or_else(|| Problem::new(StatusCode::UNAUTHORIZED, "Sign in."))?;
        must_be_current(&examiner.login, &app.logins().await?).map_err(office::Error::from)?;
        Ok(examiner)
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct SignIn {
    name: String,
    password: String,
    /// The page that was asked for.
    next: String,
}

pub async fn page(Query(asked): Query<SignIn>) -> Markup {
    form(&asked, None)
}

pub async fn sign_in(State(app): AppState, Form(typed): Form<SignIn>) -> Response {
    match check(&app, &typed).await {
        Ok(login) => {
            let cookie = session::cookie(Some(app.sessions.start(login)), app.is_https);
            (
                [(header::SET_COOKIE, cookie)],
                Redirect::to(own_page(&typed.next)),
            )
                .into_response()
        }
        Err(problem) => layout::with_status(&problem, form(&typed, Some(&problem))),
    }
}

async fn check(app: &Arc<App>, typed: &SignIn) -> Result<Login> {
    let (heavy, logins) = (app.heavy()?, app.logins().await?);
    if let Err(pause) = app.throttle.attempt(&typed.name) {
        let seconds = pause.as_secs() + 1;
        let detail = format!("Too many attempts have failed. Try again in {seconds} s.");
        let mut problem = Problem::new(StatusCode::TOO_MANY_REQUESTS, detail);
        problem.retry_after = Some(seconds);
        return Err(problem);
    }
    let (name, password) = (typed.name.clone(), typed.password.clone());
    let login = heavy.run(move || office::logins::of_password(&logins, &name, &password).cloned());
    let Some(login) = login.await? else {
        tracing::warn!("a sign-in failed");
        return Err(Problem::new(
            StatusCode::FORBIDDEN,
            "The name or the password is wrong.",
        ));
    };
    app.throttle.succeeded(&typed.name);
    Ok(login)
}

/// A link must not be able to send someone on to another site.
fn own_page(next: &str) -> &str {
    let is_plain = next
        .bytes()
        .all(|byte| byte.is_ascii_graphic() && byte != b'\\');
    match is_plain && next.starts_with('/') && !next.starts_with("//") {
        true => next,
        false => "/",
    }
}

pub async fn sign_out(
    State(app): AppState,
    examiner: Examiner,
    Form(form): Form<Secret>,
) -> Result<impl IntoResponse> {
    examiner.must_have_sent(&form.secret)?;
    app.sessions.end(&examiner);
    Ok((
        [(header::SET_COOKIE, session::cookie(None, app.is_https))],
        Redirect::to("/sign-in"),
    ))
}

fn form(typed: &SignIn, problem: Option<&Problem>) -> Markup {
    let content = html! {
        form.card.sign-in method="post" action="/sign-in" {
            h1 { "Sign in" }
            (layout::alert(problem))
            input type="hidden" name="next" value=(typed.next);
            label { "Name" input name="name" value=(typed.name) autocomplete="username" required autofocus; }
            label { "Password" input name="password" type="password" autocomplete="current-password" required; }
            button.primary { "Sign in" }
            p.quiet { "A supervisor adds people with " code { "ninelight access user" } "." }
        }
    };
    layout::page("Sign in", None, content)
}
