//! One day's figures for each booth, and how the booth is now.

use axum::extract::{Query, State};
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use maud::{Markup, html};
use office::report::{self, BoothReport};
use serde::Deserialize;
use store::Span;

use super::session::Examiner;
use super::{layout, words};
use crate::app::AppState;
use crate::problem::{Problem, Result};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Day {
    day: String,
}

pub async fn page(
    State(app): AppState,
    examiner: Examiner,
    Query(Day { day }): Query<Day>,
) -> Result<Markup> {
    let day: Date = match day.trim() {
        "" => TimeZone::system().to_datetime(Timestamp::now()).date(),
        day => day
            .parse()
            .map_err(|_| Problem::bad_request("Give the year, month and day, like 2026-03-31."))?,
    };
    let span = Span::days(Some(day), Some(day));
    let booths = app
        .office(Some(&examiner.login), move |gallery, _| {
            report::by_booth(gallery, span)
        })
        .await?;
    let content = html! {
        h1 { "Day report " span.quiet { (day) } }
        form.filters {
            label { "Day" input type="date" name="day" value=(day); }
            button { "Show" }
        }
        @if booths.is_empty() { p.card { "No booth has done anything on that day." } } @else {
            section { h2 { "The day's work" } (work(&booths)) }
            section { h2 { "The booths now" } (states(&booths)) }
        }
    };
    Ok(layout::page("Day report", Some(&examiner), content))
}

fn work(booths: &[BoothReport]) -> Markup {
    let headings = [
        "Booth",
        "Enrolled",
        "Of those, renewed",
        "Liveness not checked",
        "Referred",
        "Open cases",
        "Overrides",
        "Withdrawn",
        "Retakes",
        "Refusals",
        "Median time",
    ];
    let rows = html! {
        @for one in booths {
            tr {
                th scope="row" { (one.booth) }
                @for count in [
                    one.enrollments, one.renewals, one.liveness_not_checked, one.referred,
                    one.open_cases, one.overrides, one.withdrawn, one.retakes,
                ] { td { (count) } }
                td {
                    (one.refusals.values().sum::<usize>())
                    @for (cause, count) in &one.refusals { br; span.quiet { (cause.replace('_', " ")) " " (count) } }
                }
                td { (one.median_seconds.map_or("none".into(), |seconds| format!("{seconds:.0} s"))) }
            }
        }
    };
    layout::table(&headings, rows)
}

fn states(booths: &[BoothReport]) -> Markup {
    let rows = html! {
        @for one in booths {
            tr {
                th scope="row" { (one.booth) }
                td { span.tag.(one.state) { (one.state) } }
                td { (words::when(one.last_seen)) }
                td { (words::when(one.calibrated)) }
                td {
                    @match &one.last_fault {
                        Some(fault) => { (words::when(Some(fault.time))) ": " (fault.message) }
                        None => "none",
                    }
                }
            }
        }
    };
    layout::table(
        &[
            "Booth",
            "State",
            "Last seen",
            "Last calibration",
            "Last fault",
        ],
        rows,
    )
}
