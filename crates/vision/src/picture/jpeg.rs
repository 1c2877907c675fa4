//! Decoding a JPEG strictly. The `image` crate paints over damage with gray, and says nothing.

use image::error::DecodingError;
use image::{DynamicImage, ImageBuffer, ImageDecoder, ImageError, ImageFormat, ImageResult};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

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
    decoder.set_options(options.set_strict_mode(true));
    let pixels = decoder.decode().map_err(damaged)?;
    let image = match has_color {
        true => ImageBuffer::from_raw(width, height, pixels).map(DynamicImage::ImageRgb8),
        false => ImageBuffer::from_raw(width, height, pixels).map(DynamicImage::ImageLuma8),
    };
    image.ok_or_else(|| damaged("too few pixels"))
}

fn damaged(cause: impl ToString) -> ImageError {
    let cause = cause.to_string().trim().to_owned();
    ImageError::Decoding(DecodingError::new(ImageFormat::Jpeg.into(), cause))
}
