//! Recognizing among a gallery's people: their codes in memory, kept in step with the store.

use super::{
    Candidate, Code, Index, Lead, Matcher, Method, PaperModel, Probe, Recognition,
    TEMPLATE_VERSION, Template, compare, threshold,
};
use crate::gallery::{
    Change, Cursor, Gallery, GalleryError, LitPicture, Model, PersonId, Versioned,
};
use crate::picture::Plane;

type Result<T> = std::result::Result<T, GalleryError>;

pub struct GalleryIndex {
    index: Index<PersonId>,
    cursor: Cursor,
    false_match_rate: f32,
}

impl GalleryIndex {
    /// Holds no one until it is refreshed.
    pub fn new(matcher: &Matcher) -> Self {
        Self {
            index: Index::new(),
            cursor: Cursor::default(),
            false_match_rate: matcher.false_match_rate,
        }
    }

    pub fn len(&self) -> usize {
        self.index.len()
    }

    pub fn index(&self) -> &Index<PersonId> {
        &self.index
    }

    /// How far through the gallery's changes the roster has come.
    pub fn cursor(&self) -> Cursor {
        self.cursor
    }

    /// Takes in the enrollments and erasures made since last time, and says whether there were any.
    /// Templates from an older matcher are rebuilt from their pictures.
    pub fn refresh(&mut self, gallery: &mut Gallery) -> Result<bool> {
        let (mut changed, mut foreign) = (false, Vec::new());
        let cursor = gallery.changes_since(self.cursor, |change| {
            changed = true;
            match change {
                Change::Erased { id } => self.index.remove(&id),
                Change::Enrolled { id, code } => match current(&code).and_then(Code::from_bytes) {
                    Some(code) => self.index.insert(id, code),
                    None => foreign.push((id, code.version)),
                },
            }
        })?;
        for (id, version) in foreign {
            // A newer booth's template is not ours to replace; `template` builds ours as needed.
            if version <= TEMPLATE_VERSION {
                gallery.rebuild(&id, |pictures| build(pictures).as_ref().map(Model::from))?;
            }
            if let Some(template) = template(gallery, &id)? {
                self.index.insert(id, template.code().clone());
            }
        }
        self.cursor = cursor;
        Ok(changed)
    }

    /// Who, of everyone, the probe shows.
    pub fn identify(&self, gallery: &mut Gallery, probe: &Probe) -> Result<Recognition<PersonId>> {
        self.search(gallery, probe, 1.0)
    }

    /// The same, matching `strictness` times fewer strangers.
    pub fn search(
        &self,
        gallery: &mut Gallery,
        probe: &Probe,
        strictness: f32,
    ) -> Result<Recognition<PersonId>> {
        let shortlist = gallery.templates(self.index.shortlist(probe, None))?;
        Ok(Recognition::new(
            compare(probe, &shortlist),
            threshold(self.false_match_rate / strictness, self.len()),
        ))
    }

    /// Whether the probe shows `id`, who is the only candidate. Others serve as yardsticks.
    pub fn verify(
        &self,
        gallery: &mut Gallery,
        id: &PersonId,
        probe: &Probe,
    ) -> Result<Recognition<PersonId>> {
        let shortlist = gallery.templates(self.index.shortlist(probe, Some(id)))?;
        let mut candidates = compare(probe, &shortlist);
        candidates.retain(|candidate| candidate.key == *id);
        if candidates.is_empty() {
            return Err(GalleryError::NotEnrolled(id.clone()));
        }
        Ok(Recognition::new(
            candidates,
            threshold(self.false_match_rate, 1),
        ))
    }
}

impl Gallery {
    /// The templates for a shortlist. Someone whom another booth has just erased drops off it.
    pub fn templates(
        &mut self,
        leads: Vec<Lead<PersonId>>,
    ) -> Result<Vec<(Lead<PersonId>, Template)>> {
        let mut shortlist = Vec::with_capacity(leads.len());
        for lead in leads {
            shortlist.extend(template(self, &lead.key)?.map(|template| (lead, template)));
        }
        Ok(shortlist)
    }

    /// Scores probes against everyone by a paper's method, reading each person's pictures once.
    pub fn identify_as_in_paper(
        &mut self,
        method: Method,
        probes: &[&Probe],
    ) -> Result<Vec<Recognition<PersonId>>> {
        let mut candidates = vec![Vec::new(); probes.len()];
        for person in self.people()? {
            let model = PaperModel::new(method, &planes(&self.pictures(&person.id)?));
            for (candidates, probe) in candidates.iter_mut().zip(probes) {
                candidates.push(Candidate {
                    key: person.id.clone(),
                    score: model.score(probe.crop()),
                });
            }
        }
        Ok(candidates
            .into_iter()
            .map(|candidates| method.decide(candidates))
            .collect())
    }
}

impl From<&Template> for Model {
    fn from(template: &Template) -> Self {
        Self {
            version: TEMPLATE_VERSION,
            template: template.to_bytes(),
            code: template.code().to_bytes(),
        }
    }
}

fn template(gallery: &mut Gallery, id: &PersonId) -> Result<Option<Template>> {
    let Some(stored) = gallery.template(id)? else {
        return Ok(None);
    };
    match current(&stored).and_then(Template::from_bytes) {
        Some(template) => Ok(Some(template)),
        None => Ok(build(&gallery.pictures(id)?)),
    }
}

fn current(stored: &Versioned) -> Option<&[u8]> {
    (stored.version == TEMPLATE_VERSION).then_some(&stored.bytes)
}

fn build(pictures: &[LitPicture]) -> Option<Template> {
    Template::build(&planes(pictures)).ok()
}

fn planes(pictures: &[LitPicture]) -> Vec<Plane> {
    pictures
        .iter()
        .map(|picture| picture.plane.clone())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::face::Face;
    use crate::gallery::{Address, Capture, Record};
    use crate::rig::Direction;
    use crate::sim::heads::Head;

    #[test]
    fn an_older_template_is_rebuilt_and_a_newer_one_is_left_alone() {
        let mut gallery = Gallery::new(Address::throwaway().unwrap());
        let people = [
            ("old", TEMPLATE_VERSION - 1, TEMPLATE_VERSION),
            ("new", 99, 99),
        ];
        let face = |version: u32, polar: f32| {
            Head::generate(version.into())
                .face(1.0)
                .crop(Direction::from_polar(polar, 90.0))
        };
        for (id, version, _) in people {
            let pictures = vec![LitPicture {
                plane: face(version, 0.0),
                light: None,
            }];
            let model = Model {
                version,
                template: vec![1],
                code: vec![2],
            };
            gallery
                .save_batch(&[Record::new(
                    id.parse().unwrap(),
                    Capture::Files,
                    pictures,
                    model,
                )])
                .unwrap();
        }
        let mut index = GalleryIndex::new(&Matcher::new(crate::face::Finder::guided(), 0.01));
        index.refresh(&mut gallery).unwrap();
        for (id, version, stored) in people {
            let (id, crop) = (id.parse().unwrap(), face(version, 25.0));
            let probe = Probe::new(&crop, &Face::of_crop(&crop)).unwrap();
            assert_eq!(
                index.identify(&mut gallery, &probe).unwrap().matched(),
                Some(&id)
            );
            assert_eq!(gallery.template(&id).unwrap().unwrap().version, stored);
        }
    }
}
