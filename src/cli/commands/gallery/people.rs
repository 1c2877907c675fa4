//! `gallery list` and `show`.

use anyhow::Result;
use jiff::tz::TimeZone;
use unicode_width::UnicodeWidthStr;

use super::common::name_damaged;
use crate::cli::{Exit, Globals, output};
use office::Query;
use office::directory::{self, Listing};
use office::error::NotFound;
use office::people::{self, Person, Status};
use store::{Lighting, Name, PersonId};

pub fn list(words: &str, globals: &Globals) -> Result<Exit> {
    let mut gallery = globals.open_gallery()?;
    let Listing { people, damaged } = directory::search(&mut gallery, &Query::new(words))?;
    name_damaged(&damaged);
    if people.is_empty() && people::count(&mut gallery)? == 0 {
        output::note(format_args!("No one is enrolled in {}.", gallery.address()));
        return Ok(Exit::Done);
    }
    let Some(widest) = people.iter().map(|person| person.id.as_str().width()).max() else {
        output::note(format_args!("No id or name holds {words:?}."));
        return Ok(Exit::Done);
    };
    let zone = TimeZone::system();
    for person @ Person { id, details } in &people {
        let padding = " ".repeat(widest - id.as_str().width());
        let day = zone.to_datetime(details.enrolled).date();
        let name = details.name.as_ref().map_or("", Name::as_str);
        let row = format!("{id}{padding}  {day}  {:12}  {name}", details.capture);
        globals.report(person, row.trim_end())?;
    }
    Ok(Exit::Done)
}

pub fn show(id: PersonId, globals: &Globals) -> Result<Exit> {
    let status = people::status(&mut globals.existing_gallery()?, &id)?;
    let mut status = status.ok_or(NotFound::NotEnrolled(id))?;
    status.person.details.liveness.get_or_insert_default();
    globals.report(&status, card(&status))?;
    Ok(Exit::Done)
}

fn card(
    Status {
        person: Person { id, details },
        outcome,
        terms,
    }: &Status,
) -> String {
    let lights = terms.lighting.map(|lighting| match lighting {
        Lighting::Flashes => "may flash",
        Lighting::Gentle => "slow changes only",
        Lighting::Steady => "one steady light only",
    });
    let when = details.enrolled.to_zoned_datetime(TimeZone::system());
    let when = when.strftime("%Y-%m-%d %H:%M %Z");
    let either = |yes, word: &str| Some(if yes { word } else { "none" }.to_owned());
    let agreement = details.agreement.as_ref();
    let given = match agreement.is_some_and(|consent| consent.guardian) {
        true => "given by a guardian",
        false => "given",
    };
    let fields = [
        ("id", Some(id.to_string())),
        ("name", details.name.as_ref().map(ToString::to_string)),
        ("enrolled", Some(when.to_string())),
        ("outcome", Some(outcome.to_string())),
        (
            "card expires",
            terms.card_expires.map(|day| day.to_string()),
        ),
        (
            "legal hold",
            terms
                .legal_hold
                .as_ref()
                .map(|by| format!("by {}: {}", by.account, by.reason)),
        ),
        ("booth", Some(details.booth.clone())),
        ("consent", either(details.consent, given)),
        (
            "agreed to",
            agreement.and_then(|to| {
                Some(format!(
                    "{} ({})",
                    to.words.as_ref()?,
                    to.language.as_ref()?
                ))
            }),
        ),
        ("capture", Some(details.capture.to_string())),
        (
            "liveness",
            details.liveness.map(|liveness| liveness.to_string()),
        ),
        ("lights", lights.map(Into::into)),
        ("pictures", Some(details.pictures.to_string())),
        ("portrait", either(details.portrait, "kept")),
        ("calibration", details.calibration.clone()),
        (
            "override",
            details.override_reason.as_ref().map(ToString::to_string),
        ),
    ];
    let waived = details
        .waived
        .iter()
        .map(|one| ("waived", Some(one.to_string())));
    let notes = details
        .notes
        .iter()
        .map(|note| ("note", Some(note.clone())));
    let lines = (fields.into_iter().chain(waived).chain(notes))
        .filter_map(|(label, value)| Some(format!("{label:12} {}", value?)));
    lines.collect::<Vec<_>>().join("\n")
}
