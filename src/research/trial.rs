//! Putting every probe of a data set to the matcher: once as enrolled, and once as a stranger.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::dataset::{Dataset, Subject};
use super::{Disturbance, Movement, ResearchError};
use crate::capture::{Photo, Purpose};
use crate::enrollment::DUPLICATE_STRICTNESS;
use crate::research::MethodGallery;
use vision::face::{NoFace, aligned_crops};
use vision::matching::LitPicture;
use vision::matching::{
    Comparison, Decision, Matcher, MemoryGallery, PaperMethod, Probe, Recognition, Search, Unusable,
};
use vision::picture::{self, Plane};
use vision::portrait;
use vision::portrait::Portrait;

pub struct Experiment<'a> {
    pub dataset: &'a Dataset,
    pub matcher: Matcher,
    /// In place of the matcher's own comparison.
    pub paper: Option<PaperMethod>,
    /// How many people each probe is searched among, if not everyone.
    pub gallery_size: Option<usize>,
}

/// What became of one probe.
#[derive(Clone, Debug, Default)]
pub struct Trial {
    /// Whose it is, by their place in the data set.
    pub person: usize,
    pub group: String,
    /// The person's own score, if they came first.
    pub own_score: Option<f32>,
    /// Whether the decision was a match with the right person.
    pub matched: bool,
    /// The answer once the person is taken out of the gallery. `None` if the probe is unusable.
    pub as_stranger: Option<Recognition<usize>>,
    /// `None` for a paper's method, which has no rules for these.
    pub at_enrollment: Option<AtEnrollment>,
}

/// What the rules of enrollment would make of a probe.
#[derive(Clone, Copy, Debug, Default)]
pub struct AtEnrollment {
    /// As a renewal, it passes one against one.
    pub verified: bool,
    /// Under a new id, it is stopped as its person's duplicate.
    pub stopped: bool,
    /// As a newcomer, it is stopped as someone else's.
    pub stopped_wrongly: bool,
    /// How many others it passes for, one against one, of how many.
    pub impostor_of: (usize, usize),
}

impl Trial {
    /// From the answers about `person` when enrolled, and when a stranger.
    pub(super) fn new(
        person: usize,
        enrolled: &Recognition<usize>,
        stranger: Recognition<usize>,
    ) -> Self {
        let first = enrolled
            .candidates
            .first()
            .filter(|best| best.key == person);
        Self {
            person,
            own_score: first.map(|best| best.score),
            matched: enrolled.matched() == Some(&person),
            as_stranger: Some(stranger),
            ..Self::default()
        }
    }

    pub fn stranger_score(&self) -> Option<f32> {
        Some(self.as_stranger.as_ref()?.candidates.first()?.score)
    }

    pub fn stranger_matched(&self) -> bool {
        (self.as_stranger.as_ref()).is_some_and(|found| found.decision != Decision::Unknown)
    }
}

type Enrollment = (usize, Vec<LitPicture>, Option<Portrait>);

impl Experiment<'_> {
    /// Calls `done` after each enrollment and each probe.
    pub fn run(
        &self,
        disturbance: Disturbance,
        done: impl Fn() + Sync,
    ) -> Result<Vec<Trial>, ResearchError> {
        let subjects = &self.dataset.subjects;
        let (gallery, enrolled) = self.enroll(disturbance, &done)?;
        let of_person = |(person, subject)| {
            let subject: &Subject = subject;
            subject.probes.iter().map(move |probe| (person, probe))
        };
        let probes: Vec<_> = subjects.iter().enumerate().flat_map(of_person).collect();
        let trial = |(number, (person, (path, group))): (usize, (usize, &(PathBuf, String)))| {
            let movement = (disturbance != Disturbance::None).then_some(Movement::SEATING);
            let photo = self.photo(path, movement, number)?.map_err(Unusable::from);
            let probe = photo
                .and_then(|photo| self.matcher.probe(&photo.pixels, &photo.light, &photo.face));
            let trial = match probe {
                Ok(probe) if enrolled.contains(&person) => {
                    self.trial(&gallery, &enrolled, &probe, person, number)
                }
                _ => Trial::default(),
            };
            done();
            Ok(Trial {
                person,
                group: group.clone(),
                ..trial
            })
        };
        probes.into_par_iter().enumerate().map(trial).collect()
    }

    /// Someone in whose picture no face is found is left out, and their probes count as unusable.
    fn enroll(
        &self,
        disturbance: Disturbance,
        done: &(impl Fn() + Sync),
    ) -> Result<(MethodGallery<usize>, Vec<usize>), ResearchError> {
        const BATCH: usize = 64;
        let subjects = &self.dataset.subjects;
        let mut gallery = MethodGallery::new(self.paper, &self.matcher);
        let (mut enrolled, mut failure) = (Vec::new(), None);
        for first in (0..subjects.len()).step_by(BATCH) {
            let batch = (first..subjects.len().min(first + BATCH)).into_par_iter();
            let read = batch.map(|person| self.enrollment(person, disturbance).inspect(|_| done()));
            let mut people = Vec::new();
            for (subject, read) in subjects[first..]
                .iter()
                .zip(read.collect::<Result<Vec<_>, _>>()?)
            {
                match read {
                    Ok(enrollment) => people.push(enrollment),
                    Err(cause) => {
                        failure = Some(ResearchError::NoFace(subject.enrollment[0].clone(), cause))
                    }
                }
            }
            enrolled.extend(people.iter().map(|enrollment| enrollment.0));
            gallery.enroll(people);
        }
        match failure {
            Some(failure) if 2 * enrolled.len() <= subjects.len() => Err(failure),
            _ => Ok((gallery, enrolled)),
        }
    }

    /// What a record of this person would hold.
    fn enrollment(
        &self,
        person: usize,
        disturbance: Disturbance,
    ) -> Result<Result<Enrollment, NoFace>, ResearchError> {
        let movement = (disturbance == Disturbance::Both).then_some(Movement::SWAY);
        let mut photos = Vec::new();
        for (light, path) in self.dataset.subjects[person].enrollment.iter().enumerate() {
            match self.photo(path, movement, usize::MAX - 100 * person - light)? {
                Ok(photo) => photos.push(photo),
                Err(cause) if photos.is_empty() => return Ok(Err(cause)),
                Err(_) => {}
            }
        }
        let first = &photos[0];
        let crops = match self.dataset.cropped {
            true => aligned_crops(
                &photos
                    .iter()
                    .map(|photo| photo.light.clone())
                    .collect::<Vec<Plane>>(),
                &first.face,
            ),
            false => photos
                .iter()
                .map(|photo| photo.face.crop(&photo.light))
                .collect(),
        };
        let pictures = crops
            .into_iter()
            .map(|plane| LitPicture { plane, light: None });
        let portrait = first
            .face
            .landmarks
            .map(|_| portrait::of_head(&first.pixels, &first.face.pose));
        Ok(Ok((person, pictures.collect(), portrait)))
    }

    fn photo(
        &self,
        path: &Path,
        movement: Option<Movement>,
        seed: usize,
    ) -> Result<Result<Photo, NoFace>, ResearchError> {
        let mut image = picture::open(path)?;
        if let Some(movement) = movement {
            image = movement.apply(&image, seed);
        }
        Ok(Photo::of(
            image,
            Purpose::Recognize,
            self.dataset.cropped,
            self.matcher.finder(),
        ))
    }

    fn trial(
        &self,
        gallery: &MethodGallery<usize>,
        enrolled: &[usize],
        probe: &Probe,
        person: usize,
        number: usize,
    ) -> Trial {
        // Each probe meets other people in a small gallery.
        let others = enrolled
            .iter()
            .copied()
            .cycle()
            .skip(number % enrolled.len())
            .take(enrolled.len());
        let others: Vec<usize> = others
            .filter(|&other| other != person)
            .take(self.gallery_size.unwrap_or(usize::MAX))
            .collect();
        let with_person = others
            .iter()
            .copied()
            .take(self.gallery_size.map_or(usize::MAX, |size| size - 1));
        let with_person: Vec<usize> = with_person.chain([person]).collect();
        let MethodGallery::Product(gallery) = gallery else {
            let among = |people: &[usize]| gallery.identify(probe, |one| people.contains(one));
            return Trial::new(person, &among(&with_person), among(&others));
        };
        let compare = |people: &[usize], search| match self.gallery_size {
            Some(_) => gallery
                .subset(people.iter().copied())
                .compare(probe, search),
            None => gallery.compare(probe, search),
        };
        let enrolled = compare(&with_person, Search::default());
        let stranger = compare(
            &others,
            Search {
                without: Some(&person),
                claimed: None,
            },
        );
        let rate = self.matcher.false_match_rate;
        Trial {
            at_enrollment: Some(at_enrollment(
                gallery,
                probe,
                person,
                [&enrolled, &stranger],
                others.len(),
            )),
            ..Trial::new(
                person,
                &enrolled.identification(rate),
                stranger.identification(rate),
            )
        }
    }
}

fn at_enrollment(
    gallery: &MemoryGallery<usize>,
    probe: &Probe,
    person: usize,
    [enrolled, stranger]: [&Comparison<usize>; 2],
    others: usize,
) -> AtEnrollment {
    let rate = gallery.matcher.false_match_rate;
    let duplicates =
        |comparison: &Comparison<usize>| comparison.identification(rate / DUPLICATE_STRICTNESS);
    let mut renewal = enrolled.verification(&person, rate);
    if renewal.candidates.is_empty() {
        let claim = Search {
            claimed: Some(&person),
            without: None,
        };
        renewal = gallery.compare(probe, claim).verification(&person, rate);
    }
    // Those beyond the shortlist are less alike than all on it, and are taken to fail.
    let nearest = stranger.identification(rate).candidates.into_iter();
    let passed =
        nearest.filter(|other| stranger.verification(&other.key, rate).matched().is_some());
    AtEnrollment {
        verified: renewal.matched().is_some(),
        stopped: duplicates(enrolled).passing().any(|one| one.key == person),
        stopped_wrongly: duplicates(stranger).passing().next().is_some(),
        impostor_of: (passed.count(), others),
    }
}
