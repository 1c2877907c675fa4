//! One person's captures and cases, as a case and a person's own page both show them.

use maud::{Markup, html};
use office::people::HistoryEntry;
use store::{Attestation, CaptureKind, Case, Details, Gallery, PersonId, Standing};

use super::pictures::{self, View};
use super::{layout, words};

pub struct Record {
    pub id: PersonId,
    /// Whatever became of them, oldest first.
    pub captures: Vec<HistoryEntry>,
    pub cases: Vec<(Case, Option<Attestation>)>,
}

impl Record {
    pub fn load(gallery: &mut Gallery, id: &PersonId) -> office::Result<Self> {
        Ok(Self {
            id: id.clone(),
            captures: office::people::history(gallery, id)?,
            cases: office::cases::with_decisions(gallery, id)?,
        })
    }

    /// `compared` are the numbers of those that a case is about.
    pub fn captures(&self, compared: &[u32]) -> Markup {
        html! {
            ol.captures {
                @for one in &self.captures {
                    li.card {
                        img.thumbnail src=(pictures::address(&self.id, one.number, View::Thumbnail))
                            alt={ "The portrait of enrollment " (one.number) } width="112" height="144";
                        div {
                            p {
                                strong { "Enrollment " (one.number) } " " (standing(one.state))
                                @if compared.contains(&one.number) { " " span.tag.compared { "in this case" } }
                            }
                            @match &one.details {
                                Some(details) => (facts(details)),
                                None => p { "Its details are damaged." },
                            }
                        }
                        @if one.details.as_ref().is_some_and(|details| details.capture == CaptureKind::Sweep) {
                            figure.sweep {
                                img src=(pictures::address(&self.id, one.number, View::Sweep)) width="840" height="384"
                                    alt={ "The face of enrollment " (one.number) " under each light, and its relief" };
                                figcaption.quiet { "Under each light, and last the relief that they give" }
                            }
                        }
                    }
                }
            }
        }
    }
}

pub fn standing(state: Standing) -> Markup {
    html! { span.tag.(state) { (state) } }
}

fn facts(details: &Details) -> Markup {
    html! {
        @if let Some(name) = &details.name { p { bdi { (name) } } }
        p { (words::when(Some(details.enrolled))) ", at " (details.booth) }
        p.quiet {
            "Capture: " (details.capture) ". Liveness: " (details.liveness.unwrap_or_default()) "."
            @if !details.failed_checks.is_empty() { " Failed checks: " (details.failed_checks.join(", ")) "." }
        }
        @if let Some(reason) = &details.override_reason { p { "Override: " q { (reason) } } }
        @for waiver in &details.waived { p.quiet { "Waived " (waiver) "." } }
        @if let Some(by) = &details.withdrawn { p { "Withdrawn by " (attested(by)) } }
    }
}

pub fn attested(by: &Attestation) -> Markup {
    html! { bdi { (by.account) } ", " (words::when(Some(by.time))) ": " q { (by.reason) } }
}

pub fn cases(cases: &[&(Case, Option<Attestation>)]) -> Markup {
    let rows = html! {
        @for (case, decision) in cases {
            tr {
                th scope="row" { (words::case_link(case)) }
                td { (words::when(Some(case.opened))) }
                td { (words::grounds(case)) }
                td { span.tag { (words::state(case.state)) } }
                td { @if let Some(by) = decision { (attested(by)) } }
            }
        }
    };
    match cases {
        [] => html! { p.quiet { "None." } },
        _ => layout::table(&["Case", "Opened", "Grounds", "Ruling", "By"], rows),
    }
}
