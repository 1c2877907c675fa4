//! Timing the search of everyone against everyone, with some second identities planted.

use std::collections::HashSet;
use std::fmt;
use std::ops::ControlFlow;
use std::time::Instant;

use office::duplicates::{self, MOST_SEARCHED_IN_FULL};
use office::{SharedIndex, enroll};
use serde::Serialize;
use store::{Gallery, PersonId};
use vision::matching::{Embedding, Matcher, Search};

use super::Bench;
use crate::research::ResearchError;

const PLANTED: usize = 16;

#[derive(Serialize)]
pub struct DuplicatesTime {
    people: usize,
    /// From opening the gallery to the last case.
    seconds: f64,
    /// Of those, in searches with both matchers, and how many they were.
    full_search_seconds: f64,
    full_searches: usize,
    planted: usize,
    found: usize,
    /// The next search, which looks only at who has changed.
    second_pass_seconds: f64,
}

impl Bench<'_> {
    /// Only the planted pairs have whole records. For anyone else a full search is made for one of
    /// those, which takes as long, and its result is dropped.
    pub fn duplicates(
        &self,
        gallery: &mut Gallery,
        progress: impl Fn(usize, usize),
    ) -> Result<DuplicatesTime, ResearchError> {
        let planted = self.plant(gallery)?;
        let (mut full_searches, mut full_search_seconds) = (0, 0.0);
        let started = Instant::now();
        let index = SharedIndex::new(gallery.address().clone(), &self.matcher);
        let search = |id: &PersonId| {
            let (started, is_whole) = (Instant::now(), planted.contains(id));
            let hits = duplicates::full_search(
                &index,
                if is_whole {
                    id
                } else {
                    &planted[full_searches % planted.len()]
                },
            );
            (full_searches, full_search_seconds) = (
                full_searches + 1,
                full_search_seconds + started.elapsed().as_secs_f64(),
            );
            hits.map(|hits| if is_whole { hits } else { Vec::new() })
        };
        let report = |done, total| {
            progress(done, total);
            ControlFlow::Continue(())
        };
        let found = duplicates::find_with(&index, MOST_SEARCHED_IN_FULL, search, report)?;
        let (seconds, again) = (started.elapsed().as_secs_f64(), Instant::now());
        duplicates::find(&index, report)?;
        let is_planted = |case: &&store::Case| {
            planted
                .chunks(2)
                .any(|pair| pair.contains(&case.id) && pair.contains(&case.other))
        };
        Ok(DuplicatesTime {
            people: self.people,
            seconds,
            full_search_seconds,
            full_searches,
            planted: PLANTED,
            found: found.cases.iter().filter(is_planted).count(),
            second_pass_seconds: again.elapsed().as_secs_f64(),
        })
    }

    /// Adds each pair side by side, at a cosine of about 0.7, with the templates that they will fetch.
    fn plant(&self, gallery: &mut Gallery) -> Result<Vec<PersonId>, ResearchError> {
        let padding = self
            .padding
            .as_ref()
            .expect("the matcher has the embedding");
        let first = self.people;
        let mut requests = Vec::new();
        for person in (first..).step_by(2).take(PLANTED) {
            let [own, other] = [person, person + 1].map(|seed| padding.embedding(seed as u64));
            let template = Matcher::template_with(
                &self.crowd.pictures(person),
                Embedding::mean([(1.0, &own), (1.0, &other)]),
            )?;
            let mut pair = [self.record(person, true)?, self.record(person, true)?];
            pair[1].applicant.id = self.crowd.name(person + 1).parse()?;
            pair[1].capture.template = self.matcher.stored(&template);
            requests.extend(pair);
        }
        enroll::save_unsearched(gallery, &requests)?;
        let planted = Vec::from_iter(requests.into_iter().map(|request| request.applicant.id));

        let mut index =
            office::FaceIndex::new(Gallery::new(gallery.address().clone()), &self.matcher);
        index.refresh()?;
        let mut fetched = HashSet::new();
        for id in &planted {
            for capture in duplicates::standing_captures(gallery, id)? {
                let probe = index.probe_of_kept(id, &capture)?;
                fetched.extend(
                    index
                        .index()
                        .shortlist(
                            &probe,
                            Search {
                                claimed: None,
                                without: Some(id),
                            },
                        )
                        .keys,
                );
            }
        }
        fetched.retain(|id| !planted.contains(id));
        self.store_templates(gallery, &Vec::from_iter(fetched))?;
        Ok(planted)
    }

    /// Everyone's code, end to end, for another program to search.
    pub fn codes(&self) -> Result<Vec<u8>, ResearchError> {
        let codes = (0..self.people).map(|person| self.code(person).map(|code| code.to_bytes()));
        Ok(codes.collect::<Result<Vec<_>, _>>()?.concat())
    }
}

impl fmt::Display for DuplicatesTime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            people,
            seconds,
            full_search_seconds,
            full_searches,
            planted,
            found,
            second_pass_seconds,
        } = self;
        write!(
            f,
            "Among {people} people: {seconds:.1} s, of which {full_search_seconds:.1} s in {full_searches} full searches.\n\
             It found {found} of {planted} planted pairs. A second pass took {second_pass_seconds:.1} s."
        )
    }
}
