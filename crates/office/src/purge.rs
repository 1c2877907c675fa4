//! Erasing those whose retention period has ended.

use jiff::Timestamp;
use store::audit::{self, Action};
use store::tables::scan::{self, Change, Summary};
use store::tables::{parts, persons};
use store::{Access, Gallery, PersonId, PersonRecord, Transaction};

use crate::clock::{self, days};
use crate::error::ClockFault;
use crate::rules::retention::{Spared, for_card};
use crate::{Result, erase, transact};

/// People erased in one transaction, so that booths can save in between.
const BATCH: usize = 32;
/// In days. A silence in the trail may be a jump of the clock if it is longer than a quarter of the
/// retention period, kept within these bounds. The first lets a long weekend pass.
const LONGEST_SILENCE: (u32, u32) = (4, 31);

/// Everyone last captured over a period ago, in natural order of id.
#[derive(Debug, PartialEq)]
pub struct Expired {
    pub ids: Vec<PersonId>,
    pub spared: Vec<(PersonId, Spared)>,
    now: Timestamp,
    is_clock_steady: bool,
}

#[must_use = "the wipe may be pending"]
pub struct Purged {
    pub ids: Vec<PersonId>,
    pub spared: Vec<(PersonId, Spared)>,
    pub wipe: store::Result<()>,
}

/// `period` is in days. Fails if the clock is not to be believed.
pub fn expired(gallery: &mut Gallery, period: u32) -> Result<Expired> {
    let now = transact::run(gallery, Access::Read, clock::believable)?;
    let (mut due, mut spared, mut latest) = (Vec::new(), Vec::new(), None);
    for batch in perhaps_before(gallery, now - days(period))?.chunks(BATCH) {
        transact::run(gallery, Access::Read, |t| {
            for id in batch {
                let record = persons::load_even_damaged(t, id)?;
                match fate(t, &record, now, period)? {
                    Some((since, None)) => {
                        latest = latest.max(Some(since));
                        due.push(id.clone());
                    }
                    Some((_, Some(why))) => spared.push((id.clone(), why)),
                    None => {}
                }
            }
            Ok(())
        })?;
    }
    let allowed = (period / 4).clamp(LONGEST_SILENCE.0, LONGEST_SILENCE.1);
    let jump = clock::silence_longer_than(gallery, days(allowed), now)?;
    // It matters only if someone is due who would not be without it.
    if let Some(start) = jump.filter(|_| period > 0)
        && latest.is_some_and(|since| since >= start + days(allowed) - days(period))
    {
        return Err(ClockFault::Jumped {
            now,
            days: allowed,
            start,
        }
        .into());
    }
    Ok(Expired {
        ids: due,
        spared,
        now,
        is_clock_steady: jump.is_none(),
    })
}

/// Erases them, and finishes any wipe that is pending.
pub fn purge(gallery: &mut Gallery, period: u32) -> Result<Purged> {
    crate::settings::must_supervise(gallery)?;
    let (due, mut ids) = (expired(gallery, period)?, Vec::new());
    for batch in due.ids.chunks(BATCH) {
        transact::supervised(gallery, Access::Write, |t| {
            for id in batch {
                // A booth may have renewed the person, or opened a case, since the list was made.
                let mut record = persons::load_even_damaged(t, id)?;
                if let Some((_, None)) = fate(t, &record, due.now, period)? {
                    erase::erase_record(t, &mut record, "retention period ended")?;
                    ids.push(id.clone());
                }
            }
            Ok(())
        })?;
    }
    // A nightly purge thus keeps the trail in step with the clock through a quiet season.
    if due.is_clock_steady {
        let detail = format!(
            "{} erased after {period} days, {} spared",
            ids.len(),
            due.spared.len()
        );
        gallery.require(Access::Write, |t| audit::log(t, Action::Purge, &detail))?;
    }
    Ok(Purged {
        ids,
        spared: due.spared,
        wipe: gallery.wipe().map(drop),
    })
}

/// If the period has ended: when it began, and any reason to keep the person even so.
fn fate(
    t: &mut Transaction,
    record: &PersonRecord,
    now: Timestamp,
    period: u32,
) -> Result<Option<(Timestamp, Option<Spared>)>> {
    let cutoff = now - days(period);
    let Some(since) = retained_since(t, record)?.filter(|&since| since < cutoff) else {
        return Ok(None);
    };
    let spared = match record.is_damaged() {
        true => Some(Spared::Damaged),
        false => erase::spared(t, record, cutoff)?.or(for_card(record, now)),
    };
    Ok(Some((since, spared)))
}

/// The last capture's date. Where there is none, or it is damaged, the last change serves, which is
/// no earlier.
fn retained_since(t: &mut Transaction, record: &PersonRecord) -> Result<Option<Timestamp>> {
    if record.is_blank() {
        return Ok(None);
    }
    let mut dates = Vec::new();
    for one in &record.enrollments {
        dates.push(parts::details(t, record, &one.record)?.map(|details| details.enrolled));
    }
    match dates
        .into_iter()
        .collect::<Option<Vec<_>>>()
        .and_then(|dates| dates.into_iter().max())
    {
        None => Ok(t.time_of(record.revision)?),
        latest => Ok(latest),
    }
}

/// Everyone but those whose summary shows a later enrollment.
fn perhaps_before(gallery: &mut Gallery, cutoff: Timestamp) -> Result<Vec<PersonId>> {
    let is_recent = |details: store::Details| details.enrolled >= cutoff;
    let mut ids = Vec::new();
    scan::summaries(gallery, is_recent, |change| match change {
        Change::Kept(_, Summary::Read(true)) | Change::Erased(_) => {}
        Change::Kept(id, _) | Change::Damaged(id) => ids.push(id),
    })?;
    ids.sort_by(crate::directory::natural);
    ids.dedup();
    Ok(ids)
}
