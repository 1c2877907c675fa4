//! Watching the seat: following the face from frame to frame, and coming to a steady decision.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use crate::acquisition::{Acquisition, DeviceError, Shot};
use crate::capture::metering;
use crate::capture::metering::Reading;
use crate::capture::{CaptureError, Setup};
use crate::face::{Face, NoFace, Prompt, guide};
use crate::gallery::{GalleryError, PersonId};
use crate::matching::SharedIndex;
use crate::matching::{Recognition, Unusable, Vote};
use crate::runtime::off_runtime;

/// A face lost for no more looks than this has not left: a hand passed, or the light changed.
const GRACE: u32 = 2;
/// Following finds only the face it had. So often, look afresh, for a second face and for posture.
const FOLLOWS: u32 = 10;
/// The live exposure is left alone while it is within this factor of the ideal.
const EXPOSURE_SLACK: f32 = 1.7;
/// `look` gets many tries, so a match ends it only after this many looks in a row.
const HELD_LOOKS: u32 = 4;
/// How long `look` tries by the room's light, and then under a steady one.
const BY_ROOM_LIGHT: Duration = Duration::from_millis(1500);
const BY_STEADY_LIGHT: Duration = Duration::from_millis(2500);

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Mode {
    /// Only where the face is.
    #[default]
    Track,
    Identify,
    Verify(PersonId),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Sighting {
    pub face: Result<Face, Unusable>,
    pub prompt: Option<Prompt>,
    /// Once several frames have shown the same person.
    pub recognition: Option<Recognition<PersonId>>,
}

impl Default for Sighting {
    fn default() -> Self {
        Self {
            face: Err(NoFace::NotFound.into()),
            prompt: None,
            recognition: None,
        }
    }
}

pub struct FaceTracker {
    setup: Arc<Setup>,
    index: SharedIndex,
    mode: Mode,
    vote: Vote<PersonId>,
    misses: u32,
    follows: u32,
    pub sighting: Sighting,
    /// The last frame, and the factor by which its exposure should change.
    metered: Option<(Shot, f32)>,
}

impl FaceTracker {
    pub fn new(setup: &Arc<Setup>, index: &SharedIndex, mode: Mode) -> Self {
        Self {
            setup: Arc::clone(setup),
            index: index.clone(),
            mode,
            vote: Vote::new(),
            misses: 0,
            follows: 0,
            sighting: Sighting::default(),
            metered: None,
        }
    }

    /// Takes in one frame, on another thread, and hands itself back.
    pub fn see(mut self, shot: Shot) -> impl Future<Output = (Self, Result<(), GalleryError>)> {
        off_runtime(move || {
            let seen = self.consider(shot);
            (self, seen)
        })
    }

    fn consider(&mut self, shot: Shot) -> Result<(), GalleryError> {
        let Setup { rig, matcher } = &*self.setup;
        let finder = matcher.finder();
        let picture = rig.tone_curve().linearize(&shot.pixels);
        let (width, height) = (picture.width(), picture.height());
        self.follows = (self.follows + 1) % FOLLOWS;
        let found = match self.sighting.face {
            Ok(last) if self.follows > 0 => finder.follow(&picture, &last),
            Ok(last) => match finder.find(&picture) {
                Err(NoFace::NotFound) => finder.follow(&picture, &last),
                found => found,
            },
            Err(_) => finder.find(&picture),
        };
        let pose = found.map_or(guide(width, height), |face| face.pose);
        let correction = Reading::of(&shot.pixels, &pose, rig).correction();
        let pixels = Arc::clone(&shot.pixels);
        self.metered = Some((shot, correction));

        let probed = found
            .map_err(Unusable::from)
            .and_then(|face| Ok((face, matcher.probe(&pixels, &picture, &face)?)));
        let (face, probe) = match probed {
            Ok(probed) => probed,
            Err(why) => {
                self.misses += 1;
                if self.misses > GRACE || why == NoFace::SecondFace.into() {
                    self.vote.reset();
                    self.sighting = Sighting {
                        face: Err(why),
                        ..Sighting::default()
                    };
                }
                return Ok(());
            }
        };
        self.misses = 0;
        self.sighting = Sighting {
            face: Ok(face),
            prompt: face.prompt(width, height),
            recognition: None,
        };
        let claimed = match &self.mode {
            Mode::Track => return Ok(()),
            Mode::Identify => None,
            Mode::Verify(id) => Some(id),
        };
        self.sighting.recognition = self.vote.add(self.index.recognize(&probe, claimed)?);
        Ok(())
    }

    /// Keeps the face well exposed as the light changes, as the camera would if it were allowed to.
    pub async fn adjust(&mut self, acquisition: &mut Acquisition) -> Result<(), DeviceError> {
        if let Some((shot, correction)) = self.metered.take()
            && !(1.0 / EXPOSURE_SLACK..EXPOSURE_SLACK).contains(&correction)
            && let Some(exposure) = acquisition.exposure_of(&shot)
        {
            let better =
                metering::usable(acquisition, &self.setup.rig, exposure.mul_f32(correction));
            acquisition.expose(better).await?;
        }
        Ok(())
    }
}

/// Looks until there is a steady match, or for a few seconds: by the room's light, and then, if
/// it `may_light`, under one steady light.
/// Gives the last decision, or why there was none, and leaves the dome dark.
pub async fn look(
    acquisition: &mut Acquisition,
    setup: &Arc<Setup>,
    index: &SharedIndex,
    claimed: Option<PersonId>,
    may_light: bool,
) -> Result<Result<Recognition<PersonId>, Unusable>, CaptureError> {
    let looking = async {
        let behind = index.clone();
        off_runtime(move || behind.refresh()).await?;
        let mode = claimed.map_or(Mode::Identify, Mode::Verify);
        let mut tracker = FaceTracker::new(setup, index, mode);
        acquisition
            .expose(metering::usable(
                acquisition,
                &setup.rig,
                setup.rig.camera.exposure(),
            ))
            .await
            .map_err(DeviceError::from)?;
        let frontal = [setup.rig.frontal().channel];
        let steady = may_light.then_some((&frontal[..], BY_STEADY_LIGHT));
        let (mut last, mut streak) = (None, 0);
        for (lights, patience) in [(&[][..], BY_ROOM_LIGHT)].into_iter().chain(steady) {
            acquisition.shoot(lights).await?;
            let deadline = Instant::now() + patience;
            while Instant::now() < deadline {
                let shot = acquisition.news(Duration::ZERO).await?;
                let seen;
                (tracker, seen) = acquisition
                    .during(tracker.see(shot))
                    .await
                    .map_err(DeviceError::from)?;
                seen?;
                let steady = tracker.sighting.recognition.clone();
                let matched = steady
                    .as_ref()
                    .is_some_and(|found| found.matched().is_some());
                streak = if matched { streak + 1 } else { 0 };
                match steady {
                    Some(found) if streak == HELD_LOOKS => return Ok(Ok(found)),
                    Some(found) if !matched => last = Some(found),
                    _ => {}
                }
                tracker.adjust(acquisition).await?;
            }
        }
        let Sighting {
            face, recognition, ..
        } = tracker.sighting;
        Ok(recognition
            .or(last)
            .ok_or(face.err().unwrap_or(NoFace::NotFound.into())))
    };
    let looked = looking.await;
    acquisition.darken();
    looked
}
