//! What can go wrong with the camera, and what to do about it.

use super::Format;
use crate::cause::Cause;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum CameraError {
    #[error(
        "no camera at {device}: plug in its USB cable, or run `ninelight devices` and put its \
         name in rig.toml"
    )]
    NotFound { device: String },
    #[error(
        "no permission to open {device}: run `sudo usermod -aG video $USER`, then log in again"
    )]
    Forbidden { device: String },
    #[error("{device} is busy: close the program that is using it (`fuser -v {device}` names it)")]
    Busy { device: String },
    #[error("cannot use {device} as a camera ({cause}): `ninelight devices` lists the cameras")]
    Unusable { device: String, cause: Cause },
    #[error("{device} is not a video device: `ninelight devices` lists the cameras")]
    NotVideo { device: String },
    #[error(
        "the USB bus of {device} has too little bandwidth left for this mode: plug it into \
         another port, or choose a smaller format in rig.toml"
    )]
    NoBandwidth { device: String },
    #[error(
        "the camera lists {0} and then refuses it: give rig.toml another format that \
         `ninelight devices` lists"
    )]
    RefusedFormat(Format),
    #[error(
        "the camera cannot send {wanted} (its nearest is {nearest}): give rig.toml a format that \
         `ninelight devices` lists"
    )]
    NoSuchFormat { wanted: String, nearest: String },
    #[error(
        "the camera sends none of YUYV, UYVY, NV12, YU12, MJPEG, GREY and Y16 in a usable size: \
         use an ordinary USB webcam"
    )]
    NoKnownFormat,
    #[error(
        "the camera's exposure cannot be set: use a camera with manual exposure in the dome \
         (this one still serves with --no-dome)"
    )]
    NoExposure,
    #[error(
        "the camera would not turn off its {0}: replug it, and if that fails use another camera \
         in the dome (this one still serves with --no-dome)"
    )]
    StaysAutomatic(&'static str),
    #[error(
        "the camera would not set its {key} to {wanted} (it takes {least} to {most}): change \
         `{key}` in rig.toml"
    )]
    Rejected {
        key: &'static str,
        wanted: i32,
        least: i32,
        most: i32,
    },
    #[error("the camera stopped sending frames: unplug it and plug it in again")]
    Stalled,
    #[error(
        "the camera sends only damaged frames: plug it straight into the computer, not a hub, \
         or choose a smaller format in rig.toml"
    )]
    Damaged,
    #[error("the camera was unplugged: check its USB cable")]
    Unplugged,
}
