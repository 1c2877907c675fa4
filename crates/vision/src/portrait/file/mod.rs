//! A portrait as the file that a card system gets, and the checks of that file.

use image::{ImageError, ImageFormat, RgbImage};

use super::checks::{self, Assessment, Check};
use super::encoding::{self, Format, Size};
use super::{Portrait, framing};
use crate::face::Finder;
use crate::portrait::record::{Description, RecordError, Standard};

/// An adult's head from ear to ear, in eye distances, and the share of a Full Frontal picture's
/// width that it must fill.
const HEAD_WIDTH: f32 = 2.2;
const HEAD_WIDTHS: std::ops::RangeInclusive<f32> = 0.5..=0.75;
/// JPEG qualities. Under the second, a picture is better made smaller, and under the third its
/// blocks show in the face.
const BEST: u8 = 95;
const GOOD: u8 = 60;
const COARSE: u8 = 30;
/// The qualities to which a picture falls before it gives up the eye distance that a license
/// needs, and before a size that was asked for is refused.
const POOR: u8 = 15;
const WORST: u8 = 1;
const SHRINK: f32 = 0.9;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FileOptions {
    pub format: Format,
    /// For a record.
    pub standard: Standard,
    /// `None` is as stored, or smaller if `max_bytes` needs that.
    pub size: Option<Size>,
    pub max_bytes: Option<usize>,
}

#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error(
        "the portrait does not fit in {most} bytes, and takes at least {least}; allow more, or \
         ask for a JPEG with no size"
    )]
    DoesNotFit { most: usize, least: usize },
    #[error("cannot encode the portrait: {0}")]
    Picture(#[from] ImageError),
    #[error("cannot encode the portrait: {0}")]
    Record(#[from] RecordError),
}

pub struct PortraitFile {
    pub bytes: Vec<u8>,
    pub width: u32,
    pub height: u32,
    /// At which it prints 45 mm high.
    pub dpi: u16,
    /// In the file's pixels.
    pub eye_distance: u32,
    /// Of the picture as its reader decodes it.
    pub assessment: Assessment,
    /// Whether it has the geometry of ISO/IEC 19794-5's Full Frontal type.
    pub is_full_frontal: bool,
    /// What the face lacks in detail, and the remedy.
    pub warning: Option<String>,
}

/// A portrait at its last size, encoded but not yet in a record.
struct Encoded {
    portrait: Portrait,
    bytes: Vec<u8>,
    quality: u8,
}

impl FileOptions {
    /// As stored, and of any length.
    pub fn new(format: Format) -> Self {
        Self {
            format,
            standard: Standard::default(),
            size: None,
            max_bytes: None,
        }
    }

    pub fn encode(&self, stored: &Portrait, finder: &Finder) -> Result<PortraitFile, FileError> {
        let Encoded {
            mut portrait,
            bytes,
            quality,
        } = self.fit(stored)?;
        if self.format != Format::Png {
            portrait.image = image::load_from_memory_with_format(&bytes, ImageFormat::Jpeg)?.into();
        }
        let (width, height) = portrait.image.dimensions();
        let real = framing::real_columns_resized(&stored.image, width, height);
        let (assessment, eyes) = checks::assess_copy(stored, &portrait, &real, finder);
        let head_width = HEAD_WIDTH * portrait.eye_distance;
        let is_full_frontal = HEAD_WIDTHS.contains(&(head_width / width as f32))
            && !assessment.failed().any(|one| one.check.is_geometry());
        let about = Description {
            width: width as u16,
            height: height as u16,
            eyes: eyes.map(|eye| [eye.x as u16, eye.y as u16]),
            head_width: head_width as u16,
            is_full_frontal,
        };
        Ok(PortraitFile {
            bytes: self.wrap(bytes, &about)?,
            width,
            height,
            dpi: encoding::dots_an_inch(&portrait.image),
            eye_distance: portrait.eye_distance.round() as u32,
            assessment,
            is_full_frontal,
            warning: self.warning(stored, &portrait, quality),
        })
    }

    fn wrap(&self, picture: Vec<u8>, about: &Description) -> Result<Vec<u8>, RecordError> {
        match self.format {
            Format::IsoRecord => self.standard.record(&picture, about),
            Format::Jpeg | Format::Png => Ok(picture),
        }
    }

    /// The largest size that fits at its least quality, at the best quality that fits.
    fn fit(&self, stored: &Portrait) -> Result<Encoded, FileError> {
        let (most, mut least) = (self.max_bytes.unwrap_or(usize::MAX), 0);
        for (size, worst) in self.sizes(stored) {
            let portrait = size.map_or_else(|| stored.clone(), |to| encoding::resized(stored, to));
            let at = |quality| self.compress(&portrait.image, quality);
            let (mut quality, (mut bytes, mut length)) = (BEST, at(BEST)?);
            if length > most && self.format != Format::Png {
                (quality, (bytes, length)) = (worst, at(worst)?);
                let mut too_good = BEST;
                while length <= most && too_good - quality > 1 {
                    let middle = quality.midpoint(too_good);
                    match at(middle)? {
                        (_, longer) if longer > most => too_good = middle,
                        fitting => (quality, (bytes, length)) = (middle, fitting),
                    }
                }
            }
            if length <= most {
                return Ok(Encoded {
                    portrait,
                    bytes,
                    quality,
                });
            }
            least = length;
        }
        Err(FileError::DoesNotFit { most, least })
    }

    /// The sizes to try, each with the least quality at which it is better than the next.
    fn sizes(&self, stored: &Portrait) -> Vec<(Option<Size>, u8)> {
        if self.size.is_some() {
            return vec![(self.size, WORST)];
        }
        let rows = stored.image.height() as f32;
        let licensed = (rows * least_eye_distance() / stored.eye_distance).ceil();
        let smaller = |from: f32| {
            std::iter::successors(Some(from * SHRINK), |rows| Some(rows * SHRINK))
                .map_while(|rows| Some((rows, Size::upright(rows)?)))
        };
        if licensed > rows {
            let rest = smaller(rows).map(|(_, size)| (Some(size), COARSE));
            return [(None, COARSE)].into_iter().chain(rest).collect();
        }
        let above = smaller(rows).take_while(|&(rows, _)| rows > licensed);
        let mut sizes = vec![(None, GOOD)];
        sizes.extend(above.map(|(_, size)| (Some(size), GOOD)));
        sizes.push((Size::upright(licensed), POOR));
        sizes.extend(smaller(licensed).map(|(_, size)| (Some(size), COARSE)));
        sizes
    }

    /// The picture's bytes, and the most that its file can take.
    fn compress(&self, image: &RgbImage, quality: u8) -> Result<(Vec<u8>, usize), FileError> {
        let bytes = match self.format {
            Format::Png => encoding::png(image)?,
            Format::Jpeg | Format::IsoRecord => encoding::jpeg(image, quality)?,
        };
        let (width, height) = (image.width() as u16, image.height() as u16);
        let longest = Description {
            width,
            height,
            eyes: [[width, height]; 2],
            head_width: width,
            is_full_frontal: true,
        };
        let length = self.wrap(bytes.clone(), &longest)?.len();
        Ok((bytes, length))
    }

    /// Enlarging adds no detail, so the stored pixels count as well as the file's.
    fn warning(&self, stored: &Portrait, written: &Portrait, quality: u8) -> Option<String> {
        let least = least_eye_distance();
        let (eyes, remedy) = match stored.eye_distance.round() {
            eyes if eyes < least => (eyes, "enroll again with more pixels on the face"),
            _ if self.size.is_some() => (written.eye_distance.round(), "export it larger"),
            _ => (written.eye_distance.round(), "allow more bytes"),
        };
        let few_pixels = (eyes < least).then(|| {
            format!(
                "the eyes are {eyes} px apart, under the {least} that a license needs; {remedy}"
            )
        });
        let was_shrunk = self.size.is_none() && written.eye_distance < stored.eye_distance;
        let is_coarse = quality < COARSE || was_shrunk && stored.eye_distance.round() < least;
        let coarse = is_coarse.then(|| "the face lost detail to fit; allow more bytes".to_owned());
        let warnings = few_pixels.into_iter().chain(coarse);
        warnings.reduce(|first, second| format!("{first}. Also, {second}"))
    }
}

fn least_eye_distance() -> f32 {
    *Check::EyeDistance.limits().start()
}

#[cfg(test)]
mod tests;
