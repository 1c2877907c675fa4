//! A face to recognize, prepared once for every comparison.

use super::Embedding;
use super::subspace::{LEAST_EYE_PIXELS, SubspaceProbe};
use crate::face::NoFace;
use crate::picture::Plane;

/// Why a picture cannot be used, and what to do about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unusable {
    #[error(transparent)]
    NoFace(#[from] NoFace),
    #[error(
        "the picture is blank or black where the face should be: add light, or use another picture"
    )]
    Blank,
    #[error(
        "the face is too small: use a picture with at least {LEAST_EYE_PIXELS} pixels between the eyes"
    )]
    TooSmall,
    #[error("the frontal light is out: have a technician run `ninelight doctor`")]
    FrontalLightOut,
}

pub struct Probe {
    pub(super) subspace: SubspaceProbe,
    pub(super) embedding: Option<Embedding>,
}

impl Probe {
    /// The face window as it was found, before any alignment, at half size.
    pub fn crop(&self) -> &Plane {
        &self.subspace.crop
    }
}
