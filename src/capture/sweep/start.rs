//! The start of a capture: finding the face, locking the exposure, and the room's own light.

use std::sync::Arc;
use std::time::Duration;

use super::{Halt, Plan, Progress, Report, Sweep};
use crate::acquisition::{Acquisition, DeviceError, Settled, Shot};
use crate::capture::Setup;
use crate::capture::checks;
use crate::capture::checks::{Finding, Flaw, Irises, Step};
use crate::capture::frame_set::{FrameSet, Source};
use crate::capture::metering;
use crate::capture::metering::Metered;
use crate::face::{Face, guide};
use crate::rig::{Channel, Rig};
use crate::runtime::off_runtime;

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
        let mut lights = setup.rig.lights.clone();
        lights.sort_by(|a, b| a.direction.polar().total_cmp(&b.direction.polar()));
        // If the frontal light is the one that is out, the next stands in for it. It is then found
        // to be out in its turn among the others.
        for key in lights.iter().take(2).map(|light| light.channel) {
            report(Progress::Taking(Step::Exposure));
            let mut metered = metering::meter(acquisition, setup, key, plan.face).await?;
            let room = if plan.no_flash {
                metered.shot = eyes_open(acquisition, &setup.rig, &metered).await?;
                None
            } else {
                report(Progress::Taking(Step::Room));
                Some(acquisition.shoot(&[]).await?)
            };
            if room
                .as_ref()
                .is_some_and(|room| room.settled == Settled::Unchanged)
            {
                continue;
            }
            let setup = Arc::clone(setup);
            let sweep = off_runtime(move || Self::new(setup, key, metered, room)).await;
            if let Some(refusal) = sweep
                .early
                .iter()
                .find(|f| f.flaw.refuses() && !plan.insist)
            {
                return Err(Halt::Refused(*refusal));
            }
            report(Progress::Taken(sweep.frames.tile(&sweep.frames.takes[0])));
            return Ok(sweep);
        }
        Err(Halt::Refused(Flaw::NoLight.into()))
    }

    fn new(setup: Arc<Setup>, key: Channel, metered: Metered, room: Option<Shot>) -> Self {
        let rig = &setup.rig;
        let pixels = &metered.shot.pixels;
        let (width, height) = (pixels.width() as usize, pixels.height() as usize);
        let is_unsteady = |shot: &Shot| shot.settled == Settled::Unsteady;
        let flaws = [
            metered.ignored.then_some(Flaw::ExposureIgnored),
            (room.iter().chain([&metered.shot]).any(is_unsteady)).then_some(Flaw::Unsteady),
            match metered.face {
                Ok(face) => checks::seating(&face, width, height, &rig.checks),
                Err(why) => Some(Flaw::Unusable(why.into())),
            },
        ];
        let frames = FrameSet {
            source: room.as_ref().map_or(Source::SteadyLight, |_| Source::Sweep),
            takes: Vec::new(),
            face: metered.face.unwrap_or(Face::at(guide(width, height))),
            room: room.map(|room| Arc::new(rig.tone_curve().linearize(&room.pixels))),
        };
        let mut sweep = Self {
            early: flaws.into_iter().flatten().map(Finding::from).collect(),
            exposure: metered.exposure,
            portrait: None,
            setup,
            key,
            frames,
        };
        sweep.frames.takes = vec![sweep.preprocess(Step::Light(key), metered.shot, 1.0)];
        sweep
    }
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
