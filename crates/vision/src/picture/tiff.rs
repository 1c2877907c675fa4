//! Palette and YCbCr TIFF, as scanners write them. The `image` crate reads neither.

use std::io::Cursor;

use image::error::{DecodingError, UnsupportedError, UnsupportedErrorKind};
use image::metadata::Orientation;
use image::{ColorType, ImageDecoder, ImageError, ImageFormat, ImageResult};
use tiff::TiffError;
use tiff::decoder::{DecodingResult, Limits};
use tiff::tags::Tag;

pub(super) struct Decoder {
    inner: tiff::decoder::Decoder<Cursor<Vec<u8>>>,
    size: (u32, u32),
    samples: Samples,
}

enum Samples {
    /// The map has all the reds, then the greens, then the blues.
    Palette {
        bits: usize,
        map: Vec<u16>,
    },
    YCbCr,
}

impl Decoder {
    pub fn new(bytes: &[u8]) -> ImageResult<Self> {
        let mut bytes = bytes.to_vec();
        let has_palette = relabel_palette_as_gray(&mut bytes).is_some();
        let inner = tiff::decoder::Decoder::new(Cursor::new(bytes)).map_err(failed)?;
        // The caller limits the size.
        let mut limits = Limits::default();
        limits.decoding_buffer_size = usize::MAX;
        let mut inner = inner.with_limits(limits);
        let samples = match inner.colortype().map_err(failed)? {
            tiff::ColorType::Gray(bits @ (1 | 2 | 4 | 8)) if has_palette => Samples::Palette {
                bits: bits.into(),
                map: inner.get_tag_u16_vec(Tag::ColorMap).map_err(failed)?,
            },
            tiff::ColorType::YCbCr(8) => Samples::YCbCr,
            other => return Err(unsupported(format!("{other:?}"))),
        };
        Ok(Self {
            size: inner.dimensions().map_err(failed)?,
            inner,
            samples,
        })
    }
}

impl ImageDecoder for Decoder {
    fn dimensions(&self) -> (u32, u32) {
        self.size
    }

    fn color_type(&self) -> ColorType {
        ColorType::Rgb8
    }

    fn icc_profile(&mut self) -> ImageResult<Option<Vec<u8>>> {
        Ok(self.inner.get_tag_u8_vec(Tag::IccProfile).ok())
    }

    fn orientation(&mut self) -> ImageResult<Orientation> {
        let code = self.inner.get_tag_unsigned(Tag::Orientation).ok();
        Ok((code.and_then(Orientation::from_exif)).unwrap_or(Orientation::NoTransforms))
    }

    fn read_image(mut self, out: &mut [u8]) -> ImageResult<()> {
        let DecodingResult::U8(data) = self.inner.read_image().map_err(failed)? else {
            return Err(unsupported("signed samples".into()));
        };
        let (pixels, _) = out.as_chunks_mut::<3>();
        match self.samples {
            Samples::YCbCr if data.len() != 3 * pixels.len() => {
                return Err(unsupported("YCbCr in separate planes".into()));
            }
            Samples::YCbCr => {
                for (rgb, &ycbcr) in pixels.iter_mut().zip(data.as_chunks().0) {
                    *rgb = rgb_of(ycbcr);
                }
            }
            Samples::Palette { bits, map } if map.len() != 3 << bits => {
                return Err(damaged("the palette has the wrong length"));
            }
            Samples::Palette { bits, map } => {
                let width = self.size.0 as usize;
                let rows = data.chunks_exact((width * bits).div_ceil(8));
                for (pixels, row) in pixels.chunks_exact_mut(width).zip(rows) {
                    for (bit, rgb) in (0..).step_by(bits).zip(pixels) {
                        let index = usize::from((row[bit / 8] << (bit % 8)) >> (8 - bits));
                        *rgb = [0, 1, 2].map(|band| (map[(band << bits) + index] >> 8) as u8);
                    }
                }
            }
        }
        Ok(())
    }

    fn read_image_boxed(self: Box<Self>, out: &mut [u8]) -> ImageResult<()> {
        self.read_image(out)
    }
}

/// Full-range Rec. 601, which is TIFF's default.
fn rgb_of(ycbcr: [u8; 3]) -> [u8; 3] {
    let [y, cb, cr] = ycbcr.map(f32::from);
    let (cb, cr) = (cb - 128.0, cr - 128.0);
    [y + 1.402 * cr, y - 0.344 * cb - 0.714 * cr, y + 1.772 * cb].map(|band| (band + 0.5) as u8)
}

/// The `tiff` crate refuses a palette picture, but reads its indices if they are labeled gray.
/// `None` if the first picture has no palette.
fn relabel_palette_as_gray(bytes: &mut [u8]) -> Option<()> {
    const BLACK_IS_ZERO: u8 = 1;
    let offset = *bytes.get(4..)?.first_chunk()?;
    // PhotometricInterpretation, one SHORT, "palette"; and where that value's low byte is.
    let (entry, value, directory) = match bytes[0] {
        b'I' => (
            b"\x06\x01\x03\0\x01\0\0\0\x03\0",
            8,
            u32::from_le_bytes(offset),
        ),
        _ => (
            b"\x01\x06\0\x03\0\0\0\x01\0\x03",
            9,
            u32::from_be_bytes(offset),
        ),
    };
    let mut entries = bytes
        .get_mut(directory as usize + 2..)?
        .chunks_exact_mut(12);
    entries.find(|found| found.starts_with(entry))?[value] = BLACK_IS_ZERO;
    Some(())
}

fn failed(error: TiffError) -> ImageError {
    match error {
        TiffError::UnsupportedError(what) => unsupported(what.to_string()),
        other => damaged(other),
    }
}

fn damaged(cause: impl ToString) -> ImageError {
    ImageError::Decoding(DecodingError::new(
        ImageFormat::Tiff.into(),
        cause.to_string(),
    ))
}

fn unsupported(what: String) -> ImageError {
    let kind = UnsupportedErrorKind::GenericFeature(what);
    ImageError::Unsupported(UnsupportedError::from_format_and_kind(
        ImageFormat::Tiff.into(),
        kind,
    ))
}
