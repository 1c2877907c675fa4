//! What calibration measured, and applying it to pictures.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Channel, Direction, Rig};
use vision::picture::{Plane, ToneCurve};

/// The `[calibration]` section. Each step can run alone, so each part may be missing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [calibration] section")]
pub struct Calibration {
    /// Stamped on each enrollment.
    pub id: String,
    pub date: Timestamp,
    /// From a switch to the first clean frame, at worst.
    pub delay_ms: Option<f32>,
    pub response: Option<Response>,
    #[serde(default, rename = "light")]
    pub lights: Vec<MeasuredLight>,
}

impl Calibration {
    /// How the id of a calibration made on the simulator starts.
    pub const SIMULATED: &str = "sim-";

    pub fn is_simulated(&self) -> bool {
        self.id.starts_with(Self::SIMULATED)
    }

    /// The entry for a light, which starts out with nothing measured.
    pub fn light(&mut self, channel: Channel) -> &mut MeasuredLight {
        let known = self
            .lights
            .iter()
            .position(|light| light.channel == channel);
        let nth = known.unwrap_or_else(|| {
            self.lights.push(MeasuredLight {
                channel,
                strength: None,
                falloff: None,
                polar: None,
                around: None,
                brightness: None,
            });
            self.lights.len() - 1
        });
        &mut self.lights[nth]
    }

    pub(super) fn label(&self, now: Timestamp) -> String {
        let age = match now.duration_since(self.date).as_hours() / 24 {
            ..0 => "dated in the future".into(),
            0 => "today".into(),
            1 => "1 day old".into(),
            days => format!("{days} days old"),
        };
        format!("calibration {}, {age}", self.id)
    }
}

/// The camera's measured tone curve.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [calibration.response] section")]
pub struct Response {
    /// The code that no light gives.
    pub black_level: f32,
    /// Rising light at evenly spaced codes, from one step above black up to 255.
    pub light: Vec<f32>,
}

impl Response {
    pub fn tone_curve(&self) -> ToneCurve {
        ToneCurve::from_fn(|code| self.light_at(code))
    }

    /// The power law that the curve is nearest to, over the codes that a face takes up.
    pub fn gamma(&self) -> f32 {
        let at = |share: f32| self.light_at(self.black_level + share * (255.0 - self.black_level));
        (at(0.75) / at(0.25)).log(3.0)
    }

    /// Joins the points with power laws, so that a plain gamma curve comes back exactly.
    pub fn light_at(&self, code: f32) -> f32 {
        let count = self.light.len();
        let steps = (code - self.black_level).max(0.0) / (255.0 - self.black_level) * count as f32;
        let below = (steps as usize).clamp(1, count - 1);
        let (low, high) = (self.light[below - 1], self.light[below]);
        let power = (high / low).ln() / (1.0 / below as f32).ln_1p();
        low * (steps / below as f32).powf(power)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[calibration.light]] section")]
pub struct MeasuredLight {
    pub channel: Channel,
    /// At the middle of the picture, where the rig's median light is 1.
    pub strength: Option<f32>,
    /// The change in log brightness over one picture height, to the right and upward.
    pub falloff: Option<[f32; 2]>,
    pub polar: Option<f32>,
    pub around: Option<f32>,
    /// How bright its glint in the mirror ball was, which is what drift is measured from.
    pub brightness: Option<f32>,
}

impl MeasuredLight {
    pub fn direction(&self) -> Option<Direction> {
        Some(Direction::from_polar(self.polar?, self.around?))
    }
}

impl Rig {
    /// Makes a whole linear frame, less its room light, look as if `channel` were a light of
    /// strength 1 that is even across the face. Without calibration it changes nothing.
    pub fn even_out(&self, channel: Channel, picture: &mut Plane) {
        let Some(measured) = self.measured(channel) else {
            return;
        };
        let [right, up] = measured.falloff.unwrap_or_default();
        let (width, height) = (picture.width(), picture.height());
        let undo = |slope: f32, at: usize, size: usize| {
            (-slope * (at as f32 + 0.5 - size as f32 / 2.0) / height as f32).exp()
        };
        let columns: Vec<f32> = (0..width).map(|x| undo(right, x, width)).collect();
        for (y, row) in picture.values_mut().chunks_mut(width).enumerate() {
            let gain = undo(-up, y, height) / measured.strength.unwrap_or(1.0);
            for (value, column) in row.iter_mut().zip(&columns) {
                *value *= gain * column;
            }
        }
    }
}
