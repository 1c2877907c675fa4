//! Telling a picture's format from its first bytes.

use image::ImageFormat;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Format {
    Image(ImageFormat),
    Jpeg2000,
    /// Known, so that a refusal can name it.
    Unread(&'static str),
}

impl Format {
    pub fn of(bytes: &[u8]) -> Option<Self> {
        let has = |at: usize, mark: &[u8]| bytes.get(at..).is_some_and(|b| b.starts_with(mark));
        let brand = |brands: &[&[u8]]| has(4, b"ftyp") && brands.iter().any(|name| has(8, name));
        if has(0, b"\0\0\0\x0cjP  ") || has(0, b"\xff\x4f\xff\x51") {
            Some(Self::Jpeg2000)
        } else if has(0, b"II+\0") || has(0, b"MM\0+") {
            // BigTIFF.
            Some(Self::Image(ImageFormat::Tiff))
        } else if brand(&[b"avi"]) {
            Some(Self::Unread("AVIF"))
        } else if brand(&[b"hei", b"hev", b"mif1", b"msf1"]) {
            Some(Self::Unread("HEIC"))
        } else {
            image::guess_format(bytes).ok().map(Self::Image)
        }
    }
}
