//! Which lights a sitter gets, and in what order. A recording cannot know that order beforehand.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tokio::time::{Instant, sleep_until};

use super::{Progress, Report, Sweep};
use crate::acquisition::{Acquisition, DeviceError, Settled, Shot};
use crate::capture::{Flaw, Setup, Step};
use crate::rig::{Channel, Rig};
use crate::runtime::off_runtime;
use store::Lighting;
use vision::Direction;
use vision::face::Face;
use vision::liveness::{self, Attack, Unchecked};

/// Six lights have 720 orders.
const GENTLE_CHANGES: usize = 6;
/// A sixth of the rate at which flashing is thought a hazard.
const GENTLE_HOLD: Duration = Duration::from_secs(2);

/// The light that a sitter has agreed to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LightChoice {
    /// Each light flashes in turn.
    #[default]
    Sweep,
    /// One picture under the frontal light, which then stays on while a few others join it in turn.
    Gentle,
    /// One picture under the frontal light, and no check of liveness.
    Steady,
}

impl From<Lighting> for LightChoice {
    fn from(agreed: Lighting) -> Self {
        match agreed {
            Lighting::Flashes => Self::Sweep,
            Lighting::Gentle => Self::Gentle,
            Lighting::Steady => Self::Steady,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Order {
    /// Drawn anew for each capture.
    #[default]
    Random,
    Seeded(u64),
    /// As in the rig file, which is what the first recordings have.
    Listed,
}

impl Order {
    /// `None` for the listed order. Unit tests draw the same order every time.
    pub fn seed(self) -> Option<u64> {
        match self {
            Self::Random if cfg!(test) => Some(1),
            Self::Random => Some(rand::random()),
            Self::Seeded(seed) => Some(seed),
            Self::Listed => None,
        }
    }

    /// Recordings keep the seed, so what it gives must never change.
    pub fn of(self, mut lights: Vec<Channel>) -> Vec<Channel> {
        if let Some(seed) = self.seed() {
            lights.sort_by_cached_key(|light| Sha256::digest(format!("{seed} {light}")).to_vec());
        }
        lights
    }
}

/// The lights that join the frontal one in the gentle check.
pub fn gentle_lights(rig: &Rig) -> Vec<(Channel, Direction)> {
    let frontal = rig.frontal();
    let channels = rig.lights.iter().map(|light| light.channel);
    let (channels, directions): (Vec<Channel>, Vec<Direction>) = (channels.zip(rig.directions()))
        .filter(|(channel, _)| *channel != frontal.channel)
        .unzip();
    let chosen = liveness::farthest_apart(&directions, frontal.direction, GENTLE_CHANGES);
    let light = |nth: usize| (channels[nth], directions[nth]);
    chosen.into_iter().map(light).collect()
}

impl LightChoice {
    /// How many frames a capture takes before the portrait, if none is taken again.
    pub fn frames(self, rig: &Rig) -> usize {
        1 + match self {
            Self::Sweep => rig.lights.len(),
            Self::Gentle => gentle_lights(rig).len(),
            Self::Steady => 0,
        }
    }

    /// Whether this rig can check liveness so, without the lights that are `out`.
    pub fn can_check(self, rig: &Rig, out: &[Channel]) -> Result<(), Unchecked> {
        let mut lights = match self {
            Self::Sweep => {
                Vec::from_iter(rig.lights.iter().map(|l| l.channel).zip(rig.directions()))
            }
            Self::Gentle => gentle_lights(rig),
            Self::Steady => return Err(Unchecked::SteadyLight),
        };
        let frontal = (rig.frontal().channel, rig.frontal().direction);
        lights.extend((self == Self::Gentle).then_some(frontal));
        let working = lights.iter().filter(|(channel, _)| !out.contains(channel));
        let working: Vec<Direction> = working.map(|(_, direction)| *direction).collect();
        liveness::can_tell(&working)?;
        liveness::are_enough(working.len(), lights.len())
    }
}

impl Sweep {
    /// Each other light in turn, and the first again.
    pub(super) async fn flash_each(
        &mut self,
        acquisition: &mut Acquisition,
        report: Report<'_>,
    ) -> Result<(), DeviceError> {
        let lights = self.setup.rig.lights.iter().map(|light| light.channel);
        let listed: Vec<Channel> = lights.filter(|&light| light != self.key).collect();
        let others = self.plan.order.of(listed.clone()).into_iter();
        for step in others.map(Step::Light).chain([Step::Repeat]) {
            self.take(acquisition, step, 1, 1.0, report).await?;
        }
        // A record must not depend on the order.
        let place = |step| listed.iter().position(|&light| step == Step::Light(light));
        self.frames.takes[1..].sort_by_key(|take| place(take.step).unwrap_or(usize::MAX));
        Ok(())
    }

    /// Adds one light after another to the steady one. Nothing changes for a check that cannot tell.
    pub(super) async fn change_gently(
        &mut self,
        acquisition: &mut Acquisition,
        report: Report<'_>,
    ) -> Result<(), DeviceError> {
        let setup = Arc::clone(&self.setup);
        let possible = match acquisition.most_lit() {
            ..2 => Err(Unchecked::OneLightAtATime),
            _ => LightChoice::Gentle.can_check(&setup.rig, &[]),
        };
        if let Err(why) = possible {
            self.frames.changes = Err(why);
            return Ok(());
        }
        let backdrop = (setup.rig.backdrop.as_ref()).filter(|_| acquisition.most_lit() > 2);
        let steady = backdrop
            .map(|panel| panel.channel)
            .into_iter()
            .chain([self.key]);
        let lights = gentle_lights(&setup.rig).into_iter().map(|light| light.0);
        let (mut changes, mut changed) = (Vec::new(), Instant::now());
        for light in self.plan.order.of(lights.collect()) {
            acquisition
                .during(sleep_until(changed + GENTLE_HOLD))
                .await?;
            acquisition
                .light(&Vec::from_iter(steady.clone().chain([light])))
                .await?;
            changed = Instant::now();
            report(Progress::Taking(Step::Light(light)));
            let (sweep, shot) = (self.clone(), acquisition.settled().await?);
            let looking = off_runtime(move || {
                let take = sweep.preprocess(Step::Light(light), shot, 1.0);
                let is_same = sweep.shows_sitter(&take.pixels, &sweep.frames.face);
                (sweep.frames.tile(&take), take, is_same)
            });
            let (tile, take, is_same) = acquisition.during(looking).await?;
            report(Progress::Taken(tile));
            changes.push((take, is_same));
        }
        acquisition
            .during(sleep_until(changed + GENTLE_HOLD))
            .await?;
        // Beside a dark picture, a screen's glass answers the side lights as a print would.
        let lit = acquisition.settled().await?;
        if finds_screen(acquisition, &setup, lit).await? {
            self.early.push(Flaw::Attack(Attack::Screen).into());
        }
        // There was time to hold a print up for the portrait, and then to answer in person.
        if 2 * changes.iter().filter(|(_, is_same)| *is_same).count() < changes.len() {
            self.early.push(Flaw::OtherFace.into());
            self.frames.changes = Err(Unchecked::Spoiled);
        } else {
            self.frames.changes = Ok(changes.into_iter().map(|(take, _)| take).collect());
        }
        Ok(())
    }
}

/// Puts the steady light out, and says whether a face shines on without it. The light's own glare
/// on the glass may have hidden that face.
pub async fn finds_screen(
    acquisition: &mut Acquisition,
    setup: &Arc<Setup>,
    lit: Shot,
) -> Result<bool, DeviceError> {
    let (unlit, setup) = (acquisition.shoot(&[]).await?, Arc::clone(setup));
    Ok(off_runtime(move || shows_screen(&setup, None, &lit, &unlit)).await)
}

/// A light that changes nothing at all may as well be dead, and shows no screen.
pub(super) fn shows_screen(setup: &Setup, face: Option<Face>, lit: &Shot, unlit: &Shot) -> bool {
    let curve = setup.rig.tone_curve();
    let (on, off) = (curve.linearize(&lit.pixels), curve.linearize(&unlit.pixels));
    let face = face.or_else(|| setup.matcher.finder().find(&off).ok());
    unlit.settled == Settled::Clean
        && face.is_some_and(|face| liveness::shines_by_itself(&face.crop(&on), &face.crop(&off)))
}
