//! All that is true of a simulated rig at one moment: its build, its scene and its faults.

use std::f32::consts::TAU;
use std::time::Duration;

use image::RgbImage;
use tokio::time::Instant;

use super::build::{Build, Mount, VIEW_HEIGHT_MM};
use super::replay::Video;
use super::scene::{Emitter, Scene};
use super::sensor::{Dose, Sensor};
use super::shutter::Shutter;
use super::{Board, BoardFault, Fault, Lamp, Plant, Seat};
use crate::dome::Lights;
use crate::dome::protocol::VERSION;
use crate::rig::Rig;
use vision::picture::Point;

/// Full scales a second, for a white card facing one of the dome's lights.
const SENSITIVITY: f32 = 60.0;
/// The share of a frame's time that passes from reading its top row to reading its bottom one.
const READOUT: f32 = 0.75;
/// How long a blink or a fidget lasts: enough to spoil one light's frame and not the next.
const LAPSE: Duration = Duration::from_millis(280);
const REPLUGGED_AFTER: Duration = Duration::from_secs(2);
/// The first frames began their exposure before the simulator was made.
const HEAD_START: Duration = Duration::from_secs(10);

pub struct World {
    pub rig: Rig,
    pub build: Build,
    /// The build before any fault.
    sound: Build,
    board: Board,
    epoch: Instant,
    scene: Scene,
    /// Decides which light the scene shows, in place of the dome.
    video: Option<Video>,
    sensor: Sensor,
    lamp: Option<Lamp>,
    seatings: u64,
    /// Faults in force, each with the time at which it struck.
    faults: Vec<(Fault, Instant)>,
    /// Each with the time at which it was planted, since older frames may still be queued.
    waiting: Vec<(Plant, Instant)>,
    unpluggings: u32,
    camera_was_opened: bool,
    #[cfg(test)]
    pub shown: std::collections::VecDeque<(Instant, Vec<Lights>)>,
}

impl World {
    pub fn new(rig: &Rig, board: Board) -> Self {
        let build = Build::as_drawn(rig);
        Self {
            rig: rig.clone(),
            board,
            epoch: Instant::now() - HEAD_START,
            scene: Scene::new(Seat::Empty, rig, 0),
            video: None,
            sensor: Sensor::new(rig.camera.size(), build.tone),
            sound: build.clone(),
            build,
            lamp: None,
            seatings: 0,
            faults: Vec::new(),
            waiting: Vec::new(),
            unpluggings: 0,
            camera_was_opened: false,
            #[cfg(test)]
            shown: Default::default(),
        }
    }

    /// The rig, and a number that no earlier seating had.
    pub fn next_seating(&mut self) -> (Rig, u64) {
        self.seatings += 1;
        (self.rig.clone(), self.seatings)
    }

    /// A sitter's own faults leave with them.
    pub fn set_scene(&mut self, scene: Scene, video: Option<Video>) {
        use Fault::{Blink, Blur, Fidget, OffGuide, Restless, Shift, Wheelchair};
        let stays =
            |fault| ![Blink, Blur, Fidget, OffGuide, Restless, Shift, Wheelchair].contains(&fault);
        self.faults.retain(|&(fault, _)| stays(fault));
        self.waiting.retain(|(plant, _)| stays(plant.fault));
        (self.scene, self.video) = (scene, video);
    }

    pub fn set_lamp(&mut self, lamp: Option<Lamp>) {
        self.lamp = lamp;
    }

    pub fn rebuild(&mut self, build: Build) {
        self.sound = build.clone();
        self.set_build(build);
    }

    fn set_build(&mut self, build: Build) {
        if build.tone != self.build.tone {
            self.sensor = Sensor::new(self.rig.camera.size(), build.tone);
        }
        self.build = build;
    }

    pub fn plant(&mut self, plant: Plant) {
        match plant.at {
            Some(_) => self.waiting.push((plant, Instant::now())),
            None => self.strike(plant.fault),
        }
    }

    fn strike(&mut self, fault: Fault) {
        self.faults.push((fault, Instant::now()));
        self.set_build(self.build.clone().with(fault));
        self.unpluggings += u32::from(matches!(fault, Fault::UnplugCamera | Fault::Replug));
        self.board.inject(match fault {
            Fault::Crooked(_) => return self.rebuild(self.sound.clone().with(fault)),
            Fault::Reset => BoardFault::Reset,
            Fault::ResetOnOpen => BoardFault::ResetOnOpen,
            Fault::BlockedWrites => BoardFault::BlockedWrites(Duration::from_secs(2)),
            Fault::NoisyCable => BoardFault::Noise(0.002),
            Fault::UnplugBoard | Fault::Replug => BoardFault::Unplug,
            Fault::WrongFirmware => BoardFault::Firmware(VERSION + 1),
            Fault::StopButton => BoardFault::PressStop,
            _ => return,
        });
        if fault == Fault::Replug {
            self.board.inject(BoardFault::Replug);
        }
    }

    pub fn repair(&mut self) {
        self.faults.clear();
        self.waiting.clear();
        self.set_build(self.sound.clone());
        self.board.inject(BoardFault::Replug);
        self.board.inject(BoardFault::ReleaseStop);
        self.board.inject(BoardFault::Noise(0.0));
        self.board.inject(BoardFault::Firmware(VERSION));
    }

    pub fn has(&self, fault: Fault) -> bool {
        self.struck_within(fault, Duration::MAX)
    }

    fn struck_within(&self, fault: Fault, span: Duration) -> bool {
        let mut faults = self.faults.iter();
        faults.any(|&(other, at)| other == fault && at.elapsed() < span)
    }

    /// Counts the times that the camera has been plugged in again; `None` while it is out.
    pub fn connection(&self) -> Option<u32> {
        let out =
            self.has(Fault::UnplugCamera) || self.struck_within(Fault::Replug, REPLUGGED_AFTER);
        (!out).then_some(self.unpluggings)
    }

    pub fn open_camera(&mut self) {
        if self.camera_was_opened && self.has(Fault::ExposureLost) {
            self.strike(Fault::AutoExposure);
        }
        self.camera_was_opened = true;
    }

    /// The frame that reaches the computer at `arrived`.
    pub fn photograph(&mut self, arrived: Instant, exposure: Duration) -> RgbImage {
        let readout = self.rig.camera.frame_period().mul_f32(READOUT);
        let closes = arrived - self.build.latency;
        let opens = closes - readout - exposure;
        let spells = self.board.lit_during(opens, closes);
        self.trigger(opens, &spells);
        let spells = match &mut self.video {
            Some(video) => (spells
                .into_iter()
                .map(|(lit, share)| (video.shows(lit), share)))
            .collect(),
            None => spells,
        };
        #[cfg(test)]
        {
            let lights = spells.iter().map(|spell| spell.0).collect();
            self.shown.push_back((arrived, lights));
            self.shown.drain(..self.shown.len().saturating_sub(1000));
        }

        let shutter = Shutter::new(
            opens - self.epoch,
            exposure,
            readout,
            self.rig.camera.size().1,
        );
        let (blinking, blurred) = (
            self.struck_within(Fault::Blink, LAPSE),
            self.has(Fault::Blur),
        );
        let gain = SENSITIVITY * exposure.as_secs_f32();
        let sources = self.sources(&shutter, &spells).into_iter();
        let doses = sources.map(|(source, strength, rows)| Dose {
            layer: self.scene.layer(source, &self.build, blinking, blurred),
            rows: rows.iter().map(|share| share * strength * gain).collect(),
        });
        let doses = doses.collect();
        self.sensor.expose(doses, self.shift(opens))
    }

    /// Lets loose the faults that were waiting for a light in this frame.
    fn trigger(&mut self, opens: Instant, spells: &[(Lights, f32)]) {
        let shows = |light| spells.iter().any(|(lights, _)| lights.contains(light));
        let is_due =
            |(plant, at): &mut (Plant, Instant)| *at <= opens && plant.at.is_some_and(shows);
        for (plant, _) in self.waiting.extract_if(.., is_due).collect::<Vec<_>>() {
            self.strike(plant.fault);
        }
    }

    /// Each thing that gives light, with its strength and each row's share of it.
    fn sources(
        &self,
        shutter: &Shutter,
        spells: &[(Lights, f32)],
    ) -> Vec<(Emitter, f32, Vec<f32>)> {
        let build = &self.build;
        let mut sources = vec![(Emitter::Room, build.room_light, shutter.room(build))];
        let lit_rows = |mount: &Mount| {
            let switched_on = spells.iter().any(|spell| spell.0.contains(mount.channel));
            match mount.stuck {
                true => Some(shutter.steady()),
                false => switched_on.then(|| shutter.lit(mount.channel, spells, build.pulsed)),
            }
        };
        for mount in &build.mounts {
            let blocked = self.has(Fault::Wheelchair) && mount.is_behind_armrest();
            let emitter = Emitter::Mount(Mount { blocked, ..*mount });
            sources.extend(lit_rows(mount).map(|rows| (emitter, mount.strength, rows)));
        }
        if let Some(panel) = &build.backdrop {
            sources.extend(lit_rows(panel).map(|rows| (Emitter::Backdrop, panel.strength, rows)));
        }
        if let Some(lamp) = self.lamp {
            sources.push((
                Emitter::Lamp(lamp.direction),
                lamp.strength,
                shutter.steady(),
            ));
        }
        if self.scene.glows() {
            sources.push((Emitter::Glow, 1.0, shutter.steady()));
        }
        sources
    }

    /// How far the sitter is from where they sat down, to a quarter of a pixel.
    fn shift(&self, time: Instant) -> Point {
        if !self.scene.is_held_by_someone() {
            return Point::zeros();
        }
        let wave = |period: f32| (TAU * (time - self.epoch).as_secs_f32() / period).sin();
        let movements = [
            (true, Point::new(0.6 * wave(5.3), 0.4 * wave(3.7))),
            (
                self.has(Fault::Restless),
                Point::new(14.0 * wave(1.3), 6.0 * wave(0.9)),
            ),
            (
                self.struck_within(Fault::Fidget, LAPSE),
                Point::new(9.0, 3.0),
            ),
            (self.has(Fault::Shift), Point::new(-9.0, 3.0)),
            (self.has(Fault::OffGuide), Point::new(60.0, 0.0)),
        ];
        let mm: Point = movements.iter().filter(|m| m.0).map(|m| m.1).sum();
        let pixels =
            mm * self.rig.camera.size().1 as f32 * self.build.magnification / VIEW_HEIGHT_MM;
        pixels.map(|along| (4.0 * along).round() / 4.0)
    }
}
