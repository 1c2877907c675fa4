//! Frames timed stage by stage, from the camera's pixels to the decision.

use std::time::{Duration, Instant};

use image::RgbImage;
use rayon::prelude::*;

use super::references::{References, median_time};
use super::{Bench, Speed, frames};
use crate::face::{Face, Finder, window};
use crate::gallery::{Gallery, Model, PersonId};
use crate::matching::GalleryIndex;
use crate::matching::{Index, Probe, Recognition, Template, compare, threshold};
use crate::picture::ToneCurve;
use crate::research::ResearchError;
use crate::research::trial::Movement;

const FRAMES: usize = 60;
pub const STAGES: [&str; 6] = [
    "linearize",
    "find",
    "features",
    "shortlist",
    "fetch",
    "align",
];

/// One frame's way to a decision.
pub struct Run {
    /// A time for each of [`STAGES`], as far as the frame got.
    pub laps: Vec<Duration>,
    last: Instant,
    pub detected: bool,
    pub matched: bool,
}

impl Run {
    fn lap<T>(&mut self, result: T) -> T {
        let now = Instant::now();
        self.laps.push(now - std::mem::replace(&mut self.last, now));
        result
    }
}

impl Bench<'_> {
    /// Opens the gallery as a booth does, and times frames from the camera to the decision.
    pub fn speed(&mut self, finder: &Finder) -> Result<(Speed, GalleryIndex), ResearchError> {
        let (before, start) = (resident_bytes(), Instant::now());
        let mut index = GalleryIndex::new(&crate::matching::Matcher::new(
            Finder::guided(),
            self.false_match_rate,
        ));
        index.refresh(&mut Gallery::new(self.gallery.address().clone()))?;
        let (opening, resident) = (
            start.elapsed(),
            resident_bytes()
                .zip(before)
                .map(|(now, before)| now.saturating_sub(before)),
        );

        let frames = self.frames();
        let mut runs = Vec::new();
        // The first pass only brings the shortlisted templates into the gallery.
        for timed in [false, true] {
            runs.clear();
            for (frame, person) in &frames {
                runs.push(self.run(frame, *person, finder, index.index(), timed)?);
            }
        }
        let crop = &self.crowd.originals[0].enrollment[0];
        let probe = Probe::new(crop, &Face::of_crop(crop))?;
        let (scan, mut bytes) = (index.index().scanner(&probe), 0);
        let scanning = median_time(|| bytes = scan());
        drop(scan);
        let references = References::measure(index.len());
        Ok((
            Speed::new(
                index.len(),
                &runs,
                opening,
                resident,
                (bytes, scanning),
                &references,
            ),
            index,
        ))
    }

    fn frames(&self) -> Vec<(RgbImage, usize)> {
        let (probes, sitter) = (self.probes(), frames::GeneratedFace::new());
        let frame = |number: usize| {
            let (person, (crop, light)) = probes[number * probes.len() / FRAMES];
            (
                sitter.frame(
                    crop,
                    *light,
                    &Movement::SEATING.warp(window::CENTER, number),
                ),
                person,
            )
        };
        (0..FRAMES).into_par_iter().map(frame).collect()
    }

    fn run(
        &mut self,
        frame: &RgbImage,
        person: usize,
        finder: &Finder,
        index: &Index<PersonId>,
        timed: bool,
    ) -> Result<Run, ResearchError> {
        let curve = ToneCurve::gamma(frames::GAMMA, 0.0);
        let mut run = Run {
            laps: Vec::new(),
            last: Instant::now(),
            detected: false,
            matched: false,
        };
        let picture = run.lap(curve.linearize(frame));
        let Ok(face) = run.lap(finder.find(&picture)) else {
            return Ok(run);
        };
        let probe = run.lap(Probe::new(&picture, &face)?);
        let leads = run.lap(index.shortlist(&probe, None));
        for lead in leads.iter().filter(|_| !timed && !self.whole) {
            let template = Template::build(&self.crowd.pictures(self.places[&lead.key]))?;
            self.gallery
                .rebuild(&lead.key, |_| Some(Model::from(&template)))?;
        }
        let shortlist = run.lap(self.gallery.templates(leads)?);
        let recognition = run.lap(Recognition::new(
            compare(&probe, &shortlist),
            threshold(self.false_match_rate, index.len()),
        ));
        run.detected = face.landmarks.is_some();
        run.matched = recognition
            .matched()
            .is_some_and(|id| self.places.get(id) == Some(&person));
        Ok(run)
    }
}

/// Known on Linux only.
fn resident_bytes() -> Option<usize> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kilobytes = status
        .lines()
        .find_map(|line| line.strip_prefix("VmRSS:"))?
        .split_whitespace()
        .next()?;
    Some(kilobytes.parse::<usize>().ok()? * 1024)
}
