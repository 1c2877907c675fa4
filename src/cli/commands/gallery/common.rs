//! Arguments and phrases that the commands on records share.

use anyhow::{Result, ensure};
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use crate::cli::output;
use store::{Case, CaseKind, PersonId, Span};

#[derive(clap::Args)]
pub struct Days {
    /// The first day, as YYYY-MM-DD, in this computer's time zone
    #[arg(long, value_name = "DATE", value_parser = date)]
    from: Option<Date>,

    /// The last day, included
    #[arg(long, value_name = "DATE", value_parser = date)]
    to: Option<Date>,
}

/// With the year first, no order of day and month can be misread.
pub fn date(typed: &str) -> Result<Date, &'static str> {
    let read = Date::strptime("%Y-%m-%d", typed.trim().replace(['/', '.'], "-")).ok();
    read.filter(|date| date.year() >= 1000)
        .ok_or("give the year, month and day, like 2026-03-31")
}

impl Days {
    /// `None` if neither day is given.
    pub fn span(&self) -> Result<Option<Span>> {
        ensure!(
            self.from.zip(self.to).is_none_or(|(from, to)| from <= to),
            "--from is after --to; swap them"
        );
        Ok(self
            .from
            .or(self.to)
            .map(|_| Span::days(self.from, self.to)))
    }
}

pub fn local_time(time: Timestamp) -> String {
    let local = TimeZone::system().to_datetime(time);
    local.strftime("%Y-%m-%d %H:%M").to_string()
}

/// "1 person", "2 people".
pub fn headcount(count: usize) -> String {
    format!("{count} {}", if count == 1 { "person" } else { "people" })
}

/// Names those whom the search for duplicates could not cover.
pub fn name_unsearched(index: &office::SharedIndex) {
    let damaged = index.lock().damaged();
    name_damaged(&damaged);
    if !damaged.is_empty() {
        output::note(
            "warning: a damaged record is not searched for duplicates; once it is repaired, run \
             `ninelight gallery duplicates`",
        );
    }
}

pub fn name_damaged<'a>(ids: impl IntoIterator<Item = &'a PersonId>) {
    for id in ids {
        output::note(format_args!(
            "warning: the record of {id} is damaged; `ninelight gallery restore` repairs it from a \
             backup made before the damage"
        ));
    }
}

pub fn describe_case(case: &Case) -> String {
    let Case {
        number,
        id,
        other,
        score,
        booth,
        ..
    } = case;
    let grounds = match case.kind {
        CaseKind::Duplicate if id == other => format!("{id} applied again after a ruling"),
        CaseKind::Duplicate => format!("{id} applied, and looks like {other}"),
        CaseKind::Renewal => format!("{id} came to renew, and does not match the record"),
        CaseKind::Search => format!("{id} and {other} are both enrolled, and look alike"),
    };
    format!(
        "{number:<5} {}  {grounds} (score {score:.2}, at {booth})",
        local_time(case.opened)
    )
}
