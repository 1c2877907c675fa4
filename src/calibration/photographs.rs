//! Light directions from a folder of mirror-ball photographs, as RTI tools work them out.

use std::path::{Path, PathBuf};

use super::ball::{BallFinder, Circle};
use super::glint::Reflections;
use super::optics::distant_light;
use crate::picture::{self, PictureError, Plane};
use crate::rig::Direction;

const MOST_PICTURES: usize = 1000;
/// Picture files are encoded for screens.
const FILE_GAMMA: f32 = 2.2;
/// A glint is at least this many times as bright as the rest of the ball.
const LEAST_CONTRAST: f32 = 4.0;

#[derive(Debug, thiserror::Error)]
pub enum PhotographError {
    #[error(transparent)]
    Picture(#[from] PictureError),
    #[error("{0:?} holds {1} pictures; give a folder of 1 to {MOST_PICTURES}, one for each light")]
    Count(PathBuf, usize),
    #[error(
        "{0:?} differs in size from the first picture; keep only pictures from one camera position"
    )]
    OtherSize(PathBuf),
    #[error("no ball was found in the pictures; give its outline with --circle X,Y,R")]
    NoBall,
    #[error(
        "the circle does not fit the pictures, which are {0}x{1}; give --circle in their pixels"
    )]
    CircleOutside(usize, usize),
    #[error("{0:?} shows no glint in the ball; take it out of the folder, or check --circle")]
    NoGlint(PathBuf),
}

/// The ball, and each picture's light in name order. The camera and lights are taken as distant.
pub fn directions_in(
    folder: &Path,
    circle: Option<Circle>,
) -> Result<(Circle, Vec<(PathBuf, Direction)>), PhotographError> {
    let paths = picture::pictures_in(folder)?;
    if !(1..=MOST_PICTURES).contains(&paths.len()) {
        return Err(PhotographError::Count(folder.to_owned(), paths.len()));
    }
    // Each picture is read twice, so that only one is in memory at a time.
    let mut size = None;
    let mut linear = |path: &PathBuf| {
        let picture = Plane::from_image(&picture::open(path)?).map(|value| value.powf(FILE_GAMMA));
        let own = (picture.width(), picture.height());
        match *size.get_or_insert(own) == own {
            true => Ok(picture),
            false => Err(PhotographError::OtherSize(path.clone())),
        }
    };
    let ball = match circle {
        Some(circle) => circle,
        None => {
            let mut finder = BallFinder::default();
            for path in &paths {
                finder.add(&linear(path)?);
            }
            finder.find().ok_or(PhotographError::NoBall)?
        }
    };
    let lights = paths.into_iter().map(|path| {
        let picture = linear(&path)?;
        let (width, height) = (picture.width(), picture.height());
        if ball.center.x.max(ball.radius) > width as f32
            || ball.center.y.max(ball.radius) > height as f32
        {
            return Err(PhotographError::CircleOutside(width, height));
        }
        let mut reflections = Reflections::new(&picture, ball);
        let least = LEAST_CONTRAST * reflections.background().max(0.01);
        let glint = reflections
            .take_brightest()
            .filter(|glint| glint.peak > least);
        match glint.and_then(|glint| distant_light(ball, glint.at)) {
            Some(direction) => Ok((path, direction)),
            None => Err(PhotographError::NoGlint(path)),
        }
    });
    Ok((ball, lights.collect::<Result<_, _>>()?))
}
