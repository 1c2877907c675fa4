//! The standard records that carry a face's picture to card and passport systems.

mod iso_19794;
mod iso_39794;
#[cfg(test)]
mod tests;

use std::fmt;
use std::str::FromStr;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Standard {
    #[default]
    Iso19794Of2005,
    Iso19794Of2011,
    /// In ICAO's profile for passports.
    Iso39794,
}

/// What a record says of its picture.
#[derive(Clone, Copy, Debug)]
pub struct Description {
    pub width: u16,
    pub height: u16,
    /// The centers, as column and row. The one at the picture's left, the person's right, is first.
    pub eyes: [[u16; 2]; 2],
    /// From ear to ear, in pixels.
    pub head_width: u16,
    pub is_full_frontal: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum RecordError {
    #[error("the face record is cut short")]
    CutShort,
    #[error("the face record holds no 2-D picture")]
    NoPicture,
    #[error("the face record is of an unknown version")]
    UnknownVersion,
    #[error("the picture is too large for a face record")]
    TooLarge,
    #[error("the face record's encoding is wrong: {0}")]
    Der(der::Error),
}

impl From<der::Error> for RecordError {
    fn from(error: der::Error) -> Self {
        Self::Der(error)
    }
}

impl Standard {
    pub const ALL: [Self; 3] = [Self::Iso19794Of2005, Self::Iso19794Of2011, Self::Iso39794];

    /// The number that follows "ISO/IEC".
    pub fn name(self) -> &'static str {
        match self {
            Self::Iso19794Of2005 => "19794-5:2005",
            Self::Iso19794Of2011 => "19794-5:2011",
            Self::Iso39794 => "39794-5",
        }
    }

    /// A record of one color JPEG.
    pub fn record(self, jpeg: &[u8], about: &Description) -> Result<Vec<u8>, RecordError> {
        match self {
            Self::Iso19794Of2005 => iso_19794::write_2005(jpeg, about),
            Self::Iso19794Of2011 => iso_19794::write_2011(jpeg, about),
            Self::Iso39794 => iso_39794::write(jpeg, about),
        }
    }
}

impl fmt::Display for Standard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Standard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let known = Self::ALL.into_iter().find(|one| one.name() == text);
        known.ok_or_else(|| format!("choose {}", Self::ALL.map(Self::name).join(", ")))
    }
}

/// The first picture in a record of any of the standards, bare or in a passport's data group 2.
/// `None` if the bytes are not a record.
pub fn picture_in(bytes: &[u8]) -> Option<Result<&[u8], RecordError>> {
    if bytes.starts_with(iso_19794::SIGNATURE) {
        Some(iso_19794::picture(bytes))
    } else {
        iso_39794::is_signed(bytes).then(|| iso_39794::picture(bytes))
    }
}
