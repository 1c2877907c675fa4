//! What stops no work, but what someone should see to.

use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};
use store::Gallery;

use crate::{Result, transact};

/// More than any time service's correction.
const CLOCK_SLACK: SignedDuration = SignedDuration::from_hours(1);

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Caution {
    #[error(
        "the clock is behind the audit trail, so all is dated {0:.0}; set the clock, or if it is \
         right, run `ninelight gallery confirm-clock`"
    )]
    ClockBehind(Timestamp),
    #[error(
        "this gallery is still under the retired key {0:?}; `ninelight gallery rekey` brings it under \
         the current one"
    )]
    RetiredKey(PathBuf),
    #[error(
        "the gallery's file is damaged, and takes no writes; back it up, and restore that into a new gallery"
    )]
    Unsound,
    #[error(
        "an erased or replaced key is not yet wiped from the database's files; the next `erase` or \
         `purge` finishes it"
    )]
    WipePending,
    #[error(
        "the gallery takes no writes from this program, so this search or viewing is not in the \
         audit trail"
    )]
    LooksUnrecorded,
    #[error(
        "no supervisor is named, so only the account that started the gallery is one; name them with \
         `ninelight gallery supervisors --add ACCOUNT`"
    )]
    NoSupervisor,
}

pub fn all(gallery: &mut Gallery) -> Result<Vec<Caution>> {
    let mut cautions = transact::read(gallery, |t| {
        let mut cautions = Vec::new();
        let last_entry = t.time_of(t.last_entry())?.unwrap_or_default();
        if last_entry.duration_since(t.clock()?) > CLOCK_SLACK {
            cautions.push(Caution::ClockBehind(last_entry));
        }
        if t.key_file() != t.address.key_file && !t.is_practice() {
            cautions.push(Caution::RetiredKey(t.key_file().into()));
        }
        cautions.extend(
            t.settings()
                .supervisors
                .is_empty()
                .then_some(Caution::NoSupervisor),
        );
        cautions.extend(t.is_wipe_pending()?.then_some(Caution::WipePending));
        Ok(cautions)
    })?;
    cautions.extend(gallery.is_unsound().then_some(Caution::Unsound));
    Ok(cautions)
}
