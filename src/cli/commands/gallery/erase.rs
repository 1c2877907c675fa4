//! `gallery erase` and `purge`.

use anyhow::{Context, Result};
use serde_json::json;

use super::headcount;
use crate::cli::{Exit, Globals, output};
use crate::gallery::PersonId;

pub fn one(id: &PersonId, confirmed: bool, globals: &Globals) -> Result<Exit> {
    if !confirmed {
        output::note(format_args!(
            "Erasing {id} cannot be undone; add --yes to go ahead."
        ));
        if globals.json {
            output::json(&json!({"id": id, "erased": false}))?;
        }
        return Ok(Exit::Refused);
    }
    globals.existing_gallery()?.erase(id)?;
    globals.report(
        &json!({"id": id, "erased": true}),
        format_args!("Erased {id}. Earlier backups and exported pictures still hold the record."),
    )?;
    Ok(Exit::Done)
}

pub fn expired(days: Option<u32>, confirmed: bool, globals: &Globals) -> Result<Exit> {
    let days = days.or(globals.rig()?.records.retention_days).context(
        "no retention period is set; set retention_days under [records] in the rig file, or give \
         --older-than DAYS",
    )?;
    let mut gallery = globals.existing_gallery()?;
    let ids = if confirmed {
        gallery.purge(days)?.ids
    } else {
        gallery.expired(days)?
    };
    for id in &ids {
        globals.report(&json!({"id": id, "erased": confirmed}), id)?;
    }
    let whom = format!("{} enrolled over {days} days ago", headcount(ids.len()));
    output::note(if confirmed {
        format!("Erased {whom}.")
    } else {
        format!("Nothing was erased. With --yes, this would erase {whom}.")
    });
    Ok(Exit::Done)
}
