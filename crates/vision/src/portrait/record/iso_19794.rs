//! The binary records of ISO/IEC 19794-5. Numbers are big-endian, and 0 is "unspecified".

use super::{Description, RecordError};

pub const SIGNATURE: &[u8] = b"FAC\0";
const VERSION_2005: &[u8] = b"010\0";
const VERSION_2011: &[u8] = b"030\0";

const JPEG: u8 = 0;
const RGB_24: u8 = 1;
const MPEG4_POINT: u8 = 1;
/// MPEG-4's points 12.2 and 12.1: the centers of the person's right eye and left.
const EYE_CODES: [u8; 2] = [0xC2, 0xC1];
const ROTATED_AND_CROPPED: u16 = 0b11;
/// The widest head, in pixels, at each spatial sampling level but the last.
const SAMPLING_LEVELS: [u16; 7] = [180, 240, 300, 370, 480, 610, 750];

/// Lengths in bytes.
const LANDMARK: usize = 8;
const QUALITY_BLOCK: usize = 5;
/// Gender, eye and hair color, properties, expression and pose. 2011 adds the person's height.
const PERSON_2005: usize = 14;
const PERSON_2011: usize = 15;
const IMAGE_INFORMATION_2005: usize = 12;
const IMAGE_INFORMATION_2011: usize = 11;
const CAPTURE_TIME: usize = 9;
const CAPTURE_DEVICE: usize = 5;

pub fn write_2005(jpeg: &[u8], about: &Description) -> Result<Vec<u8>, RecordError> {
    let block = [
        &face(PERSON_2005, about)[..],
        &[RGB_24],
        // Source, device and quality.
        &[0; 5],
        jpeg,
    ];
    record(VERSION_2005, &[], &block.concat())
}

pub fn write_2011(jpeg: &[u8], about: &Description) -> Result<Vec<u8>, RecordError> {
    let level = SAMPLING_LEVELS.partition_point(|&widest| widest < about.head_width);
    let block = [
        // All ones is "unknown".
        &[0xFF; CAPTURE_TIME][..],
        &[0; CAPTURE_DEVICE],
        // The number of quality blocks.
        &[0],
        &face(PERSON_2011, about),
        &[level as u8],
        &ROTATED_AND_CROPPED.to_be_bytes(),
        // It is derived from no other picture in the record.
        &[0, RGB_24],
        &length(jpeg.len())?,
        jpeg,
    ];
    // No certification, and no sequence in time.
    record(VERSION_2011, &[0; 3], &block.concat())
}

/// What the editions share: the person, the landmarks, and the picture's type and size.
fn face(person: usize, about: &Description) -> Vec<u8> {
    let mut bytes = vec![0, EYE_CODES.len() as u8];
    bytes.resize(bytes.len() + person, 0);
    for (code, [x, y]) in EYE_CODES.into_iter().zip(about.eyes).rev() {
        bytes.extend([MPEG4_POINT, code]);
        bytes.extend([x, y, 0].map(u16::to_be_bytes).as_flattened());
    }
    // Basic is 0, and Full Frontal 1.
    bytes.extend([u8::from(about.is_full_frontal), JPEG]);
    let size = [about.width, about.height].map(u16::to_be_bytes);
    bytes.extend(size.as_flattened());
    bytes
}

/// A record of one block. Each length counts its own four bytes.
fn record(version: &[u8], header_end: &[u8], block: &[u8]) -> Result<Vec<u8>, RecordError> {
    let rest = [&[0, 1][..], header_end, &length(4 + block.len())?, block].concat();
    let whole = length(SIGNATURE.len() + version.len() + 4 + rest.len())?;
    Ok([SIGNATURE, version, &whole, &rest].concat())
}

fn length(bytes: usize) -> Result<[u8; 4], RecordError> {
    let bytes = u32::try_from(bytes).map_err(|_| RecordError::TooLarge)?;
    Ok(bytes.to_be_bytes())
}

pub fn picture(record: &[u8]) -> Result<&[u8], RecordError> {
    let mut record = Fields(record);
    record.take(SIGNATURE.len())?;
    let is_2011 = match record.take(4)? {
        VERSION_2005 => false,
        VERSION_2011 => true,
        _ => return Err(RecordError::UnknownVersion),
    };
    record.take(4)?;
    if record.number(2)? == 0 {
        return Err(RecordError::NoPicture);
    }
    record.take(if is_2011 { 3 } else { 0 })?;
    let length = record.number(4)?;
    let mut block = Fields(record.take(length.saturating_sub(4))?);
    if !is_2011 {
        let landmarks = block.number(2)?;
        block.take(PERSON_2005 + landmarks * LANDMARK + IMAGE_INFORMATION_2005)?;
        return Ok(block.0);
    }
    block.take(CAPTURE_TIME + CAPTURE_DEVICE)?;
    let qualities = block.number(1)?;
    block.take(qualities * QUALITY_BLOCK)?;
    let landmarks = block.number(2)?;
    block.take(PERSON_2011 + landmarks * LANDMARK + IMAGE_INFORMATION_2011)?;
    let length = block.number(4)?;
    block.take(length)
}

/// What is left to read.
struct Fields<'a>(&'a [u8]);

impl<'a> Fields<'a> {
    fn take(&mut self, bytes: usize) -> Result<&'a [u8], RecordError> {
        self.0.split_off(..bytes).ok_or(RecordError::CutShort)
    }

    fn number(&mut self, bytes: usize) -> Result<usize, RecordError> {
        let digits = self.take(bytes)?.iter();
        Ok(digits.fold(0, |number, &byte| number << 8 | usize::from(byte)))
    }
}
