//! Tests of the flows, on the simulated rig and a paused clock.

mod cameras;
mod checks;
pub mod endurance;
mod faults;
mod liveness;
pub mod portraits;
mod real_data;
mod sitters;
mod sweeps;

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::time::Instant;

use crate::acquisition::{Acquisition, DeviceError, Devices};
use crate::camera::{Camera, Frame, Pending};
use crate::capture::frame_set::Take;
use crate::capture::*;
use crate::dome::{DomeError, Lights, Link};
use crate::rig::Channel;
use crate::rig::Rig;
use crate::sim::{Seat, Simulator, Sitter};
use office::SharedIndex;
use vision::face::Finder;
use vision::generated::Head;

/// The shipped rig, with a smaller camera.
pub fn setup(height: u32) -> Arc<Setup> {
    let mut rig = Rig::built_in();
    (rig.camera.width, rig.camera.height) = (height * 4 / 3, height);
    let finder = Finder::guided();
    let matcher =
        vision::matching::Matcher::subspace_only(finder, rig.recognition.false_match_rate);
    Arc::new(Setup { rig, matcher })
}

pub fn person(seed: u64) -> Seat {
    Seat::Person(Sitter::Generated(Head::generate(seed)))
}

fn light(number: u16) -> Step {
    Step::Light(Channel::new(number).unwrap())
}

/// When each frame arrived, by the address of its pixels, which is its own for as long as it is kept.
type Arrivals = Arc<Mutex<HashMap<usize, Instant>>>;

/// A simulator that remembers its frames, so that the truth about any kept one can be asked for.
struct Witness {
    simulator: Simulator,
    arrivals: Arrivals,
}

struct WitnessedCamera(Box<dyn Camera>, Arrivals);

impl Devices for Witness {
    fn link(&self) -> Result<Box<dyn Link>, DomeError> {
        self.simulator.link()
    }

    fn camera(&self) -> Pending<'_, Box<dyn Camera>> {
        Box::pin(async {
            let camera =
                WitnessedCamera(self.simulator.camera().await?, Arc::clone(&self.arrivals));
            Ok(Box::new(camera) as Box<dyn Camera>)
        })
    }
}

impl Camera for WitnessedCamera {
    fn next_frame(&mut self) -> Pending<'_, Frame> {
        Box::pin(async {
            let frame = self.0.next_frame().await?;
            self.1
                .lock()
                .unwrap()
                .insert(frame.pixels.as_ptr().addr(), frame.arrived);
            Ok(frame)
        })
    }

    fn set_exposure(&mut self, exposure: Duration) -> Pending<'_, Duration> {
        self.0.set_exposure(exposure)
    }

    fn exposure_range(&self) -> RangeInclusive<Duration> {
        self.0.exposure_range()
    }

    fn frame_timeout(&self) -> Duration {
        self.0.frame_timeout()
    }
}

struct Harness {
    setup: Arc<Setup>,
    simulator: Simulator,
    witness: Witness,
    acquisition: Acquisition,
    /// What the last capture took again.
    retaken: Vec<Finding>,
}

impl Harness {
    async fn new(seat: Seat) -> Self {
        Self::with(setup(240), seat).await
    }

    async fn with(setup: Arc<Setup>, seat: Seat) -> Self {
        let simulator = Simulator::new(&setup.rig);
        simulator.seat(seat);
        let witness = Witness {
            simulator: simulator.clone(),
            arrivals: Arrivals::default(),
        };
        let acquisition = Acquisition::connect(&witness, &setup.rig).await.unwrap();
        let retaken = Vec::new();
        Self {
            setup,
            simulator,
            witness,
            acquisition,
            retaken,
        }
    }

    async fn planted(faults: &str) -> Self {
        let harness = Self::new(person(1)).await;
        faults
            .split(' ')
            .for_each(|fault| harness.simulator.plant(fault.parse().unwrap()));
        harness
    }

    async fn reconnect(&mut self) {
        self.acquisition = Acquisition::connect(&self.witness, &self.setup.rig)
            .await
            .unwrap();
    }

    /// Whatever comes of it, the dome must end dark, and each frame to be saved must show its own light.
    async fn capture_by(&mut self, plan: Plan) -> Result<(Sweep, Capture), Halt> {
        let retaken = Mutex::new(Vec::new());
        let report = |progress| {
            if let Progress::Retaking(finding) = progress {
                retaken.lock().unwrap().push(finding);
            }
        };
        let captured = Sweep::capture(&mut self.acquisition, &self.setup, plan, &report).await;
        self.retaken = retaken.into_inner().unwrap();
        if let Ok((sweep, capture)) = &captured
            && capture.refusal().is_none()
        {
            assert_eq!(self.mispaired(sweep), []);
        }
        self.assert_goes_dark().await;
        captured
    }

    async fn capture(&mut self) -> Result<Capture, Halt> {
        Ok(self.capture_by(Plan::default()).await?.1)
    }

    /// What refused the capture, early or late.
    async fn refusal(&mut self) -> Option<Finding> {
        match self.capture().await {
            Ok(capture) => capture.refusal(),
            Err(Halt::Refused(finding)) => Some(finding),
            Err(Halt::Device(error)) => panic!("{error}"),
        }
    }

    /// The frames that would be kept, and that caught any light but their own.
    fn mispaired(&self, sweep: &Sweep) -> Vec<Step> {
        let arrivals = self.witness.arrivals.lock().unwrap();
        // A steady light's one frame is also the portrait, so the backdrop is lit in it.
        let is_steady = sweep.frames.source == frame_set::Source::SteadyLight;
        let backdrop = self.setup.rig.backdrop.as_ref().filter(|_| is_steady);
        let backdrop = backdrop.map_or(0, |backdrop| 1 << backdrop.channel.index());
        let is_wrong = |take: &&Take| {
            let Step::Light(channel) = take.step else {
                return false;
            };
            self.simulator.shown(arrivals[&take.pixels.as_ptr().addr()])
                != [Lights(1 << channel.index() | backdrop)]
        };
        sweep
            .frames
            .split_usable()
            .0
            .into_iter()
            .filter(is_wrong)
            .map(|take| take.step)
            .collect()
    }

    /// Within the half second in which the board acts by itself.
    async fn assert_goes_dark(&self) {
        tokio::time::sleep(Duration::from_millis(500)).await;
        assert_eq!(self.simulator.board().lit_at(Instant::now()), Lights::NONE);
    }

    fn switch_ons(&self) -> Vec<(Instant, Lights)> {
        let changes = self.simulator.board().changes().into_iter();
        changes
            .filter(|(_, lights)| *lights != Lights::NONE)
            .collect()
    }
}
