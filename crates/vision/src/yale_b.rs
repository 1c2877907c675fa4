//! The Extended Yale B data set: a folder a person, and a picture a flash, named for its direction.

use std::path::{Path, PathBuf};

use nalgebra::Vector3;

use crate::Direction;
use crate::picture::{self, PictureError, Plane};

/// The widest angle from the camera's axis in subsets 1 to 4, in degrees. Subset 5 is the rest.
const SUBSET_LIMITS: [f32; 4] = [12.5, 25.5, 52.0, 77.5];

#[derive(Clone, Debug)]
pub struct Flash {
    pub path: PathBuf,
    pub direction: Direction,
}

impl Flash {
    /// Reads a name like `yaleB01_P00A+070E-35.pgm`: azimuth +70, elevation -35. Ambient pictures,
    /// lists and the damaged pictures that end in `.bad` are not flashes.
    fn named(path: PathBuf) -> Option<Self> {
        let stem = path.file_stem()?.to_str()?.to_ascii_uppercase();
        let (_, angles) = stem.rsplit_once("_P")?.1.split_once('A')?;
        let (azimuth, elevation) = angles.split_once('E')?;
        let radians = |degrees: &str| {
            degrees
                .parse::<i16>()
                .ok()
                .map(|degrees| f32::from(degrees).to_radians())
        };
        let (azimuth, elevation) = (radians(azimuth)?, radians(elevation)?);
        // Positive azimuth lights the picture's left.
        let toward = Vector3::new(
            -azimuth.sin() * elevation.cos(),
            elevation.sin(),
            azimuth.cos() * elevation.cos(),
        );
        Some(Self {
            path,
            direction: Direction::from_vector(toward)?,
        })
    }

    /// 1 to 5, by how far the flash is from the camera's axis.
    pub fn subset(&self) -> usize {
        1 + SUBSET_LIMITS
            .iter()
            .filter(|&&limit| self.direction.polar() > limit)
            .count()
    }

    pub fn picture(&self) -> Result<Plane, PictureError> {
        Ok(Plane::from_image(&picture::open(&self.path)?))
    }
}

#[derive(Clone, Debug)]
pub struct Person {
    /// The folder's name.
    pub name: String,
    pub flashes: Vec<Flash>,
}

impl Person {
    /// The person in a folder, or `None` if its pictures are not named as Yale B's are.
    pub fn read(folder: &Path) -> Result<Option<Self>, PictureError> {
        let flashes: Vec<Flash> = picture::pictures_in(folder)?
            .into_iter()
            .filter_map(Flash::named)
            .collect();
        let name = folder
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        Ok((!flashes.is_empty()).then_some(Self { name, flashes }))
    }

    /// Everyone in the folders under `folder`, in name order.
    pub fn read_all(folder: &Path) -> Result<Vec<Self>, PictureError> {
        picture::folders_in(folder)?
            .iter()
            .filter_map(|folder| Self::read(folder).transpose())
            .collect()
    }

    /// A flash for each light, in the lights' order: all different, with the least total angle.
    /// Flashes repeat only if there are fewer than lights.
    pub fn nearest(&self, lights: &[Direction]) -> Vec<&Flash> {
        let angle =
            |light: usize, flash: usize| lights[light].degrees_to(self.flashes[flash].direction);
        let mut chosen: Vec<usize> = Vec::new();
        for light in 0..lights.len() {
            let free = (0..self.flashes.len())
                .filter(|flash| !chosen.contains(flash) || light >= self.flashes.len());
            chosen.extend(free.min_by(|&a, &b| angle(light, a).total_cmp(&angle(light, b))));
        }
        // An earlier light may have taken a later one's flash: hand it over while that helps.
        let total = |chosen: &[usize]| {
            chosen
                .iter()
                .enumerate()
                .map(|(light, &flash)| angle(light, flash))
                .sum::<f32>()
        };
        loop {
            let pairs = (0..chosen.len())
                .flat_map(|taker| (0..chosen.len()).map(move |giver| (taker, giver)));
            let trades =
                pairs
                    .filter(|(taker, giver)| taker != giver)
                    .flat_map(|(taker, giver)| {
                        let chosen = &chosen;
                        let spare = (0..self.flashes.len()).filter(move |flash| {
                            *flash == chosen[taker] || !chosen.contains(flash)
                        });
                        spare.map(move |flash| {
                            let mut traded = chosen.clone();
                            (traded[taker], traded[giver]) = (chosen[giver], flash);
                            traded
                        })
                    });
            match trades
                .map(|traded| (total(&traded), traded))
                .min_by(|a, b| a.0.total_cmp(&b.0))
            {
                Some((angles, better)) if angles < total(&chosen) - 0.01 => chosen = better,
                _ => {
                    return chosen
                        .into_iter()
                        .map(|flash| &self.flashes[flash])
                        .collect();
                }
            }
        }
    }
}
