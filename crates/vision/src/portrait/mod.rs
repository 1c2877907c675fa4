//! The license portrait: its lights, its frame, its checks and its file formats.

mod checks;
mod encoding;
mod file;
mod framing;
mod lighting;
pub mod record;
#[cfg(test)]
mod tests;

pub use checks::{Assessment, Check, CheckResult, assess, sharpness};
pub use encoding::{Format, Size};
pub use file::{FileError, FileOptions, PortraitFile};
pub use framing::{aligned, of_face, of_head, pose_in, thumbnail};
pub use lighting::evenest_mix;

/// The license picture, already cropped to 35x45 proportions.
#[derive(Clone, PartialEq)]
pub struct Portrait {
    pub image: image::RgbImage,
    /// Between the eye centers, in pixels.
    pub eye_distance: f32,
}
