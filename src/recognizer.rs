//! The library's face: the booth's matcher over pictures in memory, with no devices and no files.

use std::collections::{HashMap, HashSet};

use image::{DynamicImage, RgbImage};

use crate::face::{Face, Finder, aligned_crops, guide};
use crate::matching::{Index, Probe, Template};
use crate::picture::Plane;
use crate::rig::{Direction, RecognitionSettings};
use crate::sim::heads::Head;

/// Enrolls people and recognizes them. A face must be roughly centered, with the eyes about a fifth
/// of the picture's height apart, as in a passport photo.
pub struct Recognizer {
    index: Index<String>,
    templates: HashMap<String, Template>,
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
        Self {
            index: Index::new(),
            templates: HashMap::new(),
        }
    }

    /// Enrolls someone, in place of anyone with that id, from one picture or from several of one
    /// sitting under different lights. The first should be lit from the front.
    pub fn enroll(&mut self, id: &str, pictures: &[DynamicImage]) -> Result<(), UnusablePicture> {
        let pictures: Vec<Plane> = pictures.iter().map(Plane::from_image).collect();
        let sizes: HashSet<_> = pictures
            .iter()
            .map(|picture| (picture.width(), picture.height()))
            .collect();
        if sizes.len() != 1 {
            return Err(unusable("give at least one picture, and all of one size"));
        }
        let crops = aligned_crops(&pictures, &find(&pictures[0])?);
        let template = Template::build(&crops).map_err(unusable)?;
        self.index.insert(id.to_owned(), template.code().clone());
        self.templates.insert(id.to_owned(), template);
        Ok(())
    }

    /// The id of whoever the picture shows, or `None` for a stranger or when it is unclear.
    pub fn identify(&self, picture: &DynamicImage) -> Result<Option<String>, UnusablePicture> {
        let picture = Plane::from_image(picture);
        let probe = Probe::new(&picture, &find(&picture)?).map_err(unusable)?;
        let rate = RecognitionSettings::default().false_match_rate;
        Ok(self
            .index
            .recognize(&probe, |id| &self.templates[id], rate)
            .matched()
            .cloned())
    }
}

impl Default for Recognizer {
    fn default() -> Self {
        Self::new()
    }
}

fn find(picture: &Plane) -> Result<Face, UnusablePicture> {
    Finder::guided().find(picture).map_err(unusable)
}

/// A 640x480 picture of the generated person with this `seed`, under one lamp: `polar` degrees from
/// the camera's axis, and `around` degrees counter-clockwise from straight up. For examples and
/// tests; later versions may draw people differently.
pub fn generated_picture(seed: u64, polar: f32, around: f32) -> DynamicImage {
    const SIZE: (usize, usize) = (640, 480);
    const GAIN: f32 = 1.5;
    let bust = Head::generate(seed).bust(1.0);
    let to_bust = bust.seen_at(&guide(SIZE.0, SIZE.1));
    let bands = bust
        .lit(Direction::from_polar(polar, around))
        .map(|band| band.warped(&to_bust, SIZE.0, SIZE.1));
    let pixel = |x: u32, y: u32| {
        bands
            .each_ref()
            .map(|band| (255.0 * (GAIN * band.at(x as usize, y as usize)).sqrt()) as u8)
            .into()
    };
    RgbImage::from_fn(SIZE.0 as u32, SIZE.1 as u32, pixel).into()
}
