//! The open cases, oldest first.

use axum::extract::{Query, State};
use maud::{Markup, html};
use serde::Deserialize;
use store::{Case, CaseKind};

use super::layout::{self, ROWS_A_PAGE};
use super::session::Examiner;
use super::words::{self, encoded};
use crate::app::AppState;
use crate::problem::Result;

/// What is empty lets all through.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Filter {
    kind: String,
    booth: String,
    id: String,
    from: usize,
}

impl Filter {
    fn passes(&self, case: &Case) -> bool {
        let typed = self.id.trim().to_lowercase();
        (self.kind.is_empty() || self.kind == case.kind.to_string())
            && (self.booth.is_empty() || self.booth == case.booth)
            && [&case.id, &case.other]
                .iter()
                .any(|id| id.as_str().to_lowercase().contains(&typed))
    }
}

pub async fn page(
    State(app): AppState,
    examiner: Examiner,
    Query(filter): Query<Filter>,
) -> Result<Markup> {
    let all = app
        .office(Some(&examiner.login), |gallery, _| {
            office::cases::open(gallery)
        })
        .await?;
    let booths = std::collections::BTreeSet::from_iter(all.iter().map(|case| &case.booth));
    let shown = Vec::from_iter(all.iter().filter(|case| filter.passes(case)));
    let rows = html! {
        @for case in shown.iter().skip(filter.from).take(ROWS_A_PAGE) {
            tr {
                th scope="row" { (words::case_link(case)) }
                td { (words::when(Some(case.opened))) }
                td { span.tag { (words::kind(case.kind)) } }
                td { (words::grounds(case)) }
                td { (format!("{:.2}", case.score)) }
                td { (case.booth) }
            }
        }
    };
    let address = format!(
        "/?kind={}&booth={}&id={}&",
        encoded(&filter.kind),
        encoded(&filter.booth),
        encoded(&filter.id)
    );
    let content = html! {
        h1 { "Open cases " span.quiet { (all.len()) } }
        form.filters {
            label { "Kind" select name="kind" {
                option value="" { "Any" }
                @for kind in [CaseKind::Duplicate, CaseKind::Renewal, CaseKind::Search] {
                    option value=(kind) selected[filter.kind == kind.to_string()] { (words::kind(kind)) }
                }
            } }
            label { "Booth" select name="booth" {
                option value="" { "Any" }
                @for booth in booths { option value=(booth) selected[filter.booth == *booth] { (booth) } }
            } }
            label { "Id" input name="id" value=(filter.id) autocomplete="off"; }
            button { "Filter" }
        }
        @if all.is_empty() { p.card { "No case is open." } }
        @else if shown.is_empty() { p.card { "No open case fits. " a href="/" { "Show them all" } } }
        @else { (layout::table(&["Case", "Opened", "Kind", "Grounds", "Score", "Booth"], rows)) }
        (layout::pager(&address, filter.from, shown.len()))
    };
    Ok(layout::page("Open cases", Some(&examiner), content))
}
