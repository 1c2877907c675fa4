//! Writing a person's portrait to a picture file.

use std::io::{self, Write};
use std::path::Path;

use image::codecs::jpeg::{JpegEncoder, PixelDensity};
use image::{ImageFormat, ImageResult, RgbImage};
use serde::Serialize;

use super::{Event, Gallery, GalleryError, PersonId, Result};
use crate::atomic_file::AtomicFile;

/// The least distance between the eyes, in pixels, for a license picture.
const LEAST_EYE_DISTANCE: f32 = 90.0;
const PRINTED_HEIGHT_INCHES: f32 = 45.0 / 25.4;
const JPEG_QUALITY: u8 = 95;

#[derive(Debug, Serialize)]
pub struct Exported {
    pub width: u32,
    pub height: u32,
    /// In pixels.
    pub eye_distance: u32,
    pub warning: Option<String>,
}

impl Gallery {
    /// Writes JPEG or PNG, as the name ends. The file appears only once the export is logged.
    pub fn export_portrait(&mut self, id: &PersonId, file: &Path) -> Result<Exported> {
        let Ok(format @ (ImageFormat::Jpeg | ImageFormat::Png)) = ImageFormat::from_path(file)
        else {
            return Err(GalleryError::NotAPortraitName { path: file.into() });
        };
        let portrait = (self.portrait(id)?).ok_or_else(|| GalleryError::NoPortrait(id.clone()))?;
        let mut partial = create_file(file)?;
        (encode(&portrait.image, format).map_err(io::Error::other))
            .and_then(|bytes| partial.file().write_all(&bytes))
            .map_err(GalleryError::file(file))?;
        self.log(id, Event::Exported("portrait"))?;
        partial.commit().map_err(GalleryError::file(file))?;

        let eyes = portrait.eye_distance.round();
        Ok(Exported {
            width: portrait.image.width(),
            height: portrait.image.height(),
            eye_distance: eyes as u32,
            warning: (eyes < LEAST_EYE_DISTANCE).then(|| {
                format!(
                    "the eyes are {eyes} px apart, under the {LEAST_EYE_DISTANCE} that a license \
                     needs; enroll again closer, or with a sharper camera"
                )
            }),
        })
    }
}

/// Starts a private file, naming the folder if it is that which is missing.
pub(super) fn create_file(file: &Path) -> Result<AtomicFile> {
    AtomicFile::create(file).map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => GalleryError::NoFolder {
            path: file.parent().unwrap_or(file).into(),
        },
        _ => GalleryError::file(file)(error),
    })
}

/// A JPEG also says how large to print it.
fn encode(image: &RgbImage, format: ImageFormat) -> ImageResult<Vec<u8>> {
    let mut bytes = Vec::new();
    if format == ImageFormat::Jpeg {
        let dots_an_inch = (image.height() as f32 / PRINTED_HEIGHT_INCHES).round();
        let mut jpeg = JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY);
        jpeg.set_pixel_density(PixelDensity::dpi(dots_an_inch as u16));
        image.write_with_encoder(jpeg)?;
    } else {
        image.write_to(&mut io::Cursor::new(&mut bytes), format)?;
    }
    Ok(bytes)
}
