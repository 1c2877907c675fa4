//! One enrollment's subspaces, coarse and fine.

use super::probe::is_blank;
use super::{CoarseSubspace, MeanFace};
use crate::face::{Canvas, Face, Patches, Region, window};
use crate::matching::Unusable;
use crate::picture::{Plane, Warp};

/// Pictures enough to show a face under light from every side.
const FULL_SWEEP: usize = 9;

/// How someone was enrolled. More pictures fit any face better, a stranger's too, so people are
/// shortlisted and scored beside their own kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Photo = 0,
    Sweep = 1,
}

impl Kind {
    pub const ALL: [Self; 2] = [Self::Photo, Self::Sweep];

    fn of(pictures: usize) -> Self {
        if pictures == 1 {
            Self::Photo
        } else {
            Self::Sweep
        }
    }
}

#[derive(Clone)]
pub struct SubspaceCode {
    pub(super) coarse: CoarseSubspace,
    pub(super) kind: Kind,
}

impl SubspaceCode {
    const BYTES: usize = CoarseSubspace::BYTES + 1;

    fn new(crops: &[&Plane], regions: &[Region]) -> Self {
        let descriptor = |region: &Region| Canvas::new(region, 0.0).descriptor(&Warp::identity());
        let mut descriptors: Vec<_> = regions.iter().map(descriptor).collect();
        // Shading dominates at the coarse size, so the mean face predicts the lights not seen.
        if crops.len() < FULL_SWEEP {
            let even = crops
                .iter()
                .map(|crop| crop.resized(window::WIDTH / 2, window::HEIGHT / 2));
            let even = even
                .reduce(|sum, crop| sum.zip(&crop, |a, b| a + b))
                .expect("one crop is usable");
            descriptors.extend(
                MeanFace::get()
                    .relight(&even)
                    .iter()
                    .map(|crop| descriptor(&region(crop))),
            );
        }
        Self {
            coarse: CoarseSubspace::new(&descriptors),
            kind: Kind::of(crops.len()),
        }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        [self.coarse.to_bytes(), vec![self.kind as u8]].concat()
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (&kind, coarse) = bytes.split_last()?;
        Some(Self {
            coarse: CoarseSubspace::from_bytes(coarse)?,
            kind: *Kind::ALL.get(usize::from(kind))?,
        })
    }
}

pub struct SubspaceTemplate {
    pub code: SubspaceCode,
    pub(super) patches: Patches,
}

impl SubspaceTemplate {
    /// From one or more aligned face crops that are [`usable`].
    pub fn new(crops: &[&Plane]) -> Self {
        let regions: Vec<Region> = crops.iter().map(|crop| region(crop)).collect();
        let gradients: Vec<_> = regions
            .iter()
            .map(|region| Patches::gradients(region, &Warp::identity()))
            .collect();
        Self {
            code: SubspaceCode::new(crops, &regions),
            patches: Patches::new(&gradients),
        }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        [self.code.to_bytes(), self.patches.to_bytes()].concat()
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (code, patches) = bytes.split_at_checked(SubspaceCode::BYTES)?;
        Some(Self {
            code: SubspaceCode::from_bytes(code)?,
            patches: Patches::from_bytes(patches)?,
        })
    }
}

/// The face crops that are not blank, of which there must be one.
pub fn usable<'a>(crops: impl IntoIterator<Item = &'a Plane>) -> Result<Vec<&'a Plane>, Unusable> {
    let crops: Vec<&Plane> = crops.into_iter().filter(|crop| !is_blank(crop)).collect();
    (!crops.is_empty()).then_some(crops).ok_or(Unusable::Blank)
}

fn region(crop: &Plane) -> Region {
    Region::new(crop, &Face::of_crop(crop).pose, 0.0)
}
