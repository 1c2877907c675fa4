//! What each booth has done: the visits that it reports, and the figures for a span of time.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;
use serde::Serialize;

use super::Result;
use super::audit::chain::Action;
use super::session::{Access, Gallery};
use super::span::Span;
use super::store::{Value, values};
use super::text::named;
use super::transaction::Transaction;

/// How one applicant's visit went. It names no one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct VisitTally {
    pub enrolled: bool,
    /// One cause, as a single word, for each time that the applicant was refused.
    pub refusals: Vec<String>,
    pub retakes: u32,
    /// From the start to the end, for someone who was there in person.
    pub duration: Option<Duration>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct BoothReport {
    pub booth: String,
    /// Renewals included.
    pub enrollments: usize,
    pub renewals: usize,
    pub refusals: BTreeMap<String, usize>,
    pub retakes: usize,
    pub overrides: usize,
    /// Opened within the span, and still open.
    pub open_cases: usize,
    /// Of the visits that ended in an enrollment.
    pub median_seconds: Option<f64>,
    /// These two are the latest, whatever the span.
    pub last_seen: Option<Timestamp>,
    pub calibrated: Option<Timestamp>,
}

impl Gallery {
    /// Does nothing if the gallery is yet to start, or takes no writes.
    pub fn record_visit(&mut self, visit: &VisitTally) -> Result<()> {
        let duration = visit.duration.filter(|_| visit.enrolled);
        let milliseconds = duration.map_or(-1, |duration| duration.as_millis() as i64);
        self.write_if_able(|t| {
            let (now, booth) = (t.now()?, t.address.booth_label());
            t.execute(
                "INSERT INTO visits
                 VALUES ((SELECT coalesce(max(number), 0) + 1 FROM visits), $1, $2, $3, $4, $5)",
                values![
                    now,
                    &booth,
                    visit.refusals.join(" "),
                    visit.retakes,
                    milliseconds
                ],
            )?;
            t.execute(
                "INSERT INTO booths VALUES ($1, $2, '') ON CONFLICT (name) DO UPDATE SET seen = $2",
                values![booth, now],
            )
        })
    }

    /// Says that this booth is running, and when it was calibrated. Also finishes pending wipes.
    pub fn check_in(&mut self, calibrated: Option<Timestamp>) -> Result<()> {
        let is_writable = self.write_if_able(|t| {
            let (now, calibrated) = (t.now()?, calibrated.map_or("".into(), Value::from));
            t.execute(
                "INSERT INTO booths VALUES ($1, $2, $3)
                 ON CONFLICT (name) DO UPDATE SET seen = $2, calibrated = $3",
                values![t.address.booth_label(), now, calibrated],
            )?;
            Ok(true)
        })?;
        if is_writable && let Err(error) = self.wipe() {
            tracing::warn!(%error, "a wipe is still pending");
        }
        Ok(())
    }

    /// One report for each booth that was ever seen, or did anything within the span.
    pub fn report(&mut self, span: Span) -> Result<Vec<BoothReport>> {
        self.require(Access::Read, |t| {
            let mut booths = Booths::default();
            booths.add_trail(t, span)?;
            booths.add_visits(t, span)?;
            let open = "SELECT booth, count(*) FROM cases
                        WHERE opened >= $1 AND opened < $2 AND state = 'open' GROUP BY booth";
            for mut row in t.query_new(open, span.bounds())? {
                let booth = booths.named(row.text());
                booth.open_cases = row.integer() as usize;
            }
            for mut row in t.query_new("SELECT * FROM booths", vec![])? {
                let booth = booths.named(row.text());
                booth.last_seen = booth.last_seen.max(row.text().parse().ok());
                booth.calibrated = row.text().parse().ok();
            }
            Ok(booths.0.into_values().collect())
        })
    }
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

    fn add_trail(&mut self, t: &mut Transaction, span: Span) -> Result<()> {
        let sql = "SELECT booth, action, count(*), max(time) FROM audit
                   WHERE time >= $1 AND time < $2 AND action IN ('enroll', 'replace', 'override')
                   GROUP BY booth, action";
        for mut row in t.query(sql, span.bounds())? {
            let booth = self.named(row.text());
            match (named(&row.text()), row.integer() as usize) {
                (Some(Action::Override), count) => booth.overrides = count,
                (Some(Action::Replace), count) => {
                    booth.renewals = count;
                    booth.enrollments += count;
                }
                (_, count) => booth.enrollments += count,
            }
            booth.last_seen = booth.last_seen.max(row.text().parse().ok());
        }
        Ok(())
    }

    fn add_visits(&mut self, t: &mut Transaction, span: Span) -> Result<()> {
        let sql = "SELECT booth, refusals, retakes, milliseconds FROM visits
                   WHERE time >= $1 AND time < $2";
        let mut durations: BTreeMap<String, Vec<i64>> = BTreeMap::new();
        for mut row in t.query_new(sql, span.bounds())? {
            let booth = self.named(row.text());
            for cause in row.text().split_whitespace() {
                *booth.refusals.entry(cause.into()).or_default() += 1;
            }
            booth.retakes += row.integer() as usize;
            if let milliseconds @ 0.. = row.integer() {
                let own = durations.entry(booth.booth.clone()).or_default();
                own.push(milliseconds);
            }
        }
        for (booth, mut times) in durations {
            times.sort_unstable();
            let middle = times[times.len() / 2] + times[(times.len() - 1) / 2];
            self.named(booth).median_seconds = Some(middle as f64 / 2000.0);
        }
        Ok(())
    }
}
