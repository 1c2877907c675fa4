//! A probe's log brightness and gradients, prepared once for every comparison.

use crate::face::{Canvas, Face, Patches, Region, window};
use crate::matching::Unusable;
use crate::picture::{Plane, Warp};

/// How far from its first pose the face may turn out to lie, in window units.
const MARGIN: f32 = 40.0;
/// Fewer pixels than this between the eyes cannot tell people apart.
pub const LEAST_EYE_PIXELS: f32 = 12.0;
/// The smoothness of a face's gradients at 100 pixels between the eyes, and at about 20.
const SHARP: f32 = 0.55;
const BLURRED: f32 = 0.66;
/// Half an 8-bit level: a face with less contrast than this is a blank.
const LEAST_CONTRAST: f32 = 0.5 / 255.0;

pub struct SubspaceProbe {
    pub(super) region: Region,
    pub(super) canvas: Canvas,
    /// 0 for a sharp picture, up to 1 for one so blurred or small that faces look much alike.
    pub(super) blur: f32,
    /// The face window as it was found, at half size.
    pub crop: Plane,
}

impl SubspaceProbe {
    pub fn new(picture: &Plane, face: &Face) -> Result<Self, Unusable> {
        if face.pose.scale() * window::EYE_DISTANCE < LEAST_EYE_PIXELS {
            return Err(Unusable::TooSmall);
        }
        let half = face.pose.after(&Warp::scaling(2.0, 2.0));
        let crop = picture.warped(&half, window::WIDTH / 2, window::HEIGHT / 2);
        if is_blank(&crop) {
            return Err(Unusable::Blank);
        }
        let region = Region::new(picture, &face.pose, MARGIN);
        let smoothness = Patches::gradients(&region, &Warp::identity()).smoothness();
        Ok(Self {
            blur: ((smoothness - SHARP) / (BLURRED - SHARP)).clamp(0.0, 1.0),
            canvas: Canvas::new(&region, MARGIN),
            region,
            crop,
        })
    }
}

pub(super) fn is_blank(crop: &Plane) -> bool {
    let (low, high) = crop
        .values()
        .iter()
        .fold((f32::MAX, f32::MIN), |(low, high), &v| {
            (low.min(v), high.max(v))
        });
    high - low < LEAST_CONTRAST
}
