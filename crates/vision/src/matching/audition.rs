//! Trying a model on an office's own records: whether it tells people apart, and at what thresholds.

use image::imageops::flip_horizontal;
use image::{DynamicImage, RgbImage};
use rayon::prelude::*;

use super::matcher::shows_head;
use super::tuning::{self, Sample};
use super::{Calibration, LitPicture, Matcher, MemoryGallery, Probe, Search, Template};
use crate::face::{Face, window};
use crate::picture::{Plane, Point, Warp};
use crate::portrait::{self, Portrait};

/// The lead that the subspace needs to identify by itself.
const LEAD_TO_MATCH: f32 = 0.42;

/// What a record keeps of one capture. The first picture is lit from the front.
pub type Pictures = (Vec<LitPicture>, Option<Portrait>);

/// One person's part in it: a template, and another view of them.
pub struct Sitter {
    template: Template,
    probe: Probe,
}

/// How a model did.
pub struct Audition {
    pub calibration: Calibration,
    pub people: usize,
    /// Those whom the embedding alone picked out from the rest.
    pub recognized: usize,
}

impl Sitter {
    /// The view is from an `earlier` capture if there is one, and else the same picture, altered.
    pub fn new(matcher: &Matcher, newest: &Pictures, earlier: Option<&Pictures>) -> Option<Self> {
        let (lit, portrait) = earlier.unwrap_or(newest);
        let frontal = &lit.first()?.plane;
        let (mut pixels, mut face) = match portrait.as_ref().filter(|one| shows_head(one)) {
            Some(portrait) => (
                portrait.image.clone(),
                Face::at(portrait::pose_in(portrait)),
            ),
            None => (
                DynamicImage::from(frontal.to_gray()).into_rgb8(),
                Face::of_crop(frontal),
            ),
        };
        if earlier.is_none() {
            (pixels, face) = altered(&pixels, &face);
        }
        let light = Plane::from_image(&pixels.clone().into());
        Some(Self {
            template: matcher.template(&newest.0, newest.1.as_ref()).ok()?,
            // The usual probe would mirror the picture back.
            probe: matcher.probe_of_frame(&pixels, &light, &face).ok()?,
        })
    }
}

/// Mirrored, blurred, and lit from one side in other tones, so that likeness of pixels is not enough.
fn altered(pixels: &RgbImage, face: &Face) -> (RgbImage, Face) {
    let width = pixels.width() as f32;
    let mut other = image::imageops::fast_blur(&flip_horizontal(pixels), 1.5 * face.pose.scale());
    for (x, _, pixel) in other.enumerate_pixels_mut() {
        let light = 0.3 + 0.9 * x as f32 / width;
        pixel.0 = pixel
            .0
            .map(|value| (255.0 * light * (f32::from(value) / 255.0).powf(1.4)) as u8);
    }
    let mirror = |width: f32| Warp::shift(Point::new(width, 0.0)).after(&Warp::scaling(-1.0, 1.0));
    let in_window = mirror(window::WIDTH as f32);
    (
        other,
        Face::at(mirror(width).after(&face.pose).after(&in_window)),
    )
}

impl Audition {
    /// `None` if there are too few `sitters` to set thresholds by.
    pub fn of(matcher: &Matcher, sitters: Vec<Sitter>) -> Option<Self> {
        let (mut gallery, mut probes) = (MemoryGallery::new(matcher.clone()), Vec::new());
        for (person, sitter) in sitters.into_iter().enumerate() {
            gallery.insert(person, [sitter.template].into());
            probes.push(sitter.probe);
        }
        // The subspace would know any picture again, and cover for a model that knows nothing.
        let mut embedding_alone = gallery.subset(0..probes.len());
        embedding_alone.matcher = matcher.without_subspace();
        let compare = |(person, probe): (usize, &Probe)| {
            let search = |claimed, without| Search { claimed, without };
            let stranger = gallery.compare(probe, search(None, Some(&person)));
            let further = gallery.compare_beyond(probe, search(None, Some(&person)));
            let own = embedding_alone.compare(probe, search(Some(&person), None));
            (own, stranger.joined(further))
        };
        let compared: Vec<_> = probes.par_iter().enumerate().map(compare).collect();
        let mut sample = Sample::new(probes.len().checked_sub(1)?);
        for (person, (own, stranger)) in compared.into_iter().enumerate() {
            sample.add_genuine(&person, own);
            sample.add_stranger(stranger);
        }
        let calibration = calibrate(matcher.calibration, sample)?;
        embedding_alone.matcher.calibration = calibration;
        let is_recognized = |(person, probe): &(usize, &Probe)| {
            let comparison = embedding_alone.compare(probe, Search::default());
            comparison.identification(tuning::FPIR).matched() == Some(person)
        };
        Some(Self {
            calibration,
            people: probes.len(),
            recognized: probes.iter().enumerate().filter(is_recognized).count(),
        })
    }
}

/// What a model's description `stated` came from more kinds of picture, and is only made stricter.
fn calibrate(stated: Calibration, sample: Sample) -> Option<Calibration> {
    if stated.is_tuned() {
        let alone = sample.without_cohort();
        let own = tuning::thresholds(&[sample], &[alone], &stated.fusion)?;
        return Some(Calibration {
            thresholds: own.at_least(stated.thresholds),
            ..stated
        });
    }
    let mut own = tuning::tune(&[sample])?;
    // The office may have had no poor views, in which the lead must still not pass too soon.
    let share = own.thresholds.one_in_a_thousand / (LEAD_TO_MATCH * own.fusion.lead_alone);
    own.fusion.lead_alone *= share.clamp(0.0, 1.0);
    own.fusion.poor_view_weight *= share.clamp(0.0, 1.0);
    Some(own)
}
