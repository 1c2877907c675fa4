//! `gallery backup` and `restore`.

use std::path::Path;

use anyhow::Result;
use serde_json::json;

use super::headcount;
use crate::cli::{Exit, Globals, output};

pub fn backup(file: &Path, globals: &Globals) -> Result<Exit> {
    let mut gallery = globals.existing_gallery()?;
    let people = gallery.backup(file, &bar("Backing up"))?.people;
    let file = file.display().to_string();
    let key = gallery.address().key_file.display().to_string();
    globals.report(
        &json!({"backup": file, "people": people, "key": key}),
        format_args!("Backed up {} to {file}.", headcount(people)),
    )?;
    output::note(format_args!(
        "The backup is encrypted, and useless without the key. Keep a copy of {key} too, in \
         another place."
    ));
    Ok(Exit::Done)
}

pub fn restore(file: &Path, globals: &Globals) -> Result<Exit> {
    let tally = globals.gallery_unchecked()?.restore(
        file,
        crate::gallery::IfDamaged::Refuse,
        &bar("Restoring"),
    )?;
    let mut lines = vec![format!("Restored {}.", headcount(tally.restored))];
    if tally.kept > 0 {
        lines.push(format!("Kept {} already here.", headcount(tally.kept)));
    }
    if tally.erased > 0 {
        lines.push(format!("Left out {} erased here.", headcount(tally.erased)));
    }
    if !tally.audit_trail {
        lines.push("This gallery keeps its own audit trail; the backup's was not copied.".into());
    }
    globals.report(&tally, lines.join("\n"))?;
    Ok(Exit::Done)
}

fn bar(label: &str) -> impl Fn(usize, usize) {
    let bar = output::progress(label, 0);
    move |done, total| {
        bar.set_length(total as u64);
        bar.set_position(done as u64);
    }
}
