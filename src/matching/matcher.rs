//! The one place where a picture becomes a probe or a template.

use std::sync::Arc;

use image::RgbImage;

use super::{Probe, Template, Unusable};
use crate::face::{Face, Finder};
use crate::gallery::{LitPicture, Portrait};
use crate::picture::Plane;

/// Clones share the models.
#[derive(Clone)]
pub struct Matcher {
    finder: Arc<Finder>,
    pub false_match_rate: f32,
}

impl Matcher {
    pub fn new(finder: Finder, false_match_rate: f32) -> Self {
        Self {
            finder: Arc::new(finder),
            false_match_rate,
        }
    }

    pub fn finder(&self) -> &Finder {
        &self.finder
    }

    /// `pixels` is the picture as it came, and `light` its brightness, linear in light.
    pub fn probe(&self, _pixels: &RgbImage, light: &Plane, face: &Face) -> Result<Probe, Unusable> {
        Probe::new(light, face)
    }

    /// Takes exactly what a record stores, so that a rebuilt template equals the enrolled one.
    pub fn template(
        &self,
        pictures: &[LitPicture],
        _portrait: Option<&Portrait>,
    ) -> Result<Template, Unusable> {
        let planes: Vec<Plane> = pictures
            .iter()
            .map(|picture| picture.plane.clone())
            .collect();
        Template::build(&planes)
    }
}
