//! One look at the target under each light: where the light is, how strong, and how even.
//!
//! Each light is taken twice. An ordinary exposure shows the card and the ball's outline. A very
//! short one shows nothing but the light's glint, dim enough to measure.

use std::time::Duration;

use serde::Serialize;

use super::ball::{BallFinder, Circle};
use super::exposure::{frames, front_lights, in_step, mean};
use super::glint::{CLIPPED, Reflections};
use super::optics::{Optics, median};
use super::{CalibrationError, Finding, Kind, card};
use crate::acquisition::Acquisition;
use crate::picture::Plane;
use crate::rig::{Channel, Direction, Rig};

/// The peak to expose a glint for, in full scales, which leaves room for a stronger light.
const GLINT_PEAK: f32 = 0.35;

/// A glint under this share of the strongest is a stray reflection, or noise.
const FAINTEST: f32 = 0.05;

#[derive(Clone, Copy, Debug, Serialize)]
pub struct BallObservation {
    pub direction: Direction,
    /// At the dome's center: the glint's energy for each second of exposure.
    pub brightness: f32,
    pub falloff: [f32; 2],
    pub clipped: bool,
}

pub struct Survey {
    pub ball: Circle,
    /// In the rig's order; `None` where switching a channel on adds no glint.
    pub lights: Vec<(Channel, Option<BallObservation>)>,
    /// Whatever glints while every channel is off.
    pub always_on: Vec<Direction>,
    /// On the card, as a share of what the strongest light gives.
    pub room_light: Option<f32>,
}

/// Linear pictures under one state of the lights.
struct Pair {
    ordinary: Plane,
    short: Plane,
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
        for light in rig
            .lights
            .iter()
            .map(|light| Some(light.channel))
            .chain([None])
        {
            acquisition.expose(ordinary).await?;
            let shot = acquisition.shoot(light.as_slice()).await?;
            pairs.push(Pair {
                ordinary: rig.tone_curve().linearize(&shot.pixels),
                short: averaged(acquisition, rig, short).await?.1,
            });
        }
        acquisition.expose(ordinary).await?;
        let dark = pairs.pop().expect("the last pair is the dark one");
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
            .and_then(|ball| Self::of(&pairs, &dark, short, ball, rig));
        survey.ok_or_else(|| {
            let remedy = "hold the ball where the face goes, with the gray card against its back; \
                          `calibrate sphere --circle` takes an outline that cannot be found";
            Finding::new(Kind::NoBall, "no mirror ball is in view", remedy).into()
        })
    }

    /// From what each light adds to the dark pair. `None` if nothing in the circle glints.
    fn of(pairs: &[Pair], dark: &Pair, short: Duration, ball: Circle, rig: &Rig) -> Option<Self> {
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

        let mut card_level = None::<f32>;
        let sightings = glints.iter().zip(pairs).map(|(glint, pair)| {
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
                falloff: card.falloff,
                clipped: glint.peak > CLIPPED,
            })
        });
        let lights = rig
            .lights
            .iter()
            .map(|light| light.channel)
            .zip(sightings)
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
            room_light: card_level.map(|level| card::level(&dark.ordinary, &optics) / level),
        })
    }

    pub fn seen(&self) -> impl Iterator<Item = (Channel, BallObservation)> {
        let lights = self.lights.iter();
        lights.filter_map(|&(channel, sighting)| Some((channel, sighting?)))
    }

    pub fn median_brightness(&self) -> f32 {
        median(self.seen().map(|(_, light)| light.brightness)).unwrap_or(1.0)
    }

    /// A glint at the camera's white limit still gives a direction, but no strength.
    pub fn clipping(&self) -> Option<Finding> {
        let clipped: Vec<_> = self.seen().filter(|l| l.1.clipped).map(|l| l.0).collect();
        let finding = Finding::new(
            Kind::Clipped,
            "the glints in the ball are too bright to measure, even at the shortest exposure",
            "lower `gain` in rig.toml, use a smaller ball, or put a gray filter over the lens",
        );
        (!clipped.is_empty()).then(|| finding.about(clipped))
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
