//! Reading picture files as people have them.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};

use image::error::{LimitError, LimitErrorKind, UnsupportedError};
use image::imageops::FilterType;
use image::{
    DynamicImage, ExtendedColorType, GenericImageView, ImageDecoder, ImageError, ImageFormat,
    ImageReader, ImageResult,
};

use super::format::Format;
use super::{color, density, jpeg, pages, tiff};
use crate::portrait::record::{self, RecordError};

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
    UnreadFormat { path: PathBuf, format: &'static str },
    #[error("{path:?} is in a format that cannot be read ({cause}); save it as JPEG or PNG")]
    Unsupported {
        path: PathBuf,
        cause: Box<UnsupportedError>,
    },
    #[error(
        "{path:?} is a PDF; export the photo in it as JPEG or PNG (`pdfimages -all` does that)"
    )]
    Pdf { path: PathBuf },
    #[error(
        "{path:?} has several pages or frames; save the one with the photo as a file of its own"
    )]
    SeveralPages { path: PathBuf },
    #[error("{path:?} is damaged or cut short ({cause}); copy or export it again")]
    Damaged {
        path: PathBuf,
        cause: Box<ImageError>,
    },
    #[error("cannot read {path:?}: {cause}; copy or export it again")]
    Record { path: PathBuf, cause: RecordError },
    #[error(
        "{path:?} is past the limit of {MAX_MEGAPIXELS} megapixels or {MAX_MEGABYTES} MB; scale it down"
    )]
    TooLarge { path: PathBuf },
    #[error(
        "{path:?} is a strip, past the limit of {MAX_ASPECT} times as long as it is wide; crop it"
    )]
    TooNarrow { path: PathBuf },
}

/// Reads a picture, known by its content: turned as its EXIF says, with square pixels, in sRGB,
/// and on white where it is transparent. A standard face record gives the picture that it holds.
pub fn open(path: &Path) -> Result<DynamicImage, PictureError> {
    from_bytes(&read_limited(path)?, path, MAX_MEGAPIXELS)
}

/// The same for a file's content, of at most so many `megapixels`. Errors call it `path`.
pub fn from_bytes(
    bytes: &[u8],
    path: &Path,
    megapixels: u64,
) -> Result<DynamicImage, PictureError> {
    let path = path.to_owned();
    let bytes = match record::picture_in(bytes).unwrap_or(Ok(bytes)) {
        Ok(picture) => picture,
        Err(cause) => return Err(PictureError::Record { path, cause }),
    };
    let signed = Format::of(bytes);
    // TGA alone has no signature, so it is what remains to try.
    let decoded = match signed.unwrap_or(Format::Image(ImageFormat::Tga)) {
        _ if bytes.starts_with(b"%PDF-") => return Err(PictureError::Pdf { path }),
        format if pages::are_several(bytes, format) => {
            return Err(PictureError::SeveralPages { path });
        }
        Format::Unread(format) => return Err(PictureError::UnreadFormat { path, format }),
        Format::Jpeg2000 => decode_jpeg_2000(bytes, megapixels),
        Format::Image(ImageFormat::Tiff) => {
            decode(&pages::page_first(bytes), ImageFormat::Tiff, megapixels)
        }
        Format::Image(format) => decode(bytes, format, megapixels),
    };
    decoded.map_err(|error| match error {
        _ if signed.is_none() => PictureError::NotAPicture { path },
        ImageError::Limits(limit) => match limit.kind() {
            LimitErrorKind::DimensionError => PictureError::TooNarrow { path },
            _ => PictureError::TooLarge { path },
        },
        ImageError::Unsupported(cause) => PictureError::Unsupported {
            path,
            cause: cause.into(),
        },
        cause => PictureError::Damaged {
            path,
            cause: cause.into(),
        },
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

fn decode(bytes: &[u8], format: ImageFormat, megapixels: u64) -> ImageResult<DynamicImage> {
    let decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder();
    let needs_own_tiff = match &decoder {
        Ok(decoder) => matches!(
            decoder.original_color_type(),
            ExtendedColorType::Cmyk8 | ExtendedColorType::Cmyk16
        ),
        Err(error) => matches!(error, ImageError::Unsupported(_)),
    };
    let file = (bytes, Format::Image(format), megapixels);
    match format {
        ImageFormat::Tiff if needs_own_tiff => {
            read(file, tiff::Decoder::new(bytes)?, DynamicImage::from_decoder)
        }
        ImageFormat::Jpeg => read(file, decoder?, |header| jpeg::decode(bytes, &header)),
        _ => read(file, decoder?, DynamicImage::from_decoder),
    }
}

fn decode_jpeg_2000(bytes: &[u8], megapixels: u64) -> ImageResult<DynamicImage> {
    // A lenient decoder gives a blurred picture for a file that is cut short.
    let strict = hayro_jpeg2000::DecodeSettings {
        strict: true,
        ..Default::default()
    };
    let decoder = hayro_jpeg2000::Image::new(bytes, &strict)?;
    read(
        (bytes, Format::Jpeg2000, megapixels),
        decoder,
        DynamicImage::from_decoder,
    )
}

/// Checks the header before any pixel is decoded, and applies what it says afterward.
fn read<D: ImageDecoder>(
    (bytes, format, megapixels): (&[u8], Format, u64),
    mut decoder: D,
    pixels: impl FnOnce(D) -> ImageResult<DynamicImage>,
) -> ImageResult<DynamicImage> {
    let exif = decoder.exif_metadata().ok().flatten();
    let (width, height) =
        density::square_size(decoder.dimensions(), bytes, format, exif.as_deref());
    let past = |limit| Err(ImageError::Limits(LimitError::from_kind(limit)));
    if u64::from(width) * u64::from(height) > megapixels * 1_000_000 {
        return past(LimitErrorKind::InsufficientMemory);
    }
    if width.min(height) < width.max(height).div_ceil(MAX_ASPECT).max(1) {
        return past(LimitErrorKind::DimensionError);
    }
    let orientation = decoder.orientation()?;
    let profile = decoder.icc_profile().ok().flatten();
    let mut image = pixels(decoder)?;
    if let Some(profile) = profile {
        image = color::to_srgb(image, &profile);
    }
    image = color::on_white(image);
    if image.dimensions() != (width, height) {
        // A sharper filter overshoots, which would hide how many of 16 bits are in use.
        let filter = match image.color().bytes_per_pixel() / image.color().channel_count() {
            1 => FilterType::CatmullRom,
            _ => FilterType::Triangle,
        };
        image = image.resize_exact(width, height, filter);
    }
    image.apply_orientation(orientation);
    Ok(image)
}
