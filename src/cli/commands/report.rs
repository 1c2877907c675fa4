//! The `report` command.

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;

use super::gallery::{Days, Matching, local_time};
use crate::cli::{Exit, Globals, output};
use office::report::{self, BoothReport};
use store::Span;

/// Give each booth's figures, for today or for a span of dates
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  ninelight report\n  \
    ninelight report --from 2026-03-01 --to 2026-03-31")]
pub struct Args {
    #[command(flatten)]
    days: Days,
}

#[derive(Serialize)]
struct Line<'a> {
    #[serde(flatten)]
    booth: &'a BoothReport,
    /// The same for every booth.
    matching: Option<&'a Matching>,
}

pub fn run(args: Args, globals: &Globals) -> Result<Exit> {
    let span = args.days.span()?.unwrap_or_else(Span::today);
    let mut gallery = globals.existing_gallery()?;
    let booths = report::by_booth(&mut gallery, span)?;
    let matching = Matching::of(&mut gallery, globals)?;
    for booth in &booths {
        let matching = matching.as_ref();
        globals.report(&Line { booth, matching }, describe(booth))?;
    }
    if let Some(matching) = matching.filter(|_| !globals.json) {
        output::line(matching)?;
    }
    if booths.is_empty() {
        output::note("No booth has done anything in that time.");
    }
    Ok(Exit::Done)
}

fn describe(report: &BoothReport) -> String {
    let or_dash = |text: Option<String>| text.unwrap_or("-".into());
    let when = |time: Option<Timestamp>| or_dash(time.map(local_time));
    let detailed = |total: usize, parts: Vec<String>| match parts.is_empty() {
        true => total.to_string(),
        false => format!("{total} ({})", parts.join(", ")),
    };
    let among = [
        ("renewals", report.renewals),
        ("liveness not checked", report.liveness_not_checked),
    ];
    let among = among
        .iter()
        .filter(|(_, count)| *count > 0)
        .map(|(kind, count)| format!("{kind} {count}"));
    let causes = report
        .refusals
        .iter()
        .map(|(cause, count)| format!("{cause} {count}"));
    let rows = [
        ("enrollments", detailed(report.enrollments, among.collect())),
        (
            "refusals",
            detailed(report.refusals.values().sum(), causes.collect()),
        ),
        ("referred", report.referred.to_string()),
        ("withdrawn", report.withdrawn.to_string()),
        ("retakes", report.retakes.to_string()),
        ("new attempts", report.repeats.to_string()),
        ("overrides", report.overrides.to_string()),
        ("open cases", report.open_cases.to_string()),
        (
            "median time",
            or_dash(
                report
                    .median_seconds
                    .map(|seconds| format!("{seconds:.0} s")),
            ),
        ),
        ("state", report.state.to_string()),
        (
            "last fault",
            or_dash(
                report
                    .last_fault
                    .as_ref()
                    .map(|fault| format!("{}  {}", local_time(fault.time), fault.message)),
            ),
        ),
        ("last seen", when(report.last_seen)),
        ("calibrated", when(report.calibrated)),
    ];
    let rows = rows.map(|(label, value)| format!("\n  {label:13}{value}"));
    format!("{}{}", report.booth, rows.concat())
}
