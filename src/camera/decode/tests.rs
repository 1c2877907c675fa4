//! Each encoding, against values worked out by hand.

use image::{ImageFormat, Rgb};
use v4l::FourCC;

use super::*;

fn decoder(encoding: Encoding, size: u32, change: fn(&mut v4l::Format)) -> Decoder {
    let mut format = v4l::Format::new(size, size, FourCC::default());
    change(&mut format);
    Decoder::new(encoding, &format, (size as usize, size as usize), false)
}

fn color(change: fn(&mut v4l::Format), [y, u, v]: [u8; 3]) -> [u8; 3] {
    let pixels = decoder(Encoding::Yuyv, 2, change).decode(&[y, u, y, v].repeat(2));
    pixels.unwrap()[(1, 1)].0
}

#[test]
fn yuyv_follows_the_range_and_colors_that_the_driver_states() {
    let usual = |_: &mut v4l::Format| {};
    assert_eq!(color(usual, [16, 128, 128]), [0; 3]);
    assert_eq!(color(usual, [235, 128, 128]), [255; 3]);
    assert_eq!(color(usual, [81, 90, 240]), [254, 0, 0]);
    assert_eq!(color(usual, [41, 240, 110]), [0, 0, 255]);
    let full = |f: &mut v4l::Format| f.quantization = Quantization::FullRange;
    assert_eq!(color(full, [16, 128, 128]), [16; 3]);
    let high_definition = |f: &mut v4l::Format| f.colorspace = Colorspace::Rec709;
    assert_eq!(color(high_definition, [63, 102, 240]), [255, 1, 0]);
}

#[test]
fn row_padding_is_skipped_and_a_short_buffer_is_damaged() {
    let mut padded = decoder(Encoding::Yuyv, 2, |format| format.stride = 6);
    let buffer = [16, 128, 235, 128, 9, 9, 235, 128, 16, 128, 9, 9];
    let pixels = padded.decode(&buffer).unwrap();
    let reds: Vec<_> = pixels.pixels().map(|pixel| pixel[0]).collect();
    assert_eq!(reds, [0, 255, 255, 0]);
    assert!((0..10).all(|length| padded.decode(&buffer[..length]).is_none()));
}

#[test]
fn a_jpeg_that_is_cut_short_or_mislabelled_is_damaged() {
    let picture = RgbImage::from_fn(32, 32, |x, y| Rgb([(x * y / 4) as u8; 3]));
    let mut jpeg = Cursor::new(Vec::new());
    picture.write_to(&mut jpeg, ImageFormat::Jpeg).unwrap();
    let jpeg = jpeg.into_inner();
    let in_buffer = |length: usize| [&jpeg[..length], &[0; 500]].concat();

    let mut right = decoder(Encoding::Mjpeg, 32, |_| {});
    let decoded = right.decode(&in_buffer(jpeg.len())).unwrap();
    assert!(decoded[(20, 20)][0].abs_diff(100) < 4);
    assert!((0..jpeg.len()).all(|length| right.decode(&in_buffer(length)).is_none()));
    assert!(decoder(Encoding::Mjpeg, 64, |_| {}).decode(&jpeg).is_none());
    assert!(right.decode(&[128; 2048]).is_none());
}

fn jpeg_of(picture: &RgbImage) -> Vec<u8> {
    let mut jpeg = Cursor::new(Vec::new());
    picture.write_to(&mut jpeg, ImageFormat::Jpeg).unwrap();
    jpeg.into_inner()
}

#[test]
fn every_encoding_gives_the_same_middle_of_the_frame() {
    let gray = |x: u32, y: u32| (40 + 8 * x + 3 * y) as u8;
    let each = |bytes: fn(u8) -> Vec<u8>| -> Vec<u8> {
        (0..16 * 16)
            .flat_map(|at| bytes(gray(at % 16, at / 16)))
            .collect()
    };
    let picture = RgbImage::from_fn(16, 16, |x, y| Rgb([gray(x, y); 3]));
    for (encoding, buffer) in [
        (Encoding::Yuyv, each(|y| vec![y, 128])),
        (Encoding::Uyvy, each(|y| vec![128, y])),
        (Encoding::Nv12, [each(|y| vec![y]), vec![128; 128]].concat()),
        (Encoding::Yu12, [each(|y| vec![y]), vec![128; 128]].concat()),
        (Encoding::Grey, each(|y| vec![y])),
        (Encoding::Y16, each(|y| vec![y, y])),
        (
            Encoding::Y16,
            each(|y| (u16::from(y) << 4).to_le_bytes().into()),
        ),
        (
            Encoding::Y16,
            each(|y| (u16::from(y) << 2).to_le_bytes().into()),
        ),
        (Encoding::Mjpeg, jpeg_of(&picture)),
    ] {
        let format = v4l::Format::new(16, 16, FourCC::default());
        let mut decoder = Decoder::new(encoding, &format, (8, 4), true);
        let middle = decoder.decode(&buffer).unwrap();
        assert_eq!(middle.dimensions(), (8, 4));
        for (x, y, pixel) in middle.enumerate_pixels() {
            let close = |code: &u8| code.abs_diff(gray(x + 4, y + 6)) <= 2;
            assert!(
                pixel.0.iter().all(close),
                "{encoding:?} at {x},{y}: {pixel:?}"
            );
        }
        assert!(
            decoder.decode(&buffer[..buffer.len() - 1]).is_none(),
            "{encoding:?}"
        );
    }
}

#[test]
fn uyvy_and_nv12_keep_red_and_blue_apart() {
    for (encoding, red) in [
        (Encoding::Uyvy, [90, 81, 240, 81].repeat(2)),
        (Encoding::Nv12, vec![81, 81, 81, 81, 90, 240]),
    ] {
        let pixels = decoder(encoding, 2, |_| {}).decode(&red).unwrap();
        assert_eq!(pixels[(1, 1)].0, [254, 0, 0]);
    }
}

#[test]
fn planes_give_the_same_colors_however_they_are_laid_out() {
    // 8x8 pixels in rows of 12 bytes. Each pair of U and V is different.
    let luma: Vec<u8> = (0..96).map(|at| 80 + at).collect();
    let (u, v) = (
        |x: u8, y: u8| 90 + 9 * x + y,
        |x: u8, y: u8| 170 - x - 9 * y,
    );
    let plane = |stride: u8, code: &dyn Fn(u8, u8) -> u8| -> Vec<u8> {
        (0..4 * stride)
            .map(|at| code(at % stride, at / stride))
            .collect()
    };
    let both = |x, y| [u(x / 2, y), v(x / 2, y)][usize::from(x % 2)];
    let packed = (0..64).map(|at| (at % 8, at / 8));
    let packed = packed.flat_map(|(x, y)| [luma[usize::from(12 * y + x)], both(x, y / 2)]);
    let middle = |encoding, stride, buffer: &[u8]| {
        let format = v4l::Format {
            stride,
            ..v4l::Format::new(8, 8, FourCC::default())
        };
        Decoder::new(encoding, &format, (4, 4), false)
            .decode(buffer)
            .unwrap()
    };
    let expected = middle(Encoding::Yuyv, 16, &packed.collect::<Vec<_>>());
    let together = [luma.clone(), plane(6, &u), plane(6, &v)].concat();
    assert_eq!(middle(Encoding::Yu12, 12, &together), expected);

    let apart = join_planes(&[&luma, &plane(8, &u), &plane(4, &v)], &[12, 8, 4], 8);
    assert_eq!(middle(Encoding::Yu12, 12, &apart.unwrap()), expected);
    let apart = join_planes(&[&luma, &plane(16, &both)], &[12, 16], 8);
    assert_eq!(middle(Encoding::Nv12, 12, &apart.unwrap()), expected);
    assert_eq!(join_planes(&[&luma, &[128; 47]], &[12, 12], 8), None);
}

#[test]
fn a_dark_y16_frame_stays_dark_after_a_bright_one() {
    let mut decoder = decoder(Encoding::Y16, 2, |_| {});
    let mut code =
        |sample: u16| decoder.decode(&sample.to_le_bytes().repeat(4)).unwrap()[(0, 0)][0];
    assert_eq!([code(0x8000), code(0x0300)], [128, 3]);
}

#[test]
fn a_jpeg_without_huffman_tables_is_read() {
    let mut jpeg = jpeg_of(&RgbImage::from_pixel(16, 16, Rgb([200, 100, 50])));
    while let Some(at) = jpeg.windows(2).position(|pair| pair == JPEG_TABLES) {
        jpeg.drain(at..at + 2 + usize::from(u16::from_be_bytes([jpeg[at + 2], jpeg[at + 3]])));
    }
    let pixels = decoder(Encoding::Mjpeg, 16, |_| {}).decode(&jpeg).unwrap();
    assert!(pixels[(8, 8)][0].abs_diff(200) < 4);
}

#[test]
#[ignore = "a benchmark: run it with --nocapture"]
fn decoding_benchmark_at_1920x1080() {
    let shade = |x: u32, y: u32| (x / 16 + y / 12 + (x * 7919 + y * y * 31) % 13) as u8;
    let picture = RgbImage::from_fn(1920, 1080, |x, y| Rgb([shade(x, y), shade(y, x), 90]));
    let format = v4l::Format::new(1920, 1080, FourCC::default());
    for (encoding, buffer) in [
        (Encoding::Mjpeg, jpeg_of(&picture)),
        (Encoding::Yuyv, picture.to_vec()),
    ] {
        for size in [(1440, 1080), (768, 576)] {
            let mut decoder = Decoder::new(encoding, &format, size, false);
            let times = (0..30).map(|_| {
                let start = std::time::Instant::now();
                assert_eq!(decoder.decode(&buffer).unwrap().width() as usize, size.0);
                start.elapsed()
            });
            println!("{encoding} to {size:?}: {:.1?}", times.min().unwrap());
        }
    }
}
