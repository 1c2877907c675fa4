//! The dome and the camera together, and the one way to get a frame that shows a known light.
//!
//! A camera's frames are stamped when they arrive, well after they were exposed, so a frame from
//! after a switch may still show the last light, or half of each. A frame is clean only when the
//! margin has passed, it differs from the picture before the switch, it agrees with the frame before
//! it, and the board confirms that it held the light throughout.
//!
//! With no dome there is nothing to switch, and the camera sets its own exposure.

mod frame_reader;
mod frame_signature;
mod recording;

use std::sync::Arc;
use std::time::Duration;

use image::RgbImage;
use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use crate::camera::{Camera, CameraError, Pending};
use crate::dome::{Dome, DomeError, Link, Lit};
use crate::rig::{Channel, Rig};
use frame_reader::FrameReader;
pub use frame_reader::Preview;
pub use frame_signature::FrameSignature;
use frame_signature::NOISE;
pub use recording::{Answer, Capabilities, Recorder, Recording};
use recording::{IdleCamera, Player, Tap};

/// Two frames agree when they differ by less than this share of what the switch changed.
const AGREEMENT: f32 = 0.15;
/// A change this large from one frame to the next is the light's, and times the camera's delay.
const ABRUPT: f32 = 2.0 * NOISE;
/// How long past the margin to wait for the picture to change and come to rest.
const PATIENCE: Duration = Duration::from_millis(800);

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum DeviceError {
    #[error(transparent)]
    Dome(#[from] DomeError),
    #[error(transparent)]
    Camera(#[from] CameraError),
}

/// Opens the board and the camera, and opens them again after an unplug.
pub trait Devices: Send + Sync {
    /// False for a camera alone, whose automatic modes are on.
    fn has_dome(&self) -> bool {
        true
    }

    /// Fails if the board is plainly not there. Unlike opening its port, this does not reset it.
    fn find_board(&self) -> Result<(), DomeError> {
        Ok(())
    }

    fn link(&self) -> Result<Box<dyn Link>, DomeError>;
    fn camera(&self) -> Pending<'_, Box<dyn Camera>>;
}

/// What the pixels say of a frame taken after a switch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Settled {
    Clean,
    /// It looks as it did before the switch: a dead or stuck light, or a frozen camera.
    Unchanged,
    /// No two frames running agreed: flicker, or movement.
    Unsteady,
}

#[derive(Clone)]
pub struct Shot {
    pub pixels: Arc<RgbImage>,
    pub arrived: Instant,
    pub settled: Settled,
}

/// A switch of lights that the camera has yet to show.
struct Switch {
    at: Instant,
    before: FrameSignature,
}

/// Dropping it puts the lights out.
pub struct Acquisition {
    dome: Option<Dome>,
    most_lit: u16,
    /// Stands in for both devices during a replay.
    player: Option<Player>,
    pub camera: Box<dyn Camera>,
    lit: Option<Lit>,
    showing: Vec<Channel>,
    /// The rig's margin, or longer if the camera has been seen to be slower.
    margin: Duration,
    frame_period: Duration,
    /// When the lights or the exposure last changed.
    changed: Instant,
    switch: Option<Switch>,
    exposure: Option<Duration>,
    reader: FrameReader,
}

impl Acquisition {
    pub async fn connect(devices: &dyn Devices, rig: &Rig) -> Result<Self, DeviceError> {
        let tap = Tap::default();
        if !devices.has_dome() {
            return Ok(Self::new(None, devices.camera().await?, tap, rig));
        }
        // The port opens last, so that trying again for a missing camera never resets the board.
        devices.find_board()?;
        let camera = devices.camera().await?;
        let dome = Dome::connect(tap.around(devices.link()?), rig.timing.switch_interval()).await?;
        Ok(Self::new(Some(dome), camera, tap, rig))
    }

    /// Gives a recording's exposures and frames, and touches no device.
    pub fn replaying(recording: Recording, rig: &Rig) -> Self {
        let Capabilities {
            most_lit,
            exposures,
        } = recording.capabilities.clone();
        Self {
            most_lit,
            player: Some(Player::new(recording)),
            ..Self::new(None, Box::new(IdleCamera(exposures)), Tap::default(), rig)
        }
    }

    fn new(dome: Option<Dome>, camera: Box<dyn Camera>, tap: Tap, rig: &Rig) -> Self {
        Self {
            most_lit: dome.as_ref().map_or(0, |dome| dome.limits().most_lit),
            player: None,
            dome,
            camera,
            lit: None,
            showing: Vec::new(),
            margin: rig.timing.settle(),
            frame_period: rig.camera.frame_period(),
            changed: Instant::now() - rig.timing.settle(),
            switch: None,
            exposure: None,
            reader: FrameReader::new(tap),
        }
    }

    /// Keeps all that the devices give, for as long as the recorder lives.
    pub fn record(&mut self) -> Recorder {
        let exposures = self.camera.exposure_range();
        self.reader.tap.start(Capabilities {
            most_lit: self.most_lit,
            exposures,
        })
    }

    pub fn has_dome(&self) -> bool {
        self.most_lit > 0
    }

    /// How many lights may be on at once.
    pub fn most_lit(&self) -> u16 {
        self.most_lit
    }

    /// The board itself, to time its switches or clear its faults.
    pub fn dome(&self) -> Option<&Dome> {
        self.dome.as_ref()
    }

    /// Puts the lights out, and waits for the board. One that cannot hear goes dark by itself.
    pub async fn close(mut self) {
        self.darken();
        if let Some(dome) = &self.dome {
            let _ = dome.off().await;
        }
    }

    /// Sends frames to this channel too, for a live picture.
    pub fn preview_to(&mut self, preview: Preview) {
        self.reader.preview = preview;
    }

    /// The next frame, whatever it shows. Safe to cancel.
    pub async fn frame(&mut self) -> Result<Arc<RgbImage>, CameraError> {
        Ok(self.reader.read(&mut *self.camera).await?.0.pixels)
    }

    /// The next frame that differs from the last one previewed, or any once that one is `patience`
    /// old. Watching an empty seat then costs next to nothing. Safe to cancel.
    pub async fn next_change(&mut self, patience: Duration) -> Result<Shot, DeviceError> {
        tokio::select! {
            biased;
            Some(fault) = async { Some(self.dome.as_ref()?.failed().await) } => Err(fault.into()),
            shot = self.reader.next_change(&mut *self.camera, patience) => Ok(shot?),
        }
    }

    /// Keeps the live picture going while `work` runs.
    pub async fn during<T>(&mut self, work: impl Future<Output = T>) -> Result<T, CameraError> {
        tokio::select! {
            biased;
            done = work => Ok(done),
            error = self.reader.drain(&mut *self.camera) => Err(error),
        }
    }

    /// A frame under these lights and no others, which stay on. No lights gives the room's own.
    pub async fn shoot(&mut self, lights: &[Channel]) -> Result<Shot, DeviceError> {
        self.light(lights).await?;
        self.settled().await
    }

    /// Switches to these lights as soon as the board allows. If cancelled, call [`Self::darken`].
    pub async fn light(&mut self, lights: &[Channel]) -> Result<(), DeviceError> {
        if lights == self.showing || self.dome.is_none() {
            return Ok(());
        }
        // Otherwise the last switch, showing late, could pass for this one.
        if self.is_switching() {
            self.wait_until_settled().await?;
        }
        let before = self.at_rest().await?;
        let dome = self.dome.as_ref().ok_or(DomeError::Unplugged)?;
        let switching = async {
            match lights {
                [] => Ok::<_, DomeError>((dome.off().await?, None)),
                _ => (dome.light(lights).await).map(|lit| (lit.since, Some(lit))),
            }
        };
        let (at, lit) = tokio::select! {
            biased;
            switched = switching => switched?,
            error = self.reader.drain(&mut *self.camera) => return Err(error.into()),
        };
        self.switch = Some(Switch { at, before });
        (self.lit, self.showing, self.changed) = (lit, lights.to_vec(), at);
        Ok(())
    }

    /// Lets the lights go out, without waiting for the board.
    pub fn darken(&mut self) {
        self.lit = None;
        if !std::mem::take(&mut self.showing).is_empty() {
            self.changed = Instant::now();
            self.switch = self.reader.latest.clone().map(|(_, before)| Switch {
                at: self.changed,
                before,
            });
        }
    }

    pub fn showing(&self) -> &[Channel] {
        &self.showing
    }

    /// Sets an exposure near this one, and gives the one that the camera kept.
    pub async fn expose(&mut self, exposure: Duration) -> Result<Duration, CameraError> {
        let kept = match &mut self.player {
            Some(player) => player.exposure()?,
            None if self.dome.is_none() || self.exposure == Some(exposure) => exposure,
            None => {
                let kept = self.camera.set_exposure(exposure).await?;
                (self.exposure, self.changed) = (Some(kept), Instant::now());
                kept
            }
        };
        self.reader.tap.exposure(kept);
        Ok(kept)
    }

    /// False in the replay of a capture that took no other exposure at this point.
    pub fn can_expose(&self) -> bool {
        self.player.as_ref().is_none_or(Player::has_exposure_next)
    }

    /// The exposure that this frame was taken at, unless it or the lights were still changing.
    pub fn exposure_of(&self, shot: &Shot) -> Option<Duration> {
        (self.exposure).filter(|_| shot.arrived >= self.changed + self.margin)
    }

    /// The first frame to show the lights and the exposure as last set.
    pub async fn settled(&mut self) -> Result<Shot, DeviceError> {
        if let Some(player) = &mut self.player {
            return player.shot();
        }
        let shot = self.wait_until_settled().await?;
        self.reader.tap.picked(&shot);
        Ok(shot)
    }

    async fn wait_until_settled(&mut self) -> Result<Shot, DeviceError> {
        let is_switching = self.is_switching();
        let switch = self.switch.take().filter(|_| is_switching);
        let (asked, mut was_unchanged) = (Instant::now(), false);
        let shot = loop {
            let previous = self.reader.latest.take();
            let (shot, signature) = self.reader.read(&mut *self.camera).await?;
            let change = switch
                .as_ref()
                .map(|switch| signature.distance(&switch.before));
            let changed = change.is_none_or(|change| change > NOISE);
            if let Some(switch) = switch
                .as_ref()
                .filter(|_| was_unchanged && change > Some(ABRUPT))
            {
                let delay = shot.arrived.saturating_duration_since(switch.at);
                self.margin = self.margin.max(delay + self.frame_period);
            }
            was_unchanged = !changed;
            let due = asked.max(self.changed + self.margin);
            // Without a switch to compare with, a living sitter's sway must still pass.
            let allowed = change.map_or(3.0 * NOISE, |change| NOISE.max(AGREEMENT * change));
            let steady = previous.is_some_and(|(_, last)| signature.distance(&last) < allowed);
            let settled = match (changed, steady) {
                (false, _) => Settled::Unchanged,
                (true, false) => Settled::Unsteady,
                (true, true) => Settled::Clean,
            };
            if shot.arrived >= due && (settled == Settled::Clean || shot.arrived > due + PATIENCE) {
                break Shot { settled, ..shot };
            }
        };
        if let Some(dome) = &self.dome {
            dome.confirm().await?;
        }
        Ok(shot)
    }

    /// Whether there is a switch that has not been seen, and may yet be on its way.
    fn is_switching(&self) -> bool {
        (self.switch.as_ref()).is_some_and(|switch| switch.at.elapsed() < self.margin + PATIENCE)
    }

    /// The picture once the last change has had its margin.
    async fn at_rest(&mut self) -> Result<FrameSignature, CameraError> {
        loop {
            match &self.reader.latest {
                Some((arrived, signature)) if *arrived >= self.changed + self.margin => {
                    return Ok(signature.clone());
                }
                _ => self.reader.read(&mut *self.camera).await?,
            };
        }
    }
}
