//! Taking the license portrait: one real frame, under the lights that suit this face.

use std::sync::Arc;
use std::time::Duration;

use super::{Progress, Report, Sweep};
use crate::acquisition::{Acquisition, DeviceError, Settled};
use crate::capture::checks;
use crate::capture::checks::{Flaw, Irises, Step};
use crate::capture::frame_set::Take;
use crate::capture::judged::Capture;
use crate::capture::metering;
use crate::capture::metering::backdrop::{balance, usual_limit};
use crate::capture::metering::{Reading, Sample};
use crate::rig::Channel;
use crate::runtime::off_runtime;
use vision::face::{Face, align};
use vision::picture::Plane;
use vision::portrait::{self, Check};

/// A portrait with less than this share of the frontal frame's sharpness was blurred by movement.
const MOVED: f32 = 0.85;

impl Sweep {
    pub(super) async fn take_portrait(
        &mut self,
        acquisition: &mut Acquisition,
        report: Report<'_>,
    ) -> Result<(), DeviceError> {
        // The backdrop counts among the lights that the board may have on at once.
        let most = u32::from(acquisition.most_lit());
        let backdrop = self.setup.rig.backdrop.as_ref().filter(|_| most > 1);
        let backdrop = backdrop.map(|backdrop| backdrop.channel);
        let (sweep, most) = (self.clone(), most - u32::from(backdrop.is_some()));
        let (mut mix, exposure) = off_runtime(move || sweep.portrait_settings(most)).await;
        mix.extend(backdrop);
        acquisition.light(&mix).await?;
        report(Progress::Taking(Step::Portrait));
        let (rig, pose) = (&self.setup.rig, &self.frames.face.pose);
        let for_face = metering::usable(acquisition, rig, exposure);
        let first = backdrop.map_or(for_face, |_| for_face.min(usual_limit(rig)));
        let mut sample = Sample {
            exposure: acquisition.expose(first).await?,
            shot: acquisition.settled().await?,
        };
        if backdrop.is_some() {
            sample = balance(acquisition, rig, pose, for_face, sample).await?;
        }
        self.portrait = Some(sample.shot);
        Ok(())
    }

    fn portrait_settings(&self, most_lights: u32) -> (Vec<Channel>, Duration) {
        let (frames, rig) = (&self.frames, &self.setup.rig);
        // As the lights really fall, before calibration evens them out.
        let as_lit = |take: &Take| frames.face.crop(&rig.tone_curve().linearize(&take.pixels));
        let ambient = frames.ambient.as_ref().map(|light| frames.face.crop(light));
        let less_ambient = |crop: Plane| {
            (ambient.iter()).fold(crop, |crop, ambient| crop.zip(ambient, |a, b| a - b))
        };
        let usable = frames.split_usable().0.into_iter().filter(|take| {
            take.step != Step::Repeat && !checks::has_glare(&frames.tile(take).thumbnail)
        });
        let lit: Vec<_> = usable
            .map(|take| (self.channel(take.step), less_ambient(as_lit(take))))
            .collect();
        let key = as_lit(&frames.takes[0]);
        let (mix, sum) =
            portrait::evenest_mix(&lit, most_lights).unwrap_or((vec![self.key], key.clone()));
        let sum = ambient
            .iter()
            .fold(sum, |sum, ambient| sum.zip(ambient, |a, b| a + b));
        let brighter = (checks::level(&sum) / checks::level(&key).max(1e-4)).max(0.25);
        // The sweep brings every skin to one brightness. A portrait should show dark skin as dark.
        let natural = rig
            .camera
            .exposure()
            .div_duration_f32(self.exposure)
            .sqrt()
            .clamp(0.6, 1.0);
        let ideal = Reading::of(&frames.takes[0].pixels, &frames.face.pose, rig).correction();
        (
            mix,
            self.exposure.mul_f32(ideal.min(2.0) * natural / brighter),
        )
    }

    /// Frames and judges the portrait. One that may show another light gives way to the frontal frame.
    pub(super) async fn with_portrait(&self, mut capture: Capture) -> Capture {
        let Some(shot) = self
            .portrait
            .clone()
            .filter(|shot| shot.settled == Settled::Clean)
        else {
            return capture;
        };
        if capture.findings.contains(&Flaw::Restless.into()) {
            return capture;
        }
        let sweep = self.clone();
        off_runtime(move || {
            let (setup, frames) = (&sweep.setup, &sweep.frames);
            let (key, lit) = (
                &*frames.takes[0].light,
                setup.rig.tone_curve().linearize(&shot.pixels),
            );
            let face = Face::at(align(&[key, &lit], frames.face.pose)[1]);
            if !sweep.shows_sitter(&shot.pixels, &face) {
                capture.add([Flaw::OtherFace.at(Step::Portrait)]);
                return capture;
            }
            let (open, crop) = (frames.face.crop(key), face.crop(&lit));
            // The portrait has an exposure of its own, and a dim eye would pass for one in shadow.
            let gain = checks::level(&open) / checks::level(&crop).max(1e-4);
            let crop = crop.map(|light| gain * light);
            let framed = portrait::of_head(&shot.pixels, &face.pose);
            let assessment = portrait::assess(&framed, setup.matcher.finder());
            let mut flaws = frames.source.portrait_flaws(&assessment);
            // The sitter's own open eyes show a blink that the portrait alone leaves in doubt.
            let closed = Flaw::Portrait(Check::EyesOpen);
            if !flaws.contains(&closed) && Irises::find(&[&open]).closed_in(&crop) {
                flaws.push(Flaw::Blink);
            }
            let is_soft = assessment.failed().any(|one| one.check == Check::Focus);
            if is_soft && portrait::sharpness(&crop) < MOVED * portrait::sharpness(&open) {
                flaws.push(Flaw::Portrait(Check::Focus));
            }
            (capture.findings)
                .retain(|one| one.step != Some(Step::Portrait) || one.flaw == Flaw::OtherFace);
            capture.add(flaws.into_iter().map(|flaw| flaw.at(Step::Portrait)));
            // The record's template must be the one that its portrait would rebuild.
            if let Ok(template) = setup.matcher.template(&capture.pictures, Some(&framed)) {
                capture.model = setup.matcher.stored(&template);
                capture
                    .findings
                    .retain(|finding| !matches!(finding.flaw, Flaw::Covered(_)));
                capture.add(
                    template
                        .covering()
                        .map(|covering| Flaw::Covered(covering).into()),
                );
            }
            (capture.portrait, capture.eye_distance) =
                (Arc::new(framed.image), framed.eye_distance);
            capture.assessment = assessment;
            capture
        })
        .await
    }
}
