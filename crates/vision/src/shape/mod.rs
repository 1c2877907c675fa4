//! A face as a surface: its shading and shadows, and recovering it from pictures. No I/O.
//!
//! Vectors are x to the picture's right, y up and z toward the camera. Depth is in pixels.

mod harmonics;
mod integrate;
mod reflectance;
mod relief;
mod shadow;
mod stereo;

pub use harmonics::{HARMONIC_NAMES, hemisphere};
pub use reflectance::Operator;
pub use relief::{Relief, Shadows, Surface, Vector, dot};

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum ShapeError {
    #[error("it takes {0} pictures or more, each under another light")]
    TooFewPictures(usize),
    #[error("it takes three lights or more whose directions are known and not in one plane")]
    LightsInOnePlane,
}

#[cfg(test)]
mod tests;
