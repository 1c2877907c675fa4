//! Finding a person, and their history.

use axum::extract::{Query, State};
use maud::{Markup, html};
use office::error::NotFound;
use office::looks::Look;
use office::people::{self, Person};
use serde::Deserialize;
use store::audit::{self, Entry, Filter};
use store::{Name, PersonId};

use super::layout::{self, ROWS_A_PAGE};
use super::record::{self, Record};
use super::session::Examiner;
use super::words::{self, encoded};
use crate::app::AppState;
use crate::lock::lock;
use crate::problem::Result;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Search {
    words: String,
    from: usize,
}

pub async fn search(
    State(app): AppState,
    examiner: Examiner,
    Query(Search { words, from }): Query<Search>,
) -> Result<Markup> {
    let (query, id) = (office::Query::new(&words), words.parse::<PersonId>().ok());
    let from = from.min(u32::MAX as usize);
    let found = app.office(Some(&examiner.login), move |gallery, app| {
        let page = lock(&app.directory).page(gallery, &query, from, ROWS_A_PAGE)?;
        // Someone who was only ever stopped is in no list, but is found by their id.
        let mut stopped = None;
        if let Some(id) = id.filter(|id| !page.damaged.contains(id)) {
            stopped = (!people::is_enrolled(gallery, &id)?
                && !people::history(gallery, &id)?.is_empty())
            .then_some(id);
        }
        Ok((page, stopped))
    });
    let (page, stopped) = found.await?;
    let rows = html! {
        @for Person { id, details } in &page.people {
            tr {
                th scope="row" { (words::person(id)) }
                td { bdi { (details.name.as_ref().map_or("", Name::as_str)) } }
                td { (words::when(Some(details.enrolled))) }
                td { (details.booth) }
            }
        }
    };
    let content = html! {
        h1 { "People " span.quiet { (page.total) } }
        form.filters role="search" {
            label { "Name or id" input type="search" name="words" value=(words) autocomplete="off" autofocus; }
            button { "Find" }
        }
        @if let Some(id) = &stopped { p.card { (words::person(id)) " has applied, and is not enrolled." } }
        @for id in &page.damaged { p.alert { "The record of " bdi { (id) } " is damaged." } }
        @if page.people.is_empty() { p.card { "No one who is enrolled fits." } }
        @else { (layout::table(&["Id", "Name", "Enrolled", "Booth"], rows)) }
        (layout::pager(&format!("/people?words={}&", encoded(&words)), from, page.total))
    };
    Ok(layout::page("People", Some(&examiner), content))
}

#[derive(Deserialize)]
pub struct Who {
    id: String,
    /// Of the audit entries, newest first.
    #[serde(default)]
    from: usize,
}

pub async fn person(
    State(app): AppState,
    examiner: Examiner,
    Query(Who { id, from }): Query<Who>,
) -> Result<Markup> {
    let (id, viewer): (PersonId, _) = (id.parse()?, examiner.clone());
    let loaded = app.office(Some(&examiner.login), move |gallery, _| {
        let (record, status) = (Record::load(gallery, &id)?, people::status(gallery, &id)?);
        let (mut entries, about) = (
            Vec::new(),
            Filter {
                id: Some(id.clone()),
                ..Filter::default()
            },
        );
        audit::read(gallery, &about, |entry| {
            entries.push(entry);
            Ok::<_, office::Error>(())
        })?;
        if !record.captures.is_empty() {
            viewer.record(gallery, &[Look::Portrait(id)])?;
        } else if entries.is_empty() {
            return Err(NotFound::NotEnrolled(id).into());
        }
        Ok((record, status, entries))
    });
    let (record, status, entries) = loaded.await?;
    let content = html! {
        h1 {
            bdi { (record.id) } " "
            @if let Some(name) = status.as_ref().and_then(|status| status.person.details.name.as_ref()) { bdi.quiet { (name) } " " }
            span.tag { (status.as_ref().map_or("not enrolled".into(), |status| status.outcome.to_string())) }
        }
        @if let Some(terms) = status.as_ref().map(|status| &status.terms) {
            @if let Some(day) = terms.card_expires { p { "The card expires on " (day) "." } }
            @if let Some(by) = &terms.legal_hold { p.alert { "Under a legal hold by " (record::attested(by)) } }
        }
        section.person { h2 { "Enrollments" } (record.captures(&[])) @if record.captures.is_empty() { p.quiet { "None is kept." } } }
        section { h2 { "Cases" } (record::cases(&Vec::from_iter(&record.cases))) }
        section {
            h2 { "Audit entries" }
            (trail(entries.iter().rev().skip(from).take(ROWS_A_PAGE)))
            (layout::pager(&format!("/person?id={}&", encoded(record.id.as_str())), from, entries.len()))
        }
    };
    Ok(layout::page("A person", Some(&examiner), content))
}

fn trail<'a>(entries: impl Iterator<Item = &'a Entry>) -> Markup {
    let rows = html! {
        @for entry in entries {
            tr {
                th scope="row" { (entry.number) }
                td { (words::when(entry.time())) }
                td { bdi { (entry.account) } }
                td { (entry.booth) }
                td { (entry.action) }
                td { (entry.detail) @if let Some(reason) = &entry.reason { " " q { (reason) } } }
            }
        }
    };
    layout::table(&["Entry", "Time", "Who", "Where", "Action", "Detail"], rows)
}
