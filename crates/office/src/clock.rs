//! Whether the clock can be believed, before anyone is erased by it.

use jiff::{SignedDuration, Timestamp};
use store::audit::{self, Action};
use store::{Access, Gallery, Transaction};

use crate::error::ClockFault;
use crate::{Result, transact};

const ENTRIES_A_READ: i64 = 8192;
/// In days. After this long at work, a clock that once jumped is believed.
const PROBATION: u32 = 31;

pub fn days(count: u32) -> SignedDuration {
    SignedDuration::from_hours(24 * i64::from(count))
}

/// Puts a supervisor's word for the clock on record, even if that sets the trail's time back.
pub fn confirm_clock(gallery: &mut Gallery) -> Result<Timestamp> {
    transact::supervised(gallery, Access::Write, |t| {
        let now = t.clock()?;
        t.set_now(now);
        audit::log(t, Action::Clock, "confirmed")?;
        Ok(now)
    })
}

pub fn believable(t: &mut Transaction) -> Result<Timestamp> {
    let (now, own) = (t.clock()?, Timestamp::now());
    let last = t.time_of(t.last_entry())?.unwrap_or_default();
    if now < last - days(1) {
        Err(ClockFault::Behind { now, last }.into())
    } else if now.duration_since(own).abs() > days(1) {
        Err(ClockFault::Apart { server: now, own }.into())
    } else {
        Ok(now)
    }
}

/// The start of the earliest such silence in the trail that is still on probation. Looking further
/// back than the last entry matters: a backup just before a purge has been dated by the same clock.
pub fn silence_longer_than(
    gallery: &mut Gallery,
    allowed: SignedDuration,
    now: Timestamp,
) -> Result<Option<Timestamp>> {
    let (mut last, mut later, mut start) =
        (transact::read(gallery, |t| Ok(t.last_entry()))?, now, None);
    while last > 0 {
        for entry in gallery
            .read(|t| audit::within(t, last - ENTRIES_A_READ, last))?
            .iter()
            .rev()
        {
            let time = entry.time().unwrap_or(later);
            if later.duration_since(time) > allowed {
                start = Some(time);
            }
            if entry.is(Action::Clock) || time < now - days(PROBATION) {
                return Ok(start);
            }
            later = time;
        }
        last -= ENTRIES_A_READ;
    }
    Ok(start)
}
