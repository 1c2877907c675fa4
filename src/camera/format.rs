//! A camera's modes, and choosing one.

use std::fmt;

use nokhwa::utils::{CameraFormat, FrameFormat};
use serde::{Serialize, Serializer};

use super::{CameraError, Encoding};
use crate::rig::CameraSettings;

/// A camera's rate may differ from the rig's by this share, so that 30 finds 29.97 or 30.5.
const RATE_TOLERANCE: f32 = 0.02;
/// Frames a second that a live picture needs, and that it gains little beyond.
pub(super) const USUAL_RATE: f32 = 30.0;

/// Exactly as the driver states it. In JSON it is a number, and a whole one where it can be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FrameRate {
    pub frames: u32,
    pub seconds: u32,
}

impl FrameRate {
    /// To a hundredth of a frame.
    pub fn near(fps: f32) -> Self {
        Self {
            frames: (100.0 * fps).round() as u32,
            seconds: 100,
        }
    }

    /// To a hundredth of a frame.
    pub fn per_second(self) -> f64 {
        (100.0 * f64::from(self.frames) / f64::from(self.seconds)).round() / 100.0
    }
}

impl Serialize for FrameRate {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.per_second() {
            whole if whole.fract() == 0.0 => serializer.serialize_u32(whole as u32),
            fraction => serializer.serialize_f64(fraction),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Format {
    pub encoding: Encoding,
    pub width: u32,
    pub height: u32,
    pub fps: FrameRate,
}

impl Format {
    pub fn rate(&self) -> f32 {
        self.fps.per_second() as f32
    }

    /// The rig's size and rate, or else an error that names the nearest.
    pub(super) fn choose(offered: &[Self], rig: &CameraSettings) -> Result<Self, CameraError> {
        let distance = |format: &Self| {
            apart(format.width as f32, rig.width as f32)
                + apart(format.height as f32, rig.height as f32)
                + apart(format.rate(), rig.fps)
        };
        let fits = |format: &Self| {
            (format.width, format.height) == (rig.width, rig.height)
                && (format.rate() / rig.fps - 1.0).abs() <= RATE_TOLERANCE
        };
        let nearest = offered
            .iter()
            .min_by_key(|f| (!fits(f), distance(f), f.encoding));
        match nearest.ok_or(CameraError::NoKnownFormat)? {
            nearest if fits(nearest) => Ok(*nearest),
            nearest => Err(CameraError::NoSuchFormat {
                wanted: format!("{}x{} at {} fps", rig.width, rig.height, rig.fps),
                nearest: nearest.to_string(),
            }),
        }
    }

    /// The mode for a new rig. The lens may be wide, so it has pixels to spare for a crop.
    pub fn for_dome(offered: &[Self]) -> Option<Self> {
        Self::best(offered, CameraSettings::LICENSE_HEIGHT, 1080)
    }

    /// The mode for a webcam on a desk, whose sitter is near.
    pub(super) fn for_webcam(offered: &[Self]) -> Option<Self> {
        Self::best(offered, 0, 720)
    }

    /// Of those that rig.toml can name: in color, high enough, and then as smooth as can be.
    fn best(offered: &[Self], least_height: u32, ideal_height: u32) -> Option<Self> {
        let usable = offered.iter().filter(|format| {
            (160..=4096).contains(&format.width)
                && (120..=4096).contains(&format.height)
                && (5.0..=240.0).contains(&format.rate())
        });
        let shortfalls = |format: &&Self| {
            (
                format.encoding.is_mono(),
                format.height < least_height,
                [10.0, 15.0, 24.0].map(|rate| format.rate() < 0.99 * rate),
                apart(format.height as f32, ideal_height as f32),
                apart(format.rate(), USUAL_RATE),
                format.encoding,
            )
        };
        usable.min_by_key(shortfalls).copied()
    }

    /// The settings for this mode, with an exposure that fits in a frame.
    pub fn settings(self, name: &str) -> CameraSettings {
        let usual = CameraSettings::default();
        CameraSettings {
            name: name.to_owned(),
            width: self.width,
            height: self.height,
            fps: self.rate(),
            exposure_ms: usual.exposure_ms.min((1000.0 / self.rate()).floor()),
            ..usual
        }
    }

    /// `None` for an encoding that nokhwa does not know, or a fractional rate.
    pub(super) fn for_nokhwa(self) -> Option<CameraFormat> {
        let encoding = match self.encoding {
            Encoding::Yuyv => FrameFormat::YUYV,
            Encoding::Nv12 => FrameFormat::NV12,
            Encoding::Mjpeg => FrameFormat::MJPEG,
            Encoding::Uyvy | Encoding::Yu12 | Encoding::Grey | Encoding::Y16 => return None,
        };
        let format = CameraFormat::new_from(self.width, self.height, encoding, self.fps.frames);
        (self.fps.seconds == 1).then_some(format)
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}x{} at {} fps", self.width, self.height, self.rate())
    }
}

/// A number that can be sorted by.
pub(super) fn thousandths(number: f32) -> u32 {
    (1000.0 * number) as u32
}

fn apart(a: f32, b: f32) -> u32 {
    thousandths((a / b).ln().abs().min(1000.0))
}

#[cfg(test)]
mod tests {
    use super::{Encoding::*, *};

    fn format(encoding: Encoding, width: u32, height: u32, fps: f32) -> Format {
        Format {
            encoding,
            width,
            height,
            fps: FrameRate::near(fps),
        }
    }

    #[test]
    fn the_exact_format_is_chosen_uncompressed_if_it_can_be() {
        let rig = CameraSettings::default();
        let (plain, jpeg) = (format(Yuyv, 640, 480, 30.0), format(Mjpeg, 640, 480, 30.0));
        let (slow, odd) = (format(Yuyv, 640, 480, 15.0), format(Yuyv, 640, 480, 30.5));
        assert_eq!(Format::choose(&[jpeg, slow, plain], &rig), Ok(plain));
        assert_eq!(Format::choose(&[slow, odd, jpeg], &rig), Ok(jpeg));
        assert_eq!(Format::choose(&[slow, odd], &rig), Ok(odd));
    }

    #[test]
    fn a_near_format_is_named_but_never_taken() {
        let offered = [format(Yuyv, 1920, 1080, 5.0), format(Yuyv, 800, 600, 30.0)];
        let error = Format::choose(&offered, &CameraSettings::default()).unwrap_err();
        assert!(error.to_string().contains("nearest is 800x600 at 30 fps"));
    }

    #[test]
    fn a_new_rig_gets_a_picture_high_enough_for_a_license_and_then_a_smooth_one() {
        let mut offered = vec![format(Yuyv, 2592, 1944, 1.5), format(Yuyv, 640, 480, 30.0)];
        for better in [
            format(Yuyv, 1920, 1080, 5.0),
            format(Yuyv, 800, 600, 20.0),
            format(Mjpeg, 1280, 720, 120.0),
            format(Mjpeg, 1920, 1080, 60.0),
            format(Mjpeg, 1920, 1080, 30.0),
        ] {
            assert_ne!(Format::for_dome(&offered), Some(offered[0]));
            offered.push(better);
            assert_eq!(Format::for_dome(&offered), Some(better));
            let settings = better.settings("camera");
            assert!(settings.exposure() <= settings.frame_period());
        }
    }
}
