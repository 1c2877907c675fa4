//! The start of a capture: finding the face, locking the exposure, and the room's own light.

use std::sync::Arc;
use std::time::Duration;

use super::challenge::{finds_screen, shows_screen};
use super::{Halt, LightChoice, Plan, Progress, Report, Sweep};
use crate::acquisition::{Acquisition, DeviceError, Settled, Shot};
use crate::capture::Setup;
use crate::capture::checks;
use crate::capture::checks::{Finding, Flaw, Irises, MM_A_UNIT, Step};
use crate::capture::frame_set::{FrameSet, Source};
use crate::capture::metering;
use crate::capture::metering::Metered;
use crate::rig::{Channel, Rig};
use crate::runtime::off_runtime;
use vision::face::{Face, guide, window};
use vision::liveness::{Attack, Unchecked};

/// Longer than a blink.
const SECOND_LOOK: Duration = Duration::from_millis(400);

impl Sweep {
    /// Locks the exposure, and takes the first frame and the room's light.
    pub(super) async fn begin(
        acquisition: &mut Acquisition,
        setup: &Arc<Setup>,
        plan: Plan,
        report: Report<'_>,
    ) -> Result<Self, Halt> {
        if !acquisition.has_dome() {
            return Self::without_dome(acquisition, setup, plan, report).await;
        }
        let is_steady = plan.lights != LightChoice::Sweep;
        let mut lights = setup.rig.lights.clone();
        lights.sort_by(|a, b| a.direction.polar().total_cmp(&b.direction.polar()));
        // If the frontal light is the one that is out, the next stands in for it. It is then found
        // to be out in its turn among the others.
        for key in lights.iter().take(2).map(|light| light.channel) {
            report(Progress::Taking(Step::Exposure));
            // With no flash, this one frame is also the portrait, so it needs the backdrop.
            let with_backdrop = is_steady && acquisition.most_lit() > 1;
            let backdrop = setup.rig.backdrop.iter().filter(|_| with_backdrop);
            let lit = Vec::from_iter(backdrop.map(|backdrop| backdrop.channel).chain([key]));
            let mut metered = metering::meter(acquisition, setup, &lit, plan.face).await?;
            let unsteady = match metered.shot.settled {
                Settled::Unsteady => Some(unsteadiness(acquisition, setup, &metered).await?),
                _ => None,
            };
            // One picture needs no stillness, and is what a restless sitter is offered.
            let mut flaws =
                Vec::from_iter(unsteady.filter(|&flaw| !(is_steady && flaw == Flaw::Restless)));
            let (source, ambient) = if is_steady {
                metered.shot = eyes_open(acquisition, &setup.rig, &metered).await?;
                if let (Err(why), false) = (metered.face, plan.insist) {
                    // The light is about to go out anyway. The first recordings lack this frame.
                    return Err(Halt::Refused(
                        match finds_screen(acquisition, setup, metered.shot).await {
                            Ok(true) => Flaw::Attack(Attack::Screen).into(),
                            _ if metered.ignored => Flaw::ExposureIgnored.into(),
                            _ => unsteady.unwrap_or(Flaw::Unusable(why.into())).into(),
                        },
                    ));
                }
                (Source::SteadyLight, None)
            } else {
                report(Progress::Taking(Step::Ambient));
                (Source::Sweep, Some(acquisition.shoot(&[]).await?))
            };
            match ambient.as_ref().map(|shot| shot.settled) {
                Some(Settled::Unchanged) => continue,
                Some(Settled::Unsteady) if flaws.is_empty() => flaws.push(Flaw::Unsteady),
                _ => {}
            }
            let setup = Arc::clone(setup);
            let sweep =
                off_runtime(move || Self::new(setup, plan, key, source, metered, ambient, flaws));
            return sweep.await.unless_refused(plan, report);
        }
        Err(Halt::Refused(Flaw::NoLight.into()))
    }

    /// One picture by whatever light there is, which the camera exposes for itself.
    async fn without_dome(
        acquisition: &mut Acquisition,
        setup: &Arc<Setup>,
        plan: Plan,
        report: Report<'_>,
    ) -> Result<Self, Halt> {
        report(Progress::Taking(Step::Portrait));
        let (shot, finding) = (acquisition.settled().await?, Arc::clone(setup));
        let mut metered = off_runtime(move || {
            let face = finding
                .matcher
                .finder()
                .find(&finding.rig.tone_curve().linearize(&shot.pixels));
            Metered {
                exposure: finding.rig.camera.exposure(),
                shot,
                face,
                ignored: false,
            }
        })
        .await;
        metered.shot = eyes_open(acquisition, &setup.rig, &metered).await?;
        let (key, setup) = (setup.rig.frontal().channel, Arc::clone(setup));
        let sweep = off_runtime(move || {
            Self::new(setup, plan, key, Source::NoDome, metered, None, Vec::new())
        });
        sweep.await.unless_refused(plan, report)
    }

    fn unless_refused(self, plan: Plan, report: Report<'_>) -> Result<Self, Halt> {
        if let Some(refusal) = (self.early.iter()).find(|one| one.flaw.refuses() && !plan.insist) {
            return Err(Halt::Refused(*refusal));
        }
        report(Progress::Taken(self.frames.tile(&self.frames.takes[0])));
        Ok(self)
    }

    fn new(
        setup: Arc<Setup>,
        plan: Plan,
        key: Channel,
        source: Source,
        mut metered: Metered,
        ambient: Option<Shot>,
        mut flaws: Vec<Flaw>,
    ) -> Self {
        let (rig, pixels) = (&setup.rig, &metered.shot.pixels);
        let (width, height) = (pixels.width() as usize, pixels.height() as usize);
        if let (Ok(face), false) = (metered.face, source == Source::Sweep) {
            // This frame may be later than the one that the face was found in.
            metered.face = setup
                .matcher
                .finder()
                .follow(&rig.tone_curve().linearize(pixels), &face);
        }
        flaws.splice(..0, metered.ignored.then_some(Flaw::ExposureIgnored));
        flaws.extend(match metered.face {
            // With no lights to aim, the face may be anywhere that leaves room for its portrait.
            Ok(_) if source == Source::NoDome => None,
            Ok(face) => checks::seating(&face, width, height, &rig.checks),
            Err(why) => Some(Flaw::Unusable(why.into())),
        });
        // Glare on a screen may have misled the search for the face.
        let face = (metered.face.ok()).filter(|_| !flaws.iter().any(|flaw| flaw.refuses()));
        if (ambient.iter()).any(|unlit| shows_screen(&setup, face, &metered.shot, unlit)) {
            flaws = vec![Flaw::Attack(Attack::Screen)];
        }
        let frames = FrameSet {
            source,
            takes: Vec::new(),
            face: metered.face.unwrap_or(Face::at(guide(width, height))),
            ambient: ambient.map(|shot| Arc::new(rig.tone_curve().linearize(&shot.pixels))),
            changes: Err(match source {
                Source::NoDome => Unchecked::NoDome,
                _ => Unchecked::SteadyLight,
            }),
        };
        let mut sweep = Self {
            early: flaws.into_iter().map(Finding::from).collect(),
            exposure: metered.exposure,
            portrait: None,
            setup,
            plan,
            key,
            frames,
        };
        sweep.frames.takes = vec![sweep.preprocess(Step::Light(key), metered.shot, 1.0)];
        sweep
    }
}

/// Why the picture under a steady light would not settle: the sitter moves, or else the light does.
async fn unsteadiness(
    acquisition: &mut Acquisition,
    setup: &Arc<Setup>,
    metered: &Metered,
) -> Result<Flaw, DeviceError> {
    let Ok(face) = metered.face else {
        return Ok(Flaw::Unsteady);
    };
    let mut shots = vec![metered.shot.clone()];
    for _ in 0..2 {
        acquisition.during(tokio::time::sleep(SECOND_LOOK)).await?;
        shots.push(acquisition.settled().await?);
    }
    let setup = Arc::clone(setup);
    let verdict = off_runtime(move || {
        let Setup { rig, matcher } = &*setup;
        let follow = |shot: &Shot| {
            matcher
                .finder()
                .follow(&rig.tone_curve().linearize(&shot.pixels), &face)
                .ok()
        };
        let faces: Vec<Face> = shots.iter().filter_map(follow).collect();
        let moved = |one: &Face| {
            window::distance(&faces[0].pose, &one.pose) * MM_A_UNIT > rig.checks.max_movement_mm
        };
        if faces.iter().any(moved) {
            Flaw::Restless
        } else {
            Flaw::Unsteady
        }
    });
    Ok(verdict.await)
}

/// Under a steady light, looks twice and keeps a frame without a blink.
async fn eyes_open(
    acquisition: &mut Acquisition,
    rig: &Rig,
    first: &Metered,
) -> Result<Shot, DeviceError> {
    acquisition.during(tokio::time::sleep(SECOND_LOOK)).await?;
    let second = acquisition.settled().await?;
    let blinked = first.face.is_ok_and(|face| {
        let crop = |shot: &Shot| face.crop(&rig.tone_curve().linearize(&shot.pixels));
        Irises::find(&[&crop(&second)]).closed_in(&crop(&first.shot))
    });
    Ok(if blinked { second } else { first.shot.clone() })
}
