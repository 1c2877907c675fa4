//! From a camera's buffer to RGB, refusing what is cut short or is not what it claims to be.
//!
//! nokhwa's decoder ignores row padding and assumes limited range, which would shift black.

use std::io::Cursor;

use image::codecs::jpeg::JpegDecoder;
use image::{DynamicImage, ImageDecoder, RgbImage};
use v4l::format::{Colorspace, Quantization};

use super::format::Encoding;

const JPEG_TABLES: &[u8] = b"\xff\xc4";
const JPEG_SCAN: &[u8] = b"\xff\xda";
const JPEG_END: &[u8] = b"\xff\xd9";
/// The Motion JPEG segment, which tells the decoder to assume the standard Huffman tables.
const MOTION_JPEG: &[u8] = b"\xff\xe0\x00\x10AVI1\0\0\0\0\0\0\0\0\0\0";
/// The depths that Y16 cameras have. Nothing states which, and the samples may be in the low bits.
const SAMPLE_BITS: [u32; 3] = [10, 12, 16];

/// Decodes the middle of each frame, as the driver says that its buffers are laid out.
pub struct Decoder {
    encoding: Encoding,
    frame: (usize, usize),
    /// Bytes from one row to the next.
    stride: usize,
    /// The crop's top left corner, which is even, and its size.
    corner: (usize, usize),
    size: (usize, usize),
    colors: YuvMatrix,
    /// The largest Y16 sample so far, which shows their depth.
    largest_sample: u16,
}

impl Decoder {
    pub fn new(
        encoding: Encoding,
        format: &v4l::Format,
        size: (usize, usize),
        full_range: bool,
    ) -> Self {
        let frame = (format.width as usize, format.height as usize);
        let stated_full = matches!(
            (format.quantization, format.colorspace),
            (Quantization::FullRange, _) | (Quantization::Default, Colorspace::JPEG)
        );
        Self {
            encoding,
            frame,
            stride: (format.stride as usize).max(frame.0 * bytes_a_pixel(encoding)),
            corner: (((frame.0 - size.0) / 2) & !1, ((frame.1 - size.1) / 2) & !1),
            size,
            colors: YuvMatrix::new(format.colorspace, full_range || stated_full),
            largest_sample: 0,
        }
    }

    /// `None` if the buffer is damaged.
    pub fn decode(&mut self, buffer: &[u8]) -> Option<RgbImage> {
        let colors = self.colors;
        match self.encoding {
            Encoding::Mjpeg => self.decode_jpeg(buffer),
            Encoding::Yuyv => self.convert(buffer, |&[a, u, b, v]| colors.pair([a, b], u, v)),
            Encoding::Uyvy => self.convert(buffer, |&[u, a, v, b]| colors.pair([a, b], u, v)),
            Encoding::Grey => self.convert(buffer, |&[code]| [code; 3]),
            Encoding::Nv12 => self.decode_nv12(buffer),
            Encoding::Y16 => self.decode_y16(buffer),
        }
    }

    /// The crop's bytes in each row of the first plane. `None` if the plane is cut short.
    fn rows<'a>(&self, plane: &'a [u8]) -> Option<impl Iterator<Item = &'a [u8]> + use<'a>> {
        let bytes = bytes_a_pixel(self.encoding);
        plane.get((self.frame.1 - 1) * self.stride + self.frame.0 * bytes - 1)?;
        let columns = self.corner.0 * bytes..(self.corner.0 + self.size.0) * bytes;
        let rows = plane
            .chunks(self.stride)
            .skip(self.corner.1)
            .take(self.size.1);
        Some(rows.map(move |row| &row[columns.clone()]))
    }

    fn blank(&self) -> RgbImage {
        RgbImage::new(self.size.0 as u32, self.size.1 as u32)
    }

    /// Turns each `FROM` bytes into `TO` bytes of RGB.
    fn convert<const FROM: usize, const TO: usize>(
        &self,
        buffer: &[u8],
        to_rgb: impl Fn(&[u8; FROM]) -> [u8; TO],
    ) -> Option<RgbImage> {
        let mut picture = self.blank();
        for (row, pixels) in self
            .rows(buffer)?
            .zip(picture.chunks_exact_mut(3 * self.size.0))
        {
            for (bytes, rgb) in row.as_chunks().0.iter().zip(pixels.as_chunks_mut().0) {
                *rgb = to_rgb(bytes);
            }
        }
        Some(picture)
    }

    /// A plane of luma, then one row of U and V for every two of its rows.
    fn decode_nv12(&self, buffer: &[u8]) -> Option<RgbImage> {
        let chroma = buffer.get(self.frame.1 * self.stride..)?;
        let chroma = chroma.get(..self.frame.1.div_ceil(2) * self.stride)?;
        let mut picture = self.blank();
        let rows = self
            .rows(buffer)?
            .zip(picture.chunks_exact_mut(3 * self.size.0));
        for (y, (luma, pixels)) in (self.corner.1..).zip(rows) {
            let chroma = chroma[y / 2 * self.stride + self.corner.0..].as_chunks().0;
            let pairs = luma.as_chunks().0.iter().zip(chroma);
            for ((&luma, &[u, v]), rgb) in pairs.zip(pixels.as_chunks_mut().0) {
                *rgb = self.colors.pair(luma, u, v);
            }
        }
        Some(picture)
    }

    fn decode_y16(&mut self, buffer: &[u8]) -> Option<RgbImage> {
        let samples = self.rows(buffer)?.flat_map(|row| row.as_chunks().0);
        let samples = samples.map(|&bytes| u16::from_le_bytes(bytes));
        self.largest_sample = samples.fold(self.largest_sample, u16::max);
        let holds_all = |bits: &u32| u32::from(self.largest_sample) >> bits == 0;
        let spare_bits = SAMPLE_BITS.into_iter().find(holds_all)? - 8;
        self.convert(buffer, |&bytes| {
            [(u16::from_le_bytes(bytes) >> spare_bits) as u8; 3]
        })
    }

    /// The decoder would fill out a JPEG that is cut short, without complaint.
    fn decode_jpeg(&self, buffer: &[u8]) -> Option<RgbImage> {
        let find = |bytes: &[u8], marker| bytes.windows(2).position(|pair| pair == marker);
        let scan = find(buffer, JPEG_SCAN)?;
        let end = scan + find(&buffer[scan..], JPEG_END)? + JPEG_END.len();
        // Many webcams leave the tables out.
        let segment = find(&buffer[..scan], JPEG_TABLES).map_or(MOTION_JPEG, |_| &[]);
        let jpeg = [&buffer[..2], segment, &buffer[2..end]].concat();
        let decoder = JpegDecoder::new(Cursor::new(jpeg)).ok()?;
        if decoder.dimensions() != (self.frame.0 as u32, self.frame.1 as u32) {
            return None;
        }
        let mut pixels = DynamicImage::from_decoder(decoder)
            .ok()?
            .into_rgb8()
            .into_raw();
        let ((left, top), (width, height)) = (self.corner, self.size);
        if self.size != self.frame {
            for y in 0..height {
                let start = 3 * ((top + y) * self.frame.0 + left);
                pixels.copy_within(start..start + 3 * width, 3 * y * width);
            }
            pixels.truncate(3 * width * height);
        }
        RgbImage::from_raw(width as u32, height as u32, pixels)
    }
}

/// In the first plane.
fn bytes_a_pixel(encoding: Encoding) -> usize {
    match encoding {
        Encoding::Yuyv | Encoding::Uyvy | Encoding::Y16 => 2,
        Encoding::Nv12 | Encoding::Grey | Encoding::Mjpeg => 1,
    }
}

/// From luma and chroma to RGB. The factors are in 65,536ths.
#[derive(Clone, Copy)]
struct YuvMatrix {
    black: i32,
    luma: i32,
    red_from_v: i32,
    green_from_u: i32,
    green_from_v: i32,
    blue_from_u: i32,
}

impl YuvMatrix {
    fn new(colorspace: Colorspace, full_range: bool) -> Self {
        // The shares of red and of blue in luma.
        let (red, blue) = match colorspace {
            Colorspace::Rec709 => (0.2126, 0.0722),
            _ => (0.299, 0.114),
        };
        let (black, luma, chroma) = match full_range {
            true => (0, 1.0, 1.0),
            false => (16, 255.0 / 219.0, 255.0 / 224.0),
        };
        let (from_v, from_u) = (2.0 * chroma * (1.0 - red), 2.0 * chroma * (1.0 - blue));
        let fixed = |factor: f64| (factor * 65536.0).round() as i32;
        Self {
            black,
            luma: fixed(luma),
            red_from_v: fixed(from_v),
            green_from_u: fixed(from_u * blue / (red + blue - 1.0)),
            green_from_v: fixed(from_v * red / (red + blue - 1.0)),
            blue_from_u: fixed(from_u),
        }
    }

    /// Two pixels that share their chroma.
    #[inline]
    fn pair(&self, luma: [u8; 2], u: u8, v: u8) -> [u8; 6] {
        let (u, v) = (i32::from(u) - 128, i32::from(v) - 128);
        let (red, blue) = (self.red_from_v * v, self.blue_from_u * u);
        let green = self.green_from_u * u + self.green_from_v * v;
        let level = |y: u8| (i32::from(y) - self.black) * self.luma + 32768;
        let (a, b) = (level(luma[0]), level(luma[1]));
        let code = |level: i32| (level >> 16).clamp(0, 255) as u8;
        [
            code(a + red),
            code(a + green),
            code(a + blue),
            code(b + red),
            code(b + green),
            code(b + blue),
        ]
    }
}

#[cfg(test)]
mod tests;
