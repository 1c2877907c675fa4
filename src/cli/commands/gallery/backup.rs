//! `gallery backup` and `restore`.

use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::common::{headcount, name_damaged};
use crate::cli::{Exit, Globals, output};
use store::backup::{self, IfDamaged};
use store::{Gallery, PersonId};

#[derive(Serialize)]
struct Made<'a> {
    backup: &'a str,
    people: usize,
    key: &'a str,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    damaged: &'a [PersonId],
    #[serde(skip_serializing_if = "Option::is_none")]
    trail_fault: Option<&'a str>,
}

pub fn backup(file: &Path, globals: &Globals) -> Result<Exit> {
    let made = backup::create(&globals.existing_gallery()?, file, &bar("Backing up"))?;
    let (file, key) = (
        file.display().to_string(),
        made.key_file.display().to_string(),
    );
    let line = Made {
        backup: &file,
        people: made.people,
        key: &key,
        damaged: &made.damaged,
        trail_fault: made.trail_fault.as_deref(),
    };
    globals.report(
        &line,
        format_args!("Backed up {} to {file}.", headcount(made.people)),
    )?;
    name_damaged(&made.damaged);
    warn_of_trail(made.trail_fault);
    if !made.logged {
        output::note(
            "warning: the gallery takes no writes, so its trail does not tell of this backup",
        );
    }
    output::note(format_args!(
        "The backup is encrypted, and useless without the key. Keep a copy of {key} too, in \
         another place."
    ));
    Ok(Exit::Done)
}

pub fn restore(file: &Path, salvage: bool, globals: &Globals) -> Result<Exit> {
    let if_damaged = if salvage {
        IfDamaged::Salvage
    } else {
        IfDamaged::Refuse
    };
    let mut gallery = Gallery::new(globals.gallery_address()?);
    let tally = office::restore::restore(&mut gallery, file, if_damaged, &bar("Restoring"))?;
    let mut lines = vec![format!("Restored {}.", headcount(tally.restored))];
    if tally.kept > 0 {
        lines.push(format!("Kept {} already here.", headcount(tally.kept)));
    }
    if tally.erased > 0 {
        lines.push(format!("Left out {} erased here.", headcount(tally.erased)));
    }
    lines.extend(
        tally
            .erasures
            .iter()
            .map(|id| format!("Erased {id}, as the backup has.")),
    );
    lines.extend(tally.spared.iter().map(|id| {
        format!("Kept {id}, whom the backup has erased, as evidence or under a legal hold.")
    }));
    lines.extend(tally.repaired.iter().map(|id| format!("Repaired {id}.")));
    if !tally.audit_trail {
        lines.push("This gallery keeps its own audit trail; the backup's was not copied.".into());
    }
    globals.report(&tally, lines.join("\n"))?;
    name_damaged(&tally.damaged);
    warn_of_trail(tally.trail_fault);
    globals.warn_of_cautions(&mut gallery)?;
    Ok(Exit::Done)
}

fn warn_of_trail(fault: Option<String>) {
    if let Some(fault) = fault {
        output::note(format_args!(
            "warning: the backup's audit trail does not verify: {fault}"
        ));
    }
}

fn bar(label: &str) -> impl Fn(usize, usize) {
    let bar = output::progress(label, 0);
    move |done, total| {
        bar.set_length(total as u64);
        bar.set_position(done as u64);
    }
}
