//! The camera's view under each source of light, drawn when first needed and then kept.

use std::sync::Arc;

use nalgebra::Vector3;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use super::Paper;
use super::build::{Build, Mount, VIEW_HEIGHT_MM};
use super::seat::{Posed, Seat, eye_holes};
use super::target::Target;
use crate::rig::Rig;
use vision::Direction;
use vision::face::{guide, window};
use vision::picture::{Plane, Point, Warp};

/// The reflectance of what is behind the seat: the backdrop when it is off, or dark cloth.
pub const BACKDROP: f32 = 0.03;
/// What a screen's glass scatters of the light that falls on it.
pub const SCREEN_REFLECTANCE: f32 = 0.02;
/// The share of a blocked light that reaches the face all the same, off the deck and the clothes.
const SCATTERED: f32 = 0.02;
/// Enough for a sweep, a blink and a few places of the lamp.
const LAYERS_KEPT: usize = 24;

/// A whole frame's light: red, green and blue for each pixel in turn. A lit white card is 1.
pub type Layer = Vec<f32>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Emitter {
    Mount(Mount),
    Lamp(Direction),
    Room,
    /// A screen's own light.
    Glow,
    Backdrop,
}

impl Emitter {
    pub fn direction(self) -> Option<Direction> {
        match self {
            Self::Mount(mount) => Some(mount.direction),
            Self::Lamp(direction) => Some(direction),
            Self::Room | Self::Glow | Self::Backdrop => None,
        }
    }
}

/// All that a layer depends on, within one scene.
#[derive(PartialEq)]
struct View {
    source: Emitter,
    blinking: bool,
    blurred: bool,
    mirrored: bool,
    rotated: f32,
    magnification: f32,
    mono: bool,
}

enum Occupant {
    Nothing,
    Person(Box<Posed>),
    Photograph {
        colors: [Plane; 3],
        paper: Paper,
        glows: bool,
        /// The sitter whose eyes show through holes in it.
        behind: Option<Box<Posed>>,
    },
    Target {
        ball: Option<Point>,
    },
}

pub struct Scene {
    subject: Occupant,
    size: (usize, usize),
    /// The most recently used comes last.
    layers: Vec<(View, Arc<Layer>)>,
}

impl Scene {
    pub fn new(seat: Seat, rig: &Rig, frames: u64) -> Self {
        let size = rig.camera.size();
        let mut random = Pcg32::seed_from_u64(frames);
        let mut about = |most: f32| random.random_range(-most..=most);
        let off_center = Point::new(about(5.0), about(5.0));
        let nudge = window::nudge(off_center.x, off_center.y, 1.0 + about(0.03), about(2.0));
        let posed = |sitter| Posed::new(sitter, guide(size.0, size.1).after(&nudge), rig);
        let photograph = |sitter, paper, glows| Occupant::Photograph {
            paper,
            colors: against_backdrop(&posed(sitter), Some(Direction::FRONTAL), false),
            glows,
            behind: None,
        };
        let subject = match seat {
            Seat::Empty => Occupant::Nothing,
            Seat::Person(sitter) | Seat::Replay(sitter, _) => {
                Occupant::Person(posed(sitter).into())
            }
            Seat::CutOut(sitter) => {
                let behind = Box::new(posed(sitter));
                Occupant::Photograph {
                    colors: against_backdrop(&behind, Some(Direction::FRONTAL), false),
                    paper: Paper::CURVED,
                    glows: false,
                    behind: Some(behind),
                }
            }
            Seat::Print(sitter, paper) => photograph(sitter, paper, false),
            Seat::Screen(sitter) => photograph(sitter, Paper::GLASS, true),
            Seat::Target => Occupant::Target {
                ball: Some(off_center),
            },
            Seat::GrayCard => Occupant::Target { ball: None },
        };
        Self {
            subject,
            size,
            layers: Vec::new(),
        }
    }

    pub fn glows(&self) -> bool {
        matches!(self.subject, Occupant::Photograph { glows: true, .. })
    }

    pub fn is_held_by_someone(&self) -> bool {
        matches!(
            self.subject,
            Occupant::Person(_) | Occupant::Photograph { .. }
        )
    }

    pub fn layer(
        &mut self,
        source: Emitter,
        build: &Build,
        blinking: bool,
        blurred: bool,
    ) -> Arc<Layer> {
        let view = View {
            source,
            blinking,
            blurred,
            mirrored: build.mirrored,
            rotated: build.rotated,
            magnification: build.magnification,
            mono: build.mono,
        };
        let layer = match self.layers.iter().position(|(kept, _)| *kept == view) {
            Some(nth) => self.layers.remove(nth).1,
            None => Arc::new(self.draw(&view, build)),
        };
        self.layers
            .drain(..self.layers.len().saturating_sub(LAYERS_KEPT));
        self.layers.push((view, Arc::clone(&layer)));
        layer
    }

    fn draw(&self, view: &View, build: &Build) -> Layer {
        let (width, height) = self.size;
        let (source, light) = (view.source, view.source.direction());
        let flat = light.map_or(1.0, |light| light.vector().z.max(0.0));
        let plain = |value| Plane::filled(width, height, value);
        let bands = match &self.subject {
            Occupant::Nothing if source == Emitter::Backdrop => vec![plain(1.0)],
            Occupant::Person(posed) if source == Emitter::Backdrop => {
                vec![posed.coverage().map(|cover| (1.0 - cover).max(0.0))]
            }
            // It fills the picture.
            Occupant::Photograph { .. } if source == Emitter::Backdrop => vec![plain(0.0)],
            Occupant::Nothing => vec![plain(BACKDROP * flat)],
            Occupant::Target { ball } => {
                vec![Target::new(*ball, source, build.dome).draw(self.size)]
            }
            Occupant::Person(posed) => against_backdrop(posed, light, view.blinking).into(),
            Occupant::Photograph { colors, .. } if source == Emitter::Glow => colors.to_vec(),
            Occupant::Photograph {
                colors,
                paper,
                glows,
                behind,
            } => {
                let (diffuse, gloss) =
                    paper.lit(light, self.size, VIEW_HEIGHT_MM / height as f32, build.dome);
                let reflectance = |ink: f32| if *glows { SCREEN_REFLECTANCE } else { ink };
                let band = |ink: &Plane| {
                    ink.zip(&diffuse, |ink, light| reflectance(ink) * light)
                        .zip(&gloss, |a, b| a + b)
                };
                let mut bands: Vec<Plane> = colors.iter().map(band).collect();
                if let Some(posed) = behind {
                    let holes = posed.in_window_units(eye_holes);
                    for (band, eyes) in bands.iter_mut().zip(posed.lit(light, view.blinking)) {
                        let change = eyes.zip(band, |eyes, print| eyes - print);
                        *band = (change.zip(&holes, |a, b| a * b)).zip(band, |a, b| a + b);
                    }
                }
                bands
            }
        };
        let reach = match source {
            Emitter::Mount(mount) if self.is_held_by_someone() => self.reach(&mount, build),
            _ => plain(1.0),
        };
        let bands: Vec<Plane> = bands
            .iter()
            .map(|band| through_lens(band.zip(&reach, |a, b| a * b), view))
            .collect();
        let colors = if view.mono { [1; 3] } else { [0, 1, 2] };
        let [red, green, blue] = colors.map(|band| bands[band % bands.len()].values());
        let pixels = red.iter().zip(green).zip(blue);
        let pixels: Vec<[f32; 3]> = pixels.map(|((&r, &g), &b)| [r, g, b]).collect();
        pixels.into_flattened()
    }

    /// A light's fall-off over the plane of the face, and any shadow cast on the sitter.
    fn reach(&self, mount: &Mount, build: &Build) -> Plane {
        let (width, height) = self.size;
        let mm = |at: usize, size: usize| {
            (at as f32 + 0.5 - size as f32 / 2.0) * VIEW_HEIGHT_MM / height as f32
        };
        let reach = Plane::from_fn(width, height, |x, y| {
            mount.reach(Vector3::new(mm(x, width), -mm(y, height), 0.0), build.dome)
        });
        match &self.subject {
            Occupant::Person(posed) if mount.blocked => reach
                .zip(posed.coverage(), |reach, cover| {
                    reach * (1.0 - cover.min(1.0) * (1.0 - SCATTERED))
                }),
            _ => reach,
        }
    }
}

fn against_backdrop(posed: &Posed, light: Option<Direction>, blinking: bool) -> [Plane; 3] {
    let backdrop = BACKDROP * light.map_or(1.0, |light| light.vector().z.max(0.1));
    let behind = |value: f32, cover: f32| value + (1.0 - cover).max(0.0) * backdrop;
    posed
        .lit(light, blinking)
        .map(|band| band.zip(posed.coverage(), behind))
}

fn through_lens(mut picture: Plane, view: &View) -> Plane {
    let (width, height) = (picture.width(), picture.height());
    if view.blurred {
        picture = picture.blurred(height as f32 / 110.0);
    }
    if view.mirrored {
        picture
            .values_mut()
            .chunks_mut(width)
            .for_each(<[f32]>::reverse);
    }
    if view.rotated != 0.0 || view.magnification != 1.0 {
        let center = Point::new(width as f32, height as f32) / 2.0;
        let turn = Warp::about(
            center,
            1.0 / view.magnification,
            -view.rotated.to_radians(),
            Point::zeros(),
        );
        picture = picture.warped(&turn, width, height);
    }
    picture
}
