//! The embedding network, and how a camera's picture or a record's is shown to it.

use image::{DynamicImage, RgbImage};
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use super::{Embedding, Preprocessing};
use crate::face::{Chip, Face, Landmarks};
use crate::network::{Input, Network, NetworkError};
use crate::picture::{FILE_GAMMA, Plane};

/// Values in an embedding. SFace has 128, and the ArcFace family 512.
const LENGTHS: std::ops::RangeInclusive<usize> = 64..=2048;

/// Each measure of a view is harmless at the first value, and counts 1 at the second: the share of
/// the chip outside the picture, the contrast between the face's shadows and its lit side, and
/// the pixels between the eyes.
const OUTSIDE: (f32, f32) = (0.15, 0.55);
const CONTRAST: (f32, f32) = (0.55, 0.85);
const EYE_DISTANCE: (f32, f32) = (36.0, 20.0);

/// The power that lifts the hardest light's shadows. From 0.5 to 0.7 do as well on the tuning halves.
const HARD_LIGHT_GAMMA: f32 = 0.6;

/// A mean over many lights lies nearer to every face in hard light, so it counts as this much worse.
const OF_A_MEAN: f32 = 0.7;

/// In a photo lit from the front, a face's median is about this share of its highlights.
const USUAL_MEDIAN: f32 = 0.68;

#[derive(Debug, thiserror::Error)]
pub enum EmbedderError {
    #[error("it is not a face embedding for 112x112 pictures in the stated layout ({0})")]
    Network(#[from] NetworkError),
    #[error("it is not a face embedding, as it gives {0} values")]
    Length(usize),
    #[error("it gives no finite values with the stated mean and scale")]
    NotFinite,
}

pub struct Embedder {
    network: Network,
    preprocessing: Preprocessing,
    pub length: usize,
    /// The start of the SHA-256 of the file and its preprocessing.
    pub fingerprint: u32,
}

impl Embedder {
    /// Loads an ONNX network that takes one aligned face of 112x112 pixels.
    pub fn new(onnx: &[u8], preprocessing: Preprocessing) -> Result<Self, EmbedderError> {
        let network = Network::load_as(onnx, &[], preprocessing.layout)?;
        let side = Chip::SIDE;
        let gray = Input {
            width: side,
            height: side,
            pixels: vec![[100.0; 3]; side * side],
        };
        let output = network.run(&preprocessing.apply(&gray))?.concat();
        if !LENGTHS.contains(&output.len()) {
            return Err(EmbedderError::Length(output.len()));
        }
        if output.iter().any(|value| !value.is_finite()) {
            return Err(EmbedderError::NotFinite);
        }
        let hash = Sha256::new().chain_update(onnx);
        let hash = hash.chain_update(preprocessing.identity()).finalize();
        Ok(Self {
            network,
            preprocessing,
            length: output.len(),
            fingerprint: u32::from_be_bytes([hash[0], hash[1], hash[2], hash[3]]),
        })
    }

    /// As a template keeps it.
    pub fn embed(&self, chip: &Chip) -> Embedding {
        self.run(&chip.image, degradation(chip))
    }

    /// Of a probe, which may be in any light.
    pub fn embed_frame(&self, chip: &Chip) -> Embedding {
        self.run(&lift_shadows(chip), degradation(chip))
    }

    /// The mean of that and its mirror image's, which is steadier than either.
    pub fn embed_still(&self, chip: &Chip) -> Embedding {
        let (image, degradation) = (lift_shadows(chip), degradation(chip));
        let rows = image.pixels.chunks(image.width);
        let mirrored = Input {
            pixels: rows.flat_map(|row| row.iter().rev()).copied().collect(),
            ..image
        };
        let run = |image| self.run(image, degradation);
        let (plain, mirrored) = rayon::join(|| run(&image), || run(&mirrored));
        Embedding::mean([(1.0, &plain), (1.0, &mirrored)])
    }

    fn run(&self, image: &Input, degradation: f32) -> Embedding {
        // It ran on loading at this size. Were it to fail now, zeros match no one.
        let output = self.network.run(&self.preprocessing.apply(image));
        let values = (output.ok().map(|output| output.concat()))
            .filter(|values| values.iter().all(|value| value.is_finite()));
        Embedding::new(values.unwrap_or(vec![0.0; self.length]), degradation)
    }

    /// The mean over face crops of one sitting under different lights, the frontal one first.
    pub fn embed_crops(&self, crops: &[&Plane]) -> Embedding {
        let landmarks = Landmarks::at(&Face::of_crop(crops[0]).pose);
        let exponent = tone_exponent(crops[0]);
        let embed = |crop: &&Plane| self.embed(&Chip::new(&as_photo(crop, exponent), &landmarks));
        let each: Vec<Embedding> = crops.par_iter().map(embed).collect();
        let mut mean = Embedding::mean(each.iter().map(|embedding| (1.0, embedding)));
        mean.degradation += OF_A_MEAN;
        mean
    }
}

/// A record's pictures are linear in light if they came from the dome, and not if from files. This
/// power gives either a photo's tones.
fn tone_exponent(frontal: &Plane) -> f32 {
    let median = frontal.quantile(0.5) / frontal.quantile(0.95).max(f32::MIN_POSITIVE);
    (USUAL_MEDIAN.ln() / median.clamp(0.01, 0.99).ln()).clamp(FILE_GAMMA.recip(), 1.0)
}

fn as_photo(crop: &Plane, exponent: f32) -> RgbImage {
    let highlight = crop.quantile(0.95).max(f32::MIN_POSITIVE);
    let toned = crop.map(|value| 0.8 * (value.max(0.0) / highlight).powf(exponent));
    DynamicImage::from(toned.to_gray()).into_rgb8()
}

/// The network learned on photos with some fill light, and sees little in deep shadow.
fn lift_shadows(chip: &Chip) -> Input {
    let exponent = 1.0 - hardness(chip) * (1.0 - HARD_LIGHT_GAMMA);
    let mut pixels = chip.image.pixels.clone();
    if exponent < 1.0 {
        for value in pixels.as_flattened_mut() {
            *value = 255.0 * (*value / 255.0).powf(exponent);
        }
    }
    Input {
        pixels,
        ..chip.image
    }
}

fn degradation(chip: &Chip) -> f32 {
    ramp(chip.outside, OUTSIDE).max(hardness(chip)) + ramp(chip.eye_distance(), EYE_DISTANCE)
}

/// From 0 for even light to 1 for deep shadows. It is a ratio, so a dark face is not a hard one.
fn hardness(chip: &Chip) -> f32 {
    let face = chip.inner_face();
    let contrast = 1.0 - face.quantile(0.25) / (face.quantile(0.75) + 1.0);
    ramp(contrast, CONTRAST)
}

fn ramp(value: f32, (from, to): (f32, f32)) -> f32 {
    ((value - from) / (to - from)).clamp(0.0, 1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A chip's middle row from left to right, before and after.
    fn sides(left: u8, right: u8) -> [[f32; 2]; 2] {
        let gray = |x, _| image::Rgb([if x < 84 { left } else { right }; 3]);
        let pixels = RgbImage::from_fn(168, 192, gray);
        let face = Face::of_crop(&Plane::filled(168, 192, 0.0));
        let chip = Chip::new(&pixels, &Landmarks::at(&face.pose));
        [&chip.image, &lift_shadows(&chip)]
            .map(|image| [35, 77].map(|x| image.pixels[70 * Chip::SIDE + x][0]))
    }

    #[test]
    fn shadows_are_lifted_in_hard_light_and_an_evenly_dark_face_is_left_alone() {
        let [before, after] = sides(10, 220);
        assert!(after[0] > 3.0 * before[0] && after[1] < 1.1 * before[1]);
        let [before, after] = sides(30, 40);
        assert_eq!(before, after);
    }
}
