//! A record's pictures, and the bytes that they are stored as.

use std::io::Cursor;

use image::ImageFormat;
use serde::{Deserialize, Serialize};

use store::tables::parts::{self, Part};
use store::{PersonRecord, Transaction};
use vision::Direction;
use vision::matching::LitPicture;
use vision::picture::Plane;
use vision::portrait::Portrait;

use crate::Result;

/// A pixel is `peak * (code / 255)²`. Shot noise grows as the square root of light, so these steps
/// stay below the noise in shadow and highlight alike, and a dark picture uses all 256 codes.
#[derive(Serialize, Deserialize)]
struct Packed {
    width: usize,
    height: usize,
    light: Option<[f32; 3]>,
    peak: f32,
    #[serde(with = "serde_bytes")]
    codes: Vec<u8>,
}

impl Packed {
    fn new(LitPicture { plane, light }: &LitPicture) -> Self {
        let values = plane.values().iter().copied();
        let peak = values.clone().fold(f32::MIN_POSITIVE, f32::max);
        let code = |value: f32| ((value.max(0.0) / peak).sqrt() * 255.0 + 0.5) as u8;
        Self {
            width: plane.width(),
            height: plane.height(),
            light: light.map(|light| light.vector().into()),
            peak,
            codes: values.map(code).collect(),
        }
    }

    fn expand(self) -> Option<LitPicture> {
        let whole = self.width.checked_mul(self.height) == Some(self.codes.len());
        let value = |&code: &u8| self.peak * (f32::from(code) / 255.0).powi(2);
        let values = self.codes.iter().map(value).collect();
        whole.then(|| LitPicture {
            plane: Plane::new(self.width, self.height, values),
            light: (self.light).and_then(|light| Direction::from_vector(light.into())),
        })
    }
}

pub fn lit(t: &mut Transaction, of: &PersonRecord, capture: &str) -> Result<Vec<LitPicture>> {
    let pictures = parts::get(t, of, capture, Part::Pictures)?.and_then(unpack);
    Ok(pictures.ok_or_else(|| of.damaged("pictures"))?)
}

/// `None` for a capture that never had one.
pub fn portrait(t: &mut Transaction, of: &PersonRecord, capture: &str) -> Result<Option<Portrait>> {
    let portrait = parts::get(t, of, capture, Part::Portrait)?.and_then(unpack_portrait);
    Ok(portrait.ok_or_else(|| of.damaged("portrait"))?)
}

pub fn pack(pictures: &[LitPicture]) -> Vec<u8> {
    let packed: Vec<_> = pictures.iter().map(Packed::new).collect();
    postcard::to_stdvec(&packed).expect("numbers and bytes always serialize")
}

fn unpack(bytes: Vec<u8>) -> Option<Vec<LitPicture>> {
    let packed: Vec<Packed> = postcard::from_bytes(&bytes).ok()?;
    packed.into_iter().map(Packed::expand).collect()
}

/// A PNG file and then the eye distance, or nothing.
pub fn pack_portrait(portrait: Option<&Portrait>) -> Vec<u8> {
    let mut bytes = Vec::new();
    if let Some(portrait) = portrait {
        (portrait.image)
            .write_to(&mut Cursor::new(&mut bytes), ImageFormat::Png)
            .expect("PNG holds any RGB picture");
        bytes.extend(portrait.eye_distance.to_le_bytes());
    }
    bytes
}

fn unpack_portrait(bytes: Vec<u8>) -> Option<Option<Portrait>> {
    let Some((png, &eye_distance)) = bytes.split_last_chunk() else {
        return Some(None);
    };
    let image = image::load_from_memory_with_format(png, ImageFormat::Png).ok()?;
    Some(Some(Portrait {
        image: image.into_rgb8(),
        eye_distance: f32::from_le_bytes(eye_distance),
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stored(values: Vec<f32>) -> Vec<f32> {
        let plane = Plane::new(values.len(), 1, values);
        let pictures = unpack(pack(&[LitPicture { plane, light: None }])).unwrap();
        pictures[0].plane.values().to_vec()
    }

    #[test]
    fn a_dark_picture_keeps_its_shadows_as_well_as_a_bright_one() {
        for peak in [1.0, 0.002] {
            let ramp: Vec<f32> = (1..=100).map(|step| peak * step as f32 / 100.0).collect();
            for (kept, given) in stored(ramp.clone()).iter().zip(ramp) {
                assert!((kept / given - 1.0).abs() < 0.04, "{given} became {kept}");
            }
        }
    }

    #[test]
    fn black_and_noise_below_black_come_back_black() {
        assert_eq!(stored(vec![0.0, 0.0]), [0.0, 0.0]);
        assert_eq!(stored(vec![-0.01, f32::NAN, 0.5]), [0.0, 0.0, 0.5]);
    }
}
