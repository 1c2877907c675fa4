//! Who or what is in front of the camera, and how a sitter looks under one light.

use std::cell::OnceCell;
use std::sync::Arc;

use sha2::{Digest, Sha256};

use super::Paper;
use crate::rig::Rig;
use vision::Direction;
use vision::face::window;
use vision::generated::{Bust, Head};
use vision::picture::{Plane, Point, Warp};
use vision::yale_b;

/// The reflectance that a Yale B picture's white stands for.
const REPLAY_WHITE: f32 = 0.75;
/// Crops are scaled by the eyes alone, so a long face would overfill the portrait. A real sitter
/// would move back when asked, and a replayed one sits back from the start.
const REPLAY_SCALE: f32 = 0.88;

#[derive(Clone)]
pub enum Seat {
    Empty,
    Person(Sitter),
    /// A photograph, held where the face should be.
    Print(Sitter, Paper),
    /// A curved print with its eyes cut out, and the sitter's own behind it.
    CutOut(Sitter),
    /// A video of the sitter's sweep in the order of this seed, fed in as the camera. It steps on
    /// exactly when the dome does.
    Replay(Sitter, u64),
    /// A screen that shows the photograph by its own light.
    Screen(Sitter),
    /// The calibration target: a mirror ball against a gray card.
    Target,
    /// The card without its ball.
    GrayCard,
}

impl Seat {
    pub fn person_named(name: &str) -> Self {
        Self::Person(Sitter::named(name))
    }
}

#[derive(Clone)]
pub enum Sitter {
    Generated(Head),
    /// Shows the real picture whose flash is nearest to the light.
    Replayed(Arc<yale_b::Person>),
}

impl Sitter {
    /// A generated person, who is the same whenever the name is.
    pub fn named(name: &str) -> Self {
        let hash = Sha256::digest(name.as_bytes());
        let seed = hash[..8]
            .iter()
            .fold(0, |seed, &byte| seed << 8 | u64::from(byte));
        Self::Generated(Head::generate(seed))
    }
}

/// A sitter at one place in the frame.
pub struct Posed {
    sitter: Sitter,
    pose: Warp,
    size: (usize, usize),
    lights: Vec<Direction>,
    /// With eyes as they are, and shut.
    busts: [OnceCell<Bust>; 2],
    coverage: Plane,
}

impl Posed {
    pub fn new(sitter: Sitter, pose: Warp, rig: &Rig) -> Self {
        let size = rig.camera.size();
        let pose = match sitter {
            Sitter::Generated(_) => pose,
            Sitter::Replayed(_) => pose.after(&window::nudge(0.0, 0.0, REPLAY_SCALE, 0.0)),
        };
        let mut posed = Self {
            sitter,
            pose,
            size,
            lights: rig.lights.iter().map(|light| light.direction).collect(),
            busts: Default::default(),
            coverage: Plane::filled(1, 1, 0.0),
        };
        posed.coverage = match &posed.sitter {
            Sitter::Generated(head) => {
                let bust = posed.bust(head, false);
                bust.coverage().warped(&bust.seen_at(&pose), size.0, size.1)
            }
            Sitter::Replayed(_) => posed.in_window_units(oval),
        };
        posed
    }

    /// The share of each pixel that the sitter fills.
    pub fn coverage(&self) -> &Plane {
        &self.coverage
    }

    /// Red, green and blue under a light, or under the room's for `None`.
    pub fn lit(&self, light: Option<Direction>, blinking: bool) -> [Plane; 3] {
        match &self.sitter {
            Sitter::Generated(head) => {
                let bust = self.bust(head, blinking);
                let bands = light.map_or_else(|| bust.room_lit(), |light| bust.lit(light));
                bands.map(|band| band.warped(&bust.seen_at(&self.pose), self.size.0, self.size.1))
            }
            Sitter::Replayed(person) => {
                let light = light.unwrap_or(Direction::FRONTAL);
                // The dome's lights each get a flash of their own, as in `enroll --from`.
                let flash = match self.lights.iter().position(|&other| other == light) {
                    Some(nth) => person.nearest(&self.lights)[nth],
                    None => person.nearest(&[light])[0],
                };
                // A damaged file shows as the set's own failed flashes do: black.
                let crop = flash.picture().unwrap_or_else(|_| Plane::filled(1, 1, 0.0));
                let gray = self.framed(&crop.resized(window::WIDTH, window::HEIGHT));
                [gray.clone(), gray.clone(), gray]
            }
        }
    }

    fn bust(&self, head: &Head, blinking: bool) -> &Bust {
        let eyes_closed = head.eyes_closed || blinking;
        // Finer than the frame, so that moving it into place does not blur it.
        let resolution = (1.2 * self.pose.scale()).min(1.0);
        self.busts[usize::from(blinking)].get_or_init(|| {
            Head {
                eyes_closed,
                ..*head
            }
            .bust(resolution)
        })
    }

    /// A crop in a whole frame: its edges carry on outward, blurred, and fade into the backdrop.
    fn framed(&self, crop: &Plane) -> Plane {
        let (width, height) = self.size;
        let to_crop = self.pose.inverse();
        let sharp = crop.warped(&to_crop, width, height);
        let soft = crop.binned(4).blurred(3.0);
        let soft = soft.warped(&Warp::scaling(0.25, 0.25).after(&to_crop), width, height);
        let softness = self.in_window_units(|at| {
            let beyond = (at - window::CENTER).abs() - window::CENTER;
            (beyond.max() / 6.0).clamp(0.0, 1.0)
        });
        Plane::from_fn(width, height, |x, y| {
            let face = sharp.at(x, y) + softness.at(x, y) * (soft.at(x, y) - sharp.at(x, y));
            REPLAY_WHITE * face * self.coverage.at(x, y)
        })
    }

    pub fn in_window_units(&self, value: impl Fn(Point) -> f32) -> Plane {
        let to_window = self.pose.inverse();
        Plane::from_fn(self.size.0, self.size.1, |x, y| {
            value(to_window.apply(Point::new(x as f32 + 0.5, y as f32 + 0.5)))
        })
    }
}

/// 1 within the holes of a print whose eyes are cut out, and 0 elsewhere.
pub fn eye_holes(at: Point) -> f32 {
    let within = |eye: &Point| (at - eye).component_div(&Point::new(26.0, 16.0)).norm() < 1.0;
    f32::from(window::EYES.iter().any(within))
}

/// A head-shaped patch that holds the whole face window, and fades out beyond it.
fn oval(at: Point) -> f32 {
    let (across, down) = ((at.x - window::CENTER.x) / 108.0, (at.y - 72.0) / 168.0);
    let reach = (across.abs().powi(3) + down.abs().powi(3)).cbrt();
    ((1.2 - reach) / 0.25).clamp(0.0, 1.0)
}
