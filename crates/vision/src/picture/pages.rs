//! Files that hold several pictures, which may be of several people.

use std::borrow::Cow;
use std::io::Cursor;

use image::codecs::{gif::GifDecoder, webp::WebPDecoder};
use image::{AnimationDecoder, ImageDecoder, ImageFormat, Limits};
use tiff::tags::Tag;

use super::directory::{Directory, overwrite};
use super::format::Format;

/// Whether it has a second page or frame. A file too damaged to tell is left to its decoder.
pub(super) fn are_several(bytes: &[u8], format: Format) -> bool {
    let file = Cursor::new(bytes);
    match format {
        Format::Image(ImageFormat::Tiff) => tiff_pages(bytes).nth(1).is_some(),
        Format::Image(ImageFormat::Gif) => GifDecoder::new(file).is_ok_and(has_second_frame),
        Format::Image(ImageFormat::WebP) => {
            WebPDecoder::new(file).is_ok_and(|webp| webp.has_animation())
        }
        Format::Image(ImageFormat::Png) => png::Decoder::new(file).read_info().is_ok_and(|png| {
            (png.info().animation_control).is_some_and(|animation| animation.num_frames > 1)
        }),
        _ => false,
    }
}

fn has_second_frame(mut gif: GifDecoder<Cursor<&[u8]>>) -> bool {
    gif.set_limits(Limits::default()).is_ok() && gif.into_frames().take(2).flatten().count() == 2
}

/// Decoders read a TIFF's first directory, which may be a preview. This makes it the page.
pub(super) fn page_first(bytes: &[u8]) -> Cow<'_, [u8]> {
    let mut reordered = Cow::Borrowed(bytes);
    if let Some((first, page)) = Directory::all(bytes).zip(tiff_pages(bytes)).next()
        && first.start() != page.start()
    {
        overwrite(reordered.to_mut(), page.header_offset(), page.start());
    }
    reordered
}

/// Leaves out previews and masks.
fn tiff_pages(bytes: &[u8]) -> impl Iterator<Item = Directory<'_>> {
    const REDUCED_OR_MASK: usize = 0b101;
    const OLD_REDUCED: usize = 2;
    Directory::all(bytes).filter(|directory| {
        directory.integer(Tag::NewSubfileType).unwrap_or(0) & REDUCED_OR_MASK == 0
            && directory.integer(Tag::SubfileType) != Some(OLD_REDUCED)
    })
}
