//! Putting every probe of a data set to the matcher: once as enrolled, and once as a stranger.

use std::path::{Path, PathBuf};

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use rayon::prelude::*;

use super::dataset::{Dataset, Subject, load};
use super::{Matcher, ResearchError};
use crate::face::{Face, Finder, NoFace, aligned_crops};
use crate::matching::{Decision, Method, Probe, Recognition, Unusable};
use crate::picture::{Plane, Point, Warp};

/// The most that a picture is moved: pixels each way, degrees, and a share of its size.
#[derive(Clone, Copy)]
pub struct Movement(f32, f32, f32);

impl Movement {
    /// Someone sitting down again.
    pub const SEATING: Self = Self(8.0, 4.0, 0.05);
    /// Someone trying to hold still through a sweep.
    const SWAY: Self = Self(3.0, 0.0, 0.0);

    pub fn warp(self, center: Point, seed: usize) -> Warp {
        let Self(shift, turn, scale) = self;
        let mut random = Pcg32::seed_from_u64(seed as u64);
        let mut up_to = |most: f32| most * random.random_range(-1.0..1.0);
        let shift = Point::new(up_to(shift), up_to(shift));
        Warp::about(center, 1.0 + up_to(scale), up_to(turn).to_radians(), shift)
    }

    pub fn apply(self, picture: &Plane, seed: usize) -> Plane {
        let center = Point::new(picture.width() as f32, picture.height() as f32) / 2.0;
        picture.warped(&self.warp(center, seed), picture.width(), picture.height())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Disturbance {
    /// The pictures as they are
    None,
    /// Probes moved up to 8 px, 4 degrees and 5%
    Probes,
    /// Those probes, and each enrollment picture moved up to 3 px
    Both,
}

pub struct Experiment<'a> {
    pub dataset: &'a Dataset,
    pub finder: &'a Finder,
    pub method: Option<Method>,
    pub false_match_rate: f32,
    /// How many people each probe is searched among, if not everyone.
    pub gallery_size: Option<usize>,
}

/// What became of one probe.
#[derive(Clone, Debug, Default)]
pub struct Trial {
    pub group: String,
    pub unusable: bool,
    /// The person's own score, if they came first.
    pub own_score: Option<f32>,
    /// Whether the decision was a match with the right person.
    pub matched: bool,
    /// The best score once the person is taken out of the gallery.
    pub stranger_score: Option<f32>,
    /// Whether anyone then passed the threshold.
    pub stranger_matched: bool,
}

impl Trial {
    /// From the answers about `person` when enrolled, and when a stranger.
    pub(super) fn new<K: PartialEq>(
        person: &K,
        enrolled: &Recognition<K>,
        stranger: &Recognition<K>,
    ) -> Self {
        Self {
            own_score: enrolled
                .candidates
                .first()
                .filter(|best| best.key == *person)
                .map(|best| best.score),
            matched: enrolled.matched() == Some(person),
            stranger_score: stranger.candidates.first().map(|best| best.score),
            stranger_matched: stranger.decision != Decision::Unknown,
            ..Self::default()
        }
    }
}

impl Experiment<'_> {
    /// Calls `done` after each probe.
    pub fn run(
        &self,
        disturbance: Disturbance,
        done: impl Fn() + Sync,
    ) -> Result<Vec<Trial>, ResearchError> {
        let subjects = &self.dataset.subjects;
        let crops = subjects
            .par_iter()
            .enumerate()
            .map(|(person, subject)| self.crops(person, subject, disturbance));
        let mut matcher = Matcher::enroll(self.method, &crops.collect::<Result<Vec<_>, _>>()?)?;
        matcher.false_match_rate = self.false_match_rate;

        let probes: Vec<_> = (0..subjects.len())
            .flat_map(|person| {
                subjects[person]
                    .probes
                    .iter()
                    .map(move |probe| (person, probe))
            })
            .collect();
        let trial = |(number, (person, (path, group))): (usize, (usize, &(PathBuf, String)))| {
            let trial = match self.probe(path, number, disturbance)? {
                Ok(probe) => self.trial(&matcher, &probe, person, number),
                Err(_) => Trial {
                    unusable: true,
                    ..Trial::default()
                },
            };
            done();
            Ok(Trial {
                group: group.clone(),
                ..trial
            })
        };
        probes.into_par_iter().enumerate().map(trial).collect()
    }

    fn trial(&self, matcher: &Matcher, probe: &Probe, person: usize, number: usize) -> Trial {
        let people = self.dataset.subjects.len();
        let size = self.gallery_size.unwrap_or(people);
        // Each probe meets other people in a small gallery.
        let others = (0..people)
            .map(|other| (other + number) % people)
            .filter(|&other| other != person);
        let enrolled = matcher.identify_among(probe, others.clone().take(size - 1).chain([person]));
        let stranger = matcher.identify_among(probe, others.take(size));
        Trial::new(&person, &enrolled, &stranger)
    }

    fn probe(
        &self,
        path: &Path,
        number: usize,
        disturbance: Disturbance,
    ) -> Result<Result<Probe, Unusable>, ResearchError> {
        let mut picture = load(path)?;
        if disturbance != Disturbance::None {
            picture = Movement::SEATING.apply(&picture, number);
        }
        Ok(self
            .face(&picture)
            .map_err(Unusable::from)
            .and_then(|face| Probe::new(&picture, &face)))
    }

    fn crops(
        &self,
        person: usize,
        subject: &Subject,
        disturbance: Disturbance,
    ) -> Result<Vec<Plane>, ResearchError> {
        let mut pictures = subject
            .enrollment
            .iter()
            .map(|path| load(path))
            .collect::<Result<Vec<_>, _>>()?;
        if disturbance == Disturbance::Both {
            for (light, picture) in pictures.iter_mut().enumerate() {
                *picture = Movement::SWAY.apply(picture, usize::MAX - 100 * person - light);
            }
        }
        let face = self
            .face(&pictures[0])
            .map_err(|cause| ResearchError::NoFace(subject.enrollment[0].clone(), cause))?;
        Ok(aligned_crops(&pictures, &face))
    }

    fn face(&self, picture: &Plane) -> Result<Face, NoFace> {
        if self.dataset.cropped {
            Ok(Face::of_crop(picture))
        } else {
            self.finder.find(picture)
        }
    }
}
