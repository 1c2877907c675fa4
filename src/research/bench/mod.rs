//! Timing recognition among many people, through the booth's own code and a real gallery.

mod accuracy;
mod crowd;
mod duplicates;
mod frames;
mod padding;
pub mod records;
mod references;
mod report;
mod server;
mod timing;

use rayon::prelude::*;

pub use crowd::Crowd;
pub use padding::Padding;
pub use report::{Accuracy, Speed};

use super::ResearchError;
use office::{Applicant, NewCapture, Request};
use store::{CaptureKind, Consent, Gallery};
use vision::matching::{Code, LitPicture, Matcher, StoredTemplate, Template, Unusable};

/// People saved in one transaction: whole, and with only a code.
const WHOLE_BATCH: usize = 500;
const CODE_BATCH: usize = 20_000;

pub struct Bench<'a> {
    pub crowd: &'a Crowd,
    /// Present if the matcher has the embedding.
    pub padding: Option<Padding>,
    pub matcher: Matcher,
    /// How many of the crowd are enrolled.
    pub people: usize,
    /// Whether everyone's whole record is stored. If not, a template is made when first shortlisted.
    pub whole: bool,
}

impl Bench<'_> {
    /// Saves everyone, calling `done` with the number in each batch.
    pub fn enroll(&self, gallery: &mut Gallery, done: impl Fn(usize)) -> Result<(), ResearchError> {
        let size = if self.whole { WHOLE_BATCH } else { CODE_BATCH };
        for first in (0..self.people).step_by(size) {
            let batch = (first..self.people.min(first + size)).into_par_iter();
            let records: Vec<Request> = batch
                .map(|person| self.record(person, self.whole))
                .collect::<Result<_, _>>()?;
            office::enroll::save_unsearched(gallery, &records)?;
            done(records.len());
        }
        Ok(())
    }

    fn record(&self, person: usize, whole: bool) -> Result<Request, ResearchError> {
        let (pictures, model) = match whole {
            true => (
                self.pictures(person),
                self.matcher.stored(&self.template(person)?),
            ),
            false => {
                let (version, code) = (self.matcher.version(), self.code(person)?.to_bytes());
                (
                    Vec::new(),
                    StoredTemplate {
                        version,
                        code,
                        template: Vec::new(),
                    },
                )
            }
        };
        let applicant = Applicant::new(self.crowd.name(person).parse()?, Some(Consent::attested()));
        let mut capture = NewCapture::new(CaptureKind::Files, pictures, model);
        capture.notes.push("made by the benchmark".into());
        Ok(Request::new(applicant, capture))
    }

    fn pictures(&self, person: usize) -> Vec<LitPicture> {
        let pictures = self.crowd.pictures(person).into_iter();
        pictures
            .map(|plane| LitPicture { plane, light: None })
            .collect()
    }

    fn template(&self, person: usize) -> Result<Template, Unusable> {
        match self.padding_for(person) {
            Some(padding) => Matcher::template_with(
                &self.crowd.pictures(person),
                padding.embedding(person as u64),
            ),
            None => self.matcher.template(&self.pictures(person), None),
        }
    }

    fn code(&self, person: usize) -> Result<Code, Unusable> {
        match self.padding_for(person) {
            Some(padding) => Ok(Code::of(&padding.embedding(person as u64))),
            None => Ok(self.template(person)?.code()),
        }
    }

    fn padding_for(&self, person: usize) -> Option<&Padding> {
        self.padding
            .as_ref()
            .filter(|_| person >= self.crowd.originals.len())
    }
}
