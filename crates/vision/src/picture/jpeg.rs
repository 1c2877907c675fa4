//! Decoding a JPEG strictly. The `image` crate paints over damage with gray, and says nothing.

use std::error::Error;

use image::error::DecodingError;
use image::{DynamicImage, ImageBuffer, ImageDecoder, ImageError, ImageFormat, ImageResult};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::color;

pub(super) fn decode(bytes: &[u8], header: &impl ImageDecoder) -> ImageResult<DynamicImage> {
    let (width, height) = header.dimensions();
    let has_color = header.color_type().has_color();
    let options = DecoderOptions::default()
        .set_max_width(usize::MAX)
        .set_max_height(usize::MAX)
        .jpeg_set_out_colorspace(match has_color {
            true => ColorSpace::RGB,
            false => ColorSpace::Luma,
        });
    // Cameras write stray bytes between the headers, which harms no pixel.
    let lenient = options.set_strict_mode(false);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), lenient);
    decoder.decode_headers().map_err(damaged)?;
    let strict = options.set_strict_mode(true);
    let is_cmyk = matches!(
        decoder.input_colorspace(),
        Some(ColorSpace::CMYK | ColorSpace::YCCK)
    );
    decoder.set_options(match is_cmyk {
        true => strict.jpeg_set_out_colorspace(ColorSpace::CMYK),
        false => strict,
    });
    let mut pixels = decoder.decode().map_err(damaged)?;
    if is_cmyk {
        // A JPEG has 255 for no ink.
        let inks: Vec<u8> = pixels.iter().map(|code| !code).collect();
        pixels.truncate(inks.len() / 4 * 3);
        color::cmyk_to_srgb(&inks, decoder.icc_profile().as_deref(), &mut pixels);
    }
    let image = match has_color {
        true => ImageBuffer::from_raw(width, height, pixels).map(DynamicImage::ImageRgb8),
        false => ImageBuffer::from_raw(width, height, pixels).map(DynamicImage::ImageLuma8),
    };
    image.ok_or_else(|| damaged("too few pixels"))
}

fn damaged(cause: impl Into<Box<dyn Error + Send + Sync>>) -> ImageError {
    ImageError::Decoding(DecodingError::new(ImageFormat::Jpeg.into(), cause))
}
