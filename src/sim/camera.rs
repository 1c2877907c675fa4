//! The simulated camera's stream: its frame clock, its queue, and its exposure control.

use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::time::Duration;

use image::{Rgb, RgbImage};
use tokio::time::{Instant, sleep_until};

use super::{Fault, Simulator};
use crate::camera::{Camera, CameraError, ExposureTracker, Frame, Pending, ReadBack};

/// After a pause, this many old frames come first.
const QUEUED: usize = 3;
/// Exposure is set in steps of this, as on a UVC camera.
const EXPOSURE_STEP: Duration = Duration::from_micros(100);
/// The mean code that automatic exposure aims for.
const AUTO_CODE: f32 = 60.0;
/// The exposures, in steps, of a camera that keeps one a stop. It rounds down.
const STOPS: [u32; 9] = [3, 9, 19, 38, 77, 156, 312, 624, 1250];
const OFFSET_STEPS: u32 = 5;
const CEILING: Duration = Duration::from_micros(7500);
const REPORT_DELAY: Duration = Duration::from_secs(1);
/// How long the frames after a new exposure are blank.
const BLANK_FOR: Duration = Duration::from_millis(300);
const EXPOSURE_QUIRKS: [Fault; 6] = [
    Fault::ExposureStops,
    Fault::ExposureLate,
    Fault::ExposureUnreported,
    Fault::ExposureOffset,
    Fault::ExposureCeiling,
    Fault::BlankFrames,
];

/// A camera with a quirk of exposure is tracked, as every real one is. The ideal camera is spared
/// the second that this adds to opening it.
pub async fn open(simulator: Simulator) -> Result<Box<dyn Camera>, CameraError> {
    let camera = SimulatedCamera::open(simulator.clone())?;
    let exposure = simulator.world().rig.camera.exposure();
    match EXPOSURE_QUIRKS.iter().any(|&quirk| camera.has(quirk)) {
        true => Ok(Box::new(ExposureTracker::start(camera, exposure).await?)),
        false => Ok(Box::new(camera)),
    }
}

/// The last write to the exposure control.
struct ExposureWrite {
    at: Instant,
    written: Duration,
    kept: Duration,
}

struct SimulatedCamera {
    simulator: Simulator,
    /// Which plugging-in of the camera this stream belongs to.
    connection: u32,
    period: Duration,
    timeout: Duration,
    next_arrival: Instant,
    queue: VecDeque<Instant>,
    /// Exposures, oldest first, each with the time from which frames start with it.
    exposures: VecDeque<(Instant, Duration)>,
    last_write: ExposureWrite,
    writes: usize,
    automatic: Duration,
    delivered: usize,
    spacing: Duration,
    last_delivered: Instant,
}

impl SimulatedCamera {
    fn open(simulator: Simulator) -> Result<Self, CameraError> {
        let mut world = simulator.world();
        let connection = world.connection().ok_or_else(|| CameraError::NotFound {
            device: "the simulated socket".into(),
        })?;
        world.open_camera();
        let (period, exposure) = (world.rig.camera.frame_period(), world.rig.camera.exposure());
        let timeout = world.rig.timing.frame_timeout();
        drop(world);
        Ok(Self {
            simulator,
            connection,
            period,
            timeout,
            next_arrival: Instant::now() + period,
            queue: VecDeque::new(),
            exposures: [(Instant::now(), exposure)].into(),
            last_write: ExposureWrite {
                at: Instant::now(),
                written: exposure,
                kept: exposure,
            },
            writes: 0,
            automatic: exposure,
            delivered: 0,
            spacing: Duration::ZERO,
            last_delivered: Instant::now(),
        })
    }

    fn has(&self, fault: Fault) -> bool {
        self.simulator.world().has(fault)
    }

    fn kept_steps(&self, steps: u32) -> u32 {
        if self.has(Fault::ExposureStops) {
            let below = STOPS.into_iter().rfind(|&stop| stop <= steps);
            below.unwrap_or(STOPS[0])
        } else if self.has(Fault::ExposureOffset) {
            steps + OFFSET_STEPS
        } else {
            steps
        }
    }

    fn plugged_in(&self) -> Result<(), CameraError> {
        let same = self.simulator.world().connection() == Some(self.connection);
        same.then_some(()).ok_or(CameraError::Unplugged)
    }

    /// Frames that find the queue full are lost.
    fn queue_arrivals(&mut self) {
        let stalled = self.simulator.world().has(Fault::Stall);
        while self.next_arrival <= Instant::now() {
            if self.queue.len() < QUEUED && !stalled {
                self.queue.push_back(self.next_arrival);
            }
            self.next_arrival += self.period;
        }
    }

    fn deliver(&mut self, arrived: Instant) -> Result<Frame, CameraError> {
        let mut world = self.simulator.world();
        self.delivered += 1;
        self.last_delivered = arrived;
        if world.has(Fault::Damaged)
            || world.has(Fault::Glitches) && self.delivered.is_multiple_of(3)
        {
            return Err(CameraError::Damaged);
        }
        if world.has(Fault::BlankFrames)
            && (self.last_write.at..self.last_write.at + BLANK_FOR).contains(&arrived)
        {
            let (width, height) = world.rig.camera.size();
            let blank = Rgb([[0, 255][self.writes % 2]; 3]);
            let pixels = RgbImage::from_pixel(width as u32, height as u32, blank);
            return Ok(Frame { pixels, arrived });
        }
        let started = arrived - world.build.latency - self.period;
        while self.exposures.get(1).is_some_and(|next| next.0 <= started) {
            self.exposures.pop_front();
        }
        if !world.has(Fault::AutoExposure) {
            let pixels = world.photograph(arrived, self.exposures[0].1);
            return Ok(Frame { pixels, arrived });
        }
        let pixels = world.photograph(arrived, self.automatic);
        let samples = pixels.iter().step_by(37);
        let mean = samples.clone().map(|&code| f32::from(code)).sum::<f32>() / samples.len() as f32;
        let wanted = self
            .automatic
            .mul_f32((AUTO_CODE / (mean + 1.0)).clamp(0.5, 2.0));
        self.automatic = wanted.clamp(EXPOSURE_STEP, self.period);
        Ok(Frame { pixels, arrived })
    }
}

impl Camera for SimulatedCamera {
    fn next_frame(&mut self) -> Pending<'_, Frame> {
        Box::pin(async {
            loop {
                self.plugged_in()?;
                self.queue_arrivals();
                match self.queue.pop_front() {
                    Some(arrived) if arrived < self.last_delivered + self.spacing => {}
                    Some(arrived) => return self.deliver(arrived),
                    None => sleep_until(self.next_arrival).await,
                }
            }
        })
    }

    fn set_exposure(&mut self, exposure: Duration) -> Pending<'_, Duration> {
        Box::pin(async move {
            self.plugged_in()?;
            let steps = exposure.div_duration_f64(EXPOSURE_STEP).round() as u32;
            let written = (EXPOSURE_STEP * steps.max(1)).min(*self.exposure_range().end());
            let steps = written.div_duration_f64(EXPOSURE_STEP).round() as u32;
            let (at, kept) = (Instant::now(), EXPOSURE_STEP * self.kept_steps(steps));
            self.last_write = ExposureWrite { at, written, kept };
            self.writes += 1;
            if self.has(Fault::ExposureCeiling) {
                self.exposures.push_back((at, kept.min(CEILING)));
            } else if !self.has(Fault::ExposureIgnored) {
                self.exposures.push_back((at, kept));
            }
            self.read_exposure().await
        })
    }

    fn exposure_range(&self) -> RangeInclusive<Duration> {
        let least = if self.has(Fault::ExposureStops) {
            STOPS[0]
        } else {
            1
        };
        EXPOSURE_STEP * least..=EXPOSURE_STEP * self.period.div_duration_f64(EXPOSURE_STEP) as u32
    }

    fn frame_timeout(&self) -> Duration {
        self.timeout
    }

    fn set_frame_spacing(&mut self, spacing: Duration) {
        self.spacing = spacing;
    }
}

impl ReadBack for SimulatedCamera {
    fn read_exposure(&mut self) -> Pending<'_, Duration> {
        Box::pin(async {
            self.plugged_in()?;
            let ExposureWrite { at, written, kept } = self.last_write;
            let echoes = self.has(Fault::ExposureUnreported)
                || self.has(Fault::ExposureLate) && at.elapsed() < REPORT_DELAY;
            Ok(if echoes { written } else { kept })
        })
    }
}
