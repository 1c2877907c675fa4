//! The ways in which a camera may encode its pixels.

use std::fmt;

use serde::Serialize;
use v4l::FourCC;

/// In order of preference: color first, and JPEG blurs the fine shading that recognition rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Encoding {
    Yuyv,
    Uyvy,
    Nv12,
    Yu12,
    Mjpeg,
    Grey,
    Y16,
}

impl Encoding {
    pub(super) const ALL: [Self; 7] = [
        Self::Yuyv,
        Self::Uyvy,
        Self::Nv12,
        Self::Yu12,
        Self::Mjpeg,
        Self::Grey,
        Self::Y16,
    ];

    /// A second code is for the same planes in separate buffers.
    pub(super) fn codes(self) -> impl Iterator<Item = FourCC> {
        let codes: &[&[u8; 4]] = match self {
            Self::Yuyv => &[b"YUYV"],
            Self::Uyvy => &[b"UYVY"],
            Self::Nv12 => &[b"NV12", b"NM12"],
            Self::Yu12 => &[b"YU12", b"YM12"],
            Self::Mjpeg => &[b"MJPG"],
            Self::Grey => &[b"GREY"],
            Self::Y16 => &[b"Y16 "],
        };
        codes.iter().map(|code| FourCC::new(code))
    }

    pub fn is_mono(self) -> bool {
        matches!(self, Self::Grey | Self::Y16)
    }

    /// Whether black may be at 16, where the other encodings always have it at 0.
    pub fn may_be_limited_range(self) -> bool {
        matches!(self, Self::Yuyv | Self::Uyvy | Self::Nv12 | Self::Yu12)
    }
}

impl fmt::Display for Encoding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_uppercase())
    }
}
