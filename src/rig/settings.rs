//! The sections of rig.toml and their defaults. The shipped rig.toml explains each setting.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Channel;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a [board] section")]
pub struct BoardSettings {
    pub port: String,
}

impl Default for BoardSettings {
    fn default() -> Self {
        Self {
            port: "/dev/ttyUSB0".into(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a [camera] section")]
pub struct CameraSettings {
    pub name: String,
    pub width: u32,
    pub height: u32,
    pub fps: f32,
    /// The width and height of the middle part of the frame, which is all that is used.
    pub crop: Option<[u32; 2]>,
    /// Luma runs from 0 to 255, though the driver says 16 to 235.
    pub full_range: bool,
    pub exposure_ms: f32,
    pub gain: u32,
    pub white_balance_kelvin: u32,
    pub focus: u32,
    pub mains_hz: u32,
    pub gamma: f32,
    pub controls: CameraControls,
}

/// In the camera's own units. Each that is left out is locked at the camera's default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(
    default,
    deny_unknown_fields,
    expecting = "a [camera.controls] section"
)]
pub struct CameraControls {
    pub zoom: Option<i32>,
    pub pan: Option<i32>,
    pub tilt: Option<i32>,
    pub brightness: Option<i32>,
    pub contrast: Option<i32>,
    pub saturation: Option<i32>,
    pub hue: Option<i32>,
    pub gamma: Option<i32>,
    pub sharpness: Option<i32>,
}

impl Default for CameraSettings {
    fn default() -> Self {
        Self {
            name: "/dev/video0".into(),
            width: 640,
            height: 480,
            fps: 30.0,
            crop: None,
            full_range: false,
            exposure_ms: 10.0,
            gain: 0,
            white_balance_kelvin: 5000,
            focus: 0,
            mains_hz: 50,
            gamma: 2.2,
            controls: CameraControls::default(),
        }
    }
}

impl CameraSettings {
    /// The picture's height at the face, at which eyes 63 mm apart fill the seating guide.
    pub const VIEW_HEIGHT_MM: f32 = 315.0;
    /// The picture's height that puts 120 pixels between those eyes. Narrow-set eyes then still
    /// have the 90 that a license needs.
    pub const LICENSE_HEIGHT: u32 = 600;

    /// The size of the pictures, after any crop. A crop is even, as pixels share color in pairs.
    pub fn size(&self) -> (usize, usize) {
        let even = self.crop.map(|crop| crop.map(|side| side & !1));
        let [width, height] = even.unwrap_or([self.width, self.height]);
        (width as usize, height as usize)
    }

    /// The crop to a picture this high and at most 4:3. `None` if that is the whole frame.
    pub fn crop_to(&self, height: u32) -> Option<[u32; 2]> {
        let height = height.max(120).min(self.height);
        let crop = [(height * 4 / 3).min(self.width), height];
        (crop != [self.width, self.height]).then_some(crop.map(|side| side & !1))
    }

    /// The exposure that a sweep starts from.
    pub fn exposure(&self) -> Duration {
        Duration::from_micros((self.exposure_ms * 1000.0).round() as u64)
    }

    pub fn frame_period(&self) -> Duration {
        Duration::from_secs(1).div_f64(self.fps.into())
    }

    /// Room lamps flicker twice a mains cycle. Exposures that are multiples of this do not band.
    pub fn flicker_period(&self) -> Duration {
        Duration::from_secs(1) / (2 * self.mains_hz)
    }
}

/// A light panel behind the sitter. It is dark in the sweep, and lit for the portrait.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [backdrop] section")]
pub struct Backdrop {
    pub channel: Channel,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a [dome] section")]
pub struct DomeSize {
    pub radius_mm: f32,
    pub camera_distance_mm: f32,
    pub ball_diameter_mm: f32,
}

impl Default for DomeSize {
    fn default() -> Self {
        Self {
            radius_mm: 750.0,
            camera_distance_mm: 750.0,
            ball_diameter_mm: 60.0,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a [timing] section")]
pub struct Timing {
    pub switch_interval_ms: u32,
    pub settle_ms: u32,
    pub frame_timeout_ms: u32,
}

impl Default for Timing {
    fn default() -> Self {
        Self {
            switch_interval_ms: Self::MIN_SWITCH_INTERVAL_MS,
            settle_ms: 200,
            frame_timeout_ms: 2000,
        }
    }
}

impl Timing {
    /// No more than three flashes a second.
    pub const MIN_SWITCH_INTERVAL_MS: u32 = 334;

    pub fn switch_interval(&self) -> Duration {
        Duration::from_millis(self.switch_interval_ms.into())
    }

    /// A frame that arrives this long after a switch shows only the new light.
    pub fn settle(&self) -> Duration {
        Duration::from_millis(self.settle_ms.into())
    }

    pub fn frame_timeout(&self) -> Duration {
        Duration::from_millis(self.frame_timeout_ms.into())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a [checks] section")]
pub struct Checks {
    pub max_clipped: f32,
    pub min_signal_to_noise: f32,
    pub max_movement_mm: f32,
    pub max_offset_mm: f32,
    pub max_size_error: f32,
    pub max_room_light: f32,
    pub retakes: u32,
}

impl Default for Checks {
    fn default() -> Self {
        Self {
            max_clipped: 0.02,
            min_signal_to_noise: 8.0,
            max_movement_mm: 6.0,
            max_offset_mm: 40.0,
            max_size_error: 0.25,
            max_room_light: 0.25,
            retakes: 3,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a [recognition] section")]
pub struct RecognitionSettings {
    pub false_match_rate: f32,
    /// Once read from a file, relative to the working folder like any other path.
    pub detector: Option<PathBuf>,
    /// A 112x112 ONNX embedding to use in place of SFace.
    pub embedding: Option<PathBuf>,
}

impl Default for RecognitionSettings {
    fn default() -> Self {
        Self {
            false_match_rate: 0.01,
            detector: None,
            embedding: None,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a [records] section")]
pub struct RecordSettings {
    pub booth: Option<String>,
    pub retention_days: Option<u32>,
}
