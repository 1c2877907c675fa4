//! Where a person should sit, and what to tell them when they are elsewhere.

use std::fmt;

use super::{Face, portrait_frame, window};
use crate::picture::{Point, Warp};

/// Shares of the frame's height: between the eyes, and from the top down to them.
const EYES_APART: f32 = 0.2;
const EYES_DOWN: f32 = 0.45;

/// How far from the guide is still well seated: window units, a ratio, degrees, and eye distances.
const MOST_SHIFT: f32 = 45.0;
const MOST_SCALE: f32 = 1.28;
const MOST_TILT: f32 = 10.0;
const MOST_TURN: f32 = 0.16;
/// The share of the portrait's height that may lie outside the frame: a sliver of backdrop.
const MOST_OVERHANG: f32 = 0.012;

/// The pose of a face seated exactly in the guide of a camera frame.
pub fn guide(width: usize, height: usize) -> Warp {
    let scale = EYES_APART * height as f32 / window::EYE_DISTANCE;
    let between_eyes = Point::new(window::CENTER.x, window::EYES[0].y);
    let target = Point::new(width as f32 / 2.0, EYES_DOWN * height as f32);
    Warp::about(between_eyes, scale, 0.0, target - between_eyes)
}

/// Left and right are the sitter's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prompt {
    Closer,
    Farther,
    Left,
    Right,
    Higher,
    Lower,
    Straighten,
    FaceCamera,
}

impl fmt::Display for Prompt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Closer => "move closer",
            Self::Farther => "move back",
            Self::Left => "move to your left",
            Self::Right => "move to your right",
            Self::Higher => "sit higher, or lower the dome",
            Self::Lower => "sit lower, or raise the dome",
            Self::Straighten => "hold your head upright",
            Self::FaceCamera => "turn to face the camera",
        })
    }
}

impl Face {
    /// The one thing most worth correcting, if any, for this face in a camera frame of this size.
    pub fn prompt(&self, width: usize, height: usize) -> Option<Prompt> {
        let off = guide(width, height).inverse().after(&self.pose);
        let shift = (off.apply(window::CENTER) - window::CENTER) / MOST_SHIFT;
        let size = off.scale().ln() / MOST_SCALE.ln();
        let turn = self.landmarks.map_or(0.0, |landmarks| landmarks.sideways());
        let excesses = [
            (-size, Prompt::Closer),
            (size, Prompt::Farther),
            // The picture's right is the sitter's left.
            (-shift.x, Prompt::Left),
            (shift.x, Prompt::Right),
            (shift.y, Prompt::Higher),
            (-shift.y, Prompt::Lower),
            (
                off.turn().to_degrees().abs() / MOST_TILT,
                Prompt::Straighten,
            ),
            (turn.abs() / MOST_TURN, Prompt::FaceCamera),
        ];
        let (excess, prompt) = excesses.into_iter().max_by(|a, b| a.0.total_cmp(&b.0))?;
        let off_guide = (excess > 1.0).then_some(prompt);
        off_guide.or_else(|| self.portrait_prompt(width, height))
    }

    /// How to bring the whole portrait into a camera frame of this size, if part of it is outside.
    pub fn portrait_prompt(&self, width: usize, height: usize) -> Option<Prompt> {
        let [left, right, top, bottom] = portrait_frame::overhang(&self.pose, width, height);
        let sides = [
            (left, right, Prompt::Left),
            (right, left, Prompt::Right),
            (top, bottom, Prompt::Lower),
            (bottom, top, Prompt::Higher),
        ];
        let (outside, opposite, prompt) = sides.into_iter().max_by(|a, b| a.0.total_cmp(&b.0))?;
        let fits = outside + opposite < 0.0;
        (outside > MOST_OVERHANG).then_some(if fits { prompt } else { Prompt::Farther })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::face::Landmarks;

    #[test]
    fn each_way_of_sitting_wrong_has_its_prompt() {
        let prompt = |off: Warp| Face::at(guide(640, 480).after(&off)).prompt(640, 480);
        assert_eq!(prompt(window::nudge(20.0, -10.0, 1.03, 5.0)), None);
        // Near enough to the guide, but the portrait would be cut.
        let cut = [(-35.0, 1.0), (42.0, 1.03), (0.0, 1.2)];
        assert_eq!(
            cut.map(|(y, scale)| prompt(window::nudge(0.0, y, scale, 0.0))),
            [Prompt::Lower, Prompt::Higher, Prompt::Farther].map(Some)
        );
        assert_eq!(
            prompt(window::nudge(0.0, 0.0, 0.7, 0.0)),
            Some(Prompt::Closer)
        );
        assert_eq!(
            prompt(window::nudge(70.0, 50.0, 1.0, 0.0)),
            Some(Prompt::Right)
        );
        assert_eq!(
            prompt(window::nudge(0.0, 70.0, 1.0, 0.0)),
            Some(Prompt::Higher)
        );
        assert_eq!(
            prompt(window::nudge(0.0, 0.0, 1.0, -14.0)),
            Some(Prompt::Straighten)
        );

        let pose = guide(640, 480);
        let turned = Landmarks {
            eyes: window::EYES.map(|eye| pose.apply(eye)),
            nose: pose.apply(window::CENTER + Point::new(25.0, 0.0)),
            mouth: [pose.apply(window::MOUTH); 2],
        };
        assert_eq!(
            Face {
                pose,
                landmarks: Some(turned)
            }
            .prompt(640, 480),
            Some(Prompt::FaceCamera)
        );
    }
}
