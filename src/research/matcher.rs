//! A gallery in memory, scored by the booth's own code.

use rayon::prelude::*;

use crate::matching::{
    Candidate, Index, Method, PaperModel, Probe, Recognition, Template, Unusable,
};
use crate::picture::Plane;

/// People are known by their place in the list that enrolled them.
pub struct Matcher {
    models: Models,
    pub false_match_rate: f32,
}

enum Models {
    Default(Vec<Template>),
    Paper(Method, Vec<PaperModel>),
}

impl Matcher {
    /// Enrolls each person from their aligned crops, by a paper's method or else the default.
    pub fn enroll(method: Option<Method>, people: &[Vec<Plane>]) -> Result<Self, Unusable> {
        let people = people.par_iter();
        let models = match method {
            None => Models::Default(
                people
                    .map(|crops| Template::build(crops).map(as_stored))
                    .collect::<Result<_, _>>()?,
            ),
            Some(method) => Models::Paper(
                method,
                people.map(|crops| PaperModel::new(method, crops)).collect(),
            ),
        };
        Ok(Self {
            models,
            false_match_rate: 0.01,
        })
    }

    /// Who, of everyone, a face crop shows.
    #[cfg(test)]
    pub fn identify(&self, crop: &Plane) -> Result<Recognition<usize>, Unusable> {
        let everyone = match &self.models {
            Models::Default(templates) => templates.len(),
            Models::Paper(_, models) => models.len(),
        };
        Ok(self.identify_among(
            &Probe::new(crop, &crate::face::Face::of_crop(crop))?,
            0..everyone,
        ))
    }

    /// Who a probe shows, in a gallery that holds only some of the people.
    pub fn identify_among(
        &self,
        probe: &Probe,
        people: impl Iterator<Item = usize>,
    ) -> Recognition<usize> {
        match &self.models {
            Models::Default(templates) => {
                let mut index = Index::new();
                people.for_each(|person| index.insert(person, templates[person].code().clone()));
                index.recognize(probe, |&person| &templates[person], self.false_match_rate)
            }
            Models::Paper(method, models) => {
                let score = |key: usize| Candidate {
                    key,
                    score: models[key].score(probe.crop()),
                };
                method.decide(people.map(score).collect())
            }
        }
    }
}

/// With the rounding that a gallery's template has been through.
fn as_stored(template: Template) -> Template {
    Template::from_bytes(&template.to_bytes()).expect("a template reads back")
}
