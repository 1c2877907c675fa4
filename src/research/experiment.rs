//! Putting every probe of a data set to the matcher: once as enrolled, and once as a stranger.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::dataset::Dataset;
use super::trial::Searches;
use super::{Disturbance, MethodGallery, Movement, ResearchError, Trial};
use crate::capture::{Photo, Purpose};
use vision::face::{NoFace, aligned_crops};
use vision::matching::{LitPicture, Matcher, PaperMethod, Probe, Sample};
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

type Enrollment = (usize, Vec<LitPicture>, Option<Portrait>);

impl Experiment<'_> {
    /// Calls `done` after each enrollment and each probe.
    pub fn run(
        &self,
        disturbance: Disturbance,
        done: impl Fn() + Sync,
    ) -> Result<Vec<Trial>, ResearchError> {
        let (gallery, enrolled) = self.enroll(disturbance, &done)?;
        let trial = |number, person, group: &String, probe: Option<Probe>| {
            let trial = match probe {
                Some(probe) if enrolled.contains(&person) => {
                    self.trial(&gallery, &enrolled, &probe, person, number)
                }
                _ => Trial::default(),
            };
            done();
            Trial {
                person,
                group: group.clone(),
                ..trial
            }
        };
        self.each_probe(disturbance, trial)
    }

    /// The same comparisons before any weighing, to tune on. Unusable probes are left out.
    pub fn sample(
        &self,
        disturbance: Disturbance,
        done: impl Fn() + Sync,
    ) -> Result<Sample, ResearchError> {
        let (gallery, enrolled) = self.enroll(disturbance, &done)?;
        let mut sample = Sample::new(enrolled.len() - 1);
        let MethodGallery::Product(gallery) = gallery else {
            return Ok(sample);
        };
        let search = |_, person, _: &String, probe: Option<Probe>| {
            done();
            let probe = probe.filter(|_| enrolled.contains(&person))?;
            Some(Searches::new(person, &probe, [&gallery, &gallery]))
        };
        for one in self.each_probe(disturbance, search)?.into_iter().flatten() {
            sample.add_genuine(&one.person, one.claimed.unwrap_or(one.enrolled));
            sample.add_stranger(one.stranger.joined(one.beyond_shortlist));
        }
        Ok(sample)
    }

    /// Gives `judge` each probe's number, its person and its group, and the probe if it is usable.
    fn each_probe<T: Send>(
        &self,
        disturbance: Disturbance,
        judge: impl Fn(usize, usize, &String, Option<Probe>) -> T + Sync,
    ) -> Result<Vec<T>, ResearchError> {
        let people = self.dataset.subjects.iter().enumerate();
        let probes =
            people.flat_map(|(person, own)| own.probes.iter().map(move |one| (person, one)));
        let movement = (disturbance != Disturbance::None).then_some(Movement::SEATING);
        let each = |(number, (person, (path, group))): (usize, (usize, &(PathBuf, String)))| {
            let photo = self.photo(path, movement, number)?.ok();
            let probe = photo.map(|one| self.matcher.probe(&one.pixels, &one.light, &one.face));
            Ok(judge(number, person, group, probe.and_then(Result::ok)))
        };
        let probes = Vec::from_iter(probes).into_par_iter();
        probes.enumerate().map(each).collect()
    }

    /// Someone in whose picture no face is found is left out, and their probes count as unusable.
    fn enroll(
        &self,
        disturbance: Disturbance,
        done: &(impl Fn() + Sync),
    ) -> Result<(MethodGallery<usize>, Arc<[usize]>), ResearchError> {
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
            _ => Ok((gallery, enrolled.into())),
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
        enrolled: &Arc<[usize]>,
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
        let rate = self.matcher.false_match_rate;
        let trial = match gallery {
            MethodGallery::Paper(..) => {
                let among = |people: &[usize]| gallery.identify(probe, |one| people.contains(one));
                Trial::new(person, &among(&with_person), among(&others))
            }
            MethodGallery::Product(gallery) if self.gallery_size.is_none() => {
                Searches::new(person, probe, [gallery, gallery]).into_trial(rate)
            }
            MethodGallery::Product(gallery) => {
                let few = [&with_person, &others].map(|people| gallery.subset(people.clone()));
                Searches::new(person, probe, few.each_ref()).into_trial(rate)
            }
        };
        Trial {
            among: (self.gallery_size).map_or_else(|| Arc::clone(enrolled), |_| others.into()),
            ..trial
        }
    }
}
