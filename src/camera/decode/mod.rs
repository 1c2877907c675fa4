//! From a camera's buffer to RGB, refusing what is cut short or is not what it claims to be.
//!
//! nokhwa's decoder ignores row padding and assumes limited range, which would shift black.

mod yuv;

use std::io::Cursor;

use image::codecs::jpeg::JpegDecoder;
use image::{DynamicImage, ImageDecoder, RgbImage};
use v4l::format::{Colorspace, Quantization};

use super::Encoding;
use yuv::YuvMatrix;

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
            Encoding::Yu12 => self.decode_yu12(buffer),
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
        self.convert_planes(buffer, |row| {
            let pairs = chroma[row * self.stride + self.corner.0..].as_chunks().0;
            pairs.iter().map(|[u, v]| (u, v))
        })
    }

    /// A plane of luma, then one of U and one of V, each half as wide and half as high.
    fn decode_yu12(&self, buffer: &[u8]) -> Option<RgbImage> {
        let stride = self.stride.div_ceil(2);
        let length = self.frame.1.div_ceil(2) * stride;
        let chroma = buffer.get(self.frame.1 * self.stride..)?;
        let (u, v) = chroma.get(..2 * length)?.split_at(length);
        self.convert_planes(buffer, |row| {
            let start = row * stride + self.corner.0 / 2;
            u[start..].iter().zip(&v[start..])
        })
    }

    /// `chroma` gives U and V along one of their rows, from the crop's left edge.
    fn convert_planes<'a, Row: Iterator<Item = (&'a u8, &'a u8)>>(
        &self,
        luma: &[u8],
        chroma: impl Fn(usize) -> Row,
    ) -> Option<RgbImage> {
        let mut picture = self.blank();
        let rows = self
            .rows(luma)?
            .zip(picture.chunks_exact_mut(3 * self.size.0));
        for (y, (luma, pixels)) in (self.corner.1..).zip(rows) {
            let pairs = luma.as_chunks().0.iter().zip(chroma(y / 2));
            for ((&luma, (&u, &v)), rgb) in pairs.zip(pixels.as_chunks_mut().0) {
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
        Encoding::Nv12 | Encoding::Yu12 | Encoding::Grey | Encoding::Mjpeg => 1,
    }
}

/// Lays planes from separate buffers end to end, with the `strides` that they would have in one.
/// `None` if one is cut short.
pub fn join_planes(planes: &[&[u8]], strides: &[usize], height: usize) -> Option<Vec<u8>> {
    let ((luma, chroma), (&stride, chroma_strides)) =
        (planes.split_first()?, strides.split_first()?);
    let mut joined = luma.get(..height * stride)?.to_vec();
    for (plane, &own_stride) in chroma.iter().zip(chroma_strides) {
        let wanted = stride.div_ceil(chroma.len());
        for row in 0..height.div_ceil(2) {
            let end = joined.len() + wanted;
            joined.extend(
                plane
                    .get(row * own_stride..)?
                    .get(..own_stride.min(wanted))?,
            );
            joined.resize(end, 0);
        }
    }
    Some(joined)
}

#[cfg(test)]
mod tests;
