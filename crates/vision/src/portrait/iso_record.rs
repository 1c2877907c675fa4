//! The facial record of ISO/IEC 19794-5:2005, the edition that passports and licenses carry.

use std::io;

/// Bytes.
const RECORD_HEADER: usize = 14;
const FACIAL_INFORMATION: usize = 20;
const IMAGE_INFORMATION: usize = 12;

/// "Basic" promises nothing of the picture. "Full frontal" would claim what was not tested.
const BASIC: u8 = 0;
const JPEG: u8 = 0;
const RGB_24: u8 = 1;

/// A record of one JPEG, with no feature points. Numbers are big-endian, and 0 is "unspecified".
pub(super) fn wrap(jpeg: &[u8], (width, height): (u32, u32)) -> io::Result<Vec<u8>> {
    let short = |value: u32| {
        u16::try_from(value)
            .map(u16::to_be_bytes)
            .map_err(io::Error::other)
    };
    let long = |value: usize| {
        u32::try_from(value)
            .map(u32::to_be_bytes)
            .map_err(io::Error::other)
    };
    let block = FACIAL_INFORMATION + IMAGE_INFORMATION + jpeg.len();
    let fields: [&[u8]; 11] = [
        b"FAC\x00010\x00",
        &long(RECORD_HEADER + block)?,
        // The number of images.
        &short(1)?,
        &long(block)?,
        // Feature points, gender, eye and hair color, properties, expression, and pose.
        &[0; FACIAL_INFORMATION - 4],
        &[BASIC, JPEG],
        &short(width)?,
        &short(height)?,
        &[RGB_24],
        // Source, device and quality.
        &[0; 5],
        jpeg,
    ];
    Ok(fields.concat())
}
