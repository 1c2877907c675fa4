//! The rest of both papers: placing lights, picturing a person's model, and their experiments.
//!
//! The first paper is Lee, Ho and Kriegman's "Nine Points of Light". The second is the one on the
//! min of log gradients. Nothing here is on the booth's path.

mod baselines;
mod cone;
pub mod derivatives;
pub mod design;
pub mod dimensions;
pub mod inspect;
pub mod measures;
pub mod methods;
mod sheet;
mod yale_person;

use std::path::PathBuf;

pub use yale_person::YalePerson;

use super::plot::PlotError;
use vision::picture::PictureError;
use vision::shape::ShapeError;

#[derive(Debug, thiserror::Error)]
pub enum PapersError {
    #[error(transparent)]
    Picture(#[from] PictureError),
    #[error(transparent)]
    Plot(#[from] PlotError),
    #[error(
        "{0:?} is not Yale B; give the folder that holds two people's folders or more, \
         with pictures named like yaleB01/yaleB01_P00A+000E+00.pgm"
    )]
    NotYaleB(PathBuf),
    #[error(
        "{0:?} is not PIE; give the folder that holds illum and lights, \
         each with two people's folders or more, with pictures named like 01/f11.png"
    )]
    NotPie(PathBuf),
    #[error("{0:?} has no picture f11, the gallery's flash; add it, or move this person out")]
    NoGalleryFlash(PathBuf),
    #[error("cannot recover the shape of {0}: {1}; add their other pictures, or leave them out")]
    NoShape(String, ShapeError),
    #[error("{kept} lights are to stay, but only {count} are wanted; keep fewer or ask for more")]
    TooManyKept { kept: usize, count: usize },
    #[error("only {0} candidate directions are left for {1} new lights; avoid less of the dome")]
    NoRoom(usize, usize),
}

type Result<T> = std::result::Result<T, PapersError>;

/// The place of the greatest score.
fn best(scores: impl Iterator<Item = f32>) -> Option<usize> {
    let greatest = scores.enumerate().max_by(|a, b| a.1.total_cmp(&b.1));
    greatest.map(|(place, _)| place)
}

/// How many of the outcomes are true.
fn count(outcomes: impl IntoIterator<Item = bool>) -> crate::research::Count {
    let outcomes: Vec<bool> = outcomes.into_iter().collect();
    crate::research::Count {
        count: outcomes.iter().filter(|&&outcome| outcome).count(),
        of: outcomes.len(),
    }
}
