//! The frame of every page, and the pieces that several share. maud escapes all that is put in.

use axum::http::header;
use axum::response::{IntoResponse, Response};
use maud::{DOCTYPE, Markup, html};
use serde::Deserialize;

use super::session::Examiner;
use crate::problem::Problem;

pub const ROWS_A_PAGE: usize = 50;

/// A form that has nothing else.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Secret {
    pub secret: String,
}

/// The `title` goes in the browser's history, so it names no one.
pub fn page(title: &str, examiner: Option<&Examiner>, content: Markup) -> Markup {
    let sections = [
        ("/", "Open cases"),
        ("/people", "People"),
        ("/report", "Day report"),
    ];
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · ninelight" }
                link rel="stylesheet" href="/style.css";
                link rel="icon" href="/icon.svg";
            }
            body {
                header {
                    a.skip href="#main" { "Skip to the content" }
                    a.brand href="/" { img src="/icon.svg" alt="" width="24" height="24"; "ninelight" }
                    @if let Some(examiner) = examiner {
                        nav aria-label="Sections" {
                            @for (path, name) in sections {
                                a href=(path) aria-current=[(name == title).then_some("page")] { (name) }
                            }
                        }
                        form method="post" action="/sign-out" {
                            (secret(examiner))
                            span { bdi { (examiner.login.name) } ", " (examiner.login.role) }
                            button { "Sign out" }
                        }
                    }
                }
                main #main { (content) }
            }
        }
    }
}

pub fn secret(examiner: &Examiner) -> Markup {
    html! { input type="hidden" name="secret" value=(examiner.form_secret); }
}

pub fn alert(problem: Option<&Problem>) -> Markup {
    html! { @if let Some(problem) = problem { p.alert role="alert" { (problem.detail) } } }
}

pub fn problem(problem: &Problem) -> Markup {
    let content = html! {
        h1 { (problem.title) }
        (alert(Some(problem)))
        p { a href="/" { "Go to the open cases" } }
    };
    page(problem.title, None, content)
}

pub fn with_status(problem: &Problem, page: Markup) -> Response {
    let retry_after = problem
        .retry_after
        .map(|seconds| [(header::RETRY_AFTER, seconds)]);
    (problem.status(), retry_after, page).into_response()
}

pub fn table(headings: &[&str], rows: Markup) -> Markup {
    html! {
        table {
            thead { tr { @for heading in headings { th scope="col" { (heading) } } } }
            tbody { (rows) }
        }
    }
}

/// Links to the rows before and after. `address` ends where a further parameter can follow.
pub fn pager(address: &str, from: usize, total: usize) -> Markup {
    let next = from.saturating_add(ROWS_A_PAGE);
    html! {
        @if total > ROWS_A_PAGE {
            nav.pager aria-label="Pages" {
                @if from > 0 { a href={ (address) "from=" (from.saturating_sub(ROWS_A_PAGE)) } { "Previous" } }
                span { (from.min(total - 1) + 1) " to " (next.min(total)) " of " (total) }
                @if next < total { a href={ (address) "from=" (next) } { "Next" } }
            }
        }
    }
}
