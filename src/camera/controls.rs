//! Locking a camera's settings, by the standard V4L2 control ids.
//!
//! nokhwa's setters list every control first, which panics on a kind of control newer than it.

use std::io;
use std::ops::RangeInclusive;
use std::time::Duration;

use tracing::{debug, warn};
use v4l::control::Value;
use v4l::v4l_sys::*;

use super::CameraError;
use super::exposure::UNIT;
use super::node::Node;
use crate::rig::CameraSettings;

/// The exposure modes in which the time is ours to set. Shutter priority leaves the iris automatic,
/// and a webcam has none. If it moves the gain instead, the pixels give that away.
const MANUAL: u32 = v4l2_exposure_auto_type_V4L2_EXPOSURE_MANUAL;
const SHUTTER_PRIORITY: u32 = v4l2_exposure_auto_type_V4L2_EXPOSURE_SHUTTER_PRIORITY;
const AUTOMATIC_MODES: [u32; 2] = [
    v4l2_exposure_auto_type_V4L2_EXPOSURE_APERTURE_PRIORITY,
    v4l2_exposure_auto_type_V4L2_EXPOSURE_AUTO,
];

/// These would undo the differences between the lights.
const AUTOMATIC: [(u32, &str); 3] = [
    (V4L2_CID_AUTOGAIN, "automatic gain"),
    (V4L2_CID_AUTO_WHITE_BALANCE, "automatic white balance"),
    (V4L2_CID_FOCUS_AUTO, "autofocus"),
];
/// These may do harm too, but cameras often list them and ignore them.
const ENHANCEMENTS: [u32; 5] = [
    V4L2_CID_EXPOSURE_AUTO_PRIORITY,
    V4L2_CID_BACKLIGHT_COMPENSATION,
    V4L2_CID_WIDE_DYNAMIC_RANGE,
    V4L2_CID_AUTOBRIGHTNESS,
    V4L2_CID_HUE_AUTO,
];

/// Automatic modes go off first, as they hold their manual settings read-only.
/// A camera that lacks a control has nothing there to drift.
pub fn lock(node: &Node, rig: &CameraSettings) -> Result<(), CameraError> {
    if let Some(mode) = Control::find(node, V4L2_CID_EXPOSURE_AUTO)
        && ![MANUAL, SHUTTER_PRIORITY]
            .iter()
            .any(|&m| mode.takes(m as i32))
    {
        return Err(CameraError::StaysAutomatic("automatic exposure"));
    }
    for (id, name) in AUTOMATIC {
        if Control::find(node, id).is_some_and(|switch| !switch.takes(0)) {
            return Err(CameraError::StaysAutomatic(name));
        }
    }
    for control in ENHANCEMENTS
        .iter()
        .filter_map(|&id| Control::find(node, id))
    {
        control.suggest(control.least);
    }
    if let Some(mains) = Control::find(node, V4L2_CID_POWER_LINE_FREQUENCY) {
        mains.suggest(match rig.mains_hz {
            50 => v4l2_power_line_frequency_V4L2_CID_POWER_LINE_FREQUENCY_50HZ,
            _ => v4l2_power_line_frequency_V4L2_CID_POWER_LINE_FREQUENCY_60HZ,
        } as i32);
    }

    // The default of each of these stands for the nearest that the camera has.
    let usual = CameraSettings::default();
    for (id, key, value, usual) in [
        (V4L2_CID_GAIN, "gain", rig.gain, usual.gain),
        (V4L2_CID_FOCUS_ABSOLUTE, "focus", rig.focus, usual.focus),
        (
            V4L2_CID_WHITE_BALANCE_TEMPERATURE,
            "white_balance_kelvin",
            rig.white_balance_kelvin,
            usual.white_balance_kelvin,
        ),
    ] {
        match Control::find(node, id) {
            Some(control) if value != usual => control.require(key, value as i32)?,
            Some(control) => control.suggest((value as i32).min(control.most).max(control.least)),
            None => {}
        }
    }

    let given = rig.controls;
    for (id, key, value) in [
        (V4L2_CID_ZOOM_ABSOLUTE, "zoom", given.zoom),
        (V4L2_CID_PAN_ABSOLUTE, "pan", given.pan),
        (V4L2_CID_TILT_ABSOLUTE, "tilt", given.tilt),
        (V4L2_CID_BRIGHTNESS, "brightness", given.brightness),
        (V4L2_CID_CONTRAST, "contrast", given.contrast),
        (V4L2_CID_SATURATION, "saturation", given.saturation),
        (V4L2_CID_HUE, "hue", given.hue),
        (V4L2_CID_GAMMA, "gamma", given.gamma),
        (V4L2_CID_SHARPNESS, "sharpness", given.sharpness),
    ] {
        match (Control::find(node, id), value) {
            (Some(control), Some(value)) => control.require(key, value)?,
            (Some(control), None) => control.suggest(control.default),
            (None, Some(_)) => warn!(key, "the camera has no such control"),
            (None, None) => {}
        }
    }
    Ok(())
}

/// Turns the automatic modes on, as a camera keeps the settings that a dome left it with.
pub fn unlock(node: &Node) {
    if let Some(mode) = Control::find(node, V4L2_CID_EXPOSURE_AUTO)
        && !AUTOMATIC_MODES.iter().any(|&m| mode.takes(m as i32))
    {
        debug!("the camera has no automatic exposure");
    }
    for switch in AUTOMATIC
        .iter()
        .filter_map(|&(id, _)| Control::find(node, id))
    {
        switch.suggest(1);
    }
}

/// How a camera's exposure can be held.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ExposureMode {
    Manual,
    ShutterPriority,
}

/// From the camera's description of itself, which leaves one that is in use undisturbed.
pub fn exposure_mode(node: &Node) -> Result<ExposureMode, CameraError> {
    exposure(node)?;
    let has = |mode| node.has_menu_entry(V4L2_CID_EXPOSURE_AUTO, mode);
    if !has(MANUAL) && has(SHUTTER_PRIORITY) {
        Ok(ExposureMode::ShutterPriority)
    } else if !has(MANUAL) && AUTOMATIC_MODES.into_iter().any(has) {
        Err(CameraError::NoExposure)
    } else {
        Ok(ExposureMode::Manual)
    }
}

/// The exposures that the camera states, as far as they fit in a frame.
pub fn exposure_range(
    node: &Node,
    frame: Duration,
) -> Result<RangeInclusive<Duration>, CameraError> {
    let control = exposure(node)?;
    let least = control.least.max(1);
    let most = control.most.min(frame.div_duration_f64(UNIT) as i32);
    Ok(to_time(least)..=to_time(most.max(least)))
}

/// Gives the read-back, which may not be final yet.
pub fn set_exposure(node: &Node, time: Duration) -> Result<Duration, CameraError> {
    let (control, units) = (exposure(node)?, time.div_duration_f64(UNIT).round() as i32);
    let written = control.write(units);
    let kept = control.read().map_err(|error| node.explain(error))?;
    match written {
        Err(_) if kept.abs_diff(units) >= control.step => Err(CameraError::NoExposure),
        _ => Ok(to_time(kept)),
    }
}

pub fn read_exposure(node: &Node) -> Result<Duration, CameraError> {
    let units = exposure(node)?.read();
    units.map(to_time).map_err(|error| node.explain(error))
}

fn exposure(node: &Node) -> Result<Control<'_>, CameraError> {
    Control::find(node, V4L2_CID_EXPOSURE_ABSOLUTE).ok_or_else(|| match node.device.query_caps() {
        Ok(_) => CameraError::NoExposure,
        Err(gone) => node.explain(gone),
    })
}

fn to_time(units: i32) -> Duration {
    UNIT * units.unsigned_abs()
}

struct Control<'a> {
    node: &'a Node,
    id: u32,
    least: i32,
    most: i32,
    step: u32,
    default: i32,
}

impl<'a> Control<'a> {
    fn find(node: &'a Node, id: u32) -> Option<Self> {
        let query = node.describe_control(id)?;
        (query.flags & V4L2_CTRL_FLAG_DISABLED == 0).then_some(Self {
            node,
            id,
            least: query.minimum,
            most: query.maximum,
            step: query.step.unsigned_abs().max(1),
            default: query.default_value,
        })
    }

    fn write(&self, value: i32) -> io::Result<()> {
        let (id, value) = (self.id, Value::Integer(value.into()));
        self.node.device.set_control(v4l::Control { id, value })
    }

    fn read(&self) -> io::Result<i32> {
        Ok(match self.node.device.control(self.id)?.value {
            Value::Integer(number) => number as i32,
            switch => (switch == Value::Boolean(true)).into(),
        })
    }

    /// For a switch or a menu, where the read-back counts: a refused write may still take effect.
    fn takes(&self, value: i32) -> bool {
        let written = self.write(value);
        self.read().map_or(written.is_ok(), |kept| kept == value)
    }

    /// For a level, where an accepted write counts too: some cameras apply a gain and then read
    /// back another.
    fn accepts(&self, value: i32) -> bool {
        let (written, kept) = (self.write(value), self.read().ok());
        let reads_back = kept.is_some_and(|kept| kept.abs_diff(value) < self.step);
        if !reads_back {
            debug!(
                id = self.id,
                value, kept, "a control reads back another value"
            );
        }
        written.is_ok() || reads_back
    }

    /// A value that the rig file did not choose is not worth refusing a camera for.
    fn suggest(&self, value: i32) {
        if !self.accepts(value) {
            warn!(id = self.id, value, "the camera refused a control");
        }
    }

    fn require(&self, key: &'static str, wanted: i32) -> Result<(), CameraError> {
        let (least, most) = (self.least, self.most);
        match (least..=most).contains(&wanted) && self.accepts(wanted) {
            true => Ok(()),
            false => Err(CameraError::Rejected {
                key,
                wanted,
                least,
                most,
            }),
        }
    }
}
