//! Data sets, the accuracy evaluation and the benchmark.

pub mod bench;
mod dataset;
mod experiment;
mod labels;
pub mod liveness;
mod method;
mod movement;
pub mod papers;
pub mod plot;
mod rate;
mod tally;
mod trade_off;
mod trial;

use std::path::PathBuf;

pub use dataset::{Dataset, Half};
pub use experiment::Experiment;
pub use labels::{GroupTally, Labels};
pub use method::{Method, MethodGallery};
pub use movement::{Disturbance, Movement};
pub use rate::{Count, Rate};
pub use tally::Tally;
pub use trade_off::plot_trade_off;
pub use trial::Trial;

use store::TextError;
use vision::face::NoFace;
use vision::matching::Unusable;
use vision::picture::PictureError;

#[derive(Debug, thiserror::Error)]
pub enum ResearchError {
    #[error(transparent)]
    Picture(#[from] PictureError),
    #[error(
        "{0:?} holds no faces; give Yale B, Yale A, or a folder with a folder of pictures for each person"
    )]
    NoDataset(PathBuf),
    #[error("cannot enroll from {0:?} ({1}); if the pictures are face crops, add --cropped")]
    NoFace(PathBuf, NoFace),
    #[error(transparent)]
    Gallery(#[from] office::Error),
    #[error("a person's folder cannot serve as an id: {0}")]
    Name(#[from] TextError),
    #[error("--faces needs a Yale B folder of at least {0} people")]
    FewFaces(usize),
    #[error("--padding needs a folder of photos for each of at least {0} people")]
    FewDonors(usize),
    #[error(
        "cannot read the labels in {0:?} ({1}); give a CSV file whose first column names each person's folder"
    )]
    Labels(PathBuf, csv::Error),
    #[error("someone cannot be enrolled: {0}")]
    Blank(#[from] Unusable),
}
