//! Whether the face is where the dome's lights are aimed, with its whole portrait in the frame.

use super::Flaw;
use crate::rig::Checks;
use vision::Direction;
use vision::face::{Face, Prompt, guide, window};

/// A window unit on an average face, whose pupils are 63 mm apart.
pub const MM_A_UNIT: f32 = 63.0 / window::EYE_DISTANCE;

/// Whether a light lies so far below the face that a wheelchair's armrests may shadow it.
pub fn is_low(light: Direction) -> bool {
    light.vector().y < -0.6
}

pub fn seating(face: &Face, width: usize, height: usize, limits: &Checks) -> Option<Flaw> {
    let off = guide(width, height).inverse().after(&face.pose);
    let offset_mm = (off.apply(window::CENTER) - window::CENTER).norm() * MM_A_UNIT;
    let size_error = off.scale().max(1.0 / off.scale()) - 1.0;
    let prompt = face.prompt(width, height);
    let cut = face.portrait_prompt(width, height);
    match prompt {
        _ if offset_mm > limits.max_offset_mm => Some(Flaw::Seating(prompt)),
        _ if size_error > limits.max_size_error => Some(Flaw::Seating(Some(match off.scale() {
            ..1.0 => Prompt::Closer,
            _ => Prompt::Farther,
        }))),
        _ if cut.is_some() => Some(Flaw::Seating(cut)),
        Some(turn @ (Prompt::Straighten | Prompt::FaceCamera)) => Some(Flaw::Posture(turn)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_seat_past_the_rigs_limits_is_refused_with_the_way_back() {
        let judged = |x, scale, turn| {
            let face = Face::at(guide(640, 480).after(&window::nudge(x, 0.0, scale, turn)));
            seating(&face, 640, 480, &Checks::default())
        };
        assert_eq!(judged(30.0, 1.05, 4.0), None);
        assert_eq!(
            judged(0.0, 1.17, 0.0),
            Some(Flaw::Seating(Some(Prompt::Farther)))
        );
        assert_eq!(
            judged(70.0, 1.0, 0.0),
            Some(Flaw::Seating(Some(Prompt::Right)))
        );
        assert_eq!(
            judged(0.0, 0.79, 0.0),
            Some(Flaw::Seating(Some(Prompt::Closer)))
        );
        assert_eq!(
            judged(0.0, 1.0, 15.0),
            Some(Flaw::Posture(Prompt::Straighten))
        );
    }
}
