//! A simulated board, camera and people, beneath the real device code.
//!
//! The board speaks the wire protocol, and the camera shows whatever that board had lit while each
//! row was exposed. Everything runs on tokio's clock, so a paused one runs whole sweeps at once.
//! It proves the plumbing. Its people obey the recognizer's own model of light, so it says nothing
//! about accuracy.

mod board;
mod build;
mod camera;
mod fault;
mod paper;
mod replay;
mod scene;
mod seat;
mod sensor;
mod shutter;
mod target;
#[cfg(test)]
mod tests;
mod world;

use std::sync::{Arc, Mutex, MutexGuard};

use crate::acquisition::Devices;
use crate::camera::{Camera, Pending};
use crate::dome::{DomeError, Link};
use crate::rig::Rig;
use vision::Direction;

pub use board::{Board, BoardFault};
pub use fault::{Fault, Plant};
pub use paper::Paper;
pub use scene::SCREEN_REFLECTANCE;
pub use seat::{Seat, Sitter, eye_holes};

use replay::Video;
use scene::Scene;
use world::World;

/// A light outside the dome, such as a desk lamp or a window.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lamp {
    pub direction: Direction,
    /// One of the dome's lights is 1.
    pub strength: f32,
}

/// The controls of a simulated rig. Clones control the same one.
#[derive(Clone)]
pub struct Simulator {
    board: Board,
    world: Arc<Mutex<World>>,
}

impl Simulator {
    /// A rig built exactly as its file says, with an empty seat in a dim room.
    pub fn new(rig: &Rig) -> Self {
        let board = Board::new();
        let world = Arc::new(Mutex::new(World::new(rig, board.clone())));
        Self { board, world }
    }

    pub fn board(&self) -> &Board {
        &self.board
    }

    /// Nobody sits twice in quite the same place, and everyone sways a little.
    pub fn seat(&self, seat: Seat) {
        // Sculpting a head takes a while, so the camera is not kept waiting for it.
        let (rig, frames) = self.world().next_seating();
        let video = match seat {
            Seat::Replay(_, seed) => Some(Video::new(seed, &rig)),
            _ => None,
        };
        let scene = Scene::new(seat, &rig, frames);
        self.world().set_scene(scene, video);
    }

    pub fn set_lamp(&self, lamp: Option<Lamp>) {
        self.world().set_lamp(lamp);
    }

    pub fn plant(&self, plant: Plant) {
        self.world().plant(plant);
    }

    /// Undoes every fault, and plugs the cables back in. A crooked rig stays crooked.
    pub fn repair(&self) {
        self.world().repair();
    }

    fn world(&self) -> MutexGuard<'_, World> {
        self.world.lock().expect("nothing panics holding the world")
    }
}

impl Devices for Simulator {
    fn link(&self) -> Result<Box<dyn Link>, DomeError> {
        self.board.open()
    }

    fn camera(&self) -> Pending<'_, Box<dyn Camera>> {
        Box::pin(camera::open(self.clone()))
    }
}

#[cfg(test)]
pub use build::Build;

/// The truth, for tests to compare with.
#[cfg(test)]
impl Simulator {
    /// Each state of the board that one of the last thousand frames caught any of, oldest first.
    /// A clean frame has one.
    pub fn shown(&self, arrived: tokio::time::Instant) -> Vec<crate::dome::Lights> {
        let world = self.world();
        let record = world.shown.iter().rfind(|(at, _)| *at == arrived);
        record.expect("a recent frame of this camera").1.clone()
    }

    pub fn build(&self) -> Build {
        self.world().build.clone()
    }

    pub fn rebuild(&self, build: Build) {
        self.world().rebuild(build);
    }
}
