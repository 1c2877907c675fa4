//! `gallery erase`, `hold`, `purge` and `confirm-clock`.

use anyhow::{Context, Result, bail};
use directories::ProjectDirs;
use serde::Serialize;

use super::common::headcount;
use crate::cli::{Exit, Globals, output};
use crate::rig::RigFile;
use jiff::Timestamp;
use office::erase::{self, Evidence};
use office::purge;
use office::rules::retention::Spared;
use store::{CaseNumber, PersonId, Reason};

#[derive(Serialize)]
struct Erasure<'a> {
    id: &'a PersonId,
    erased: bool,
    /// Why the wipe is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pending: Option<String>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    lapsed: &'a [CaseNumber],
    #[serde(flatten)]
    spared: Option<Spared>,
}

impl<'a> Erasure<'a> {
    /// `wipe` is `None` if nothing was erased.
    fn new(id: &'a PersonId, wipe: Option<&store::Result<()>>) -> Self {
        let pending = wipe
            .and_then(|wipe| wipe.as_ref().err())
            .map(ToString::to_string);
        Self {
            id,
            erased: wipe.is_some_and(Result::is_ok),
            pending,
            lapsed: &[],
            spared: None,
        }
    }
}

pub fn one(
    id: &PersonId,
    confirmed: bool,
    even_if_evidence: bool,
    globals: &Globals,
) -> Result<Exit> {
    let refuse = |why: &dyn std::fmt::Display| {
        output::note(why);
        globals
            .json
            .then(|| output::json(&Erasure::new(id, None)))
            .transpose()
            .map(|_| Exit::Refused)
    };
    if !confirmed {
        return refuse(&format_args!(
            "Erasing {id} cannot be undone; add --yes to go ahead."
        ));
    }
    let evidence = match even_if_evidence {
        true => Evidence::Erase,
        false => Evidence::Keep {
            days: retention_days(globals).ok(),
        },
    };
    let done = match erase::erase(&mut globals.existing_gallery()?, id, evidence) {
        Err(office::Error::Conflict(why)) => return refuse(&format_args!("refused: {why}")),
        done => done?,
    };
    let text = match done.wipe {
        Ok(()) => {
            format!("Erased {id}. Earlier backups and exported pictures still hold the record.")
        }
        Err(_) => format!("Removed {id}, but the erasure is not finished."),
    };
    globals.report(
        &Erasure {
            lapsed: &done.lapsed,
            ..Erasure::new(id, Some(&done.wipe))
        },
        text,
    )?;
    for case in &done.lapsed {
        output::note(format_args!(
            "warning: case {case} has lapsed, and its applicant must come again"
        ));
    }
    done.wipe?;
    Ok(Exit::Done)
}

#[derive(Serialize)]
struct Hold<'a> {
    id: &'a PersonId,
    held: bool,
}

pub fn hold(id: &PersonId, reason: Option<&Reason>, globals: &Globals) -> Result<Exit> {
    office::amend::set_legal_hold(&mut globals.existing_gallery()?, id, reason)?;
    let (held, is) = (
        reason.is_some(),
        if reason.is_some() { "now" } else { "no longer" },
    );
    globals.report(
        &Hold { id, held },
        format_args!("{id} is {is} under a legal hold."),
    )?;
    Ok(Exit::Done)
}

pub fn expired(days: Option<u32>, confirmed: bool, globals: &Globals) -> Result<Exit> {
    let days = days.map_or_else(|| retention_days(globals), Ok)?;
    let mut gallery = globals.existing_gallery()?;
    let (ids, spared, wipe) = match confirmed {
        true => {
            purge::purge(&mut gallery, days).map(|done| (done.ids, done.spared, Some(done.wipe)))?
        }
        false => purge::expired(&mut gallery, days).map(|due| (due.ids, due.spared, None))?,
    };
    for id in &ids {
        globals.report(&Erasure::new(id, wipe.as_ref()), id)?;
    }
    for (id, why) in &spared {
        output::note(format_args!("Spared {id}, who is {why}."));
        if globals.json {
            output::json(&Erasure {
                spared: Some(*why),
                ..Erasure::new(id, None)
            })?;
        }
    }
    let whom = format!(
        "{} enrolled, stopped or queued over {days} days ago",
        headcount(ids.len())
    );
    output::note(match wipe {
        Some(Ok(())) => format!("Erased {whom}."),
        Some(Err(_)) => format!("Removed {whom}, but erasure is not finished."),
        None => format!("Nothing was erased. With --yes, this would erase {whom}."),
    });
    wipe.transpose()?;
    Ok(Exit::Done)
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

#[derive(Serialize)]
struct Clock {
    confirmed: Timestamp,
}

pub fn confirm_clock(globals: &Globals) -> Result<Exit> {
    let time = office::confirm_clock(&mut globals.gallery_unchecked()?)?;
    globals.report(
        &Clock { confirmed: time },
        format_args!("The audit trail now takes {time:.0} as the true time."),
    )?;
    Ok(Exit::Done)
}
