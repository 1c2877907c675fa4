//! Restoring: check all of a backup, then write all or nothing.

use std::path::Path;

use serde::Serialize;

use super::bundle::{Bundle, Progress, counter};
use super::merge::Merged;
use crate::gallery::audit::chain::Action;
use crate::gallery::header::{Damage, Head};
use crate::gallery::session::{Access, Gallery};
use crate::gallery::text::PersonId;
use crate::gallery::transaction::{Transaction, or_lost};
use crate::gallery::{GalleryError, Result};

/// What to do with a backup that has been damaged since it was made.
#[derive(Clone, Copy, PartialEq)]
pub enum IfDamaged {
    Refuse,
    Salvage,
}

#[derive(Debug, Default, PartialEq, Serialize)]
pub struct Restored {
    /// People copied from the backup.
    pub restored: usize,
    /// People left as the gallery has them, but for mending.
    pub kept: usize,
    /// People left out, because the gallery has erased them.
    pub erased: usize,
    /// Whether the backup's trail came too. It cannot join one that has gone another way.
    pub audit_trail: bool,
    /// Those whom the gallery had, and the backup says were erased since. Now they are.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub erasures: Vec<PersonId>,
    /// Those whose damage the backup made good.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub mended: Vec<PersonId>,
    /// Those of the backup's people who are still damaged.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub damaged: Vec<PersonId>,
    /// What is wrong with the backup's trail.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trail_fault: Option<String>,
}

impl Gallery {
    /// Starts the gallery if there is none. A wipe may be left pending: see `cautions`.
    pub fn restore(
        &mut self,
        file: &Path,
        if_damaged: IfDamaged,
        progress: Progress,
    ) -> Result<Restored> {
        let length = file.metadata().map_err(GalleryError::file(file))?.len();
        let mut backup = Self::new(self.address().with_file(file)?);
        let place = backup.address().to_string();
        if length == 0 {
            return Err(GalleryError::NotAGallery { place });
        }
        let (people, settings) = backup.require(Access::Read, |t| {
            Ok((or_lost(t.count())?, t.header.settings.clone()))
        })?;
        if self.address().simulated && !settings.practice {
            return Err(GalleryError::PracticeAndReal);
        }
        let step = &mut counter(2 * people, progress);
        let damage = backup.find_damage(step)?;
        if if_damaged == IfDamaged::Refuse
            && let Some(cause) = new_damage(&damage, &settings.known_damage, backup.is_unsound())
        {
            return Err(GalleryError::DamagedBackup { place, cause });
        }

        let mut restored = self.require(Access::Create, |t| {
            t.may_supervise()?;
            if !t.is_first && t.header.settings.practice != settings.practice {
                return Err(GalleryError::PracticeAndReal);
            }
            let mut tally = match backup.continues(&t.header.head)? {
                true => t.continue_from(&mut backup, people, &damage, step)?,
                false => t.merge_from(&mut backup, step)?,
            };
            tally.damaged.sort();
            t.log(
                Action::Restore,
                &format!("{} of {people} people", tally.restored),
            )?;
            Ok(tally)
        })?;
        restored.trail_fault = damage.trail;
        if let Err(error) = self.wipe() {
            tracing::warn!(%error, "a wipe is pending after a restore");
        }
        Ok(restored)
    }

    fn find_damage(&mut self, step: &mut dyn FnMut()) -> Result<Damage> {
        let trail = self.require(Access::Read, |t| t.trail_fault())?;
        let mut people = Vec::new();
        self.each_bundle(|_, bundle| {
            people.extend((!bundle.is_sound()).then_some(bundle.dossier.id));
            step();
            Ok(())
        })?;
        Ok(Damage { people, trail })
    }

    /// Whether this gallery's trail passes through `head`, as every trail does through the start.
    fn continues(&mut self, head: &Head) -> Result<bool> {
        let links = self.read(|t| or_lost(t.links(head.number - 1, head.number)))?;
        Ok(head.number == 0 || links.iter().any(|link| link.head() == *head))
    }
}

fn new_damage(found: &Damage, known: &Damage, is_unsound: bool) -> Option<String> {
    let mut people = found.people.iter().filter(|id| !known.people.contains(id));
    match (people.next(), people.count()) {
        (Some(id), 0) => Some(format!("the record of {id} is unreadable")),
        (Some(id), more) => Some(format!(
            "the records of {id} and {more} more are unreadable"
        )),
        _ if is_unsound => Some("it is cut short or partly overwritten".into()),
        _ if found.trail == known.trail => None,
        _ => (found.trail.as_ref()).map(|fault| format!("in its audit trail, {fault}")),
    }
}

impl Transaction<'_> {
    fn continue_from(
        &mut self,
        backup: &mut Gallery,
        people: usize,
        damage: &Damage,
        step: &mut dyn FnMut(),
    ) -> Result<Restored> {
        let mut tally = Restored {
            audit_trail: true,
            ..Restored::default()
        };
        let was_empty = self.header.head.number == 0;
        self.catch_up(backup, |bundle| {
            tally.restored += usize::from(bundle.dossier.current().is_some());
            step();
        })?;
        self.copy_activity(backup)?;
        tally.kept = people.saturating_sub(tally.restored);
        if was_empty {
            tally.damaged = damage.people.clone();
        } else {
            backup.each_bundle(|_, theirs| self.mend_and_tally(&theirs, &mut tally))?;
        }
        Ok(tally)
    }

    fn merge_from(&mut self, backup: &mut Gallery, step: &mut dyn FnMut()) -> Result<Restored> {
        let mut tally = Restored::default();
        backup.each_bundle(|backup, theirs| {
            let id = &theirs.dossier.id;
            if let Some(time) = backup.last_erasure(id)?
                && self.carry_erasure(id, time, theirs.dossier.is_blank())?
            {
                tally.erasures.push(id.clone());
            }
            let count = usize::from(theirs.dossier.current().is_some());
            let was_erased_now = tally.erasures.last() == Some(id);
            *match self.merge(&theirs, was_erased_now)? {
                Merged::Added => &mut tally.restored,
                Merged::Kept => &mut tally.kept,
                Merged::LeftOut => &mut tally.erased,
            } += count;
            self.mend_and_tally(&theirs, &mut tally)?;
            step();
            Ok(())
        })?;
        Ok(tally)
    }

    fn mend_and_tally(&mut self, theirs: &Bundle, tally: &mut Restored) -> Result<()> {
        let id = &theirs.dossier.id;
        let mut ours = self.dossier(id).and_then(|dossier| self.bundle(dossier))?;
        if !ours.is_sound() {
            tally
                .mended
                .extend(self.mend(&mut ours, theirs)?.then(|| id.clone()));
            tally.damaged.extend((!ours.is_sound()).then(|| id.clone()));
        }
        Ok(())
    }
}
