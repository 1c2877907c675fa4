//! What an examiner writes on a case: notes, and the ruling.

use std::sync::Arc;

use axum::Form;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use maud::{Markup, html};
use office::cases::{self, CaseFile};
use office::review::{self, Decision};
use office::rules::ruling::Ruling;
use serde::Deserialize;
use store::{CaseKind, CaseNumber, CaseState, Reason, Role, Standing};

use super::case::CasePage;
use super::session::Examiner;
use super::{layout, record, words};
use crate::app::{App, AppState};
use crate::problem::{Problem, Result};

const RULINGS: [Ruling; 3] = [Ruling::Same, Ruling::Different, Ruling::Excused];

/// What either form sends.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Draft {
    secret: String,
    note: String,
    ruling: String,
    reason: String,
    /// The case's version when the form was shown.
    seen: String,
    overrule: bool,
}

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

pub fn standing(file: &CaseFile) -> Markup {
    html! {
        p { strong { (words::state(file.case.state)) } }
        @if let Some(by) = &file.decision { p { (record::attested(by)) } }
        @if let Some(one) = &file.applicant.enrollment { p { "The applicant's capture is " (record::standing(one.state)) } }
    }
}

pub fn notes(file: &CaseFile) -> Markup {
    html! {
        @for note in &file.notes {
            p.note { span.quiet { bdi { (note.account) } ", " (words::when(note.time())) } br; (note.reason.as_deref().unwrap_or_default()) }
        }
        @if file.notes.is_empty() { p.quiet { "None yet." } }
    }
}

pub fn forms(file: &CaseFile, examiner: &Examiner, draft: &Draft) -> Markup {
    let case = &file.case;
    let may_overrule = examiner.login.role == Role::Supervisor && case.state != CaseState::Lapsed;
    // A reason that came too late can still be kept, as a note.
    let note = if case.is_open() || !draft.note.is_empty() {
        &draft.note
    } else {
        &draft.reason
    };
    html! {
        section.card {
            h2 { "Ruling" }
            @if case.is_open() { (ruling_form(file, examiner, draft)) } @else {
                (standing(file))
                @if may_overrule { details { summary { "Overrule" } (ruling_form(file, examiner, draft)) } }
                p { a href="/" { "Go to the open cases" } }
            }
        }
        section.card {
            h2 { "Notes" }
            (notes(file))
            form method="post" action={ "/cases/" (case.number) "/notes" } {
                (layout::secret(examiner))
                label { "New note" textarea name="note" rows="2" maxlength="1000" required { (note) } }
                button { "Add the note" }
            }
        }
    }
}

fn ruling_form(file: &CaseFile, examiner: &Examiner, draft: &Draft) -> Markup {
    let case = &file.case;
    let is_stopped =
        (file.on_file.enrollment.as_ref()).is_some_and(|one| one.state != Standing::Stands);
    let meaning = |ruling| match (case.kind, ruling) {
        (CaseKind::Duplicate, Ruling::Same) | (CaseKind::Renewal, Ruling::Different) => {
            Some("The applicant is refused.")
        }
        (CaseKind::Duplicate, Ruling::Different) | (CaseKind::Renewal, Ruling::Same) => {
            Some("This case no longer stops the card.")
        }
        (CaseKind::Duplicate, Ruling::Excused) if is_stopped => {
            Some("The earlier attempt is not held against them.")
        }
        (CaseKind::Search, Ruling::Same) => Some("The later identity gets no card."),
        (CaseKind::Search, Ruling::Different) => Some("Both identities stand."),
        (_, Ruling::Excused) => None,
    };
    html! {
        form method="post" action={ "/cases/" (case.number) "/ruling" } {
            (layout::secret(examiner))
            input type="hidden" name="seen" value=(cases::version(case));
            input type="hidden" name="overrule" value=(!case.is_open());
            fieldset.rulings {
                legend.unseen { "The two faces are of" }
                @for ruling in RULINGS {
                    @if let Some(meaning) = meaning(ruling).filter(|_| ruling.state() != case.state) {
                        label {
                            input type="radio" name="ruling" value=(ruling.state()) required;
                            span { (words::state(ruling.state())) br; span.quiet { (meaning) } }
                        }
                    }
                }
            }
            label { "Reason" textarea name="reason" rows="2" maxlength="1000" required { (draft.reason) } }
            button.primary { "Record the ruling" }
        }
    }
}
