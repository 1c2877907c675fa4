//! The directories of a TIFF, a BigTIFF or an EXIF block, read in place.
//!
//! The `tiff` crate reads none until it has accepted the first as a picture, and tells no positions.

use std::ops::Range;

use tiff::tags::Tag;

/// Ends a chain of directories that loops.
const MOST_DIRECTORIES: usize = 1000;

#[derive(Clone, Copy)]
pub(super) struct Directory<'a> {
    bytes: &'a [u8],
    /// Bytes in an offset: 4, or 8 in a BigTIFF. The header's own offset lies this far in too.
    word: usize,
    start: usize,
}

impl<'a> Directory<'a> {
    /// In the file's order, up to the first that is cut short.
    pub fn all(bytes: &'a [u8]) -> impl Iterator<Item = Self> {
        let word = match bytes.get(..4) {
            Some(b"II*\0" | b"MM\0*") => Some(4),
            Some(b"II+\0" | b"MM\0+") => Some(8),
            _ => None,
        };
        let header = word.map(|word| Self {
            bytes,
            word,
            start: 0,
        });
        let first = header.and_then(|header| header.follow(header.word));
        let next = |directory: &Self| directory.follow(directory.entries()?.end);
        std::iter::successors(first, next).take(MOST_DIRECTORIES)
    }

    pub fn start(&self) -> usize {
        self.start
    }

    /// Where the header says which directory is the first.
    pub fn header_offset(&self) -> Range<usize> {
        self.word..2 * self.word
    }

    /// Where a tag's value lies, or else the offset of one too long to lie there.
    pub fn field(&self, tag: Tag) -> Option<Range<usize>> {
        const SHORT: usize = 3;
        const LONG: usize = 4;
        let mut entries = self.entries()?.step_by(self.entry_length());
        let entry = entries.find(|&at| self.number(at, 2) == Some(tag.to_u16().into()))?;
        let length = match self.number(entry + 2, 2)? {
            SHORT => 2,
            LONG => 4,
            _ => self.word,
        };
        let start = entry + 4 + self.word;
        Some(start..start + length)
    }

    pub fn integer(&self, tag: Tag) -> Option<usize> {
        let field = self.field(tag)?;
        self.number(field.start, field.len())
    }

    pub fn rational(&self, tag: Tag) -> Option<f64> {
        const RATIONAL: usize = 5;
        let field = self.field(tag)?.start;
        if self.number(field - self.word - 2, 2)? != RATIONAL {
            return self.integer(tag).map(|whole| whole as f64);
        }
        let at = match self.word {
            8 => field,
            _ => self.number(field, 4)?,
        };
        Some(self.number(at, 4)? as f64 / self.number(at + 4, 4)? as f64)
    }

    fn follow(&self, offset_at: usize) -> Option<Self> {
        let start = self.number(offset_at, self.word)?;
        let next = Self { start, ..*self };
        (start != 0 && start != self.start && next.entries().is_some()).then_some(next)
    }

    fn entry_length(&self) -> usize {
        4 + 2 * self.word
    }

    fn entries(&self) -> Option<Range<usize>> {
        let count_length = if self.word == 8 { 8 } else { 2 };
        let count = u16::try_from(self.number(self.start, count_length)?).ok()?;
        let first = self.start + count_length;
        let end = first + usize::from(count) * self.entry_length();
        (end <= self.bytes.len()).then_some(first..end)
    }

    fn number(&self, at: usize, length: usize) -> Option<usize> {
        let digits = self.bytes.get(at..)?.get(..length)?.iter();
        let append = |number: u64, &digit: &u8| number << 8 | u64::from(digit);
        let number = match self.bytes[0] {
            b'I' => digits.rev().fold(0, append),
            _ => digits.fold(0, append),
        };
        number.try_into().ok()
    }
}

/// Overwrites a field with a number, in the file's byte order.
pub(super) fn overwrite(bytes: &mut [u8], field: Range<usize>, number: usize) {
    let is_big_endian = bytes[0] == b'M';
    let field = &mut bytes[field];
    field.copy_from_slice(&(number as u64).to_le_bytes()[..field.len()]);
    if is_big_endian {
        field.reverse();
    }
}
