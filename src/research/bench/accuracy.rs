//! Whether recognition stays right when the gallery grows.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;

use super::{Accuracy, Bench};
use crate::capture::{Photo, Purpose};
use crate::research::{Count, Movement, ResearchError, Trial};
use vision::matching::{Comparison, Index, Probe, Search, Shortlist, Template, Unusable};
use vision::picture::Plane;

/// A trial, and whether its person was on the shortlist, if an exhaustive search might find them.
type ShortlistTrial = (Trial, Option<bool>);

impl Bench<'_> {
    /// Every moved probe, as enrolled and as a stranger, among the originals and among everyone.
    pub fn accuracy(&self, done: impl Fn() + Sync) -> Result<Accuracy, ResearchError> {
        let originals = self.crowd.originals.len().min(self.people);
        let (few, all) = (self.index_of(originals)?, self.index_of(self.people)?);
        let (mut among_few, mut among_all) = (Vec::new(), Vec::new());
        let mut number = 0;
        for (person, original) in self.crowd.originals[..originals].iter().enumerate() {
            let probe = |(nth, (crop, _)): (usize, &(Plane, _))| {
                let moved = Movement::SEATING.apply(&crop.to_gray().into(), number + nth);
                let photo = Photo::of(moved, Purpose::Recognize, true, self.matcher.finder())?;
                self.matcher
                    .probe(&photo.pixels, &photo.light, &photo.face)
                    .inspect(|_| done())
            };
            let probes: Result<Vec<Probe>, Unusable> =
                original.probes.par_iter().enumerate().map(probe).collect();
            let probes = probes?;
            number += probes.len();
            among_few.extend(
                self.outcomes(&few, person, &probes)?
                    .into_iter()
                    .map(|outcome| outcome.0),
            );
            among_all.extend(self.outcomes(&all, person, &probes)?);
        }
        let (among_all, kept): (Vec<Trial>, Vec<Option<bool>>) = among_all.into_iter().unzip();
        let wrong = |trial: &Trial| trial.own_score.is_none();
        Ok(Accuracy {
            originals,
            wrong_among_originals: Count::among(&among_few, wrong),
            wrong: Count::among(&among_all, wrong),
            enrolled_not_matched: Count::among(&among_all, |trial| !trial.matched),
            strangers_matched: Count::among(&among_all, Trial::stranger_matched),
            shortlisted: Count::among(kept.into_iter().flatten(), |kept| kept),
            padding: self
                .padding
                .as_ref()
                .map(|padding| padding.tails())
                .unwrap_or_default(),
        })
    }

    fn index_of(&self, people: usize) -> Result<Index<usize>, Unusable> {
        let codes: Result<Vec<_>, _> = (0..people)
            .into_par_iter()
            .map(|person| self.code(person))
            .collect();
        let mut index = Index::new();
        codes?
            .into_iter()
            .enumerate()
            .for_each(|(person, code)| index.insert(person, vec![code]));
        Ok(index)
    }

    /// One person's probes bring up much the same people, whose templates are built once.
    fn outcomes(
        &self,
        index: &Index<usize>,
        person: usize,
        probes: &[Probe],
    ) -> Result<Vec<ShortlistTrial>, Unusable> {
        let searches = [(None, None), (None, Some(&person)), (Some(&person), None)];
        let shortlists = |probe| {
            searches.map(|(claimed, without)| index.shortlist(probe, Search { claimed, without }))
        };
        let shortlists: Vec<_> = probes.par_iter().map(shortlists).collect();
        let wanted: HashSet<usize> = shortlists
            .iter()
            .flatten()
            .flat_map(|list| list.keys.clone())
            .collect();
        let build = |person| Ok((person, [self.template(person)?]));
        let templates: HashMap<usize, [Template; 1]> = wanted
            .into_par_iter()
            .map(build)
            .collect::<Result<_, Unusable>>()?;

        let rate = self.matcher.false_match_rate;
        let outcome = |(probe, [enrolled, stranger, forced]): (&Probe, [Shortlist<usize>; 3])| {
            let compare = |shortlist: Shortlist<usize>| -> Comparison<usize> {
                let templates: Vec<_> = shortlist.keys.iter().map(|key| &templates[key]).collect();
                self.matcher.compare(probe, shortlist, &templates)
            };
            let is_kept = enrolled.keys.contains(&person);
            let trial = Trial::new(
                person,
                &compare(enrolled).identification(rate),
                compare(stranger).identification(rate),
            );
            // An exhaustive search can find only someone who beats all who are on the shortlist.
            let is_first = match is_kept {
                true => trial.own_score.is_some(),
                false => compare(forced).identification(rate).candidates[0].key == person,
            };
            (trial, is_first.then_some(is_kept))
        };
        Ok(probes.par_iter().zip(shortlists).map(outcome).collect())
    }
}
