//! `gallery history`, `withdraw`, `edit` and `export`.

use std::path::Path;

use anyhow::{Result, bail};
use serde_json::json;

use super::common::{local_time, name_damaged};
use crate::cli::{Exit, Globals};
use crate::enrollment;
use crate::gallery::{Enrollment, GalleryError, Name, PersonId, Reason, Standing};

pub fn list(id: &PersonId, globals: &Globals) -> Result<Exit> {
    let mut history = globals.existing_gallery()?.history(id)?;
    // A capture that was stopped is evidence in a case, and no enrollment.
    history.retain(|one| matches!(one.standing, Standing::Stands | Standing::Withdrawn));
    if history.is_empty() {
        bail!(GalleryError::NotEnrolled(id.clone()));
    }
    for enrollment in &history {
        let mut line = json!(enrollment);
        line["id"] = json!(id);
        globals.report(&line, describe(enrollment))?;
    }
    if history.iter().any(|one| one.details.is_none()) {
        name_damaged([id]);
    }
    Ok(Exit::Done)
}

pub fn describe(
    Enrollment {
        number,
        standing,
        details,
    }: &Enrollment,
) -> String {
    let standing = standing.to_string();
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
    let number = globals.existing_gallery()?.withdraw(id, number, reason)?;
    globals.report(
        &json!({"id": id, "withdrawn": number}),
        format_args!("Withdrew enrollment {number} of {id}. It is kept, and no longer matched."),
    )?;
    Ok(Exit::Done)
}

pub fn edit(id: &PersonId, name: &Name, globals: &Globals) -> Result<Exit> {
    globals.existing_gallery()?.rename(id, name)?;
    globals.report(
        &json!({"id": id, "name": name}),
        format_args!("{id} is now named {name}."),
    )?;
    Ok(Exit::Done)
}

pub fn export(id: &PersonId, folder: &Path, globals: &Globals) -> Result<Exit> {
    let files = enrollment::export(&mut globals.existing_gallery()?, id, folder)?;
    let folder = folder.display().to_string();
    globals.report(
        &json!({"id": id, "folder": folder, "files": files}),
        format_args!(
            "Wrote {} files to {folder}, unencrypted. Start with record.json.",
            files.len()
        ),
    )?;
    Ok(Exit::Done)
}
