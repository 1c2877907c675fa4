//! The shape of a file's pixels. A scan at 300 by 200 dpi has pixels half again as high as wide.

use std::io::Cursor;

use image::ImageFormat;
use tiff::tags::Tag;

use super::directory::Directory;
use super::format::Format;

/// Densities this near each other differ by rounding.
const LEAST_RATIO: f64 = 1.005;
/// No scanner goes further, so such a field holds something else, as in 72 by 1.
const MOST_RATIO: f64 = 8.0;

/// The size at which a picture's pixels are square. The coarser axis grows, so no detail is lost.
pub(super) fn square_size(
    (width, height): (u32, u32),
    bytes: &[u8],
    format: Format,
    exif: Option<&[u8]>,
) -> (u32, u32) {
    let of_exif = || of_tiff(exif.map(|exif| exif.strip_prefix(b"Exif\0\0").unwrap_or(exif))?);
    let is_stated = |densities: &(f64, f64)| densities.0 > 0.0 && densities.1 > 0.0;
    let densities = stated(bytes, format).filter(is_stated).or_else(of_exif);
    let (across, down) = densities.unwrap_or((1.0, 1.0));
    let grown = |side: u32, by: f64| match (LEAST_RATIO..=MOST_RATIO).contains(&by) {
        true => (f64::from(side) * by).round() as u32,
        false => side,
    };
    (grown(width, down / across), grown(height, across / down))
}

/// Pixels across and down, in any one length.
fn stated(bytes: &[u8], format: Format) -> Option<(f64, f64)> {
    let short = |at| field(bytes, at).map(u16::from_le_bytes).map(f64::from);
    let long = |at| field(bytes, at).map(u32::from_le_bytes);
    match format {
        Format::Image(ImageFormat::Tiff) => of_tiff(bytes),
        Format::Image(ImageFormat::Jpeg) => of_jfif(bytes),
        Format::Jpeg2000 => of_jpeg_2000(bytes),
        Format::Image(ImageFormat::Png) => {
            let reader = png::Decoder::new(Cursor::new(bytes)).read_info().ok()?;
            let density = reader.info().pixel_dims?;
            Some((density.xppu.into(), density.yppu.into()))
        }
        // The oldest header, of 12 bytes, has no densities.
        Format::Image(ImageFormat::Bmp) if long(14)? >= 40 => {
            Some((long(38)?.into(), long(42)?.into()))
        }
        // A pixel's width in 64ths of its height, less 15.
        Format::Image(ImageFormat::Gif) => {
            let width = bytes.get(12).filter(|&&width| width != 0)?;
            Some((64.0, f64::from(*width) + 15.0))
        }
        // The footer points to an extension area, which has a pixel's width and height.
        Format::Image(ImageFormat::Tga) if bytes.ends_with(b"TRUEVISION-XFILE.\0") => {
            let area = long(bytes.len().checked_sub(26)?).filter(|&area| area != 0)? as usize;
            Some((short(area + 476)?, short(area + 474)?))
        }
        _ => None,
    }
}

fn field<const N: usize>(bytes: &[u8], at: usize) -> Option<[u8; N]> {
    bytes.get(at..)?.first_chunk().copied()
}

fn big_endian(bytes: &[u8], at: usize) -> Option<u16> {
    field(bytes, at).map(u16::from_be_bytes)
}

fn of_tiff(bytes: &[u8]) -> Option<(f64, f64)> {
    let first = Directory::all(bytes).next()?;
    first
        .rational(Tag::XResolution)
        .zip(first.rational(Tag::YResolution))
}

fn of_jfif(bytes: &[u8]) -> Option<(f64, f64)> {
    let mut at = 2;
    // Some programs put another application's segment before it.
    while let [0xFF, 0xE0..=0xEF | 0xFE] = field(bytes, at)? {
        if field(bytes, at + 4) == Some(*b"JFIF\0") {
            let (across, down) = (big_endian(bytes, at + 12)?, big_endian(bytes, at + 14)?);
            // Encoders that know no density write 1 by 1.
            return ((across, down) != (1, 1)).then_some((across.into(), down.into()));
        }
        at += 2 + usize::from(big_endian(bytes, at + 2)?);
    }
    None
}

fn of_jpeg_2000(bytes: &[u8]) -> Option<(f64, f64)> {
    let boxes = jp2_box(jp2_box(bytes, b"jp2h")?, b"res ")?;
    let fields = jp2_box(boxes, b"resd").or_else(|| jp2_box(boxes, b"resc"))?;
    // Two fractions and then their powers of ten, the vertical one first.
    let density = |axis: usize| {
        let (over, under) = (
            big_endian(fields, 4 * axis)?,
            big_endian(fields, 4 * axis + 2)?,
        );
        let power = i8::from_be_bytes(field(fields, 8 + axis)?);
        Some(f64::from(over) / f64::from(under) * 10f64.powi(power.into()))
    };
    density(1).zip(density(0))
}

/// The content of the first of these boxes that has this name.
fn jp2_box<'a>(mut boxes: &'a [u8], name: &[u8; 4]) -> Option<&'a [u8]> {
    loop {
        let length = u32::from_be_bytes(field(boxes, 0)?) as usize;
        let content = boxes.get(8..length)?;
        if boxes[4..8] == *name {
            return Some(content);
        }
        boxes = &boxes[length..];
    }
}
