//! `gallery audit`.

use anyhow::Result;
use serde::Serialize;

use super::common::{Days, headcount};
use crate::cli::{Exit, Globals, output};
use store::audit::{self, Entry, Filter};
use store::error::DamageError;
use store::{Error, PersonId};

/// Print the audit trail as CSV, or check it
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  ninelight gallery audit > audit.csv\n  \
    ninelight gallery audit --id D123 --from 2026-03-01\n  ninelight gallery audit --verify")]
pub struct Args {
    /// Check that no entry was altered or removed; exits 3 if one was
    #[arg(long, conflicts_with_all = ["id", "booth", "from", "to"])]
    verify: bool,

    /// Only the entries about this person
    #[arg(long, value_name = "ID")]
    id: Option<PersonId>,

    /// Only those made at this booth
    #[arg(long, value_name = "NAME")]
    booth: Option<String>,

    #[command(flatten)]
    days: Days,
}

pub fn run(args: Args, globals: &Globals) -> Result<Exit> {
    if args.verify {
        return verify(globals);
    }
    let filter = Filter {
        id: args.id,
        booth: args.booth,
        span: args.days.span()?.unwrap_or_default(),
    };
    let mut gallery = globals.existing_gallery()?;
    if !globals.json {
        output::line("number,time,account,booth,action,id,detail,reason")?;
    }
    audit::read(&mut gallery, &filter, |entry| {
        globals.report(&entry, csv_row(&entry)?)
    })?;
    Ok(Exit::Done)
}

fn csv_row(entry: &Entry) -> Result<String> {
    let cells: [&str; 8] = [
        &entry.number.to_string(),
        &entry.time,
        &entry.account,
        &entry.booth,
        &entry.action,
        entry.id.as_ref().map_or("", PersonId::as_str),
        &entry.detail,
        entry.reason.as_deref().unwrap_or_default(),
    ];
    let mut row = csv::Writer::from_writer(Vec::new());
    row.write_record(cells.map(as_text))?;
    Ok(String::from_utf8(row.into_inner()?)?.trim_end().into())
}

/// A leading quote keeps a spreadsheet from running a cell as a formula.
fn as_text(cell: &str) -> String {
    let formula = cell.starts_with(['=', '+', '-', '@', '\t', '\r']);
    format!("{}{cell}", if formula { "'" } else { "" })
}

#[derive(Serialize)]
#[serde(untagged)]
enum Checked {
    Intact {
        ok: bool,
        entries: i64,
        people: usize,
    },
    Altered {
        ok: bool,
        problem: String,
    },
}

fn verify(globals: &Globals) -> Result<Exit> {
    let audit::Checked { entries, people } = match audit::verify(&mut globals.existing_gallery()?) {
        Err(error @ Error::Damage(DamageError::Tampered { .. })) => {
            globals.report(
                &Checked::Altered {
                    ok: false,
                    problem: error.to_string(),
                },
                &error,
            )?;
            return Ok(Exit::Refused);
        }
        checked => checked?,
    };
    globals.report(
        &Checked::Intact {
            ok: true,
            entries,
            people,
        },
        format_args!(
            "The audit trail is intact up to entry {entries}, and accounts for {}.",
            headcount(people)
        ),
    )?;
    Ok(Exit::Done)
}
