//! Reading picture files as people have them.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};

use image::error::{LimitError, LimitErrorKind};
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, ImageResult};

use super::format::Format;
use super::{color, jpeg, tiff};

/// Above the 200 megapixels of the largest phone cameras.
const MAX_MEGAPIXELS: u64 = 256;
const MAX_MEGABYTES: u64 = 512;
/// Longer side over shorter. A panorama is about 8.
const MAX_ASPECT: u32 = 50;

#[derive(Debug, thiserror::Error)]
pub enum PictureError {
    #[error("cannot read {path:?}: {cause}; check the name and its permissions")]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("{path:?} is not a picture; save it as JPEG or PNG")]
    NotAPicture { path: PathBuf },
    #[error("{path:?} is in a format that cannot be read ({format}); save it as JPEG or PNG")]
    UnreadFormat { path: PathBuf, format: String },
    #[error("{path:?} is damaged or cut short ({cause}); copy or export it again")]
    Damaged { path: PathBuf, cause: String },
    #[error(
        "{path:?} is past the limit of {MAX_MEGAPIXELS} megapixels or {MAX_MEGABYTES} MB; scale it down"
    )]
    TooLarge { path: PathBuf },
    #[error(
        "{path:?} is a strip, past the limit of {MAX_ASPECT} times as long as it is wide; crop it"
    )]
    TooNarrow { path: PathBuf },
}

/// Reads a picture, known by its content: turned as its EXIF says, in sRGB, and on white where it
/// is transparent.
pub fn open(path: &Path) -> Result<DynamicImage, PictureError> {
    let bytes = read_limited(path)?;
    let path = path.to_owned();
    let signed = Format::of(&bytes);
    let decoded = match signed {
        Some(Format::Unread(format)) => {
            let format = format.into();
            return Err(PictureError::UnreadFormat { path, format });
        }
        Some(Format::Jpeg2000) => decode_jpeg_2000(&bytes),
        Some(Format::Image(format)) => decode(&bytes, format),
        // TGA alone has no signature, so it is what remains to try.
        None => decode(&bytes, ImageFormat::Tga),
    };
    decoded.map_err(|error| match error {
        _ if signed.is_none() => PictureError::NotAPicture { path },
        ImageError::Limits(limit) => match limit.kind() {
            LimitErrorKind::DimensionError => PictureError::TooNarrow { path },
            _ => PictureError::TooLarge { path },
        },
        ImageError::Unsupported(format) => {
            let format = format.to_string();
            PictureError::UnreadFormat { path, format }
        }
        cause => {
            let cause = cause.to_string();
            PictureError::Damaged { path, cause }
        }
    })
}

fn read_limited(path: &Path) -> Result<Vec<u8>, PictureError> {
    let unreadable = |cause| PictureError::Unreadable {
        path: path.to_owned(),
        cause,
    };
    let limit = MAX_MEGABYTES << 20;
    let file = File::open(path).map_err(unreadable)?;
    let mut bytes = Vec::new();
    // A pipe has no length to ask for, so the read is capped as well.
    if file.metadata().map_err(unreadable)?.len() >= limit
        || file
            .take(limit)
            .read_to_end(&mut bytes)
            .map_err(unreadable)? as u64
            == limit
    {
        return Err(PictureError::TooLarge {
            path: path.to_owned(),
        });
    }
    Ok(bytes)
}

fn decode(bytes: &[u8], format: ImageFormat) -> ImageResult<DynamicImage> {
    let decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder();
    match (format, decoder) {
        (ImageFormat::Tiff, Err(ImageError::Unsupported(_))) => {
            read(tiff::Decoder::new(bytes)?, DynamicImage::from_decoder)
        }
        (ImageFormat::Jpeg, decoder) => read(decoder?, |header| jpeg::decode(bytes, &header)),
        (_, decoder) => read(decoder?, DynamicImage::from_decoder),
    }
}

fn decode_jpeg_2000(bytes: &[u8]) -> ImageResult<DynamicImage> {
    // A lenient decoder gives a blurred picture for a file that is cut short.
    let strict = hayro_jpeg2000::DecodeSettings {
        strict: true,
        ..Default::default()
    };
    let decoder = hayro_jpeg2000::Image::new(bytes, &strict)?;
    read(decoder, DynamicImage::from_decoder)
}

/// Checks the header before any pixel is decoded, and applies what it says afterward.
fn read<D: ImageDecoder>(
    mut decoder: D,
    pixels: impl FnOnce(D) -> ImageResult<DynamicImage>,
) -> ImageResult<DynamicImage> {
    let (width, height) = decoder.dimensions();
    let past = |limit| Err(ImageError::Limits(LimitError::from_kind(limit)));
    if u64::from(width) * u64::from(height) > MAX_MEGAPIXELS * 1_000_000 {
        return past(LimitErrorKind::InsufficientMemory);
    }
    if width.min(height) < width.max(height).div_ceil(MAX_ASPECT).max(1) {
        return past(LimitErrorKind::DimensionError);
    }
    let orientation = decoder.orientation()?;
    let profile = decoder.icc_profile().ok().flatten();
    let mut image = pixels(decoder)?;
    image.apply_orientation(orientation);
    if let Some(profile) = profile {
        image = color::to_srgb(image, &profile);
    }
    Ok(color::on_white(image))
}
