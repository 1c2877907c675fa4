//! What an examiner writes on a case: notes, and the ruling.

use std::sync::Arc;

use axum::Form;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use office::cases;
use office::review::{self, Decision};
use store::{CaseNumber, Reason};

use super::case::CasePage;
use super::layout;
use super::ruling_forms::{Draft, RULINGS};
use super::session::Examiner;
use crate::app::{App, AppState};
use crate::problem::{Problem, Result};

pub async fn add_note(
    State(app): AppState,
    examiner: Examiner,
    Path(number): Path<CaseNumber>,
    Form(draft): Form<Draft>,
) -> Result<Response> {
    examiner.must_have_sent(&draft.secret)?;
    let added = async {
        let words = one_line(&draft.note)?;
        app.office(Some(&examiner.login), move |gallery, _| {
            cases::add_note(gallery, number, &words)
        })
        .await
    };
    back_to_case(&app, &examiner, number, &draft, added.await).await
}

pub async fn decide(
    State(app): AppState,
    examiner: Examiner,
    Path(case): Path<CaseNumber>,
    Form(draft): Form<Draft>,
) -> Result<Response> {
    examiner.must_have_sent(&draft.secret)?;
    let decided = async {
        let ruling = RULINGS
            .into_iter()
            .find(|ruling| ruling.state().to_string() == draft.ruling);
        let decision = Decision {
            case,
            ruling: ruling.ok_or_else(|| Problem::bad_request("Choose a ruling."))?,
            reason: one_line(&draft.reason)?,
            overrule: draft.overrule,
            seen: Some(draft.seen.clone()),
        };
        let decided = app.office(Some(&examiner.login), move |gallery, app| {
            review::decide_with(gallery, &decision, |id, capture| {
                app.index.lock().likenesses_of_kept(id, capture)
            })
        });
        decided.await.map(drop)
    };
    back_to_case(&app, &examiner, case, &draft, decided.await).await
}

/// After a refusal, the case is shown as it now stands, and nothing that was typed is lost.
async fn back_to_case(
    app: &Arc<App>,
    examiner: &Examiner,
    number: CaseNumber,
    draft: &Draft,
    done: Result<()>,
) -> Result<Response> {
    match done {
        Ok(()) => Ok(Redirect::to(&format!("/cases/{number}")).into_response()),
        Err(problem) if problem.status() == StatusCode::UNAUTHORIZED => Err(problem),
        Err(problem) => {
            let page = CasePage::load(app, examiner, number).await?;
            Ok(layout::with_status(
                &problem,
                page.to_decide(examiner, draft, Some(&problem)),
            ))
        }
    }
}

/// The audit trail takes no line breaks.
fn one_line(typed: &str) -> Result<Reason> {
    Ok(Vec::from_iter(typed.split_whitespace()).join(" ").parse()?)
}
