//! The library's interface: the booth's matcher over pictures in memory, with no devices.

use std::collections::HashSet;

use image::{DynamicImage, GenericImageView};

use crate::capture::{self, Photo, Purpose};
use crate::models;
use crate::rig::RecognitionSettings;
use vision::face::Finder;
use vision::generated;
use vision::matching::{Matcher, MemoryGallery, Search};

/// Enrolls people and recognizes them.
///
/// Real faces need the two models. The first enrollment loads them from where the program keeps
/// them, and downloads them if they are missing, unless `HF_HUB_OFFLINE` is set. If that enrollment
/// is of a [`generated_picture`], the recognizer is for generated people alone, and needs no model.
#[derive(Default)]
pub struct Recognizer {
    gallery: Option<MemoryGallery<String>>,
}

/// A picture cannot be used. The message says why, and what to do.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct UnusablePicture(String);

fn unusable(why: impl ToString) -> UnusablePicture {
    UnusablePicture(why.to_string())
}

impl Recognizer {
    /// A recognizer that knows no one.
    pub fn new() -> Self {
        Self::default()
    }

    /// Enrolls someone, in place of anyone with that id, from one picture or from several of one
    /// sitting under different lights. The first should be lit from the front.
    pub fn enroll(&mut self, id: &str, pictures: &[DynamicImage]) -> Result<(), UnusablePicture> {
        if pictures
            .iter()
            .map(DynamicImage::dimensions)
            .collect::<HashSet<_>>()
            .len()
            != 1
        {
            return Err(unusable("give at least one picture, and all of one size"));
        }
        let is_generated = generated::is_picture(&pictures[0]);
        let matcher = match &self.gallery {
            Some(gallery) => gallery.matcher.clone(),
            None => matcher_for(is_generated)?,
        };
        if is_generated == matcher.has_embedding() {
            return Err(unusable(
                "real and generated people cannot share a recognizer; make one for each",
            ));
        }
        let (crops, portrait) =
            capture::crops_and_portrait(pictures, matcher.finder()).map_err(unusable)?;
        let template = matcher
            .template(&crops, portrait.as_ref())
            .map_err(unusable)?;
        if let Some(covering) = template.covering() {
            return Err(unusable(capture::Finding::from(capture::Flaw::Covered(
                covering,
            ))));
        }
        let gallery = self
            .gallery
            .get_or_insert_with(|| MemoryGallery::new(matcher));
        gallery.insert(id.to_owned(), [template].into());
        Ok(())
    }

    /// The id of whoever the picture shows, or `None` for a stranger or when it is unclear.
    pub fn identify(&self, picture: &DynamicImage) -> Result<Option<String>, UnusablePicture> {
        let Some(gallery) = &self.gallery else {
            return Ok(None);
        };
        let matcher = &gallery.matcher;
        let photo = Photo::of(picture.clone(), Purpose::Recognize, false, matcher.finder())
            .map_err(unusable)?;
        let probe = matcher
            .probe(&photo.pixels, &photo.light, &photo.face)
            .map_err(unusable)?;
        let comparison = gallery.compare(&probe, Search::default());
        Ok(comparison
            .identification(matcher.false_match_rate)
            .matched()
            .cloned())
    }
}

fn matcher_for(generated_people: bool) -> Result<Matcher, UnusablePicture> {
    let settings = RecognitionSettings::default();
    match generated_people {
        true => Ok(Matcher::subspace_only(
            Finder::guided(),
            settings.false_match_rate,
        )),
        false => models::matcher(&settings).map_err(unusable),
    }
}

/// A 640x480 picture of the generated person with this `seed`, under one lamp: `polar` degrees from
/// the camera's axis, and `around` degrees counter-clockwise from straight up. For examples and
/// tests; later versions may draw people differently.
pub fn generated_picture(seed: u64, polar: f32, around: f32) -> DynamicImage {
    generated::picture(seed, polar, around)
}
