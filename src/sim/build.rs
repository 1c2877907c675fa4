//! The rig as it was really built, which its file describes only roughly.

use std::time::Duration;

use nalgebra::{Rotation3, Unit, Vector3};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use super::Fault;
use crate::rig::{CameraSettings, Channel, DomeSize, Rig};
use vision::Direction;

pub const VIEW_HEIGHT_MM: f32 = CameraSettings::VIEW_HEIGHT_MM;
/// What an ordinary webcam's 43 degrees take in at 750 mm.
const WIDE_VIEW_HEIGHT_MM: f32 = 591.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mount {
    pub channel: Channel,
    pub direction: Direction,
    pub strength: f32,
    /// A beam aimed off the face: log brightness gained over the view's height, rightward and up.
    pub aim: [f32; 2],
    pub stuck: bool,
    /// Something near the sitter stands between it and the face.
    pub blocked: bool,
}

impl Mount {
    fn ideal(channel: Channel, direction: Direction) -> Self {
        Self {
            channel,
            direction,
            strength: 1.0,
            aim: [0.0; 2],
            stuck: false,
            blocked: false,
        }
    }

    /// Whether its beam passes through a wheelchair's armrest, as hardware/fit.md works out.
    pub fn is_behind_armrest(&self) -> bool {
        self.direction.vector().y < -0.6
    }

    /// The light reaching a point, in millimeters from the dome's center, where it is 1.
    pub fn reach(&self, point: Vector3<f32>, dome: DomeSize) -> f32 {
        let distance = (self.direction.vector() - point / dome.radius_mm).norm_squared();
        ((self.aim[0] * point.x + self.aim[1] * point.y) / VIEW_HEIGHT_MM).exp() / distance
    }

    fn tilt(&mut self, degrees: f32, bearing: f32) {
        let toward = self.direction.vector();
        let other = if toward.x.abs() < 0.9 {
            Vector3::x()
        } else {
            Vector3::y()
        };
        let axis = Rotation3::new(toward * bearing) * toward.cross(&other);
        let tilt = Rotation3::from_axis_angle(&Unit::new_normalize(axis), degrees.to_radians());
        self.direction = Direction::from_vector(tilt * toward).expect("turning keeps a length");
    }
}

/// How the camera turns light into codes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tone {
    pub gamma: f32,
    pub black_level: f32,
    /// Below about this much light the curve is straight, as a real camera's is.
    pub toe: f32,
}

impl Tone {
    pub fn code(&self, light: f32) -> f32 {
        let bent = |light: f32| (light + self.toe).powf(1.0 / self.gamma);
        let share = (bent(light) - bent(0.0)) / (bent(1.0) - bent(0.0));
        self.black_level + (255.0 - self.black_level) * share
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Build {
    pub dome: DomeSize,
    pub mounts: Vec<Mount>,
    /// Its strength is its brightness, where a white card under one light is 1.
    pub backdrop: Option<Mount>,
    /// The picture's scale, where 1 makes a face fill the seating guide.
    pub magnification: f32,
    /// The share of the frame's height that the rig's crop keeps.
    cropped_to: f32,
    pub mono: bool,
    pub tone: Tone,
    /// From the end of the last row's exposure until the frame arrives.
    pub latency: Duration,
    /// Where one of the dome's lights is 1.
    pub room_light: f32,
    /// How deeply the room's lamps flicker, 0 to 1, and how many times a second.
    pub flicker: (f32, f32),
    pub pulsed: bool,
    pub mirrored: bool,
    /// Degrees clockwise.
    pub rotated: f32,
}

impl Build {
    pub fn as_drawn(rig: &Rig) -> Self {
        let mounts = rig
            .lights
            .iter()
            .map(|light| Mount::ideal(light.channel, light.direction));
        let behind = Direction::from_polar(180.0, 0.0);
        Self {
            dome: rig.dome,
            mounts: mounts.collect(),
            backdrop: rig
                .backdrop
                .map(|panel| Mount::ideal(panel.channel, behind)),
            magnification: 1.0,
            cropped_to: rig.camera.size().1 as f32 / rig.camera.height as f32,
            mono: false,
            tone: Tone {
                gamma: rig.camera.gamma,
                black_level: 0.0,
                toe: 0.0,
            },
            latency: Duration::from_millis(55),
            room_light: 0.04,
            flicker: (0.0, 2.0 * rig.camera.mains_hz as f32),
            pulsed: false,
            mirrored: false,
            rotated: 0.0,
        }
    }

    /// Puts mounts up to `degrees` off and strengths up to `share` off, with another camera in
    /// another room.
    pub fn roughened(mut self, seed: u64, degrees: f32, share: f32) -> Self {
        let mut random = Pcg32::seed_from_u64(seed);
        let mut within = |low: f32, high: f32| random.random_range(low..=high);
        for mount in &mut self.mounts {
            let tilt = degrees * within(0.0, 1.0).sqrt();
            mount.tilt(tilt, within(0.0, std::f32::consts::TAU));
            mount.strength *= 1.0 + within(-share, share);
            // A diffuser that points 20 degrees away from the face gives 0.15.
            mount.aim = [within(-0.15, 0.15), within(-0.15, 0.15)];
        }
        self.tone = Tone {
            gamma: self.tone.gamma * within(0.88, 1.12),
            black_level: within(0.0, 16.0),
            toe: within(0.001, 0.004),
        };
        self.latency = Duration::from_secs_f32(within(0.02, 0.09));
        self.room_light = within(0.01, 0.1);
        self.flicker.0 = within(0.0, 0.3);
        self
    }

    /// The build with a fault in it. Faults that are not in the build change nothing.
    pub fn with(mut self, fault: Fault) -> Self {
        let mut change = |channel, change: fn(&mut Mount)| {
            let mounts = self.mounts.iter_mut().chain(&mut self.backdrop);
            mounts.filter(|m| m.channel == channel).for_each(change);
        };
        match fault {
            Fault::Dead(light) => change(light, |mount| mount.strength = 0.0),
            Fault::Dim(light) => change(light, |mount| mount.strength *= 0.35),
            Fault::Faded(light) => change(light, |mount| mount.strength *= 0.8),
            Fault::Stuck(light) => change(light, |mount| mount.stuck = true),
            Fault::Knocked(light) => change(light, |mount| mount.tilt(5.0, 1.0)),
            Fault::Swapped(one, other) => {
                for mount in &mut self.mounts {
                    if mount.channel == one {
                        mount.channel = other;
                    } else if mount.channel == other {
                        mount.channel = one;
                    }
                }
            }
            Fault::Crooked(seed) => return self.roughened(seed, 10.0, 0.3),
            Fault::Lag => self.latency += Duration::from_millis(250),
            Fault::Pwm => self.pulsed = true,
            // Twice 50 Hz and twice 60 Hz add up to 220.
            Fault::Flicker => {
                (self.room_light, self.flicker) = (0.18, (1.0, 220.0 - self.flicker.1))
            }
            Fault::RoomLight => self.room_light = 0.7,
            Fault::WideLens => {
                self.magnification = VIEW_HEIGHT_MM / (WIDE_VIEW_HEIGHT_MM * self.cropped_to)
            }
            Fault::Mono => self.mono = true,
            Fault::Mirrored => self.mirrored = true,
            Fault::Rotated(degrees) => self.rotated = degrees,
            _ => {}
        }
        self
    }
}
