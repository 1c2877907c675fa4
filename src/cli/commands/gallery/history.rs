//! `gallery history`, `withdraw`, `edit` and `export`.

use std::path::Path;

use anyhow::{Result, bail};
use jiff::civil::Date;
use serde::Serialize;

use super::common::{local_time, name_damaged};
use crate::cli::{Exit, Globals};
use office::amend;
use office::error::NotFound;
use office::people::{self, HistoryEntry};
use store::{Lighting, Name, PersonId, Reason, Standing};

/// What every line of these commands starts with.
#[derive(Serialize)]
struct Line<'a> {
    id: &'a PersonId,
    #[serde(flatten)]
    about: About<'a>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum About<'a> {
    Enrollment(&'a HistoryEntry),
    Withdrawal {
        withdrawn: u32,
    },
    Name {
        name: &'a Name,
    },
    Card {
        card_expires: Date,
    },
    Lighting {
        lighting: Lighting,
    },
    Export {
        folder: &'a str,
        files: &'a [String],
    },
}

pub fn list(id: &PersonId, globals: &Globals) -> Result<Exit> {
    let mut history = people::history(&mut globals.existing_gallery()?, id)?;
    // A capture that was stopped is evidence in a case, and no enrollment.
    history.retain(|one| matches!(one.state, Standing::Stands | Standing::Withdrawn));
    if history.is_empty() {
        bail!(NotFound::NotEnrolled(id.clone()));
    }
    for enrollment in &history {
        let line = Line {
            id,
            about: About::Enrollment(enrollment),
        };
        globals.report(&line, describe(enrollment))?;
    }
    if history.iter().any(|one| one.details.is_none()) {
        name_damaged([id]);
    }
    Ok(Exit::Done)
}

pub fn describe(
    HistoryEntry {
        number,
        state,
        details,
    }: &HistoryEntry,
) -> String {
    let standing = state.to_string();
    let Some(details) = details else {
        return format!("{number:<3}{standing:10} (damaged)");
    };
    let name = details.name.as_ref().map_or("(no name)", Name::as_str);
    let (when, how, booth) = (
        local_time(details.enrolled),
        details.capture,
        &details.booth,
    );
    let mut lines = vec![format!(
        "{number:<3}{standing:10} {when}  {how} at {booth}  {name}"
    )];
    lines.extend(
        details
            .override_reason
            .iter()
            .map(|reason| format!("override: {reason}")),
    );
    lines.extend(
        details
            .waived
            .iter()
            .map(|waiver| format!("waived {waiver}")),
    );
    lines.extend(details.withdrawn.iter().map(|by| {
        format!(
            "withdrawn {} by {}: {}",
            local_time(by.time),
            by.account,
            by.reason
        )
    }));
    lines.join("\n   ")
}

pub fn withdraw(
    id: &PersonId,
    number: Option<u32>,
    reason: &Reason,
    globals: &Globals,
) -> Result<Exit> {
    let number = amend::withdraw(&mut globals.existing_gallery()?, id, number, reason)?;
    globals.report(
        &Line {
            id,
            about: About::Withdrawal { withdrawn: number },
        },
        format_args!("Withdrew enrollment {number} of {id}. It is kept, and no longer matched."),
    )?;
    Ok(Exit::Done)
}

pub fn lighting(word: &str) -> Result<Lighting, &'static str> {
    serde_json::from_value(word.into()).map_err(|_| "give flashes, gentle or steady")
}

pub fn edit(
    id: &PersonId,
    name: Option<&Name>,
    card_expires: Option<Date>,
    lighting: Option<Lighting>,
    globals: &Globals,
) -> Result<Exit> {
    let mut gallery = globals.existing_gallery()?;
    if let Some(card_expires) = card_expires {
        amend::set_card_expiry(&mut gallery, id, card_expires)?;
        let line = Line {
            id,
            about: About::Card { card_expires },
        };
        globals.report(
            &line,
            format_args!("The card of {id} expires on {card_expires}."),
        )?;
    }
    if let Some(lighting) = lighting {
        amend::set_lighting(&mut gallery, id, lighting)?;
        let agreed = match lighting {
            Lighting::Flashes => "flashes",
            Lighting::Gentle => "slow changes of light, and no flashes",
            Lighting::Steady => "one steady light only",
        };
        let about = About::Lighting { lighting };
        globals.report(
            &Line { id, about },
            format_args!("{id} agrees to {agreed}."),
        )?;
    }
    if let Some(name) = name {
        amend::rename(&mut gallery, id, name)?;
        globals.report(
            &Line {
                id,
                about: About::Name { name },
            },
            format_args!("{id} is now named {name}."),
        )?;
    }
    Ok(Exit::Done)
}

pub fn export(id: &PersonId, folder: &Path, globals: &Globals) -> Result<Exit> {
    let files = office::export::export(&mut globals.existing_gallery()?, id, folder)?;
    let folder = folder.display().to_string();
    globals.report(
        &Line {
            id,
            about: About::Export {
                folder: &folder,
                files: &files,
            },
        },
        format_args!(
            "Wrote {} files to {folder}, unencrypted. Start with record.json.",
            files.len()
        ),
    )?;
    Ok(Exit::Done)
}
