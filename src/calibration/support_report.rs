//! What someone far away needs in order to help. It is built from numbers and device names alone,
//! so it holds no picture, nothing from the gallery, and neither the booth's name nor any comment.

use std::env::consts::{ARCH, OS};

use jiff::Timestamp;
use serde::Serialize;

use super::Checkup;
use crate::rig::{
    Backdrop, BoardSettings, Calibration, CameraSettings, Channel, Checks, DomeSize, Rig, Timing,
};
use vision::Direction;

#[derive(Serialize)]
pub struct SupportReport<'a> {
    format: u32,
    version: &'static str,
    system: String,
    date: Timestamp,
    simulated: bool,
    checkup: &'a Checkup,
    rig: DeviceSettings<'a>,
}

#[derive(Serialize)]
struct DeviceSettings<'a> {
    board: &'a BoardSettings,
    camera: &'a CameraSettings,
    dome: &'a DomeSize,
    backdrop: Option<Backdrop>,
    timing: &'a Timing,
    checks: &'a Checks,
    lights: Vec<LightPlace>,
    calibration: Option<&'a Calibration>,
}

#[derive(Serialize)]
struct LightPlace {
    channel: Channel,
    direction: Direction,
}

impl<'a> SupportReport<'a> {
    pub fn new(checkup: &'a Checkup, rig: &'a Rig, simulated: bool) -> Self {
        let lights = rig.lights.iter().map(|light| LightPlace {
            channel: light.channel,
            direction: light.direction,
        });
        Self {
            format: 1,
            version: env!("CARGO_PKG_VERSION"),
            system: format!("{OS} {ARCH}"),
            date: Timestamp::now(),
            simulated,
            checkup,
            rig: DeviceSettings {
                board: &rig.board,
                camera: &rig.camera,
                dome: &rig.dome,
                backdrop: rig.backdrop,
                timing: &rig.timing,
                checks: &rig.checks,
                lights: lights.collect(),
                calibration: rig.calibration.as_ref(),
            },
        }
    }
}
