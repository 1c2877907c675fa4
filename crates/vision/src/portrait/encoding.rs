//! A portrait's size, and its pixels as a JPEG or a PNG.

use std::io;
use std::ops::RangeInclusive;
use std::path::Path;
use std::str::FromStr;

use image::codecs::jpeg::{JpegEncoder, PixelDensity};
use image::{ImageResult, RgbImage, imageops};

use super::framing;
use crate::face::portrait_frame;
use crate::portrait::Portrait;

const PRINTED_HEIGHT_MM: f32 = 45.0;
const SIDES: RangeInclusive<u32> = 32..=6000;
/// Width over height. A narrower picture would lose the ears.
const ASPECTS: RangeInclusive<f32> = 0.66..=1.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Jpeg,
    Png,
    IsoRecord,
}

impl Format {
    /// By the ending of a file's name.
    pub fn of(file: &Path) -> Option<Self> {
        match &*file.extension()?.to_str()?.to_lowercase() {
            "jpg" | "jpeg" | "jfif" => Some(Self::Jpeg),
            "png" => Some(Self::Png),
            "iso" => Some(Self::IsoRecord),
            _ => None,
        }
    }
}

/// In pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Size {
    width: u32,
    height: u32,
}

impl Size {
    /// The 35:45 size of about this height, unless that is too small.
    pub(super) fn upright(rows: f32) -> Option<Self> {
        let (width, height) = ((rows * portrait_frame::ASPECT).round() as u32, rows as u32);
        SIDES.contains(&width).then_some(Self { width, height })
    }
}

impl FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let side = |side: &str| side.trim().parse().ok().filter(|side| SIDES.contains(side));
        let sides = text.split_once(['x', 'X', '×']);
        match sides.and_then(|(width, height)| side(width).zip(side(height))) {
            Some((width, height)) if ASPECTS.contains(&(width as f32 / height as f32)) => {
                Ok(Self { width, height })
            }
            Some(_) => Err(
                "the width must be from two thirds of the height to all of it, as in 413x531"
                    .into(),
            ),
            None => Err(format!(
                "give width and height in pixels, from {} to {}, as in 413x531",
                SIDES.start(),
                SIDES.end()
            )),
        }
    }
}

/// Scales to the new height, and trims or fills the sides. It never stretches the face.
pub fn resized(portrait: &Portrait, Size { width, height }: Size) -> Portrait {
    let scale = height as f32 / portrait.image.height() as f32;
    let columns = framing::scaled_width(&portrait.image, width, height);
    let scaled = imageops::resize(&portrait.image, columns, height, imageops::CatmullRom);
    let mut image = RgbImage::from_pixel(width, height, framing::fill_beside(&scaled));
    imageops::replace(
        &mut image,
        &scaled,
        (i64::from(width) - i64::from(columns)) / 2,
        0,
    );
    Portrait {
        image,
        eye_distance: portrait.eye_distance * scale,
    }
}

/// The resolution at which the picture prints 45 mm high.
pub fn dots_an_inch(image: &RgbImage) -> u16 {
    (image.height() as f32 * 25.4 / PRINTED_HEIGHT_MM).round() as u16
}

/// It carries the print resolution.
pub(super) fn jpeg(image: &RgbImage, quality: u8) -> ImageResult<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut jpeg = JpegEncoder::new_with_quality(&mut bytes, quality);
    jpeg.set_pixel_density(PixelDensity::dpi(dots_an_inch(image)));
    image.write_with_encoder(jpeg)?;
    Ok(bytes)
}

/// It carries the print resolution.
pub(super) fn png(image: &RgbImage) -> ImageResult<Vec<u8>> {
    let dots_a_meter = (f32::from(dots_an_inch(image)) / 0.0254).round() as u32;
    let mut bytes = Vec::new();
    let mut png = png::Encoder::new(&mut bytes, image.width(), image.height());
    png.set_color(png::ColorType::Rgb);
    png.set_pixel_dims(Some(png::PixelDimensions {
        xppu: dots_a_meter,
        yppu: dots_a_meter,
        unit: png::Unit::Meter,
    }));
    (png.write_header()
        .and_then(|mut png| png.write_image_data(image)))
    .map_err(io::Error::from)?;
    Ok(bytes)
}
