//! What an office sets once, for all its booths.

use nix::unistd::User;
use store::audit::{self, Action};
use store::rekey::Rekeyed;
use store::{Access, Gallery, Settings, Wording};
use vision::portrait::Check;

use crate::error::SetupError;
use crate::rules::card;
use crate::{Result, transact};

pub fn get(gallery: &mut Gallery) -> Result<Settings> {
    transact::read(gallery, |t| Ok(t.settings().clone()))
}

/// For a supervisor. `change` gives the words for the audit trail.
pub fn change(
    gallery: &mut Gallery,
    change: impl FnOnce(&mut Settings) -> Result<String>,
) -> Result<()> {
    transact::supervised(gallery, Access::Start, |t| {
        let detail = change(t.settings_mut())?;
        Ok(audit::log(t, Action::Settings, &detail)?)
    })
}

/// The accounts that may decide, withdraw, erase, export, restore and change the key.
pub fn supervisors(gallery: &mut Gallery) -> Result<Vec<String>> {
    let named = transact::read(gallery, |t| transact::supervisors(t).map(Some))?;
    Ok(named.unwrap_or_else(|| vec![gallery.address().account.clone()]))
}

pub fn must_supervise(gallery: &mut Gallery) -> Result<()> {
    transact::read(gallery, transact::must_supervise)
}

/// Where none is named yet, anyone may name the first.
pub fn change_supervisors(gallery: &mut Gallery, add: &[String], remove: &[String]) -> Result<()> {
    transact::run(gallery, Access::Start, |t| {
        if !t.settings().supervisors.is_empty() {
            transact::must_supervise(t)?;
        }
        let mut names = [&t.settings().supervisors, add].concat();
        names.retain(|name| !remove.contains(name));
        names.sort();
        names.dedup();
        // One misspelled name would otherwise lock everyone out for good.
        let exists = |name: &String| {
            *name == t.address.account || User::from_name(name).is_ok_and(|user| user.is_some())
        };
        if !names.iter().any(exists) {
            return Err(SetupError::NoSupervisor.into());
        }
        audit::log(
            t,
            Action::Settings,
            &format!("supervisors: {}", names.join(", ")),
        )?;
        t.settings_mut().supervisors = names;
        Ok(())
    })
}

/// The office's own wordings, or else the default one. The first is the usual one.
pub fn wordings(gallery: &mut Gallery) -> Result<Vec<Wording>> {
    let own = get(gallery)?.wordings;
    Ok(if own.is_empty() {
        vec![Wording::default()]
    } else {
        own
    })
}

pub fn change_wordings(gallery: &mut Gallery, edit: impl FnOnce(&mut Vec<Wording>)) -> Result<()> {
    change(gallery, |Settings { wordings, .. }| {
        edit(wordings);
        let languages: Vec<_> = wordings.iter().map(|one| one.language.as_str()).collect();
        Ok(format!("consent wordings: {}", languages.join(", ")))
    })
}

pub fn change_card_checks(gallery: &mut Gallery, add: &[Check], remove: &[Check]) -> Result<()> {
    change(gallery, |settings| {
        let before = card::required(settings);
        let stays = |check: &Check| {
            (before.contains(check) || add.contains(check)) && !remove.contains(check)
        };
        let names = Vec::from_iter(
            Check::ALL
                .into_iter()
                .filter(stays)
                .map(|check| check.name().to_owned()),
        );
        let detail = format!("card checks: {}", names.join(", "));
        settings.card_checks = Some(names);
        Ok(detail)
    })
}

pub fn rekey(gallery: &mut Gallery) -> Result<Rekeyed> {
    must_supervise(gallery)?;
    Ok(store::rekey::rekey(gallery)?)
}
