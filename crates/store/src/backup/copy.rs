//! Making one gallery equal to another, whose trail continues its own.
//!
//! The copy follows the trail in short reads until it has caught up. So no booth waits for a backup,
//! and the result is still exactly the gallery as it stood at the last read.

use std::sync::Arc;

use super::bundle::{Bundle, STEP};
use crate::backend::values;
use crate::error::or_lost;
use crate::header::Header;
use crate::record::{Damage, StoredSettings};
use crate::tables::activity::{self, VisitRow};
use crate::tables::parts::{self, Part};
use crate::tables::persons;
use crate::{Access, Error, Gallery, Result, Transaction, audit};

const VISITS_A_READ: i64 = 4096;

/// Calls `copied` for each record. Gives the source's header as it last was.
pub fn catch_up(
    t: &mut Transaction,
    source: &mut Gallery,
    mut copied: impl FnMut(&Bundle),
) -> Result<Header> {
    let mut after = t.last_entry();
    loop {
        let (entries, bundles, header) = source.require(Access::Read, |source| {
            let entries = or_lost(audit::range(source, after, after + STEP))?;
            // A record that was changed again since is copied with that later entry.
            let bundles = Bundle::revised(source, after, after + STEP)?;
            Ok::<_, Error>((entries, bundles, source.header.clone()))
        })?;
        entries
            .iter()
            .try_for_each(|entry| audit::append(t, entry))?;
        for bundle in bundles {
            copied(&bundle);
            if bundle.record.slot.is_some() {
                put_bundle(t, bundle)?;
            }
        }
        after += STEP;
        if after >= header.end.number {
            take_header(t, &header);
            return Ok(header);
        }
    }
}

fn take_header(t: &mut Transaction, source: &Header) {
    // The source's own end, so that a copy cannot make a shortened trail look whole.
    t.header.end = source.end;
    let mut settings = StoredSettings {
        identity: t.header.settings.identity.clone(),
        known_damage: Damage::default(),
        ..StoredSettings::clone(&source.settings)
    };
    if settings.office.supervisors.is_empty() {
        settings.office.supervisors = t.settings().supervisors.clone();
    }
    if source.office.key != *t.office_key() {
        settings
            .former_signers
            .push((source.end.number, source.office.key.signer()));
    }
    t.header.settings = Arc::new(settings);
}

/// Stores a bundle as it is, damage and all, except that nothing sound gives way to damage.
fn put_bundle(t: &mut Transaction, Bundle { mut record, bulk }: Bundle) -> Result<()> {
    let mut old = persons::load_even_damaged(t, &record.id)?;
    record.slot = old.slot;
    let is_same_person = match &record.key {
        Some(key) => old.key.as_ref() == Some(key),
        None => record
            .enrollments
            .iter()
            .any(|one| old.named(&one.record).is_some()),
    };
    if is_same_person {
        (record.key, record.wrapped_key) = (old.key.clone(), old.wrapped_key.clone());
        let mut gone = old
            .enrollments
            .iter()
            .filter(|one| record.named(&one.record).is_none());
        gone.try_for_each(|one| parts::remove(t, &one.record))?;
    } else {
        if old.slot.is_some() {
            persons::destroy(t, &mut old)?;
        }
        match record.key.clone() {
            Some(key) => record.set_key(key, t.office_key()),
            None if record.is_blank() => record.clear(),
            None => record.is_key_unstored = true,
        }
    }
    for (one, mut sealed) in record.enrollments.iter().zip(bulk) {
        if let Some(key) = old
            .key
            .as_ref()
            .filter(|_| old.named(&one.record).is_some())
        {
            for (part, sealed) in Part::BULK.into_iter().zip(&mut sealed) {
                if part.open(key, &one.record, sealed.clone()).is_none() {
                    *sealed = parts::sealed(t, &one.record, part)?;
                }
            }
        }
        parts::put_sealed(t, &one.record, sealed)?;
    }
    persons::store_as_is(t, &mut record)
}

/// Copies what the report is made from. The queue is not copied, as it would be stale.
pub fn copy_activity(t: &mut Transaction, source: &mut Gallery) -> Result<()> {
    let mut after = activity::last_visit(t)?;
    let sql = "SELECT * FROM visits WHERE number > $1 ORDER BY number LIMIT $2";
    loop {
        let page = values![after, VISITS_A_READ];
        let visits: Vec<VisitRow> = source.read(|t| or_lost(t.select_readable(sql, page)))?;
        if visits.is_empty() {
            break;
        }
        for visit in visits {
            after = visit.number.max(after + 1);
            t.put(
                "visits",
                None,
                &VisitRow {
                    number: after,
                    ..visit
                },
            )?;
        }
    }
    for booth in source.read(|t| or_lost(activity::booths(t)))? {
        if activity::booth(t, &booth.name)?.is_none() {
            activity::put_booth(t, &booth)?;
        }
    }
    Ok(())
}
