//! What is kept of a person to recognize them by.

use super::Unusable;
use super::probe::is_blank;
use super::subspace::{CoarseSubspace, MeanFace};
use crate::face::{Canvas, Face, Patches, Region, window};
use crate::picture::{Plane, Warp};

/// Stored with each template and code. Those of another version are rebuilt from the pictures.
pub const TEMPLATE_VERSION: u32 = 1;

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

/// The small part of a template that stays in memory for everyone, to draw up shortlists.
#[derive(Clone)]
pub struct Code {
    pub(super) outline: CoarseSubspace,
    pub(super) kind: Kind,
}

impl Code {
    const BYTES: usize = CoarseSubspace::BYTES + 1;

    /// The code that [`Template::build`] would give, for less work.
    pub fn build(crops: &[Plane]) -> Result<Self, Unusable> {
        let (crops, regions) = usable(crops)?;
        Ok(Self::new(&crops, &regions))
    }

    fn new(crops: &[&Plane], regions: &[Region]) -> Self {
        let sketch = |region: &Region| Canvas::new(region, 0.0).sketch(&Warp::identity());
        let mut sketches: Vec<_> = regions.iter().map(sketch).collect();
        // Shading rules a face at a sketch's size, so lights that were not seen are guessed at.
        if crops.len() < FULL_SWEEP {
            let even = crops
                .iter()
                .map(|crop| crop.resized(window::WIDTH / 2, window::HEIGHT / 2));
            let even = even
                .reduce(|sum, crop| sum.zip(&crop, |a, b| a + b))
                .expect("one crop is usable");
            sketches.extend(
                MeanFace::get()
                    .relight(&even)
                    .iter()
                    .map(|crop| sketch(&region(crop))),
            );
        }
        Self {
            outline: CoarseSubspace::new(&sketches),
            kind: Kind::of(crops.len()),
        }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        [self.outline.to_bytes(), vec![self.kind as u8]].concat()
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (&kind, outline) = bytes.split_last()?;
        Some(Self {
            outline: CoarseSubspace::from_bytes(outline)?,
            kind: *Kind::ALL.get(usize::from(kind))?,
        })
    }
}

pub struct Template {
    code: Code,
    pub(super) patches: Patches,
}

impl Template {
    /// Builds from one or more aligned pictures of the face window. Blank ones are left out.
    pub fn build(crops: &[Plane]) -> Result<Self, Unusable> {
        let (crops, regions) = usable(crops)?;
        let gradients: Vec<_> = regions
            .iter()
            .map(|region| Patches::gradients(region, &Warp::identity()))
            .collect();
        Ok(Self {
            code: Code::new(&crops, &regions),
            patches: Patches::new(&gradients),
        })
    }

    pub fn code(&self) -> &Code {
        &self.code
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        [self.code.to_bytes(), self.patches.to_bytes()].concat()
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (code, patches) = bytes.split_at_checked(Code::BYTES)?;
        Some(Self {
            code: Code::from_bytes(code)?,
            patches: Patches::from_bytes(patches)?,
        })
    }
}

impl AsRef<Self> for Template {
    fn as_ref(&self) -> &Self {
        self
    }
}

fn usable(crops: &[Plane]) -> Result<(Vec<&Plane>, Vec<Region>), Unusable> {
    let crops: Vec<&Plane> = crops.iter().filter(|crop| !is_blank(crop)).collect();
    let regions = crops.iter().map(|crop| region(crop)).collect();
    if crops.is_empty() {
        Err(Unusable::Blank)
    } else {
        Ok((crops, regions))
    }
}

fn region(crop: &Plane) -> Region {
    Region::new(crop, &Face::of_crop(crop).pose, 0.0)
}
