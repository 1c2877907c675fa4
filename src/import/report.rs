//! What an import says of each photo, and of the whole.

use std::fmt;
use std::path::PathBuf;

use super::table::TableError;
use crate::capture::Finding;
use store::PersonId;
use vision::picture::PictureError;

#[derive(Clone, Debug, PartialEq)]
pub enum Imported {
    /// With the notes that the record keeps.
    Enrolled(Vec<Finding>),
    Skipped(&'static str),
    /// The cause in one word, as the day's report counts it, and in full.
    Refused(&'static str, String),
}

#[derive(Clone, Debug)]
pub struct ImportStep {
    pub done: usize,
    pub total: usize,
    pub path: PathBuf,
    /// In a CSV file.
    pub line: Option<u64>,
    pub id: Option<PersonId>,
    pub outcome: Imported,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ImportTally {
    pub enrolled: usize,
    pub skipped: usize,
    pub refused: usize,
    /// What was passed over or assumed.
    pub remarks: Vec<String>,
}

impl ImportTally {
    pub(super) fn count(&mut self, outcome: &Imported) {
        *match outcome {
            Imported::Enrolled(_) => &mut self.enrolled,
            Imported::Skipped(_) => &mut self.skipped,
            Imported::Refused(..) => &mut self.refused,
        } += 1;
    }
}

impl fmt::Display for ImportTally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            enrolled,
            skipped,
            refused,
            remarks,
        } = self;
        write!(
            f,
            "{enrolled} enrolled, {skipped} skipped, {refused} refused{}",
            sentences(remarks)
        )
    }
}

#[derive(Debug, thiserror::Error)]
pub enum ImportError {
    #[error(transparent)]
    Folder(#[from] PictureError),
    #[error("cannot import {path:?}: {cause}")]
    Table { path: PathBuf, cause: TableError },
    #[error("{path:?} holds no pictures to import{}", sentences(remarks))]
    Empty { path: PathBuf, remarks: Vec<String> },
    /// Before anyone was enrolled.
    #[error(transparent)]
    Gallery(office::Error),
    #[error(
        "the import stopped, as {cause}. The {enrolled} enrolled before that are kept; run it again to go on"
    )]
    Stopped {
        enrolled: usize,
        cause: office::Error,
    },
}

impl ImportError {
    pub(super) fn stopped(cause: office::Error, tally: &ImportTally) -> Self {
        match tally.enrolled {
            0 => Self::Gallery(cause),
            enrolled => Self::Stopped { enrolled, cause },
        }
    }
}

fn sentences(remarks: &[String]) -> String {
    remarks.iter().flat_map(|remark| [". ", remark]).collect()
}
