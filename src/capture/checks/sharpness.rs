//! Blur, from a lens out of focus or a moving head.

use super::Flaw;
use vision::picture::Plane;
use vision::portrait::sharpness;

/// Yale B's frontal pictures measure 0.61 or more; blurred by 2.5 window units, about 0.45; and
/// by 4 units, about 0.38.
const SOFT: f32 = 0.47;
const BLURRED: f32 = 0.43;
/// An old photo cannot be taken again, so it is refused only when nothing is left of it.
const BLURRED_IN_FILE: f32 = 0.36;
/// With fewer pixels than this to a window unit, a picture is small, and not blurred.
const LEAST_SCALE: f32 = 0.45;

/// Judges a frontal crop that was cut from a picture with `scale` pixels to a window unit.
pub fn blur(crop: &Plane, scale: f32, is_live: bool) -> Option<Flaw> {
    match (scale >= LEAST_SCALE).then(|| sharpness(crop))? {
        ..BLURRED_IN_FILE => Some(Flaw::Blurred),
        ..BLURRED if is_live => Some(Flaw::Blurred),
        ..SOFT => Some(Flaw::Soft),
        _ => None,
    }
}
