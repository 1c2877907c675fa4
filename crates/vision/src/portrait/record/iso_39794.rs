//! The DER record of ISO/IEC 39794-5 in ICAO's profile, and the passport's data group around it.
//!
//! The standard may add fields anywhere, so reading follows tags and passes over the rest.

use der::asn1::{Any, AnyRef};
use der::{Decode, Encode, Reader, SliceReader, Tag, TagNumber, Tagged};

use super::{Description, RecordError, iso_19794};

const GENERATION: u16 = 3;
const YEAR: u16 = 2019;
const JPEG: u16 = 2;
const RGB_24: u16 = 2;
/// The one kind of picture that the profile has: one fit for a travel document.
const MRTD: u16 = 0;
/// Such a picture's width over its height.
const MRTD_ASPECTS: std::ops::RangeInclusive<f32> = 0.74..=0.80;
/// MPEG-4's points 12.2 and 12.1: the centers of the person's right eye and left.
const EYE_CODES: [u16; 2] = [85, 84];

const FACE_IMAGE_DATA: Tag = application(5);
const DATA_GROUP_2: Tag = application(21);
const TEMPLATE_GROUP: Tag = application(97);
const TEMPLATE: Tag = application(96);
/// Constructed around this standard's record, and primitive around one of ISO/IEC 19794-5.
const DATA_BLOCK: Tag = application(46);
const DATA_BLOCK_19794: Tag = Tag::Application {
    constructed: false,
    number: TagNumber(46),
};

const fn application(number: u32) -> Tag {
    Tag::Application {
        constructed: true,
        number: TagNumber(number),
    }
}

const fn field(number: u32, constructed: bool) -> Tag {
    Tag::ContextSpecific {
        constructed,
        number: TagNumber(number),
    }
}

type Encoded = der::Result<Vec<u8>>;

fn tagged(tag: Tag, parts: impl IntoIterator<Item = Encoded>) -> Encoded {
    let parts = parts.into_iter().collect::<der::Result<Vec<_>>>()?;
    AnyRef::new(tag, &parts.concat())?.to_der()
}

/// A field that is a sequence or a choice, inside others that hold nothing else. Outermost first.
fn nested(path: &[u32], parts: impl IntoIterator<Item = Encoded>) -> Encoded {
    let inner = parts.into_iter().collect::<der::Result<Vec<_>>>();
    let wrap = |inner, &number: &u32| tagged(field(number, true), [inner]);
    path.iter().rfold(inner.map(|parts| parts.concat()), wrap)
}

/// A field that is an integer or an enumeration.
fn number(tag: u32, value: u16) -> Encoded {
    AnyRef::new(field(tag, false), Any::encode_from(&value)?.value())?.to_der()
}

/// An enumeration that later editions may extend, which gives its code as a fallback.
fn extensible(tag: u32, code: u16) -> Encoded {
    nested(&[tag, 1], [number(0, code)])
}

fn pair(path: &[u32], [first, second]: [u16; 2]) -> Encoded {
    nested(path, [number(0, first), number(1, second)])
}

pub fn write(jpeg: &[u8], about: &Description) -> Result<Vec<u8>, RecordError> {
    let aspect = f32::from(about.width) / f32::from(about.height);
    let is_mrtd = about.is_full_frontal && MRTD_ASPECTS.contains(&aspect);
    let information = [
        Some(nested(&[0], [number(0, JPEG)])),
        is_mrtd.then(|| extensible(1, MRTD)),
        Some(pair(&[7], [about.width, about.height])),
        Some(extensible(9, RGB_24)),
    ];
    let picture = [
        tagged(field(0, false), [Ok(jpeg.to_vec())]),
        nested(&[1], information.into_iter().flatten()),
    ];
    let landmark = |(code, at)| {
        let kind = nested(&[0, 0], [extensible(0, code)]);
        tagged(Tag::Sequence, [kind, pair(&[1, 0, 0], at)])
    };
    let eyes = EYE_CODES.into_iter().zip(about.eyes).rev();
    let representation = [
        number(0, 0),
        nested(&[1, 0, 0], picture),
        nested(&[9], eyes.map(landmark)),
    ];
    let representations = nested(&[1], [tagged(Tag::Sequence, representation)]);
    let version = pair(&[0], [GENERATION, YEAR]);
    Ok(tagged(FACE_IMAGE_DATA, [version, representations])?)
}

/// Whether the bytes start as a record or a data group does. One with a picture has a long length.
pub fn is_signed(bytes: &[u8]) -> bool {
    let &[outer, length @ 0x81..=0x84, ref rest @ ..] = bytes else {
        return false;
    };
    let inner = rest.get(usize::from(length - 0x80)..).unwrap_or_default();
    matches!(
        (outer, inner),
        (0x65, [0xA0, ..]) | (0x75, [0x7F, 0x61, ..])
    )
}

pub fn picture(bytes: &[u8]) -> Result<&[u8], RecordError> {
    let mut record = bytes;
    if AnyRef::decode(&mut SliceReader::new(bytes)?)?.tag() == DATA_GROUP_2 {
        let template = follow(bytes, &[DATA_GROUP_2, TEMPLATE_GROUP, TEMPLATE])?;
        if let Ok(older) = follow(template, &[DATA_BLOCK_19794]) {
            return iso_19794::picture(older);
        }
        record = follow(template, &[DATA_BLOCK, field(1, true)])?;
    }
    let representation = follow(record, &[FACE_IMAGE_DATA, field(1, true), Tag::Sequence])?;
    let flat = follow(representation, &[1, 0, 0].map(|number| field(number, true)))?;
    follow(flat, &[field(0, false)])
}

/// The content of the first value with each tag, each within the last.
fn follow<'a>(bytes: &'a [u8], path: &[Tag]) -> Result<&'a [u8], RecordError> {
    path.iter().try_fold(bytes, |bytes, &tag| {
        let mut values = SliceReader::new(bytes)?;
        while !values.is_finished() {
            let value = AnyRef::decode(&mut values)?;
            if value.tag() == tag {
                return Ok(value.value());
            }
        }
        Err(RecordError::NoPicture)
    })
}
