//! Erasing those whose retention period has ended, by a clock that can be believed.

use jiff::{SignedDuration, Timestamp};

use super::audit::chain::Action;
use super::dossier::Dossier;
use super::parts::open_summary;
use super::record::Standing;
use super::scan::Scanned;
use super::session::{Access, Gallery};
use super::store::values;
use super::text::{PersonId, named};
use super::transaction::Transaction;
use super::{GalleryError, Result};

/// People erased in one transaction, so that booths can save in between.
const BATCH: usize = 32;
const ENTRIES_A_READ: i64 = 8192;
/// In days. A silence in the trail may be a jump of the clock if it is longer than a quarter of the
/// retention period, kept within these bounds. The first lets a long weekend pass.
const LONGEST_SILENCE: (u32, u32) = (4, 31);
/// In days. After this long at work, a clock that once jumped is believed.
const PROBATION: u32 = 31;

#[must_use = "the wipe may be pending"]
pub struct Purged {
    pub ids: Vec<PersonId>,
    pub wipe: Result<()>,
}

fn days(count: u32) -> SignedDuration {
    SignedDuration::from_hours(24 * i64::from(count))
}

impl Gallery {
    /// Everyone last enrolled over `period` days ago. Fails if the clock is not to be believed.
    pub fn expired(&mut self, period: u32) -> Result<Vec<PersonId>> {
        Ok(self.due(period)?.ids)
    }

    /// Erases them, and finishes any wipe that is pending.
    pub fn purge(&mut self, period: u32) -> Result<Purged> {
        self.may_supervise()?;
        let (due, mut ids) = (self.due(period)?, Vec::new());
        for batch in due.ids.chunks(BATCH) {
            self.require(Access::Write, |t| {
                t.may_supervise()?;
                for id in batch {
                    // A booth may have renewed the person since the list was made.
                    let mut dossier = t.dossier(id)?;
                    if t.retained_since(&dossier)?
                        .is_some_and(|since| since < due.cutoff)
                    {
                        t.erase(&mut dossier, "retention period ended")?;
                        ids.push(id.clone());
                    }
                }
                Ok(())
            })?;
        }
        // A nightly purge thus keeps the trail in step with the clock through a quiet season.
        if due.is_clock_steady {
            let detail = format!("{} erased after {period} days", ids.len());
            self.require(Access::Write, |t| t.log(Action::Purge, &detail))?;
        }
        let wipe = self.wipe().map(drop);
        Ok(Purged { ids, wipe })
    }

    /// Puts a supervisor's word for the clock on record, even if that sets the trail's time back.
    pub fn confirm_clock(&mut self) -> Result<Timestamp> {
        self.require(Access::Write, |t| {
            t.may_supervise()?;
            t.now = Some(t.store.clock()?);
            t.log(Action::Clock, "confirmed")?;
            t.now()
        })
    }

    fn due(&mut self, period: u32) -> Result<Due> {
        let now = self.require(Access::Read, |t| t.believable_clock())?;
        let cutoff = now - days(period);
        let mut dated = Vec::new();
        for batch in self.perhaps_before(cutoff)?.chunks(BATCH) {
            self.require(Access::Read, |t| {
                for id in batch {
                    let since = t.dossier(id).and_then(|found| t.retained_since(&found))?;
                    dated.extend(
                        since
                            .filter(|&since| since < cutoff)
                            .map(|at| (at, id.clone())),
                    );
                }
                Ok(())
            })?;
        }
        let allowed = days((period / 4).clamp(LONGEST_SILENCE.0, LONGEST_SILENCE.1));
        let jump = self.silence_longer_than(allowed, now)?;
        // It matters only if someone is due who would not be without it.
        if let Some(start) = jump.filter(|_| period > 0)
            && (dated.iter()).any(|(since, _)| *since >= start + allowed - days(period))
        {
            let cause = format!(
                "the clock says {now:.0}, and may have jumped: the audit trail fell silent for \
                 over {} days on {start:.0}",
                allowed.as_hours() / 24
            );
            return Err(GalleryError::Clock { cause });
        }
        let mut ids: Vec<_> = dated.into_iter().map(|(_, id)| id).collect();
        ids.sort_by(|a, b| natord::compare(a.as_str(), b.as_str()));
        Ok(Due {
            ids,
            cutoff,
            is_clock_steady: jump.is_none(),
        })
    }

    /// Everyone but those whose summary shows a later enrollment.
    fn perhaps_before(&mut self, cutoff: Timestamp) -> Result<Vec<PersonId>> {
        let sql = "SELECT slot, standing, details FROM persons
                   WHERE slot > $1 AND slot <= $2 ORDER BY slot";
        let open = |Scanned { id, key, mut rows }| {
            let mut row = rows.pop()?;
            let is_erased = row.integer() == 0 && key.is_none();
            let summary = key.and_then(|key| open_summary(&key, row.bytes()));
            (!is_erased && summary.is_none_or(|details| details.enrolled < cutoff)).then_some(id)
        };
        let mut ids = Vec::new();
        self.scan(sql, open, |id| ids.push(id))?;
        Ok(ids)
    }

    /// The start of the earliest such silence that is still on probation. Looking further back than
    /// the last entry matters: a backup just before the purge has been dated by the same clock.
    fn silence_longer_than(
        &mut self,
        allowed: SignedDuration,
        now: Timestamp,
    ) -> Result<Option<Timestamp>> {
        let sql = "SELECT time, action FROM audit WHERE number > $1 AND number <= $2
                   ORDER BY number DESC";
        let (mut last, mut later, mut start) =
            (self.read(|t| Ok(t.header.head.number))?, now, None);
        while last > 0 {
            for mut row in self.read(|t| t.query(sql, values![last - ENTRIES_A_READ, last]))? {
                let time = row.text().parse().unwrap_or(later);
                if later.duration_since(time) > allowed {
                    start = Some(time);
                }
                if named(&row.text()) == Some(Action::Clock) || time < now - days(PROBATION) {
                    return Ok(start);
                }
                later = time;
            }
            last -= ENTRIES_A_READ;
        }
        Ok(start)
    }
}

struct Due {
    ids: Vec<PersonId>,
    cutoff: Timestamp,
    is_clock_steady: bool,
}

impl Transaction<'_> {
    fn believable_clock(&mut self) -> Result<Timestamp> {
        let (now, own) = (self.store.clock()?, Timestamp::now());
        let last = self.time_of(self.header.head.number)?.unwrap_or_default();
        let cause = if now < last - days(1) {
            format!("the clock says {now:.0}, before the audit trail's last entry of {last:.0}")
        } else if now.duration_since(own).abs() > days(1) {
            format!("the server's clock says {now:.0}, and this computer's {own:.0}")
        } else {
            return Ok(now);
        };
        Err(GalleryError::Clock { cause })
    }

    /// When the retention period began: at the last enrollment that stands or is under review.
    /// Where there is none, or its date is damaged, the last change serves, which is no earlier.
    fn retained_since(&mut self, dossier: &Dossier) -> Result<Option<Timestamp>> {
        if dossier.is_blank() {
            return Ok(None);
        }
        let mut latest = None;
        for row in &dossier.enrollments {
            if matches!(row.standing, Standing::Stands | Standing::Held) {
                match self.details(dossier, &row.record)? {
                    Some(details) => latest = latest.max(Some(details.enrolled)),
                    None => return self.time_of(dossier.revision),
                }
            }
        }
        match latest {
            None => self.time_of(dossier.revision),
            latest => Ok(latest),
        }
    }
}
