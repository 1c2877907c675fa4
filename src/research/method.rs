//! Matching by a method other than the default, to show what each gives.

use std::hash::Hash;

use rayon::prelude::*;

use office::people::Person;
use store::{Gallery, PersonId};
use vision::matching::LitPicture;
use vision::matching::{
    Candidate, Matcher, MemoryGallery, PaperMethod, PaperModel, Probe, Recognition, Search,
};
use vision::picture::Plane;
use vision::portrait::Portrait;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Method {
    /// Distance to the subspace of the enrollment pictures (Lee, Ho and Kriegman)
    #[value(name = "9pl")]
    NinePoints,
    /// The min of the log gradients of two pictures
    MinGradient,
    /// The default matcher's subspace alone
    Subspace,
    /// The default matcher's embedding alone
    Embedding,
}

impl Method {
    pub fn paper(self) -> Option<PaperMethod> {
        match self {
            Self::NinePoints => Some(PaperMethod::NinePoints),
            Self::MinGradient => Some(PaperMethod::MinGradient),
            Self::Subspace | Self::Embedding => None,
        }
    }

    /// What makes this method's probes and templates, given the default.
    pub fn matcher(self, default: &Matcher) -> Matcher {
        match self {
            Self::Embedding => default.without_subspace(),
            _ => default.without_embedding(),
        }
    }

    /// Who, of everyone in a gallery, each probe shows. Nothing that is stored suits the method,
    /// so everyone's newest pictures are read, and nothing is written.
    pub fn identify(
        self,
        matcher: &Matcher,
        gallery: &mut Gallery,
        probes: &[&Probe],
    ) -> Result<Vec<Recognition<PersonId>>, office::Error> {
        const PEOPLE_AT_ONCE: usize = 256;
        let mut enrolled = MethodGallery::new(self.paper(), matcher);
        let mut candidates = vec![Vec::new(); probes.len()];
        for people in office::directory::everyone(gallery)?.chunks(PEOPLE_AT_ONCE) {
            let read = |Person { id, .. }: &Person| {
                Ok((
                    id.clone(),
                    office::people::pictures(gallery, id, None)?,
                    office::people::portrait(gallery, id, None)?,
                ))
            };
            enrolled.enroll(
                people
                    .iter()
                    .map(read)
                    .collect::<Result<_, office::Error>>()?,
            );
            // A paper's scores do not depend on who else is enrolled, so its models can be dropped.
            if self.paper().is_some() {
                let scored = candidates.par_iter_mut().zip(probes);
                scored.for_each(|(all, probe)| {
                    all.extend(enrolled.identify(probe, |_| true).candidates)
                });
                enrolled = MethodGallery::new(self.paper(), matcher);
            }
        }
        let decide = |(candidates, probe): (_, &&Probe)| match self.paper() {
            Some(method) => method.decide(candidates),
            None => enrolled.identify(probe, |_| true),
        };
        Ok(candidates.into_par_iter().zip(probes).map(decide).collect())
    }
}

/// Some people, enrolled in memory by any method.
pub enum MethodGallery<K> {
    Product(Box<MemoryGallery<K>>),
    Paper(PaperMethod, Vec<(K, PaperModel)>),
}

impl<K: Clone + Eq + Hash + Send + Sync> MethodGallery<K> {
    /// By a `paper`'s method, or else by the `matcher`.
    pub fn new(paper: Option<PaperMethod>, matcher: &Matcher) -> Self {
        match paper {
            Some(method) => Self::Paper(method, Vec::new()),
            None => Self::Product(Box::new(MemoryGallery::new(matcher.clone()))),
        }
    }

    /// Enrolls each person from what a record would hold, on every core. Blank pictures enroll no one.
    pub fn enroll(&mut self, people: Vec<(K, Vec<LitPicture>, Option<Portrait>)>) {
        match self {
            Self::Product(gallery) => {
                let build = |(key, pictures, portrait): (K, Vec<_>, Option<_>)| {
                    Some((
                        key,
                        gallery
                            .matcher
                            .template(&pictures, portrait.as_ref())
                            .ok()?
                            .as_stored(),
                    ))
                };
                let built: Vec<_> = people.into_par_iter().filter_map(build).collect();
                built
                    .into_iter()
                    .for_each(|(key, template)| gallery.insert(key, [template].into()));
            }
            Self::Paper(method, models) => {
                models.par_extend(people.into_par_iter().map(|(key, pictures, _)| {
                    let crops: Vec<Plane> =
                        pictures.into_iter().map(|picture| picture.plane).collect();
                    (key, PaperModel::new(*method, &crops))
                }))
            }
        }
    }

    /// Who the probe shows. A paper's method considers only those whom `among` admits.
    pub fn identify(&self, probe: &Probe, among: impl Fn(&K) -> bool) -> Recognition<K> {
        match self {
            Self::Product(gallery) => {
                let comparison = gallery.compare(probe, Search::default());
                comparison.identification(gallery.matcher.false_match_rate)
            }
            Self::Paper(method, models) => {
                let models = models.iter().filter(|(key, _)| among(key));
                let score = |(key, model): &(K, PaperModel)| {
                    Candidate::new(key.clone(), model.score(probe.crop()))
                };
                method.decide(models.map(score).collect())
            }
        }
    }
}
