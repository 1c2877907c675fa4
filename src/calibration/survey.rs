//! One look at the target under each light: where the light is, how strong, and how even.
//!
//! Each light is taken twice. An ordinary exposure shows the card and the ball's outline. A very
//! short one shows nothing but the light's glint, dim enough to measure.

use std::time::Duration;

use serde::Serialize;

use super::ball::{BallFinder, Circle};
use super::exposure::{frames, front_lights, in_step};
use super::framing::Framing;
use super::glint::{CLIPPED, Reflections};
use super::optics::Optics;
use super::statistics::{mean, median};
use super::{CalibrationError, Diagnosis, FaultKind, backdrop, card};
use crate::acquisition::Acquisition;
use crate::rig::{Channel, Rig};
use vision::Direction;
use vision::picture::Plane;

/// The peak to expose a glint for, in full scales, which leaves room for a stronger light.
const GLINT_PEAK: f32 = 0.35;

/// A glint under this share of the strongest is a stray reflection, or noise.
const FAINTEST: f32 = 0.05;
/// The card gives a light's strength only within this many degrees of the camera. At this angle,
/// one degree of error is already 6% of brightness.
const STEEPEST_ON_CARD: f32 = 75.0;

#[derive(Clone, Copy, Debug, Serialize)]
pub struct BallObservation {
    pub direction: Direction,
    /// At the dome's center: the glint's energy for each second of exposure.
    pub brightness: f32,
    pub falloff: [f32; 2],
    pub clipped: bool,
    /// How bright it makes the card, with distance and slant taken out.
    #[serde(skip)]
    on_card: Option<f32>,
}

pub struct Survey {
    pub ball: Circle,
    /// In the rig's order; `None` where switching a channel on adds no glint.
    pub lights: Vec<(Channel, Option<BallObservation>)>,
    /// Whatever glints while every channel is off.
    pub always_on: Vec<Direction>,
    /// On the card, as a share of what the strongest light gives.
    pub room_light: Option<f32>,
    pub framing: Framing,
    pub backdrop_fault: Option<Diagnosis>,
}

/// Linear pictures under one state of the lights.
struct Pair {
    ordinary: Plane,
    short: Plane,
}

impl Pair {
    async fn take(
        acquisition: &mut Acquisition,
        rig: &Rig,
        lights: &[Channel],
        [ordinary, short]: [Duration; 2],
    ) -> Result<Self, CalibrationError> {
        acquisition.expose(ordinary).await?;
        let shot = acquisition.shoot(lights).await?;
        Ok(Self {
            ordinary: rig.tone_curve().linearize(&shot.pixels),
            short: averaged(acquisition, rig, short).await?.1,
        })
    }
}

impl Survey {
    pub async fn take(
        acquisition: &mut Acquisition,
        rig: &Rig,
        circle: Option<Circle>,
    ) -> Result<Self, CalibrationError> {
        // Gray is half as bright as a face.
        let ordinary = in_step(acquisition, rig, 2 * rig.camera.exposure());
        let short = glint_exposure(acquisition, rig, ordinary).await?;
        let mut pairs = Vec::new();
        for light in &rig.lights {
            pairs.push(Pair::take(acquisition, rig, &[light.channel], [ordinary, short]).await?);
        }
        let mut panel = None;
        if let Some(backdrop) = rig.backdrop {
            acquisition.expose(ordinary).await?;
            let shot = acquisition.shoot(&[backdrop.channel]).await?;
            panel = Some((backdrop.channel, rig.tone_curve().linearize(&shot.pixels)));
        }
        let dark = Pair::take(acquisition, rig, &[], [ordinary, short]).await?;
        acquisition.expose(ordinary).await?;
        for pair in &mut pairs {
            pair.ordinary = pair.ordinary.zip(&dark.ordinary, |lit, dark| lit - dark);
            pair.short = pair.short.zip(&dark.short, |lit, dark| lit - dark);
        }
        let found = || {
            let mut finder = BallFinder::default();
            pairs.iter().for_each(|pair| finder.add(&pair.ordinary));
            finder.find()
        };
        let survey = circle
            .or_else(found)
            .and_then(|ball| Self::of(&pairs, &dark, panel, short, ball, rig));
        survey.ok_or_else(|| {
            let remedy = "hold the ball where the face goes, with the gray card against its back; \
                          `calibrate sphere --circle` takes an outline that cannot be found";
            Diagnosis::new(FaultKind::NoBall, "no mirror ball is in view", remedy).into()
        })
    }

    /// From what each light adds to the dark pair. `None` if nothing in the circle glints.
    fn of(
        pairs: &[Pair],
        dark: &Pair,
        panel: Option<(Channel, Plane)>,
        short: Duration,
        ball: Circle,
        rig: &Rig,
    ) -> Option<Self> {
        let optics = Optics::new(ball, (dark.short.width(), dark.short.height()), rig.dome);

        let glint_in = |pair: &Pair| Reflections::new(&pair.short, ball).take_brightest();
        let glints: Vec<_> = pairs.iter().map(glint_in).collect();
        let strongest = glints
            .iter()
            .flatten()
            .max_by(|a, b| a.energy.total_cmp(&b.energy))?;
        let matte = pairs
            .iter()
            .map(|pair| card::level(&pair.short, &optics))
            .fold(0.001, f32::max);
        if strongest.peak < 5.0 * matte {
            return None;
        }
        let least = FAINTEST * strongest.energy;

        // A crop that was just measured applies only once the camera is opened again.
        let to_rigs_crop = rig.camera.size().1 as f32 / dark.short.height() as f32;
        let mut card_level = None::<f32>;
        let observations = glints.iter().zip(pairs).map(|(glint, pair)| {
            let glint = glint.filter(|glint| glint.energy > least)?;
            let direction = optics.light(&glint)?;
            let card = card::read(&pair.ordinary, &optics, direction);
            if let Some(level) = card.level {
                card_level = Some(level.max(card_level.unwrap_or(0.0)));
            }
            Some(BallObservation {
                direction,
                brightness: optics.energy_at_center(&glint, direction, card.falloff)
                    / short.as_secs_f32(),
                falloff: card.falloff.map(|slope| slope * to_rigs_crop),
                on_card: card.level.filter(|_| direction.polar() <= STEEPEST_ON_CARD),
                clipped: glint.peak > CLIPPED,
            })
        });
        let lights = rig
            .lights
            .iter()
            .map(|light| light.channel)
            .zip(observations)
            .collect();

        let mut in_the_dark = Reflections::new(&dark.short, ball);
        let always_on = std::iter::from_fn(|| in_the_dark.take_brightest())
            .take(rig.lights.len())
            .take_while(|glint| glint.peak > FAINTEST * strongest.peak + matte)
            .filter_map(|glint| optics.light(&glint));
        Some(Self {
            ball,
            lights,
            always_on: always_on.collect(),
            framing: Framing::new(optics.pitch, &rig.camera),
            backdrop_fault: panel.zip(card_level).and_then(|((channel, lit), level)| {
                backdrop::fault(channel, &lit, &dark.ordinary, level / card::REFLECTANCE)
            }),
            room_light: card_level.map(|level| card::level(&dark.ordinary, &optics) / level),
        })
    }

    pub fn seen(&self) -> impl Iterator<Item = (Channel, BallObservation)> {
        let lights = self.lights.iter();
        lights.filter_map(|&(channel, observation)| Some((channel, observation?)))
    }

    /// A glint at the camera's white limit still gives a direction, but no strength.
    pub fn is_clipped(&self) -> bool {
        self.seen().any(|(_, light)| light.clipped)
    }

    /// Where the median light is 1. A camera whose shortest exposure clips the glints has only the
    /// card to go by, which cannot tell the strength of a light at its side.
    pub fn strength(&self, light: &BallObservation) -> Option<f32> {
        let clipped = self.is_clipped();
        let level = |light: &BallObservation| {
            if clipped {
                light.on_card
            } else {
                Some(light.brightness)
            }
        };
        Some(level(light)? / median(self.seen().filter_map(|(_, light)| level(&light)))?)
    }

    /// The fault, if no light's strength can be told at all.
    pub fn clipping(&self) -> Option<Diagnosis> {
        let clipped = self.seen().filter(|l| l.1.clipped).map(|l| l.0);
        let diagnosis = Diagnosis::new(
            FaultKind::Clipped,
            "the glints in the ball are too bright to measure, even at the shortest exposure",
            "lower `gain` in rig.toml, use a smaller ball, or put a gray filter over the lens",
        );
        let is_blind = self
            .seen()
            .all(|(_, light)| self.strength(&light).is_none());
        (is_blind && self.is_clipped()).then(|| diagnosis.about(clipped))
    }
}

async fn averaged(
    acquisition: &mut Acquisition,
    rig: &Rig,
    exposure: Duration,
) -> Result<(Duration, Plane), CalibrationError> {
    let (set, frames) = frames(acquisition, exposure, rig.timing.settle()).await?;
    let tone = rig.tone_curve();
    let pictures: Vec<_> = frames.iter().map(|frame| tone.linearize(frame)).collect();
    Ok((set, mean(&pictures)))
}

/// One exposure for every light, since a camera's shortest steps are not exactly what they claim.
async fn glint_exposure(
    acquisition: &mut Acquisition,
    rig: &Rig,
    longest: Duration,
) -> Result<Duration, CalibrationError> {
    acquisition.shoot(&front_lights(acquisition, rig)).await?;
    let shortest = *acquisition.camera.exposure_range().start();
    let (shortest, picture) = averaged(acquisition, rig, shortest).await?;
    let times = (GLINT_PEAK / picture.quantile(1.0).max(1e-3)) as u32;
    Ok(acquisition
        .expose((shortest * times.max(1)).min(longest))
        .await?)
}
