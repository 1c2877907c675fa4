//! Palette, YCbCr and CMYK TIFF. The `image` crate reads only the last, and not by its profile.

use std::error::Error;
use std::io::Cursor;

use image::error::{DecodingError, UnsupportedError, UnsupportedErrorKind};
use image::metadata::Orientation;
use image::{ColorType, ImageDecoder, ImageError, ImageFormat, ImageResult};
use tiff::TiffError;
use tiff::decoder::{DecodingResult, Limits};
use tiff::tags::Tag;

use super::color;
use super::directory::{Directory, overwrite};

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
    Cmyk,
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
            tiff::ColorType::CMYK(8 | 16) => Samples::Cmyk,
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
        let profile = self.icc_profile()?;
        let data = match self.inner.read_image().map_err(failed)? {
            DecodingResult::U8(data) => data,
            DecodingResult::U16(data) => data.iter().map(|code| (code >> 8) as u8).collect(),
            _ => return Err(unsupported("signed samples".into())),
        };
        let (pixels, _) = out.as_chunks_mut::<3>();
        match self.samples {
            Samples::Cmyk if data.len() != 4 * pixels.len() => {
                return Err(unsupported("CMYK in separate planes".into()));
            }
            Samples::Cmyk => color::cmyk_to_srgb(&data, profile.as_deref(), out),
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
    const BLACK_IS_ZERO: usize = 1;
    const PALETTE: usize = 3;
    let (first, tag) = (
        Directory::all(bytes).next()?,
        Tag::PhotometricInterpretation,
    );
    let field = first
        .field(tag)
        .filter(|_| first.integer(tag) == Some(PALETTE))?;
    overwrite(bytes, field, BLACK_IS_ZERO);
    Some(())
}

fn failed(error: TiffError) -> ImageError {
    match error {
        TiffError::UnsupportedError(what) => unsupported(what.to_string()),
        other => damaged(other),
    }
}

fn damaged(cause: impl Into<Box<dyn Error + Send + Sync>>) -> ImageError {
    ImageError::Decoding(DecodingError::new(ImageFormat::Tiff.into(), cause))
}

fn unsupported(what: String) -> ImageError {
    let kind = UnsupportedErrorKind::GenericFeature(what);
    ImageError::Unsupported(UnsupportedError::from_format_and_kind(
        ImageFormat::Tiff.into(),
        kind,
    ))
}
