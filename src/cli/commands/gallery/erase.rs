//! `gallery erase`, `purge` and `confirm-clock`.

use anyhow::{Context, Result, bail};
use directories::ProjectDirs;
use serde_json::json;

use super::common::headcount;
use crate::cli::{Exit, Globals, output};
use crate::gallery::{GalleryError, PersonId};
use crate::rig::RigFile;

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
    match globals.existing_gallery()?.erase(id) {
        Err(pending @ GalleryError::Unwiped { .. }) => {
            let line = json!({"id": id, "erased": false, "pending": pending.to_string()});
            globals.report(
                &line,
                format_args!("Removed {id}, but the erasure is not finished."),
            )?;
            return Err(pending.into());
        }
        erased => erased?,
    }
    globals.report(
        &json!({"id": id, "erased": true}),
        format_args!("Erased {id}. Earlier backups and exported pictures still hold the record."),
    )?;
    Ok(Exit::Done)
}

pub fn expired(days: Option<u32>, confirmed: bool, globals: &Globals) -> Result<Exit> {
    let days = days.map_or_else(|| retention_days(globals), Ok)?;
    let mut gallery = globals.existing_gallery()?;
    let (ids, pending) = match confirmed {
        true => gallery
            .purge(days)
            .map(|done| (done.ids, done.wipe.err()))?,
        false => (gallery.expired(days)?, None),
    };
    for id in &ids {
        let mut line = json!({"id": id, "erased": confirmed && pending.is_none()});
        if let Some(pending) = &pending {
            line["pending"] = json!(pending.to_string());
        }
        globals.report(&line, id)?;
    }
    let whom = format!(
        "{} enrolled, stopped or queued over {days} days ago",
        headcount(ids.len())
    );
    output::note(match (confirmed, &pending) {
        (true, None) => format!("Erased {whom}."),
        (true, Some(_)) => format!("Removed {whom}, but erasure is not finished."),
        (false, _) => format!("Nothing was erased. With --yes, this would erase {whom}."),
    });
    pending.map_or(Ok(Exit::Done), |pending| Err(pending.into()))
}

/// A rig file that merely lies in the working folder does not overrule the configured one.
fn retention_days(globals: &Globals) -> Result<u32> {
    let found = globals.rig_file()?;
    let days = found.parse()?.records.retention_days;
    let configured = ProjectDirs::from("", "", "ninelight")
        .map(|folders| folders.config_dir().join("rig.toml"))
        .filter(|path| globals.rig.is_none() && path.symlink_metadata().is_ok());
    if let Some(path) = configured {
        let office = RigFile::read(&path)?.parse()?.records.retention_days;
        if office != days {
            let say = |days: Option<u32>| days.map_or("no period".into(), |n| format!("{n} days"));
            bail!(
                "nothing was erased, because the retention settings disagree: ./{} gives {}, and \
                 {} gives {}; make them agree, or choose with --rig or --older-than",
                found.name(),
                say(days),
                path.display(),
                say(office)
            );
        }
    }
    days.context(
        "no retention period is set; set retention_days under [records] in the rig file, or give \
         --older-than DAYS",
    )
}

pub fn confirm_clock(globals: &Globals) -> Result<Exit> {
    let time = globals.gallery_unchecked()?.confirm_clock()?;
    globals.report(
        &json!({"confirmed": time}),
        format_args!("The audit trail now takes {time:.0} as the true time."),
    )?;
    Ok(Exit::Done)
}
