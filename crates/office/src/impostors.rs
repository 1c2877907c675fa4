//! Holding the stated false match rate on the gallery's own people.
//!
//! A gallery that is large enough measures how often its people pass for each other. If that is more
//! often than stated, it raises its thresholds, for every booth. It never goes below its model's.

use jiff::SignedDuration;
use rand::seq::IndexedRandom;
use store::audit::{self, Action};
use store::{Gallery, Impostors, Settings};
use vision::matching::{Calibration, Decision, Matcher, Thresholds};

use crate::transact::{self, unless_damaged};
use crate::{FaceIndex, Result, duplicates, model};

/// Among fewer people, chance would move the thresholds more than their faces do.
pub const FEWEST_MEASURED: usize = 100;
/// It measures again when it has grown or shrunk by this factor, or after this long.
const GROWTH: f32 = 1.25;
const LONGEST_WAIT: SignedDuration = SignedDuration::from_hours(90 * 24);

/// What decides in a gallery with these `settings`, for a model whose description has `stated`.
pub fn calibration_in_force(settings: &Settings, stated: Calibration) -> Calibration {
    let mut calibration = model::calibration(settings, stated);
    if let Some(measured) = &settings.impostors {
        calibration.thresholds.one_in_a_thousand += measured.raised_by;
        calibration.thresholds.per_tenfold += measured.raised_per_tenfold;
    }
    calibration
}

/// The same, for searching the gallery's pictures without a face index. Fails for another model.
pub fn calibration_of(gallery: &mut Gallery, matcher: &Matcher) -> Result<Calibration> {
    transact::run(gallery, store::Access::Read, |t| {
        model::must_take(t, matcher.version())?;
        Ok(calibration_in_force(t.settings(), matcher.calibration))
    })
}

impl FaceIndex {
    /// Takes up the gallery's thresholds, after measuring if that is due or `now` asks for it.
    pub(crate) fn hold_rate(&mut self, now: bool) -> Result<()> {
        let read = transact::read(&mut self.gallery, |t| {
            Ok(Some((t.settings().clone(), t.clock()?)).filter(|_| !t.is_practice()))
        })?;
        let Some((mut settings, time)) = read.filter(|_| self.matcher.has_embedding()) else {
            return Ok(());
        };
        let people = self.index().len();
        let is_fresh = |last: &&Impostors| {
            people.max(last.people) as f32 <= GROWTH * people.min(last.people) as f32
                && time.duration_since(last.time) < LONGEST_WAIT
        };
        // A program that may not write keeps its own measurement.
        let known = settings
            .impostors
            .iter()
            .chain(&self.measured)
            .find(is_fresh);
        if let Some(known) = known.filter(|_| !now) {
            settings.impostors = Some(known.clone());
        } else if people >= FEWEST_MEASURED {
            let own = model::calibration(&settings, self.stated);
            if let Some((rate, needed)) = self.index().measure_impostors(&own) {
                let Thresholds {
                    one_in_a_thousand,
                    per_tenfold,
                } = own.thresholds;
                let measured = Impostors {
                    time,
                    people,
                    rate,
                    raised_by: needed.one_in_a_thousand - one_in_a_thousand,
                    raised_per_tenfold: needed.per_tenfold - per_tenfold,
                };
                record(&mut self.gallery, &measured, self.matcher.version())?;
                self.measured = Some(measured.clone());
                settings.impostors = Some(measured);
            }
        }
        self.matcher.calibration = calibration_in_force(&settings, self.stated);
        Ok(())
    }
}

fn record(gallery: &mut Gallery, measured: &Impostors, version: u32) -> Result<()> {
    let detail = format!(
        "impostors: {:.3}% among {} people; thresholds raised by {:.3}",
        100.0 * measured.rate,
        measured.people,
        measured.raised_by
    );
    Ok(gallery.write_if_able(|t| {
        if model::must_take(t, version).is_ok() {
            t.settings_mut().impostors = Some(measured.clone());
            audit::log(t, Action::Settings, &detail)?;
        }
        Ok(())
    })?)
}

/// Of some of the gallery's people, searched for as if they were strangers.
#[derive(Clone, Copy, Debug, Default)]
pub struct FalseMatches {
    pub tried: u32,
    pub matched: u32,
}

impl FalseMatches {
    /// Whether they are within two standard deviations of a count at the `stated` rate.
    pub fn hold(self, stated: f32) -> bool {
        let expected = stated * self.tried as f32;
        self.matched as f32 <= expected + 2.0 * expected.sqrt()
    }
}

/// Measures now, and then tries the thresholds on a `sample` of people, with both matchers.
pub fn check(
    index: &mut FaceIndex,
    sample: usize,
    mut progress: impl FnMut(usize, usize),
) -> Result<FalseMatches> {
    index.hold_rate(true)?;
    let everyone = crate::people::enrolled(&mut index.gallery)?;
    let mut found = FalseMatches::default();
    for (done, id) in (1..).zip(everyone.sample(&mut rand::rng(), sample)) {
        let mut probe = || {
            let newest = duplicates::standing_captures(&mut index.gallery, id)?.pop();
            newest.map(|one| index.probe_of_kept(id, &one)).transpose()
        };
        if let Some(probe) = unless_damaged(probe())?.flatten() {
            let decision = index.identify(&probe, Some(id))?.decision;
            found.tried += 1;
            found.matched += u32::from(decision != Decision::Unknown);
        }
        progress(done, sample.min(everyone.len()));
    }
    Ok(found)
}
