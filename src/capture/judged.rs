//! A judged capture: what the operator reviews, and what becomes a record.

use std::sync::Arc;

use image::{DynamicImage, RgbImage};

use super::checks::{Finding, Flaw, Step};
use vision::liveness::{Attack, Examination, Liveness, Unchecked};
use vision::matching::LitPicture;
use vision::matching::Probe;
use vision::matching::StoredTemplate;
use vision::picture::Plane;
use vision::portrait::Assessment;

/// One frame's face, for the screen.
#[derive(Clone)]
pub struct Tile {
    pub step: Step,
    pub thumbnail: Arc<RgbImage>,
}

#[derive(Clone)]
pub struct Capture {
    pub kind: store::CaptureKind,
    pub tiles: Vec<Tile>,
    /// Those that refuse come first.
    pub findings: Vec<Finding>,
    /// A failure is among the findings too.
    pub liveness: Liveness,
    /// The slopes that the check of liveness saw, as a gray face window lit from the side.
    pub relief: Option<Arc<RgbImage>>,
    pub portrait: Arc<RgbImage>,
    /// In the portrait's pixels.
    pub eye_distance: f32,
    /// The portrait's checks. A failure that holds up the save is among the findings too.
    pub assessment: Assessment,
    /// The face as recognition would see it, to search for before saving.
    pub probe: Arc<Probe>,
    pub pictures: Vec<LitPicture>,
    pub model: StoredTemplate,
    pub calibration: Option<String>,
}

impl Capture {
    /// What keeps this from being saved without an override.
    pub fn refusal(&self) -> Option<Finding> {
        self.findings.iter().copied().find(|f| f.flaw.refuses())
    }

    /// How many pictures the template is built from.
    pub fn pictures(&self) -> usize {
        self.pictures.len()
    }

    pub fn flaw_at(&self, step: Step) -> Option<Flaw> {
        let finding = self.findings.iter().find(|f| f.step == Some(step));
        finding.map(|finding| finding.flaw)
    }

    pub(super) fn set_liveness(&mut self, examination: Examination) {
        let picture = |relief: Plane| DynamicImage::from(relief.to_gray()).into_rgb8().into();
        self.relief = examination.relief.map(picture);
        self.findings.retain(|one| one.flaw.attack().is_none());
        let has = |flaw| self.findings.iter().any(|one| one.flaw == flaw);
        let flaw;
        (self.liveness, flaw) = match examination.liveness {
            // These hide a face's shape, and refuse by themselves.
            Liveness::Failed(Attack::Print | Attack::Replay)
                if has(Flaw::Blurred) || has(Flaw::Restless) =>
            {
                (Liveness::NotChecked(Unchecked::Spoiled), None)
            }
            failed @ Liveness::Failed(attack) => (failed, Some(Flaw::Attack(attack))),
            // Keeping the lights off a print must be no way around the check.
            dark @ Liveness::NotChecked(Unchecked::DarkLights)
                if self.refusal().is_none() && !has(Flaw::Shadowed) =>
            {
                (dark, Some(Flaw::LightsOut))
            }
            other => (other, None),
        };
        self.findings.splice(..0, flaw.map(Finding::from));
    }

    pub(super) fn add(&mut self, findings: impl IntoIterator<Item = Finding>) {
        self.findings.extend(findings);
        self.findings.sort_by_key(|finding| !finding.flaw.refuses());
    }
}
