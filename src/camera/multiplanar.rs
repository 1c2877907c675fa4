//! V4L2's multi-planar interface, which the cameras of many ARM boards have in place of the usual
//! one. Neither nokhwa nor the `v4l` crate speaks it.

use std::io;
use std::mem::zeroed;
use std::sync::Arc;
use std::time::Duration;

use nix::libc::{MAP_SHARED, POLLIN, PROT_READ};
use v4l::buffer::{Metadata, Type};
use v4l::device::Handle;
use v4l::format::{Colorspace, Quantization};
use v4l::memory::Memory;
use v4l::v4l_sys::*;
use v4l::v4l2::{self, vidioc::*};
use v4l::{FourCC, Fraction};

const KIND: u32 = Type::VideoCaptureMplane as u32;
const BUFFERS: u32 = 4;
type Planes = [v4l2_plane; VIDEO_MAX_PLANES as usize];

/// # Safety
/// `T` must be the structure that this `request` takes.
unsafe fn ask<T>(handle: &Handle, request: _IOC_TYPE, argument: &mut T) -> io::Result<()> {
    unsafe { v4l2::ioctl(handle.fd(), request, std::ptr::from_mut(argument).cast()) }
}

/// Gives the mode that the driver grants, with the stride of its first plane, and every plane's.
pub fn set_format(handle: &Handle, wanted: &v4l::Format) -> io::Result<(v4l::Format, Vec<usize>)> {
    // SAFETY: the structure is plain data, and its kind selects `pix_mp`.
    let granted = unsafe {
        let mut format: v4l2_format = zeroed();
        format.type_ = KIND;
        format.fmt.pix_mp.width = wanted.width;
        format.fmt.pix_mp.height = wanted.height;
        format.fmt.pix_mp.pixelformat = wanted.fourcc.into();
        ask(handle, VIDIOC_S_FMT, &mut format)?;
        format.fmt.pix_mp
    };
    let planes = granted.plane_fmt;
    let format = v4l::Format {
        stride: planes[0].bytesperline,
        colorspace: granted.colorspace.try_into().unwrap_or(Colorspace::Default),
        quantization: u32::from(granted.quantization)
            .try_into()
            .unwrap_or(Quantization::Default),
        ..v4l::Format::new(
            granted.width,
            granted.height,
            FourCC::from(granted.pixelformat),
        )
    };
    let planes = planes.iter().take(granted.num_planes.into());
    Ok((
        format,
        planes.map(|plane| plane.bytesperline as usize).collect(),
    ))
}

pub fn set_interval(handle: &Handle, interval: Fraction) -> io::Result<()> {
    // SAFETY: the structure is plain data, and its kind selects `capture`.
    unsafe {
        let mut parameters: v4l2_streamparm = zeroed();
        parameters.type_ = KIND;
        parameters.parm.capture.timeperframe = interval.into();
        ask(handle, VIDIOC_S_PARM, &mut parameters)
    }
}

/// One plane of a buffer, in the driver's memory.
struct Mapping(*mut std::ffi::c_void, usize);

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: it was mapped with this length, and nothing borrows it now.
        _ = unsafe { v4l2::munmap(self.0, self.1) };
    }
}

pub struct MultiplanarStream {
    handle: Arc<Handle>,
    buffers: Vec<Vec<Mapping>>,
    /// The buffer whose planes were lent last. The driver has the others.
    lent: Option<u32>,
    timeout: Duration,
}

impl MultiplanarStream {
    pub fn start(handle: Arc<Handle>, timeout: Duration) -> io::Result<Self> {
        let mut stream = Self {
            handle,
            buffers: Vec::new(),
            lent: None,
            timeout,
        };
        for index in 0..stream.allocate(BUFFERS)? {
            let (buffer, planes) = stream.request(VIDIOC_QUERYBUF, index)?;
            let planes = planes.iter().take(buffer.length as usize);
            let mappings = planes
                .map(|plane| stream.map(plane))
                .collect::<io::Result<_>>()?;
            stream.buffers.push(mappings);
            stream.request(VIDIOC_QBUF, index)?;
        }
        // SAFETY: it takes the kind of stream.
        unsafe { ask(&stream.handle, VIDIOC_STREAMON, &mut { KIND }) }?;
        Ok(stream)
    }

    /// Lends the filled part of each plane of the next frame.
    pub fn next(&mut self) -> io::Result<(Vec<&[u8]>, Metadata)> {
        if let Some(index) = self.lent.take() {
            self.request(VIDIOC_QBUF, index)?;
        }
        if self.handle.poll(POLLIN, self.timeout.as_millis() as i32)? == 0 {
            return Err(io::ErrorKind::TimedOut.into());
        }
        let (buffer, planes) = self.request(VIDIOC_DQBUF, 0)?;
        self.lent = Some(buffer.index);
        let mappings = self
            .buffers
            .get(buffer.index as usize)
            .into_iter()
            .flatten();
        let filled = mappings.zip(planes).map(|(mapping, plane)| {
            // SAFETY: the driver leaves it alone until it is queued again, which needs `&mut self`.
            let bytes: &[u8] = unsafe { std::slice::from_raw_parts(mapping.0.cast(), mapping.1) };
            bytes
                .get(plane.data_offset as usize..plane.bytesused as usize)
                .unwrap_or_default()
        });
        let about = Metadata {
            flags: buffer.flags.into(),
            timestamp: buffer.timestamp.into(),
            ..Metadata::default()
        };
        Ok((filled.collect(), about))
    }

    /// Gives how many buffers the driver made.
    fn allocate(&self, count: u32) -> io::Result<u32> {
        // SAFETY: the structure is plain data, and is the one that this request takes.
        unsafe {
            let mut wanted: v4l2_requestbuffers = zeroed();
            (wanted.count, wanted.type_, wanted.memory) = (count, KIND, Memory::Mmap as u32);
            ask(&self.handle, VIDIOC_REQBUFS, &mut wanted)?;
            Ok(wanted.count)
        }
    }

    /// Describes, queues or takes a buffer.
    fn request(&self, request: _IOC_TYPE, index: u32) -> io::Result<(v4l2_buffer, Planes)> {
        // SAFETY: all three take a buffer, which points to room for as many planes as it says.
        unsafe {
            let (mut buffer, mut planes): (v4l2_buffer, Planes) = zeroed();
            (buffer.index, buffer.type_, buffer.memory) = (index, KIND, Memory::Mmap as u32);
            (buffer.m.planes, buffer.length) = (planes.as_mut_ptr(), VIDEO_MAX_PLANES);
            ask(&self.handle, request, &mut buffer)?;
            Ok((buffer, planes))
        }
    }

    fn map(&self, plane: &v4l2_plane) -> io::Result<Mapping> {
        let (anywhere, length, file) = (
            std::ptr::null_mut(),
            plane.length as usize,
            self.handle.fd(),
        );
        // SAFETY: the kernel picks the address, and the plane of a mapped buffer has an offset.
        let start = unsafe {
            v4l2::mmap(
                anywhere,
                length,
                PROT_READ,
                MAP_SHARED,
                file,
                plane.m.mem_offset as _,
            )
        }?;
        Ok(Mapping(start, length))
    }
}

impl Drop for MultiplanarStream {
    /// A camera that was unplugged refuses both requests, and needs neither.
    fn drop(&mut self) {
        // SAFETY: it takes the kind of stream.
        _ = unsafe { ask(&self.handle, VIDIOC_STREAMOFF, &mut { KIND }) };
        self.buffers.clear();
        _ = self.allocate(0);
    }
}
