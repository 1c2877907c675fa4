//! Asking a driver for its modes.
//!
//! nokhwa's own list changes the camera's mode to read it, and leaves out fractional rates.

use v4l::frameinterval::FrameIntervalEnum;
use v4l::framesize::FrameSizeEnum;
use v4l::video::Capture;
use v4l::{Device, FourCC, Fraction};

use super::format::{USUAL_RATE, thousandths};
use super::{Encoding, Format, FrameRate};

/// What is offered of a camera that states ranges, as a Raspberry Pi's does, besides their ends.
const COMMON_SIZES: [(u32, u32); 5] = [
    (640, 480),
    (800, 600),
    (1280, 720),
    (1280, 960),
    (1920, 1080),
];
const COMMON_RATES: [u32; 2] = [15, 30];

impl Format {
    /// Every one that this program can read, sorted.
    pub(super) fn offered_by(device: &Device) -> Vec<Self> {
        let mut formats = Vec::new();
        for encoding in Encoding::ALL {
            for code in encoding.codes() {
                let stated = device.enum_framesizes(code).unwrap_or_default();
                for (width, height) in stated.into_iter().flat_map(|size| sizes(size.size)) {
                    let rates = rates(device, code, width, height).into_iter();
                    formats.extend(rates.map(|fps| Self {
                        encoding,
                        width,
                        height,
                        fps,
                    }));
                }
            }
        }
        formats.sort_by_key(|f| (f.encoding, f.width, f.height, thousandths(f.rate())));
        formats.dedup();
        formats
    }
}

fn sizes(stated: FrameSizeEnum) -> Vec<(u32, u32)> {
    let range = match stated {
        FrameSizeEnum::Discrete(size) => return vec![(size.width, size.height)],
        FrameSizeEnum::Stepwise(range) => range,
    };
    let has = |side: u32, least: u32, most: u32, step: u32| {
        (least..=most).contains(&side) && (side - least).is_multiple_of(step.max(1))
    };
    let common = COMMON_SIZES.into_iter().filter(|&(width, height)| {
        has(width, range.min_width, range.max_width, range.step_width)
            && has(
                height,
                range.min_height,
                range.max_height,
                range.step_height,
            )
    });
    common
        .chain([(range.max_width, range.max_height)])
        .collect()
}

fn rates(device: &Device, code: FourCC, width: u32, height: u32) -> Vec<FrameRate> {
    let Ok(intervals) = device.enum_frameintervals(code, width, height) else {
        // The driver of a board's image processor leaves the rate to the sensor.
        return vec![FrameRate {
            frames: USUAL_RATE as u32,
            seconds: 1,
        }];
    };
    let rate = |interval: Fraction| FrameRate {
        frames: interval.denominator,
        seconds: interval.numerator,
    };
    let rates = intervals
        .into_iter()
        .flat_map(|interval| match interval.interval {
            FrameIntervalEnum::Discrete(interval) => vec![rate(interval)],
            FrameIntervalEnum::Stepwise(range) => {
                let (slowest, fastest) = (rate(range.max), rate(range.min));
                let range = slowest.per_second()..=fastest.per_second();
                let common = COMMON_RATES
                    .into_iter()
                    .filter(|&fps| range.contains(&fps.into()));
                let common = common.map(|frames| FrameRate { frames, seconds: 1 });
                common.chain([slowest, fastest]).collect()
            }
        });
    rates
        .filter(|rate| rate.frames > 0 && rate.seconds > 0)
        .collect()
}
