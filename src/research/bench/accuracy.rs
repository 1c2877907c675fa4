//! Whether recognition stays right when the gallery grows.

use std::collections::HashMap;

use rayon::prelude::*;

use super::{Accuracy, Bench, id};
use crate::face::Face;
use crate::gallery::PersonId;
use crate::matching::GalleryIndex;
use crate::matching::{Code, Index, Lead, Probe, Recognition, Template, compare, threshold};
use crate::picture::Plane;
use crate::research::trial::Movement;
use crate::research::{Count, ResearchError, Trial};

impl Bench<'_> {
    /// Every moved probe, as enrolled and as a stranger, among the originals and among everyone.
    pub fn accuracy(
        &self,
        index: &GalleryIndex,
        done: impl Fn() + Sync,
    ) -> Result<Accuracy, ResearchError> {
        let mut few = Index::new();
        for (id, &person) in self
            .places
            .iter()
            .filter(|(_, person)| **person < self.crowd.originals.len())
        {
            few.insert(id.clone(), Code::build(&self.crowd.pictures(person))?);
        }
        let (among_few, among_all) = (
            self.trials(few.clone(), &done)?,
            self.trials(index.index().clone(), &done)?,
        );
        let wrong = |trial: &Trial| trial.own_score.is_none();
        Ok(Accuracy {
            originals: few.len(),
            wrong_among_originals: Count::among(&among_few, wrong),
            wrong: Count::among(&among_all, wrong),
            enrolled_not_matched: Count::among(&among_all, |trial| !trial.matched),
            strangers_matched: Count::among(&among_all, |trial| trial.stranger_matched),
        })
    }

    fn trials(
        &self,
        mut index: Index<PersonId>,
        done: &(impl Fn() + Sync),
    ) -> Result<Vec<Trial>, ResearchError> {
        let mut trials = Vec::new();
        for probes in self.probes().chunk_by(|a, b| a.0 == b.0) {
            let (person, first) = (probes[0].0, trials.len());
            let id = id(self.crowd, person)?;
            let moved = |(number, (_, (crop, _))): (usize, &(usize, &(Plane, _)))| {
                let moved = Movement::SEATING.apply(crop, first + number);
                Probe::new(&moved, &Face::of_crop(&moved))
            };
            let probes = probes
                .par_iter()
                .enumerate()
                .map(moved)
                .collect::<Result<Vec<_>, _>>()?;
            let enrolled = self.recognize(&index, &probes)?;
            index.remove(&id);
            let strangers = self.recognize(&index, &probes)?;
            index.insert(id.clone(), Code::build(&self.crowd.pictures(person))?);
            trials.extend(
                enrolled
                    .iter()
                    .zip(&strangers)
                    .map(|(enrolled, stranger)| Trial::new(&id, enrolled, stranger))
                    .inspect(|_| done()),
            );
        }
        Ok(trials)
    }

    /// One person's probes bring up much the same people, whose templates are built once.
    fn recognize(
        &self,
        index: &Index<PersonId>,
        probes: &[Probe],
    ) -> Result<Vec<Recognition<PersonId>>, ResearchError> {
        let shortlists: Vec<_> = probes
            .par_iter()
            .map(|probe| index.shortlist(probe, None))
            .collect();
        let wanted: HashMap<&PersonId, usize> = shortlists
            .iter()
            .flatten()
            .filter_map(|lead| Some((&lead.key, *self.places.get(&lead.key)?)))
            .collect();
        let (crowd, threshold) = (self.crowd, threshold(self.false_match_rate, index.len()));
        let build = |(id, person)| Ok((id, Template::build(&crowd.pictures(person))?));
        let templates = wanted
            .into_par_iter()
            .map(build)
            .collect::<Result<HashMap<_, _>, ResearchError>>()?;
        let recognize = |(probe, leads): (&Probe, &Vec<Lead<PersonId>>)| {
            let shortlist: Vec<_> = leads
                .iter()
                .filter_map(|lead| Some((lead.clone(), templates.get(&lead.key)?)))
                .collect();
            Recognition::new(compare(probe, &shortlist), threshold)
        };
        Ok(probes.par_iter().zip(&shortlists).map(recognize).collect())
    }
}
