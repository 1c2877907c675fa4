//! Timing recognition among many people, through the booth's own code and a real gallery.

mod accuracy;
mod crowd;
mod frames;
mod references;
mod report;
mod timing;

use std::collections::HashMap;

use rayon::prelude::*;

pub use crowd::Crowd;
pub use report::{Accuracy, Speed};

use super::ResearchError;
use crate::gallery::{Capture, Gallery, LitPicture, Model, PersonId, Record};
use crate::matching::{Code, TEMPLATE_VERSION, Template};
use crate::picture::Plane;
use crate::rig::Direction;

/// People saved in one transaction.
const BATCH: usize = 500;

pub struct Bench<'a> {
    crowd: &'a Crowd,
    gallery: Gallery,
    false_match_rate: f32,
    /// Each person's place in the crowd.
    places: HashMap<PersonId, usize>,
    /// Whether everyone's whole record is stored. If not, a template is made when first shortlisted.
    whole: bool,
}

impl<'a> Bench<'a> {
    pub fn new(crowd: &'a Crowd, gallery: Gallery, false_match_rate: f32, whole: bool) -> Self {
        Self {
            crowd,
            gallery,
            false_match_rate,
            places: HashMap::new(),
            whole,
        }
    }

    /// Saves the first `people` of the crowd, calling `done` after each.
    pub fn enroll(&mut self, people: usize, done: impl Fn() + Sync) -> Result<(), ResearchError> {
        let (crowd, whole) = (self.crowd, self.whole);
        for first in (0..people).step_by(BATCH) {
            let batch = first..people.min(first + BATCH);
            let records = batch
                .clone()
                .into_par_iter()
                .map(|person| record(crowd, person, whole).inspect(|_| done()));
            let records = records.collect::<Result<Vec<_>, _>>()?;
            self.gallery.save_batch(&records)?;
            self.places
                .extend(records.into_iter().map(|record| record.id).zip(batch));
        }
        Ok(())
    }

    /// The probes, each with its person's place in the crowd.
    pub fn probes(&self) -> Vec<(usize, &'a (Plane, Direction))> {
        let enrolled = self
            .crowd
            .originals
            .iter()
            .take(self.places.len())
            .enumerate();
        enrolled
            .flat_map(|(person, original)| original.probes.iter().map(move |probe| (person, probe)))
            .collect()
    }
}

fn id(crowd: &Crowd, person: usize) -> Result<PersonId, ResearchError> {
    Ok(crowd.name(person).parse()?)
}

fn record(crowd: &Crowd, person: usize, whole: bool) -> Result<Record, ResearchError> {
    let mut pictures = crowd.pictures(person);
    let model = if whole {
        Model::from(&Template::build(&pictures)?)
    } else {
        let code = Code::build(&std::mem::take(&mut pictures))?.to_bytes();
        Model {
            version: TEMPLATE_VERSION,
            template: Vec::new(),
            code,
        }
    };
    let pictures = pictures
        .into_iter()
        .map(|plane| LitPicture { plane, light: None })
        .collect();
    let mut record = Record::new(id(crowd, person)?, Capture::Files, pictures, model);
    record.details.notes.push("made by the benchmark".into());
    Ok(record)
}
