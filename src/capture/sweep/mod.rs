//! Capturing a person in the dome.
//!
//! The order is: expose under the frontal light, the room's own light, each other light in a
//! random order, the frontal one again, and the portrait. The pictures are judged while the portrait
//! is taken, and a light that failed is then taken again by itself.

mod challenge;
mod files;
mod portrait;
mod retake;
mod start;

use std::sync::Arc;
use std::time::Duration;

use super::Setup;
use super::checks::{Finding, Flaw, Step};
use super::frame_set::{FrameSet, Source, Take};
use super::judged::{Capture, Tile};
use crate::acquisition::{Acquisition, DeviceError, Shot};
use crate::rig::Channel;
use crate::runtime::off_runtime;
use vision::face::Face;
use vision::liveness::Liveness;
use vision::matching::Probe;

pub use challenge::{LightChoice, Order, finds_screen, gentle_lights};

#[derive(Clone, Copy, Debug, Default)]
pub struct Plan {
    pub lights: LightChoice,
    pub order: Order,
    /// Go on past what would stop the capture early, because it is to be overridden.
    pub insist: bool,
    /// Where the face was a moment ago.
    pub face: Option<Face>,
}

#[derive(Clone)]
pub enum Progress {
    Taking(Step),
    Taken(Tile),
    Retaking(Finding),
}

pub type Report<'a> = &'a (dyn Fn(Progress) + Sync);

/// Why there is no capture. The lights are off, and nothing is kept.
#[derive(Debug, PartialEq)]
pub enum Halt {
    Refused(Finding),
    Device(DeviceError),
}

impl<E: Into<DeviceError>> From<E> for Halt {
    fn from(error: E) -> Self {
        Self::Device(error.into())
    }
}

/// The frames of one person, and the settings under which to take more.
#[derive(Clone)]
pub struct Sweep {
    setup: Arc<Setup>,
    plan: Plan,
    exposure: Duration,
    /// The most frontal light that works.
    key: Channel,
    pub frames: FrameSet,
    portrait: Option<Shot>,
    /// Found before there were pictures to judge.
    early: Vec<Finding>,
}

impl Sweep {
    /// Takes and judges a whole capture, and leaves the dome dark. A caller that cancels it must
    /// darken or drop the acquisition.
    pub async fn capture(
        acquisition: &mut Acquisition,
        setup: &Arc<Setup>,
        plan: Plan,
        report: Report<'_>,
    ) -> Result<(Self, Capture), Halt> {
        let captured = async {
            let mut sweep = Self::shoot(acquisition, setup, plan, report).await?;
            let capture = sweep.finish(acquisition, report).await?;
            Ok((sweep, capture))
        };
        let captured = captured.await;
        acquisition.darken();
        captured
    }

    /// A frame under each light, not yet judged.
    pub async fn shoot(
        acquisition: &mut Acquisition,
        setup: &Arc<Setup>,
        plan: Plan,
        report: Report<'_>,
    ) -> Result<Self, Halt> {
        let mut sweep = Self::begin(acquisition, setup, plan, report).await?;
        match (sweep.frames.source, plan.lights) {
            (Source::Sweep, _) => sweep.flash_each(acquisition, report).await?,
            (Source::SteadyLight, LightChoice::Gentle) => {
                sweep.change_gently(acquisition, report).await?
            }
            _ => {}
        }
        Ok(sweep)
    }

    /// Checks the liveness alone, and leaves the dome dark. Gives it with a probe of that very face,
    /// so that no one can be matched first and checked after.
    pub async fn check(
        acquisition: &mut Acquisition,
        setup: &Arc<Setup>,
        plan: Plan,
    ) -> Result<(Liveness, Probe), Halt> {
        let plan = Plan {
            insist: true,
            ..plan
        };
        let sweep = Self::shoot(acquisition, setup, plan, &|_| ()).await;
        acquisition.darken();
        let Self {
            setup,
            frames,
            early,
            ..
        } = sweep?;
        if let Some(attack) = early.iter().find(|one| one.flaw.attack().is_some()) {
            return Err(Halt::Refused(*attack));
        }
        off_runtime(move || {
            let key = &frames.takes[0];
            let probe = setup.matcher.probe(&key.pixels, &key.light, &frames.face);
            let probe = probe.map_err(|why| Halt::Refused(Flaw::Unusable(why).into()))?;
            Ok((frames.examine().liveness, probe))
        })
        .await
    }

    fn channel(&self, step: Step) -> Channel {
        match step {
            Step::Light(channel) => channel,
            _ => self.key,
        }
    }

    /// Makes a frame linear, takes the room's light away, and applies the calibration.
    /// `share` is the part of the locked exposure that it was given.
    fn preprocess(&self, step: Step, shot: Shot, share: f32) -> Take {
        let (rig, channel) = (&self.setup.rig, self.channel(step));
        let mut light = rig.tone_curve().linearize(&shot.pixels);
        if let Some(ambient) = &self.frames.ambient {
            light = light.zip(ambient, |all, ambient| all / share - ambient);
        }
        let mut directions = rig.lights.iter().zip(rig.directions());
        let direction = directions.find_map(|(one, at)| (one.channel == channel).then_some(at));
        let in_dome = self.frames.source != Source::NoDome;
        if in_dome {
            rig.even_out(channel, &mut light);
        }
        Take {
            step,
            direction: direction.filter(|_| in_dome),
            pixels: shot.pixels,
            light: Arc::new(light),
            settled: shot.settled,
            leeway: 1.0,
        }
    }

    /// Takes one light at the locked exposure over `divisor`, in place of any earlier take of it.
    async fn take(
        &mut self,
        acquisition: &mut Acquisition,
        step: Step,
        divisor: u32,
        leeway: f32,
        report: Report<'_>,
    ) -> Result<(), DeviceError> {
        acquisition.light(&[self.channel(step)]).await?;
        report(Progress::Taking(step));
        let exposure = acquisition.expose(self.exposure / divisor).await?;
        let shot = acquisition.settled().await?;
        let (sweep, share) = (self.clone(), exposure.div_duration_f32(self.exposure));
        let (take, tile) = off_runtime(move || {
            let take = sweep.preprocess(step, shot, share);
            let tile = sweep.frames.tile(&take);
            (Take { leeway, ..take }, tile)
        })
        .await;
        match self.frames.takes.iter_mut().find(|old| old.step == step) {
            Some(old) => *old = take,
            None => self.frames.takes.push(take),
        }
        report(Progress::Taken(tile));
        Ok(())
    }

    /// Takes the portrait, and whatever must be taken again, within the rig's number of retakes.
    pub async fn finish(
        &mut self,
        acquisition: &mut Acquisition,
        report: Report<'_>,
    ) -> Result<Capture, Halt> {
        let judging = self.judge();
        if self.frames.source != Source::Sweep {
            return judging.await;
        }
        self.take_portrait(acquisition, report).await?;
        let mut judged = acquisition.during(judging).await??;
        let mut retaken = Vec::new();
        loop {
            let capture = self.with_portrait(judged).await;
            let left = self.setup.rig.checks.retakes as usize - retaken.len();
            let failed = worth_retaking(&capture, left, &retaken);
            if failed.is_empty() {
                return Ok(capture);
            }
            for (step, finding) in failed {
                retaken.push(finding);
                report(Progress::Retaking(finding));
                // Out of darkness, the light's arrival in the pixels cannot be mistaken.
                acquisition.shoot(&[]).await?;
                let too_bright = matches!(finding.flaw, Flaw::Clipped | Flaw::WashedOut);
                let divisor = if too_bright { 2 } else { 1 };
                match step {
                    Step::Portrait => self.take_portrait(acquisition, report).await?,
                    _ => self.take(acquisition, step, divisor, 1.0, report).await?,
                }
            }
            judged = acquisition.during(self.judge()).await??;
        }
    }

    /// Starts at once, on another thread.
    fn judge(&self) -> impl Future<Output = Result<Capture, Halt>> + use<> {
        let sweep = self.clone();
        off_runtime(move || {
            let mut capture = sweep.frames.judge(&sweep.setup).map_err(Halt::Refused)?;
            for finding in sweep.early {
                match finding.flaw.attack() {
                    // The pictures of a screen hold only its glare, and say less than this.
                    Some(attack) => capture.set_liveness(Liveness::Failed(attack).into()),
                    None => capture.add([finding]),
                }
            }
            Ok(capture)
        })
    }
}

/// The frames to take again, the worst first. None, if the capture would be refused all the same.
fn worth_retaking(capture: &Capture, most: usize, retaken: &[Finding]) -> Vec<(Step, Finding)> {
    let mendable = |finding: &Finding| finding.step.filter(|_| finding.flaw.is_transient());
    let refusals = capture.findings.iter().filter(|f| f.flaw.refuses());
    if refusals.clone().count() > most || refusals.clone().any(|f| mendable(f).is_none()) {
        return Vec::new();
    }
    // A warning that survived a retake is not retaken again.
    let open = capture
        .findings
        .iter()
        .filter(|f| f.flaw.refuses() || !retaken.contains(f));
    let failed = open.filter_map(|f| Some((mendable(f)?, *f)));
    failed.take(most).collect()
}
