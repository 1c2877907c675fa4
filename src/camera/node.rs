//! A camera's device file, opened beside nokhwa for what nokhwa cannot ask of it.

use std::io;
use std::time::Duration;

use nix::errno::Errno;
use nix::libc::POLLIN;
use v4l::Device;
use v4l::buffer::Type;
use v4l::capability::Flags;
use v4l::v4l_sys::{
    V4L2_BUF_FLAG_DONE, V4L2_BUF_FLAG_ERROR, v4l2_buffer, v4l2_queryctrl, v4l2_querymenu,
};
use v4l::v4l2::ioctl;
use v4l::v4l2::vidioc::{VIDIOC_QUERYBUF, VIDIOC_QUERYCTRL, VIDIOC_QUERYMENU};

use super::CameraError;
use crate::cause::Cause;

pub struct Node {
    pub device: Device,
    /// The N of /dev/videoN, which is all that nokhwa opens by.
    pub index: u32,
    pub name: String,
}

impl Node {
    /// `name` is /dev/videoN or a link to it. Links are followed anew each time, as N can change.
    pub fn open(name: &str) -> Result<Self, CameraError> {
        let explain = |error: io::Error| explain(name, error.into());
        let path = std::fs::canonicalize(name).map_err(explain)?;
        let index = path
            .to_str()
            .and_then(|path| path.strip_prefix("/dev/video")?.parse().ok())
            .ok_or_else(|| CameraError::NotVideo {
                device: name.to_owned(),
            })?;
        Ok(Self {
            device: Device::with_path(path).map_err(explain)?,
            index,
            name: name.to_owned(),
        })
    }

    /// Most webcams have a second node, for metadata.
    pub fn sends_pictures(&self) -> bool {
        self.can(Flags::VIDEO_CAPTURE) || self.is_multiplanar()
    }

    /// Whether it has the multi-planar interface alone.
    pub fn is_multiplanar(&self) -> bool {
        self.can(Flags::VIDEO_CAPTURE_MPLANE) && !self.can(Flags::VIDEO_CAPTURE)
    }

    fn can(&self, what: Flags) -> bool {
        let kind = self.device.query_caps();
        kind.is_ok_and(|kind| kind.capabilities.contains(what))
    }

    /// Whether a frame, or an error, is ready within this time.
    pub fn is_ready(&self, within: Duration) -> bool {
        let events = self.device.handle().poll(POLLIN, within.as_millis() as i32);
        events.is_ok_and(|events| events > 0)
    }

    /// Whether the driver has flagged the frame that is ready. nokhwa drops the flag, and a frame
    /// that arrived short still holds part of an earlier one, under an earlier light.
    pub fn is_next_damaged(&self) -> bool {
        let buffers = (0..).map_while(|index| self.describe_buffer(index));
        let filled = buffers.filter(|buffer| buffer.flags & V4L2_BUF_FLAG_DONE != 0);
        let oldest = filled.min_by_key(|buffer| buffer.sequence);
        oldest.is_some_and(|buffer| buffer.flags & V4L2_BUF_FLAG_ERROR != 0)
    }

    /// Whether this handle may see the buffers of a stream that another handle runs.
    pub fn sees_buffers(&self) -> bool {
        self.describe_buffer(0).is_some()
    }

    fn describe_buffer(&self, index: u32) -> Option<v4l2_buffer> {
        // SAFETY: the structure is plain data, and is the one that this request fills in.
        unsafe {
            let mut buffer: v4l2_buffer = std::mem::zeroed();
            (buffer.index, buffer.type_) = (index, Type::VideoCapture as u32);
            let file = self.device.handle().fd();
            ioctl(file, VIDIOC_QUERYBUF, (&raw mut buffer).cast()).ok()?;
            Some(buffer)
        }
    }

    pub fn describe_control(&self, id: u32) -> Option<v4l2_queryctrl> {
        // SAFETY: as for a buffer.
        unsafe {
            let mut control: v4l2_queryctrl = std::mem::zeroed();
            control.id = id;
            let file = self.device.handle().fd();
            ioctl(file, VIDIOC_QUERYCTRL, (&raw mut control).cast()).ok()?;
            Some(control)
        }
    }

    pub fn has_menu_entry(&self, id: u32, index: u32) -> bool {
        // SAFETY: as for a buffer.
        unsafe {
            let mut entry: v4l2_querymenu = std::mem::zeroed();
            (entry.id, entry.index) = (id, index);
            let file = self.device.handle().fd();
            ioctl(file, VIDIOC_QUERYMENU, (&raw mut entry).cast()).is_ok()
        }
    }

    pub fn explain(&self, error: impl Into<Cause>) -> CameraError {
        explain(&self.name, error.into())
    }
}

/// nokhwa keeps only the text of an operating system error.
fn explain(name: &str, cause: Cause) -> CameraError {
    let text = cause.to_string();
    let is = |errno: Errno| text.contains(&io::Error::from(errno).to_string());
    let device = name.to_owned();
    if is(Errno::ENOENT) {
        CameraError::NotFound { device }
    } else if is(Errno::EACCES) {
        CameraError::Forbidden { device }
    } else if is(Errno::EBUSY) {
        CameraError::Busy { device }
    } else if is(Errno::ENODEV) {
        CameraError::Unplugged
    } else if is(Errno::ENOSPC) {
        CameraError::NoBandwidth { device }
    } else {
        CameraError::Unusable { device, cause }
    }
}
