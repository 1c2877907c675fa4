//! What an office sets once for all its booths, and what it should know of its gallery's state.

use std::fmt;
use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};
use nix::unistd::User;

use super::account::account;
use super::audit::chain::Action;
use super::consent::Wording;
use super::header::FORMAT;
use super::session::{Access, Gallery};
use super::{GalleryError, Result};

/// More than any time service's correction.
const CLOCK_SLACK: SignedDuration = SignedDuration::from_hours(1);

/// Something that stops no work, but that someone should see to.
#[derive(Clone, Debug, PartialEq)]
pub enum Caution {
    ClockBehind { last_entry: Timestamp },
    RetiredKey(PathBuf),
    Unsound,
    WipePending,
}

impl fmt::Display for Caution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ClockBehind { last_entry } => write!(
                f,
                "the clock is behind the audit trail, so all is dated {last_entry:.0}; set the \
                 clock, or if it is right, run `ninelight gallery confirm-clock`"
            ),
            Self::RetiredKey(file) => write!(
                f,
                "this gallery is still under the retired key {file:?}; `ninelight gallery rekey` \
                 brings it under the current one"
            ),
            Self::Unsound => f.write_str(
                "the gallery's file is damaged, and takes no writes; back it up, and restore that \
                 into a new gallery",
            ),
            Self::WipePending => f.write_str(
                "an erased or replaced key is not yet wiped from the server's files; the next \
                 `erase` or `purge` finishes it",
            ),
        }
    }
}

impl Gallery {
    pub fn cautions(&mut self) -> Result<Vec<Caution>> {
        let mut cautions = self.read(|t| {
            let mut cautions = Vec::new();
            let last_entry = t.time_of(t.header.head.number)?.unwrap_or_default();
            if last_entry.duration_since(t.store.clock()?) > CLOCK_SLACK {
                cautions.push(Caution::ClockBehind { last_entry });
            }
            let key_file = &t.header.office.file;
            if *key_file != t.address.key_file && !t.header.settings.practice {
                cautions.push(Caution::RetiredKey(key_file.clone()));
            }
            if t.header.format == FORMAT && t.store.is_wipe_pending()? {
                cautions.push(Caution::WipePending);
            }
            Ok(cautions)
        })?;
        cautions.extend(self.is_unsound().then_some(Caution::Unsound));
        Ok(cautions)
    }

    /// The system accounts that may decide, withdraw, erase, export, restore and change the key.
    /// While there are none, any account may.
    pub fn supervisors(&mut self) -> Result<Vec<String>> {
        self.read(|t| Ok(t.header.settings.supervisors.clone()))
    }

    pub fn may_supervise(&mut self) -> Result<()> {
        self.read(|t| t.may_supervise())
    }

    pub fn change_supervisors(&mut self, add: &[String], remove: &[String]) -> Result<()> {
        self.require(Access::Start, |t| {
            t.may_supervise()?;
            let names = &mut t.settings_mut().supervisors;
            names.extend_from_slice(add);
            names.retain(|name| !remove.contains(name));
            names.sort();
            names.dedup();
            // One misspelled name would otherwise lock everyone out for good.
            let exists = |name: &String| {
                name == account() || User::from_name(name).is_ok_and(|user| user.is_some())
            };
            if !names.is_empty() && !names.iter().any(exists) {
                return Err(GalleryError::UnknownAccounts);
            }
            let detail = format!("supervisors: {}", names.join(", "));
            t.log(Action::Settings, &detail)
        })
    }

    /// The office's own wordings, or else the default one. The first is the usual one.
    pub fn wordings(&mut self) -> Result<Vec<Wording>> {
        let own = self.own_wordings()?;
        Ok(if own.is_empty() {
            vec![Wording::default()]
        } else {
            own
        })
    }

    pub fn own_wordings(&mut self) -> Result<Vec<Wording>> {
        self.read(|t| Ok(t.header.settings.wordings.clone()))
    }

    pub fn change_wordings(&mut self, change: impl FnOnce(&mut Vec<Wording>)) -> Result<()> {
        self.require(Access::Start, |t| {
            t.may_supervise()?;
            let wordings = &mut t.settings_mut().wordings;
            change(wordings);
            let languages: Vec<_> = wordings.iter().map(|one| one.language.as_str()).collect();
            let detail = format!("consent wordings: {}", languages.join(", "));
            t.log(Action::Settings, &detail)
        })
    }
}
