//! Following the sitter's face from frame to frame, and keeping it well exposed.

use std::sync::Arc;

use crate::acquisition::{Acquisition, DeviceError, Shot};
use crate::capture::Setup;
use crate::capture::metering::{self, Reading};
use crate::runtime::off_runtime;
use vision::face::{Face, NoFace, Prompt, guide};
use vision::matching::{Probe, Unusable};

/// A face lost for no more frames than this has not left: a hand passed, or the light changed.
const GRACE: u32 = 2;
/// Following finds only the face that it had. Every so many frames the whole picture is searched,
/// for a second face and for posture.
const FULL_SEARCH_EVERY: u32 = 10;
/// The live exposure is left alone while it is within this factor of the ideal.
const EXPOSURE_SLACK: f32 = 1.7;

/// Never touches the gallery, so it goes on while the gallery stalls.
pub struct FaceTracker {
    setup: Arc<Setup>,
    makes_probes: bool,
    misses: u32,
    frames: u32,
    /// Where the face is, or was within the last few frames.
    pub face: Result<Face, Unusable>,
    pub prompt: Option<Prompt>,
    /// The last frame, and the factor by which its exposure should change.
    metered: Option<(Shot, f32)>,
}

impl FaceTracker {
    pub fn new(setup: &Arc<Setup>, makes_probes: bool) -> Self {
        Self {
            setup: Arc::clone(setup),
            makes_probes,
            misses: 0,
            frames: 0,
            face: Err(NoFace::NotFound.into()),
            prompt: None,
            metered: None,
        }
    }

    /// Takes in one frame on another thread, and hands itself back. There is a probe only if this
    /// very frame shows the face.
    pub fn track(mut self, shot: Shot) -> impl Future<Output = (Self, Option<Probe>)> {
        off_runtime(move || {
            let probe = self.update(shot);
            (self, probe)
        })
    }

    fn update(&mut self, shot: Shot) -> Option<Probe> {
        let Setup { rig, matcher, .. } = &*self.setup;
        let finder = matcher.finder();
        let picture = rig.tone_curve().linearize(&shot.pixels);
        let (width, height) = (picture.width(), picture.height());
        self.frames = (self.frames + 1) % FULL_SEARCH_EVERY;
        let found = match self.face {
            Ok(last) if self.frames > 0 => finder.follow(&picture, &last),
            Ok(last) => match finder.find(&picture) {
                Err(NoFace::NotFound) => finder.follow(&picture, &last),
                found => found,
            },
            Err(_) => finder.find(&picture),
        };
        let pose = found.map_or(guide(width, height), |face| face.pose);
        let correction = Reading::of(&shot.pixels, &pose, rig).correction();
        let probed = found.map_err(Unusable::from).and_then(|face| {
            let probe =
                (self.makes_probes).then(|| matcher.probe_of_frame(&shot.pixels, &picture, &face));
            Ok((face, probe.transpose()?))
        });
        self.metered = Some((shot, correction));
        match probed {
            Ok((face, probe)) => {
                (self.face, self.prompt, self.misses) = (Ok(face), face.prompt(width, height), 0);
                probe
            }
            Err(why) => {
                self.misses += 1;
                if self.misses > GRACE || self.face.is_err() || why == NoFace::SecondFace.into() {
                    (self.face, self.prompt) = (Err(why), None);
                }
                None
            }
        }
    }

    /// Follows the light, as the camera's automatic exposure would if it were allowed to.
    pub async fn adjust_exposure(
        &mut self,
        acquisition: &mut Acquisition,
    ) -> Result<(), DeviceError> {
        if let Some((shot, correction)) = self.metered.take()
            && !(1.0 / EXPOSURE_SLACK..EXPOSURE_SLACK).contains(&correction)
            && let Some(exposure) = acquisition.exposure_of(&shot)
        {
            let ideal = exposure.mul_f32(correction);
            let usable = metering::usable(acquisition, &self.setup.rig, ideal);
            acquisition.expose(usable).await?;
        }
        Ok(())
    }

    /// Sets the rig's own exposure, from which tracking starts.
    pub async fn reset_exposure(&self, acquisition: &mut Acquisition) -> Result<(), DeviceError> {
        let rig = &self.setup.rig;
        let usable = metering::usable(acquisition, rig, rig.camera.exposure());
        acquisition.expose(usable).await?;
        Ok(())
    }
}
