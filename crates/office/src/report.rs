//! What each booth has done: the visits that it reports, and the figures for a span of time.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;
use serde::Serialize;
use store::audit::{self, Action};
use store::tables::activity::{self, BoothRow, BoothState, VisitRow};
use store::tables::cases;
use store::{Access, Gallery, Span, Transaction};

use crate::answer::UNCHECKED;
use crate::{Outcome, Result, transact};

/// How one applicant's visit went, or one import. It names no one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct VisitTally {
    /// One cause, as a single word, for each refusal.
    pub refusals: Vec<String>,
    /// Of one light, or of the portrait.
    pub retakes: u32,
    /// Whole attempts after the first.
    pub repeats: u32,
    /// From the start to the end, for someone who was enrolled in person.
    pub duration: Option<Duration>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct BoothReport {
    pub booth: String,
    /// Those that may have a card, renewals included.
    pub enrollments: usize,
    pub renewals: usize,
    /// Of the enrollments, those whose liveness was not checked.
    pub liveness_not_checked: usize,
    pub referred: usize,
    pub withdrawn: usize,
    pub refusals: BTreeMap<String, usize>,
    pub retakes: usize,
    pub repeats: usize,
    pub overrides: usize,
    /// Opened within the span, and still open.
    pub open_cases: usize,
    /// Of the visits that ended in an enrollment.
    pub median_seconds: Option<f64>,
    /// These four are the latest, whatever the span.
    pub state: BoothState,
    pub last_fault: Option<Fault>,
    pub last_seen: Option<Timestamp>,
    pub calibrated: Option<Timestamp>,
}

/// What a running booth says of itself.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Health {
    pub state: BoothState,
    pub calibrated: Option<Timestamp>,
    pub last_fault: Option<Fault>,
}

impl Health {
    /// A booth that misses three is taken to be offline.
    pub const CHECK_IN_EVERY: Duration = Duration::from_secs(60);
}

/// Of the dome or the camera.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Fault {
    pub time: Timestamp,
    pub message: String,
}

/// Does nothing if the gallery is yet to start, or takes no writes.
pub fn record_visit(gallery: &mut Gallery, visit: &VisitTally) -> Result<()> {
    Ok(gallery.write_if_able(|t| {
        let (time, booth) = (t.now()?, t.address.booth_label());
        let last = booth_row(t)?;
        activity::put_booth(t, &last)?;
        let row = VisitRow {
            number: 0,
            time,
            booth,
            refusals: visit.refusals.join(" "),
            retakes: visit.retakes,
            repeats: visit.repeats,
            milliseconds: visit
                .duration
                .map_or(-1, |duration| duration.as_millis() as i64),
        };
        activity::add_visit(t, row)
    })?)
}

/// This booth's row, seen now.
fn booth_row(t: &mut Transaction) -> store::Result<BoothRow> {
    let (name, seen) = (t.address.booth_label(), t.now()?);
    Ok(match activity::booth(t, &name)? {
        Some(last) => BoothRow { seen, ..last },
        None => BoothRow {
            name,
            seen,
            calibrated: None,
            state: BoothState::Offline,
            fault: None,
            faulted: None,
        },
    })
}

/// Says how this booth is. Also finishes pending wipes.
pub fn check_in(gallery: &mut Gallery, health: &Health) -> Result<()> {
    let is_writable = gallery.write_if_able(|t| {
        let mut row = booth_row(t)?;
        (row.state, row.calibrated) = (health.state, health.calibrated);
        if let Some(Fault { time, message }) = &health.last_fault {
            (row.faulted, row.fault) = (Some(*time), Some(message.clone()));
        }
        activity::put_booth(t, &row).map(|()| true)
    })?;
    if is_writable && let Err(error) = gallery.wipe() {
        tracing::warn!(%error, "a wipe is still pending");
    }
    Ok(())
}

/// One report for each booth that was ever seen, or did anything within the span.
pub fn by_booth(gallery: &mut Gallery, span: Span) -> Result<Vec<BoothReport>> {
    transact::run(gallery, Access::Read, |t| {
        let mut booths = Booths::default();
        booths.add_trail(t, span)?;
        booths.add_visits(t, span)?;
        for case in cases::open(t)?
            .into_iter()
            .filter(|case| span.contains(case.opened))
        {
            booths.named(case.booth).open_cases += 1;
        }
        let now = t.clock()?;
        for row in activity::booths(t)? {
            let booth = booths.named(row.name);
            (booth.last_seen, booth.calibrated) =
                (booth.last_seen.max(Some(row.seen)), row.calibrated);
            booth.last_fault =
                (row.faulted.zip(row.fault)).map(|(time, message)| Fault { time, message });
            if now.duration_since(row.seen).unsigned_abs() < 3 * Health::CHECK_IN_EVERY {
                booth.state = row.state;
            }
        }
        Ok(booths.0.into_values().collect())
    })
}

#[derive(Default)]
struct Booths(BTreeMap<String, BoothReport>);

impl Booths {
    fn named(&mut self, name: String) -> &mut BoothReport {
        self.0.entry(name.clone()).or_insert_with(|| BoothReport {
            booth: name,
            ..BoothReport::default()
        })
    }

    /// Enrollments and referrals are counted from the very entries that the licensing system reads.
    fn add_trail(&mut self, t: &mut Transaction, span: Span) -> Result<()> {
        // Enough of a detail to tell its liveness or outcome, and none of a receipt.
        const TELLING: usize = 10;
        let actions = [
            Action::Enroll,
            Action::Replace,
            Action::Outcome,
            Action::Override,
            Action::Withdraw,
        ];
        for count in audit::counts(t, span, &actions, TELLING)? {
            let (booth, entries) = (self.named(count.booth), count.entries as usize);
            match count.action.parse() {
                Ok(Action::Override) => booth.overrides += entries,
                Ok(Action::Withdraw) => booth.withdrawn += entries,
                Ok(Action::Outcome)
                    if count.detail.starts_with(<&str>::from(Outcome::Referred)) =>
                {
                    booth.referred += entries
                }
                Ok(action @ (Action::Enroll | Action::Replace)) => {
                    booth.enrollments += entries;
                    booth.renewals += if action == Action::Replace {
                        entries
                    } else {
                        0
                    };
                    booth.liveness_not_checked += if count.detail == UNCHECKED[..TELLING] {
                        entries
                    } else {
                        0
                    };
                }
                _ => {}
            }
            booth.last_seen = booth.last_seen.max(Some(count.latest));
        }
        Ok(())
    }

    fn add_visits(&mut self, t: &mut Transaction, span: Span) -> Result<()> {
        let mut durations: BTreeMap<String, Vec<i64>> = BTreeMap::new();
        for visit in activity::visits(t, span)? {
            if visit.milliseconds >= 0 {
                durations
                    .entry(visit.booth.clone())
                    .or_default()
                    .push(visit.milliseconds);
            }
            let booth = self.named(visit.booth);
            for cause in visit.refusals.split_whitespace() {
                *booth.refusals.entry(cause.into()).or_default() += 1;
            }
            booth.retakes += visit.retakes as usize;
            booth.repeats += visit.repeats as usize;
        }
        for (booth, mut times) in durations {
            times.sort_unstable();
            let middle = times[times.len() / 2] + times[(times.len() - 1) / 2];
            self.named(booth).median_seconds = Some(middle as f64 / 2000.0);
        }
        Ok(())
    }
}
