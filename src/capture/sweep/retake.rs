//! Taking one frame again after the review, when someone else may have sat down.

use image::RgbImage;

use super::{Halt, Plan, Report, Sweep};
use crate::acquisition::Acquisition;
use crate::capture::frame_set::Source;
use crate::capture::{Capture, Flaw, Setup, Step};
use crate::runtime::off_runtime;
use vision::face::Face;
use vision::matching::{MemoryGallery, Search};

/// Someone who waits through a review does not hold as still as during a sweep.
const LEEWAY_AFTER_REVIEW: f32 = 4.0;
/// The subspace's lead that shows the same sitter. Against one enrollment, under 0.1% of Yale B's
/// strangers reach it.
const LEAST_LEAD: f32 = 0.28;

impl Sweep {
    /// Takes one frame again at the operator's word, and judges anew. A frame that does not show
    /// the same sitter is dropped, so not even an override saves it. As for [`Self::capture`].
    pub async fn retake(
        &mut self,
        acquisition: &mut Acquisition,
        step: Step,
        report: Report<'_>,
    ) -> Result<Capture, Halt> {
        let other = Flaw::OtherFace.at(step);
        self.early.retain(|finding| *finding != other);
        let next = self.clone().with_new(acquisition, step, report).await;
        acquisition.darken();
        let (before, next) = (self.clone(), next?);
        let checked = off_runtime(move || {
            let frames = &next.frames;
            let take = frames
                .takes
                .iter()
                .find(|take| take.step == step)
                .unwrap_or(&frames.takes[0]);
            let is_same = match next.portrait.as_ref().filter(|_| step == Step::Portrait) {
                Some(shot) => before.shows_sitter(&shot.pixels, &frames.face),
                None => before.shows_sitter(&take.pixels, &frames.face),
            };
            is_same.then_some(next)
        });
        match checked.await {
            Some(next) => *self = next,
            None => self.early.push(other),
        }
        Ok(self.with_portrait(self.judge().await?).await)
    }

    async fn with_new(
        mut self,
        acquisition: &mut Acquisition,
        step: Step,
        report: Report<'_>,
    ) -> Result<Self, Halt> {
        match step {
            // One picture is taken again whole, with its gentle check, and nothing flashes.
            _ if self.frames.source != Source::Sweep => {
                let plan = Plan {
                    insist: true,
                    face: None,
                    ..self.plan
                };
                return Self::shoot(acquisition, &self.setup, plan, report).await;
            }
            Step::Portrait => self.take_portrait(acquisition, report).await?,
            _ => {
                self.take(acquisition, step, 1, LEEWAY_AFTER_REVIEW, report)
                    .await?
            }
        }
        Ok(self)
    }

    /// Whether a frame shows the person of this sweep, at about `face`. Within one sitting the
    /// subspace is the stricter judge, and it needs no model.
    pub(super) fn shows_sitter(&self, pixels: &RgbImage, face: &Face) -> bool {
        let Setup { rig, matcher } = &*self.setup;
        let mut sitter = MemoryGallery::new(matcher.without_embedding());
        let template = sitter.matcher.template(&self.frames.pictures(), None);
        sitter.insert((), template.into_iter().collect());
        let light = rig.tone_curve().linearize(pixels);
        let passes = |face: &Face| {
            let probe = sitter.matcher.probe(pixels, &light, face);
            let found = probe.map(|probe| {
                sitter
                    .compare(&probe, Search::default())
                    .verification(&(), matcher.false_match_rate)
            });
            found.is_ok_and(|found| found.candidates.iter().any(|one| one.score >= LEAST_LEAD))
        };
        passes(face)
            || matcher
                .finder()
                .follow(&light, face)
                .is_ok_and(|moved| passes(&moved))
    }
}
