//! Bringing a file's pixels to opaque, full-range sRGB.

use std::sync::Arc;

use image::{DynamicImage, GenericImageView, RgbImage};
use moxcms::{ColorProfile, DataColorSpace, Layout, Transform8BitExecutor, TransformOptions};

/// The depths of scanners and cameras that save unscaled values in 16-bit files.
const SENSOR_BITS: [u32; 4] = [8, 10, 12, 14];
/// One value in this many may be a hot pixel, or a mark that a scanner added.
const PIXELS_A_STRAY: usize = 1000;

/// Applies an ICC profile. As in a browser, one that is broken or does not fit is passed over.
pub(super) fn to_srgb(image: DynamicImage, profile: &[u8]) -> DynamicImage {
    let layout = if image.color().has_color() {
        Layout::Rgb
    } else {
        Layout::Gray
    };
    let Some(transform) = transform(profile, layout) else {
        return image;
    };
    // Eight bits must hold the whole picture, which a few bits in sixteen would not.
    let mut image = [on_white(image)];
    use_full_range(&mut image);
    let [image] = image;
    let mut converted = RgbImage::new(image.width(), image.height());
    let source = match layout {
        Layout::Gray => image.into_luma8().into_raw(),
        _ => image.into_rgb8().into_raw(),
    };
    transform
        .transform(&source, &mut converted)
        .expect("both have the same number of pixels");
    converted.into()
}

/// From amounts of ink, by the profile of their press. With no profile, the inks are taken as ideal.
pub(super) fn cmyk_to_srgb(inks: &[u8], profile: Option<&[u8]>, rgb: &mut [u8]) {
    // moxcms reads four inks in the layout of RGBA.
    let press = profile.and_then(|profile| transform(profile, Layout::Rgba));
    if press.is_some_and(|press| press.transform(inks, rgb).is_ok()) {
        return;
    }
    for (rgb, inks) in rgb
        .as_chunks_mut()
        .0
        .iter_mut()
        .zip(inks.as_chunks::<4>().0)
    {
        let [cyan, magenta, yellow, black] = inks.map(|ink| u16::from(!ink));
        *rgb = [cyan, magenta, yellow].map(|passed| ((passed * black + 127) / 255) as u8);
    }
}

fn transform(profile: &[u8], layout: Layout) -> Option<Arc<Transform8BitExecutor>> {
    let profile = ColorProfile::new_from_slice(profile).ok()?;
    let fits = matches!(
        (profile.color_space, layout),
        (DataColorSpace::Rgb, Layout::Rgb)
            | (DataColorSpace::Gray, Layout::Gray)
            | (DataColorSpace::Cmyk, Layout::Rgba)
    );
    let (srgb, options) = (ColorProfile::new_srgb(), TransformOptions::default());
    fits.then(|| {
        profile
            .create_transform_8bit(layout, &srgb, Layout::Rgb, options)
            .ok()
    })?
}

pub(super) fn on_white(image: DynamicImage) -> DynamicImage {
    let is_opaque = |(_, _, pixel): (_, _, image::Rgba<u8>)| pixel[3] == u8::MAX;
    if !image.color().has_alpha() || image.pixels().all(is_opaque) {
        return image;
    }
    let layer = image.into_rgba8();
    let blended = RgbImage::from_fn(layer.width(), layer.height(), |x, y| {
        let [red, green, blue, alpha] = layer[(x, y)].0.map(u32::from);
        let over_white = |band: u32| (255 - ((255 - band) * alpha + 127) / 255) as u8;
        [red, green, blue].map(over_white).into()
    });
    blended.into()
}

/// Scales up 16-bit pictures that use only their low bits. Those of one sitting are scaled
/// together, so that a dark one stays dark.
pub fn use_full_range(pictures: &mut [DynamicImage]) {
    let mut deep: Vec<&mut [u16]> = Vec::new();
    for picture in pictures {
        match picture {
            DynamicImage::ImageLuma16(pixels) => deep.push(pixels),
            DynamicImage::ImageRgb16(pixels) => deep.push(pixels),
            _ => {}
        }
    }
    let codes = || deep.iter().flat_map(|codes| codes.iter());
    let most_stray = codes().count() / PIXELS_A_STRAY;
    let suffices = |bits: &u32| codes().filter(|&code| code >> bits != 0).count() <= most_stray;
    if let Some(bits) = SENSOR_BITS.into_iter().find(suffices) {
        let codes = deep.into_iter().flatten();
        codes.for_each(|code| *code = code.saturating_mul(1 << (16 - bits)));
    }
}
