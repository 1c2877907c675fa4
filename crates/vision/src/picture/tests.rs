//! Picture files as people have them, and as they should not.

use std::io::Cursor;
use std::path::Path;

use image::codecs::png::PngEncoder;
use image::{
    DynamicImage, GrayImage, ImageBuffer, ImageEncoder, ImageFormat, Luma, RgbImage, RgbaImage,
};
use rand::{RngExt, SeedableRng};

use super::*;

const FIXTURES: [&str; 6] = [
    "ramp.jp2",
    "ramp.webp",
    "ramp-palette.tif",
    "ramp-ycbcr.tif",
    "ramp-big.tif",
    "ramp-preview-first.tif",
];

fn ramp() -> RgbImage {
    RgbImage::from_fn(64, 48, |x, y| {
        [60 + 2 * x, 40 + 3 * y, 200 - x - y]
            .map(|band| band as u8)
            .into()
    })
}

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(
        Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("fixtures")
            .join(name),
    )
    .unwrap()
}

fn encoded(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

fn opened(bytes: &[u8]) -> Result<DynamicImage, PictureError> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    open(file.path())
}

/// The mean, in 8-bit levels.
fn difference(one: &RgbImage, other: &RgbImage) -> f32 {
    assert_eq!(one.dimensions(), other.dimensions());
    let differences = one
        .iter()
        .zip(other.iter())
        .map(|(a, b)| f32::from(a.abs_diff(*b)));
    differences.sum::<f32>() / one.len() as f32
}

#[test]
fn what_scanners_and_archives_write_gives_the_same_colors() {
    for name in FIXTURES {
        let image = opened(&fixture(name)).unwrap().into_rgb8();
        assert!(difference(&image, &ramp()) < 3.0, "{name}");
    }
}

#[test]
fn an_icc_profile_is_applied() {
    // sRGB (200, 120, 80) in Adobe RGB.
    let stored = RgbImage::from_pixel(8, 8, [180, 119, 83].into());
    let mut bytes = Vec::new();
    let mut png = PngEncoder::new(&mut bytes);
    png.set_icc_profile(moxcms::ColorProfile::new_adobe_rgb().encode().unwrap())
        .unwrap();
    stored.write_with_encoder(png).unwrap();
    let expected = RgbImage::from_pixel(8, 8, [200, 120, 80].into());
    assert!(difference(&opened(&bytes).unwrap().into_rgb8(), &expected) < 1.5);
}

#[test]
fn cmyk_is_read_by_the_profile_of_its_press() {
    // As Little CMS converts them. Ideal inks would give (235, 165, 135) and (0, 255, 255).
    let [skin, cyan] = [[231, 173, 136], [0, 174, 239]];
    let expected = RgbImage::from_fn(16, 8, |x, _| if x < 8 { skin } else { cyan }.into());
    for name in ["inks.jpg", "inks.tif"] {
        let image = opened(&fixture(name)).unwrap().into_rgb8();
        assert!(difference(&image, &expected) < 3.0, "{name}: {image:?}");
    }
    let mut ideal = [0; 3];
    color::cmyk_to_srgb(&[20, 90, 255, 51], None, &mut ideal);
    assert_eq!(ideal, [188, 132, 0]);
}

#[test]
fn unequal_densities_give_square_pixels_in_every_format_that_states_them() {
    let endings = [
        "tif", "btf", "jpg", "exif.jpg", "png", "bmp", "gif", "jp2", "webp", "tga",
    ];
    for ending in endings {
        let image = opened(&fixture(&format!("squashed/ramp.{ending}"))).unwrap();
        assert_eq!((image.width(), image.height()), (64, 48), "{ending}");
        assert!(difference(&image.into_rgb8(), &ramp()) < 4.0, "{ending}");
    }
    // The densities are those of the axes as stored.
    let turned = opened(&fixture("squashed/turned.tif")).unwrap();
    assert!(difference(&turned.into_rgb8(), &ramp()) < 4.0);
}

#[test]
fn densities_that_no_scanner_has_are_passed_over() {
    for (across, down) in [(72u32, 1u32), (0, 2835), (2835, 2834), (u32::MAX, 3)] {
        let mut bmp = encoded(ramp(), ImageFormat::Bmp);
        bmp[38..46].copy_from_slice([across, down].map(u32::to_le_bytes).as_flattened());
        assert_eq!(opened(&bmp).unwrap().into_rgb8(), ramp());
    }
}

#[test]
fn a_file_of_several_pages_or_frames_is_refused() {
    for ending in ["tif", "btf", "gif", "png", "webp"] {
        let result = opened(&fixture(&format!("two-pages/ramp.{ending}")));
        assert!(
            matches!(result, Err(PictureError::SeveralPages { .. })),
            "{ending}"
        );
    }
}

#[test]
fn a_pdf_is_refused_by_name_and_is_not_among_a_folders_pictures() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("consent");
    std::fs::write(&path, "%PDF-1.4\n").unwrap();
    assert!(open(&path).unwrap_err().to_string().contains("is a PDF"));
    assert!(pictures_in(folder.path()).unwrap().is_empty());
}

#[test]
fn transparency_is_put_on_white() {
    let layer = RgbaImage::from_fn(3, 1, |x, _| [0, 100, 200, [0, 128, 255][x as usize]].into());
    let image = opened(&encoded(layer, ImageFormat::Png))
        .unwrap()
        .into_rgb8();
    assert_eq!(image.as_raw(), &[255, 255, 255, 127, 177, 227, 0, 100, 200]);
}

#[test]
fn twelve_bits_in_sixteen_are_scaled_up_alike_in_a_whole_set() {
    let deep = |code: u16| DynamicImage::from(ImageBuffer::from_pixel(2, 2, Luma([code])));
    let levels = |mut set: [DynamicImage; 2]| {
        use_full_range(&mut set);
        set.map(|picture| picture.to_luma8()[(0, 0)][0])
    };
    assert_eq!(levels([deep(4000), deep(160)]), [249, 10]);
    assert_eq!(levels([deep(40000), deep(2570)]), [156, 10]);
    let hot = |x, y| Luma([if x + y == 9 && x == 0 { u16::MAX } else { 4000 }]);
    assert_eq!(
        levels([ImageBuffer::from_fn(50, 50, hot).into(), deep(160)]),
        [249, 10]
    );
}

#[test]
fn heic_and_avif_are_refused_by_name() {
    for (brand, name) in [("heic", "HEIC"), ("mif1", "HEIC"), ("avif", "AVIF")] {
        let error = opened(format!("\0\0\0\x18ftyp{brand}\0\0\0\0").as_bytes()).unwrap_err();
        assert!(error.to_string().contains(name), "{error}");
    }
}

#[test]
fn a_strip_is_refused() {
    for (width, height) in [(1, 200_000), (5000, 2)] {
        let strip = encoded(GrayImage::new(width, height), ImageFormat::Png);
        assert!(matches!(
            opened(&strip),
            Err(PictureError::TooNarrow { .. })
        ));
    }
}

#[test]
fn a_file_that_lost_its_end_or_its_middle_is_damaged() {
    let mut random = rand_pcg::Pcg32::seed_from_u64(1);
    let jpeg = encoded(
        GrayImage::from_fn(96, 96, |_, _| [random.random()].into()),
        ImageFormat::Jpeg,
    );
    let (third, jp2) = (jpeg.len() / 3, fixture("ramp.jp2"));
    let cases = [
        jpeg[..2 * third].to_vec(),
        [&jpeg[..2 * third], b"\xff\xd9"].concat(),
        [&jpeg[..third], &jpeg[2 * third..]].concat(),
        jp2[..jp2.len() * 3 / 4].to_vec(),
    ];
    for (nth, bytes) in cases.iter().enumerate() {
        assert!(
            matches!(opened(bytes), Err(PictureError::Damaged { .. })),
            "case {nth}"
        );
    }
    assert!(opened(&[&jpeg[..], b"a phone's trailer"].concat()).is_ok());
}

#[test]
fn a_flipped_bit_gives_an_error_or_a_picture_and_never_a_panic() {
    let mut random = rand_pcg::Pcg32::seed_from_u64(2);
    let files = FIXTURES
        .into_iter()
        .chain([
            "inks.jpg",
            "inks.tif",
            "squashed/ramp.jp2",
            "squashed/ramp.exif.jpg",
        ])
        .map(fixture)
        .chain([encoded(ramp(), ImageFormat::Jpeg)]);
    for sound in files {
        let damaged = (0..40).map(|_| {
            let mut bytes = sound.clone();
            bytes[random.random_range(0..sound.len())] ^= 1 << random.random_range(0..8);
            opened(&bytes)
        });
        assert!(
            damaged
                .flatten()
                .all(|image| image.width() > 0 && image.height() > 0)
        );
    }
}
