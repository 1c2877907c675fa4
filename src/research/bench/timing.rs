//! Frames timed stage by stage, from the camera's pixels to the decision.

use std::time::{Duration, Instant};

use image::RgbImage;
use rayon::prelude::*;

use super::references::{References, median_time};
use super::{Bench, Speed, frames};
use crate::research::{Movement, ResearchError};
use office::rules::standing::is_matched;
use office::{FaceIndex, duplicates, templates};
use store::{Gallery, PersonId};
use vision::face::window;
use vision::matching::Search;
use vision::picture::ToneCurve;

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
    pub fn speed(
        &self,
        gallery: &mut Gallery,
        frames: &[(RgbImage, usize)],
    ) -> Result<Speed, ResearchError> {
        let open = || {
            let start = Instant::now();
            let mut index = FaceIndex::new(Gallery::new(gallery.address().clone()), &self.matcher);
            index.refresh().map(|()| (index, start.elapsed()))
        };
        // The first stays open, so that the second takes none of its memory.
        let (first, first_opening) = open()?;
        let before = resident_bytes();
        let (index, opening) = open()?;
        let resident = resident_bytes()
            .zip(before)
            .map(|(now, before)| now.saturating_sub(before));

        drop(first);

        let mut runs = Vec::new();
        // The first pass only brings the shortlisted templates into the gallery.
        for timed in [false, true] {
            runs.clear();
            for (frame, person) in frames {
                runs.push(self.run(gallery, &index, frame, *person, timed)?);
            }
        }
        let probe = self
            .matcher
            .probe_of(&self.template(0)?, &self.crowd.originals[0].enrollment[0])?;
        let scanning = median_time(|| {
            drop(std::hint::black_box(
                index.index().shortlist(&probe, Search::default()),
            ))
        });
        let scan = (index.index().size_in_bytes(), scanning);
        Ok(Speed::new(
            index.enrolled(),
            &runs,
            [
                first_opening,
                opening + runs[0].laps.iter().sum::<Duration>(),
            ],
            resident,
            scan,
            &References::measure(index.enrolled()),
        ))
    }

    /// The frames to time, each with the place of the person in it.
    pub fn frames(&self) -> Vec<(RgbImage, usize)> {
        let enrolled = self.crowd.originals.iter().take(self.people).enumerate();
        let probes: Vec<_> = enrolled
            .flat_map(|(person, one)| one.probes.iter().map(move |probe| (person, probe)))
            .collect();
        let sitter = frames::GeneratedFace::new();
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
        &self,
        gallery: &mut Gallery,
        index: &FaceIndex,
        frame: &RgbImage,
        person: usize,
        timed: bool,
    ) -> Result<Run, ResearchError> {
        let (matcher, curve) = (&self.matcher, ToneCurve::gamma(frames::GAMMA, 0.0));
        let mut run = Run {
            laps: Vec::new(),
            last: Instant::now(),
            detected: false,
            matched: false,
        };
        let light = run.lap(curve.linearize(frame));
        let Ok(face) = run.lap(matcher.finder().find(&light)) else {
            return Ok(run);
        };
        let probe = run.lap(matcher.probe_of_frame(frame, &light, &face)?);
        let shortlist = run.lap(index.index().shortlist(&probe, Search::default()));
        if !timed && !self.whole {
            self.store_templates(gallery, &shortlist.keys)?;
        }
        let faces = run.lap(templates::load(
            gallery,
            matcher,
            &shortlist.keys,
            is_matched,
        )?);
        let templates = Vec::from_iter(
            faces
                .into_iter()
                .map(|faces| faces.map(|faces| faces.templates).unwrap_or_default()),
        );
        let found = run.lap(
            matcher
                .compare(&probe, shortlist, &templates)
                .identification(matcher.false_match_rate),
        );
        run.detected = face.landmarks.is_some();
        run.matched = found
            .matched()
            .is_some_and(|id| self.crowd.place(id.as_str()) == Some(person));
        Ok(run)
    }

    pub(super) fn store_templates(
        &self,
        gallery: &mut Gallery,
        ids: &[PersonId],
    ) -> Result<(), ResearchError> {
        for id in ids {
            if let Some(person) = self.crowd.place(id.as_str()) {
                let template = self.matcher.stored(&self.template(person)?);
                for capture in duplicates::standing_captures(gallery, id)? {
                    templates::store(gallery, &[(id.clone(), capture, template.clone())])?;
                }
            }
        }
        Ok(())
    }
}

/// Known on Linux only.
pub(super) fn resident_bytes() -> Option<usize> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kilobytes = status
        .lines()
        .find_map(|line| line.strip_prefix("VmRSS:"))?
        .split_whitespace()
        .next()?;
    Some(kilobytes.parse::<usize>().ok()? * 1024)
}
