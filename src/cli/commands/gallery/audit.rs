//! `gallery audit`.

use anyhow::Result;
use serde_json::json;

use crate::cli::{Exit, Globals, output};
use crate::gallery::{Entry, GalleryError, PersonId};

pub fn print(globals: &Globals) -> Result<Exit> {
    let mut gallery = globals.existing_gallery()?;
    if !globals.json {
        output::line("number,time,account,booth,action,id,detail,reason")?;
    }
    gallery.audit(&Default::default(), |entry| {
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

pub fn verify(globals: &Globals) -> Result<Exit> {
    let replay = match globals.existing_gallery()?.verify_audit() {
        Err(error @ GalleryError::Tampered { .. }) => {
            globals.report(&json!({"ok": false, "problem": error.to_string()}), &error)?;
            return Ok(Exit::Refused);
        }
        checked => checked?,
    };
    let (entries, people) = (replay.head.number, replay.people);
    globals.report(
        &json!({"ok": true, "entries": entries, "people": people}),
        format_args!(
            "The audit trail is intact up to entry {entries}, and accounts for {}.",
            super::headcount(people)
        ),
    )?;
    Ok(Exit::Done)
}
