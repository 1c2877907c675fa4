//! A Yale B person as the experiments use them: small pictures, a shape, and a place in a matcher.

use std::path::Path;

use rayon::prelude::*;

use super::{PapersError, Result};
use crate::research::MethodGallery;
use crate::rig::RecognitionSettings;
use vision::Direction;
use vision::face::{Finder, window};
use vision::matching::LitPicture;
use vision::matching::{Matcher, PaperMethod};
use vision::picture::Plane;
use vision::shape::{Shadows, Surface};
use vision::yale_b;

/// Shapes are recovered, and pictures compared, at half the face window's size.
pub fn halved(crop: &Plane) -> Plane {
    crop.resized(window::WIDTH / 2, window::HEIGHT / 2)
}

pub struct YalePerson(pub(super) yale_b::Person);

impl YalePerson {
    /// Everyone in a Yale B folder, in name order: two people or more.
    pub fn read_all(folder: &Path) -> Result<Vec<Self>> {
        match yale_b::Person::read_all(folder)? {
            people if people.len() < 2 => Err(PapersError::NotYaleB(folder.to_owned())),
            people => Ok(people.into_iter().map(Self).collect()),
        }
    }

    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The halved pictures of subsets 1 to `last_subset`, with their lights.
    pub(super) fn shots(&self, last_subset: usize) -> Result<Vec<(Direction, Plane)>> {
        let flashes = self
            .0
            .flashes
            .iter()
            .filter(|flash| flash.subset() <= last_subset);
        flashes
            .map(|flash| Ok((flash.direction, halved(&flash.picture()?))))
            .collect()
    }

    /// The shape that subsets 1 to `last_subset` give.
    pub fn surface(&self, last_subset: usize) -> Result<Surface> {
        let shots = self.shots(last_subset)?;
        let shots: Vec<_> = shots
            .iter()
            .map(|(light, picture)| (*light, picture))
            .collect();
        Surface::recover(&shots).map_err(|cause| PapersError::NoShape(self.name().into(), cause))
    }

    /// The real pictures that stand in for a sweep under `lights`.
    pub(super) fn sweep(&self, lights: &[Direction]) -> Result<Vec<Plane>> {
        let whole = |crop: Plane| crop.resized(window::WIDTH, window::HEIGHT);
        self.0
            .nearest(lights)
            .iter()
            .map(|flash| Ok(whole(flash.picture()?)))
            .collect()
    }
}

pub fn rendered(surface: &Surface, lights: &[Direction], shadows: Shadows) -> Vec<Plane> {
    lights
        .iter()
        .map(|&light| surface.render(light, shadows))
        .collect()
}

/// By a paper's method, or else by ninelight's subspace, which is what the papers compare with.
pub fn enroll(method: Option<PaperMethod>, people: &[Vec<Plane>]) -> MethodGallery<usize> {
    let unlit = |plane: &Plane| LitPicture {
        plane: plane.clone(),
        light: None,
    };
    let people = people
        .iter()
        .enumerate()
        .map(|(person, crops)| (person, crops.iter().map(unlit).collect(), None));
    let mut gallery = MethodGallery::new(method, &subspace_matcher());
    gallery.enroll(people.collect());
    gallery
}

fn subspace_matcher() -> Matcher {
    Matcher::subspace_only(
        Finder::guided(),
        RecognitionSettings::default().false_match_rate,
    )
}

/// One real picture to recognize, and whose it is.
#[derive(Clone, Copy)]
pub struct Question<'a> {
    pub person: usize,
    pub flash: &'a yale_b::Flash,
}

/// What one matcher made of one question. An unusable picture is both wrong and not matched.
#[derive(Clone, Copy)]
pub struct Answer {
    /// Someone else came first.
    pub wrong: bool,
    /// The decision was anything but a match with the right person.
    pub not_matched: bool,
}

/// Everyone's pictures, but for those that stand in for the lights of any of the `rigs`.
pub fn questions<'a>(sitters: &'a [YalePerson], rigs: &[&[Direction]]) -> Vec<Question<'a>> {
    let of_person = |(person, YalePerson(sitter)): (usize, &'a YalePerson)| {
        let enrolled: Vec<_> = rigs
            .iter()
            .flat_map(|lights| sitter.nearest(lights))
            .collect();
        let unseen = move |flash: &&yale_b::Flash| enrolled.iter().all(|e| e.path != flash.path);
        sitter
            .flashes
            .iter()
            .filter(unseen)
            .map(move |flash| Question { person, flash })
    };
    sitters.iter().enumerate().flat_map(of_person).collect()
}

/// For each question, each matcher's answer.
pub fn ask(
    matchers: &[MethodGallery<usize>],
    questions: &[Question],
    progress: &indicatif::ProgressBar,
) -> Result<Vec<Vec<Answer>>> {
    let answers = |question: &Question| {
        let picture = question.flash.picture()?;
        let probe = subspace_matcher().probe_of_crop(&picture).ok();
        let answer = |matcher: &MethodGallery<usize>| {
            let found = probe
                .as_ref()
                .map(|probe| matcher.identify(probe, |_| true));
            let first = found.as_ref().and_then(|found| found.candidates.first());
            Answer {
                wrong: first.is_none_or(|first| first.key != question.person),
                not_matched: found.as_ref().and_then(|found| found.matched())
                    != Some(&question.person),
            }
        };
        let answers = matchers.iter().map(answer).collect();
        progress.inc(1);
        Ok(answers)
    };
    questions.par_iter().map(answers).collect()
}
