//! Restoring a backup: check all of it, then write all or nothing.
//!
//! A gallery whose trail the backup continues becomes equal to it. Any other takes the people and the
//! erasures that it lacks, and keeps its own records, rulings and trail.

use std::path::Path;

use jiff::Timestamp;
use serde::Serialize;
use store::audit::{self, Action};
use store::backup::{self, Backup, Bundle, IfDamaged, Progress};
use store::tables::{parts, persons};
use store::{Access, Gallery, PersonId, PersonRecord, Transaction};

use crate::error::SetupError;
use crate::{Result, erase, transact};

#[derive(Debug, Default, PartialEq, Serialize)]
pub struct Restored {
    /// People copied from the backup.
    pub restored: usize,
    /// People left as the gallery has them, but for repairs.
    pub kept: usize,
    /// People left out, because the gallery has erased them.
    pub erased: usize,
    /// Whether the backup's trail came too. It cannot join one that has gone another way.
    pub audit_trail: bool,
    /// Those whom the gallery had, and the backup says were erased since. Now they are.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub erasures: Vec<PersonId>,
    /// The same, but they are evidence here or under a legal hold, and so remain.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub spared: Vec<PersonId>,
    /// Those whose damage the backup made good.
    #[serde(rename = "mended", skip_serializing_if = "Vec::is_empty")]
    pub repaired: Vec<PersonId>,
    /// Those of the backup's people who are still damaged.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub damaged: Vec<PersonId>,
    /// What is wrong with the backup's trail.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trail_fault: Option<String>,
}

/// Starts the gallery if there is none. A wipe may be left pending, as a caution then says.
pub fn restore(
    gallery: &mut Gallery,
    file: &Path,
    if_damaged: IfDamaged,
    progress: Progress,
) -> Result<Restored> {
    let mut backup = Backup::open(gallery.address(), file)?;
    if gallery.address().simulated && !backup.is_practice {
        return Err(SetupError::PracticeAndReal.into());
    }
    let step = &mut backup::counter(2 * backup.people, progress);
    let damage = backup.check(if_damaged, step)?;
    let mut tally = Restored {
        trail_fault: damage.trail,
        ..Restored::default()
    };
    transact::supervised(gallery, Access::Create, |t| {
        if !t.is_first && t.is_practice() != backup.is_practice {
            return Err(SetupError::PracticeAndReal.into());
        }
        let was_empty = t.last_entry() == 0;
        tally.audit_trail = backup.continues(t)?;
        if tally.audit_trail {
            tally.restored = backup.copy_into(t, step)?;
            tally.kept = backup.people.saturating_sub(tally.restored);
        }
        match was_empty {
            true => tally.damaged = damage.people,
            false => backup.each(|there, theirs| -> Result<()> {
                repair(t, &theirs, &mut tally)?;
                if !tally.audit_trail {
                    merge(
                        t,
                        &theirs,
                        audit::last_erasure(there, &theirs.record.id)?,
                        &mut tally,
                    )?;
                    step();
                }
                Ok(())
            })?,
        }
        tally.damaged.sort();
        tally.damaged.dedup();
        let detail = format!("{} of {} people", tally.restored, backup.people);
        Ok(audit::log(t, Action::Restore, &detail)?)
    })?;
    if let Err(error) = gallery.wipe() {
        tracing::warn!(%error, "a wipe is pending after a restore");
    }
    Ok(tally)
}

fn repair(t: &mut Transaction, theirs: &Bundle, tally: &mut Restored) -> Result<()> {
    let (done, id) = (backup::repair(t, theirs)?, &theirs.record.id);
    tally.repaired.extend(done.is_changed.then(|| id.clone()));
    tally
        .damaged
        .extend(done.is_still_damaged.then(|| id.clone()));
    Ok(())
}

/// `erased_there` is when the backup's gallery last erased the id.
fn merge(
    t: &mut Transaction,
    theirs: &Bundle,
    erased_there: Option<Timestamp>,
    tally: &mut Restored,
) -> Result<()> {
    let (id, count) = (
        &theirs.record.id,
        usize::from(theirs.record.current().is_some()),
    );
    let mut ours = persons::load_even_damaged(t, id)?;
    let was_erased_here = audit::last_erasure(t, id)?.is_some();
    let mut is_return = false;
    if let Some(time) = erased_there.filter(|_| ours.id == *id) {
        let why = "as in a restored backup";
        if ours.is_blank() && theirs.record.is_blank() && !was_erased_here {
            // Logged even so, to keep an older backup from bringing them back.
            erase::erase_record(t, &mut ours, why)?;
        } else if !ours.is_blank() && last_arrival(t, &ours)?.is_none_or(|arrival| arrival < time) {
            is_return = erase::spared(t, &ours, Timestamp::MIN)?.is_none();
            if is_return {
                erase::erase_record(t, &mut ours, why)?;
            }
            if is_return {
                &mut tally.erasures
            } else {
                &mut tally.spared
            }
            .push(id.clone());
        }
    }
    let is_new = |one: &store::Enrollment| ours.named(&one.record).is_none();
    if ours.is_damaged()
        || ours.current().is_some()
        || !theirs.record.enrollments.iter().any(is_new)
    {
        tally.kept += count;
    } else if was_erased_here && !is_return {
        tally.erased += count;
    } else if theirs.record.is_damaged() {
        // Storing it here would sign whatever was done to it.
        tally.damaged.push(id.clone());
    } else {
        adopt(t, &mut ours, theirs)?;
        tally.restored += count;
        repair(t, theirs, tally)?;
    }
    Ok(())
}

fn adopt(t: &mut Transaction, ours: &mut PersonRecord, theirs: &Bundle) -> Result<()> {
    let (terms, backed_up) = (&mut ours.terms, theirs.record.terms.clone());
    terms.legal_hold = terms.legal_hold.take().or(backed_up.legal_hold);
    terms.card_expires = terms.card_expires.max(backed_up.card_expires);
    terms.lighting = terms.lighting.or(backed_up.lighting);
    backup::adopt(t, ours, theirs)?;
    for case in theirs
        .record
        .cases
        .iter()
        .filter(|case| case.other != case.id && case.other_record.is_some())
    {
        if audit::last_erasure(t, &case.other)?.is_some_and(|erased| erased >= case.opened) {
            erase::lapse_cases(t, ours, &case.other)?;
        }
    }
    Ok(persons::store(t, ours)?)
}

/// When the person last came to be enrolled. A restore is no such visit, but its dates tell.
fn last_arrival(t: &mut Transaction, record: &PersonRecord) -> Result<Option<Timestamp>> {
    use Action::{Capture, Enroll, Queue, Replace};
    let entries = audit::about(t, &record.id)?.into_iter();
    let visits = entries.filter(|entry| {
        [Enroll, Replace, Capture, Queue]
            .into_iter()
            .any(|action| entry.is(action))
    });
    let mut last = visits.filter_map(|entry| entry.time()).max();
    for one in &record.enrollments {
        last = last.max(parts::details(t, record, &one.record)?.map(|details| details.enrolled));
    }
    Ok(last)
}
