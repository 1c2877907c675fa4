//! The parts of a case's page that show its ruling and notes, and the forms that change them.

use maud::{Markup, html};
use office::cases::{self, CaseFile};
use office::rules::ruling::Ruling;
use serde::Deserialize;
use store::{CaseKind, CaseState, Role, Standing};

use super::session::Examiner;
use super::{layout, record, words};

pub const RULINGS: [Ruling; 3] = [Ruling::Same, Ruling::Different, Ruling::Excused];

/// What either form sends.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Draft {
    pub secret: String,
    pub note: String,
    pub ruling: String,
    pub reason: String,
    /// The case's version when the form was shown.
    pub seen: String,
    pub overrule: bool,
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
