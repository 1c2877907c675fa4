//! Light directions from a folder of mirror-ball photographs, as RTI tools work them out.
//!
//! A ball also reflects windows and lamps. Those stay put from picture to picture, and a light's
//! glint does not, which is how they are told apart.

use std::path::{Path, PathBuf};

use super::ball::{BallFinder, Circle};
use super::glint::{Glint, Reflections};
use super::optics::distant_light;
use super::statistics::median;
use vision::Direction;
use vision::picture::{self, FILE_GAMMA, PictureError, Plane};

const MOST_PICTURES: usize = 1000;
/// A glint is at least this many times as bright as the rest of the ball.
const LEAST_CONTRAST: f32 = 4.0;
/// Under these shares of the usual glint's peak or energy, a spot is a stray reflection.
const FAINTEST: (f32, f32) = (0.25, 0.1);
/// Over both these shares of the first's peak and energy, a second spot could as well be the light.
const RIVAL: (f32, f32) = (0.8, 0.5);
/// Over this many times the usual glint's energy, a spot is a window.
const LARGEST: f32 = 8.0;

#[derive(Debug, thiserror::Error)]
pub enum BallPhotoError {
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
    #[error(
        "{0:?} shows no glint in the ball, besides reflections that most of the pictures have; \
         take it again or out of the folder, or check --circle"
    )]
    NoGlint(PathBuf),
    #[error(
        "{0:?} shows another bright reflection that cannot be told from its light's glint; \
         cover any window or lamp, and take the pictures again"
    )]
    Ambiguous(PathBuf),
}

/// The ball, and each picture's light in name order. The camera and lights are taken as distant.
pub fn directions_in(
    folder: &Path,
    circle: Option<Circle>,
) -> Result<(Circle, Vec<(PathBuf, Direction)>), BallPhotoError> {
    let paths = picture::pictures_in(folder)?;
    if !(1..=MOST_PICTURES).contains(&paths.len()) {
        return Err(BallPhotoError::Count(folder.to_owned(), paths.len()));
    }
    // Each picture is read again for each pass, so that only one is in memory at a time.
    let mut size = None;
    let mut linear = |path: &PathBuf| {
        let picture = Plane::from_image(&picture::open(path)?).map(|value| value.powf(FILE_GAMMA));
        let own = (picture.width(), picture.height());
        match *size.get_or_insert(own) == own {
            true => Ok(picture),
            false => Err(BallPhotoError::OtherSize(path.clone())),
        }
    };
    let ball = match circle {
        Some(circle) => circle,
        None => {
            let mut finder = BallFinder::default();
            for path in &paths {
                finder.add(&linear(path)?);
            }
            finder.find().ok_or(BallPhotoError::NoBall)?
        }
    };
    let mut reflections_in = |path: &PathBuf| {
        let picture = linear(path)?;
        let (width, height) = (picture.width(), picture.height());
        if ball.center.x.max(ball.radius) > width as f32
            || ball.center.y.max(ball.radius) > height as f32
        {
            return Err(BallPhotoError::CircleOutside(width, height));
        }
        Ok(Reflections::new(&picture, ball))
    };
    let cells = paths
        .iter()
        .map(|path| Ok(reflections_in(path)?.cell_peaks()));
    let fixed = in_most(&cells.collect::<Result<Vec<_>, BallPhotoError>>()?);
    let glints = paths
        .iter()
        .map(|path| glint_in(reflections_in(path)?, fixed.as_ref(), path));
    let (glints, seconds): (Vec<Glint>, Vec<Option<Glint>>) = glints.collect::<Result<_, _>>()?;

    let usual = |measure: fn(&Glint) -> f32| median(glints.iter().map(measure)).unwrap_or(0.0);
    let (usual_peak, usual_energy) = (usual(|g| g.peak), usual(|g| g.energy));
    let lights = paths.into_iter().zip(glints.iter().zip(seconds));
    let lights = lights.map(|(path, (glint, second))| {
        // A window that only some pictures show is not erased, and outshines their lights.
        let rivals = |other: Glint| other.energy > RIVAL.1 * glint.energy.min(usual_energy);
        if second.is_some_and(rivals) || glint.energy > LARGEST * usual_energy {
            return Err(BallPhotoError::Ambiguous(path));
        }
        let is_faint =
            glint.peak < FAINTEST.0 * usual_peak || glint.energy < FAINTEST.1 * usual_energy;
        match distant_light(ball, glint.at).filter(|_| !is_faint) {
            Some(direction) => Ok((path, direction)),
            None => Err(BallPhotoError::NoGlint(path)),
        }
    });
    Ok((ball, lights.collect::<Result<_, _>>()?))
}

/// The level that each cell reaches in more than half of the pictures. `None` for a single one.
fn in_most(pictures: &[Plane]) -> Option<Plane> {
    let first = pictures.first().filter(|_| pictures.len() > 1)?;
    Some(Plane::from_fn(first.width(), first.height(), |x, y| {
        // Negated, so that an even count gives the lower of the two middle values.
        -median(pictures.iter().map(|picture| -picture.at(x, y))).unwrap_or(0.0)
    }))
}

/// The brightest spot, and the next if it is about as bright.
fn glint_in(
    mut reflections: Reflections,
    fixed: Option<&Plane>,
    path: &Path,
) -> Result<(Glint, Option<Glint>), BallPhotoError> {
    let least = LEAST_CONTRAST * reflections.background().max(0.01);
    fixed.inspect(|fixed| reflections.erase_fixed(fixed));
    let glint = reflections
        .take_brightest()
        .filter(|glint| glint.peak > least);
    let glint = glint.ok_or_else(|| BallPhotoError::NoGlint(path.to_owned()))?;
    let is_hidden = fixed.is_some_and(|fixed| reflections.touches_fixed(&glint, fixed));
    let second = reflections.take_brightest();
    let second = second.filter(|other| other.peak > RIVAL.0 * glint.peak);
    // In a single picture, the larger of two bright spots may well be the window.
    if is_hidden || (fixed.is_none() && second.is_some()) {
        return Err(BallPhotoError::Ambiguous(path.to_owned()));
    }
    Ok((glint, second))
}
