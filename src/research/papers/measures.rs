//! The second paper's Table 1: error by measure on CMU PIE, from one gallery picture a person.

use std::path::{Path, PathBuf};

use indicatif::ProgressBar;
use rayon::prelude::*;
use serde::Serialize;

use super::baselines::{nearest, standardized};
use super::{PapersError, Result, best, count};
use crate::research::Count;
use vision::matching::{log_derivative, min_similarity};
use vision::picture::{self, Plane};

const GALLERY_FLASH: &str = "f11";
/// Pictures are compared at the first one's size, kept within these bounds.
const SIDES: (usize, usize) = (8, 128);

/// Each set, with the paper's percent wrong for correlation, L2 and min.
const SETS: [(&str, [f32; 3]); 2] = [("illum", [47.1, 12.6, 9.6]), ("lights", [14.3, 0.4, 0.4])];

#[derive(Debug, Serialize)]
pub struct Row {
    pub set: &'static str,
    pub measure: &'static str,
    pub wrong: Count,
    pub paper_percent: Option<f32>,
}

pub fn table(folder: &Path, progress: &ProgressBar) -> Result<Vec<Row>> {
    progress.set_length(SETS.len() as u64);
    let mut rows = Vec::new();
    for (name, [correlation, l2, min]) in SETS {
        let set = Set::read(folder, name)?;
        let guesses = [
            (
                "correlation",
                Some(correlation),
                nearest(&standardized(&set.gallery), &standardized(&set.probes)),
            ),
            (
                "L2 of the log gradient",
                Some(l2),
                set.most_alike(|a, b| -sum(a, b, |a, b| (a - b) * (a - b))),
            ),
            ("min", Some(min), set.most_alike(min_similarity)),
            // The paper's text can also be read in these two ways.
            (
                "min, signed and bare",
                None,
                set.most_alike(|a, b| sum(a, b, f32::min)),
            ),
            (
                "min, of magnitudes and bare",
                None,
                set.most_alike(|a, b| sum(a, b, |a, b| a.abs().min(b.abs()))),
            ),
        ];
        rows.extend(guesses.map(|(measure, paper_percent, guesses)| {
            Row {
                set: name,
                measure,
                wrong: count(
                    guesses
                        .iter()
                        .zip(&set.owners)
                        .map(|(guess, owner)| guess != owner),
                ),
                paper_percent,
            }
        }));
        progress.inc(1);
    }
    Ok(rows)
}

fn sum(first: &Plane, second: &Plane, term: impl Fn(f32, f32) -> f32) -> f32 {
    first
        .values()
        .iter()
        .zip(second.values())
        .map(|(&a, &b)| term(a, b))
        .sum()
}

#[derive(Default)]
struct Set {
    gallery: Vec<Plane>,
    probes: Vec<Plane>,
    /// For each probe, its person's place in the gallery.
    owners: Vec<usize>,
}

impl Set {
    fn read(pie: &Path, name: &str) -> Result<Self> {
        let named = |path: &PathBuf, name| {
            path.file_stem()
                .is_some_and(|stem| stem.eq_ignore_ascii_case(name))
        };
        let folder = picture::folders_in(pie)?
            .into_iter()
            .find(|folder| named(folder, name));
        let people = folder.map_or(Ok(Vec::new()), |folder| picture::folders_in(&folder))?;
        let (mut set, mut size) = (Self::default(), None);
        for person in people {
            let mut paths = picture::pictures_in(&person)?;
            let gallery = paths.iter().position(|path| named(path, GALLERY_FLASH));
            paths.swap(0, gallery.ok_or(PapersError::NoGalleryFlash(person))?);
            let mut pictures = Vec::new();
            for path in paths {
                let picture = Plane::from_image(&picture::open(&path)?);
                let own =
                    [picture.width(), picture.height()].map(|side| side.clamp(SIDES.0, SIDES.1));
                let [width, height] = *size.get_or_insert(own);
                pictures.push(picture.resized(width, height));
            }
            set.probes.extend(pictures.drain(1..));
            set.owners.resize(set.probes.len(), set.gallery.len());
            set.gallery.extend(pictures);
        }
        if set.gallery.len() < 2 || set.probes.is_empty() {
            return Err(PapersError::NotPie(pie.to_owned()));
        }
        Ok(set)
    }

    /// For each probe, the person whose log derivative is most like its own.
    fn most_alike(&self, likeness: fn(&Plane, &Plane) -> f32) -> Vec<usize> {
        let gallery: Vec<Plane> = self.gallery.iter().map(log_derivative).collect();
        let guess = |probe: &Plane| {
            let probe = log_derivative(probe);
            best(gallery.iter().map(|known| likeness(known, &probe))).unwrap_or_default()
        };
        self.probes.par_iter().map(guess).collect()
    }
}
