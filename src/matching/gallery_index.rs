//! Recognizing among a gallery's people: their codes in memory, kept in step with the store.

use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;

use super::{Comparison, Index, Matcher, Probe, Recognition, Search, Template};
use crate::gallery::{Change, Cursor, Gallery, GalleryError, PersonId};

type Result<T> = std::result::Result<T, GalleryError>;

/// People whose templates are rebuilt between two saves. A kill loses no more work than that.
const REBUILT_AT_ONCE: usize = 32;

/// While templates are being rebuilt, for how many people that is done, and of how many.
#[derive(Clone, Default)]
pub struct Rebuilding(Arc<Mutex<Option<(usize, usize)>>>);

impl Rebuilding {
    pub fn get(&self) -> Option<(usize, usize)> {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn set(&self, progress: Option<(usize, usize)>) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = progress;
    }
}

pub struct GalleryIndex {
    matcher: Matcher,
    index: Index<PersonId>,
    cursor: Cursor,
    pub rebuilding: Rebuilding,
}

impl GalleryIndex {
    /// Holds no one until it is refreshed.
    pub fn new(matcher: &Matcher) -> Self {
        Self {
            matcher: matcher.clone(),
            index: Index::new(),
            cursor: Cursor::default(),
            rebuilding: Rebuilding::default(),
        }
    }

    pub fn len(&self) -> usize {
        self.index.len()
    }

    pub fn index(&self) -> &Index<PersonId> {
        &self.index
    }

    /// How far through the gallery's changes the index has come.
    pub fn cursor(&self) -> Cursor {
        self.cursor
    }

    /// Takes in the enrollments and erasures made since last time, and says whether there were any.
    /// Templates that another matcher or model made are rebuilt from their pictures.
    pub fn refresh(&mut self, gallery: &mut Gallery) -> Result<bool> {
        let (mut changed, mut foreign) = (false, Vec::new());
        let cursor = gallery.changes_since(self.cursor, |change| {
            changed = true;
            match change {
                Change::Erased { id } => self.index.remove(&id),
                Change::Enrolled { id, code } => match self.matcher.read_code(code) {
                    Some(code) => self.index.insert(id, vec![code]),
                    None => foreign.push(id),
                },
            }
        })?;
        let rebuilt = foreign
            .chunks(REBUILT_AT_ONCE)
            .enumerate()
            .try_for_each(|(nth, ids)| {
                self.rebuilding
                    .set(Some((nth * REBUILT_AT_ONCE, foreign.len())));
                for (id, templates) in ids.iter().zip(self.rebuild(gallery, ids)?) {
                    self.index
                        .insert(id.clone(), templates.iter().map(Template::code).collect());
                }
                Ok::<_, GalleryError>(())
            });
        self.rebuilding.set(None);
        rebuilt?;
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
        let comparison = self.compare(gallery, probe, Search::default())?;
        Ok(comparison.identification(self.matcher.false_match_rate / strictness))
    }

    /// Whether the probe shows `id`, who is the only candidate.
    pub fn verify(
        &self,
        gallery: &mut Gallery,
        id: &PersonId,
        probe: &Probe,
    ) -> Result<Recognition<PersonId>> {
        let comparison = self.compare(
            gallery,
            probe,
            Search {
                claimed: Some(id),
                without: None,
            },
        )?;
        let found = comparison.verification(id, self.matcher.false_match_rate);
        match found.candidates.is_empty() {
            true => Err(GalleryError::NotEnrolled(id.clone())),
            false => Ok(found),
        }
    }

    pub fn compare(
        &self,
        gallery: &mut Gallery,
        probe: &Probe,
        search: Search<PersonId>,
    ) -> Result<Comparison<PersonId>> {
        let shortlist = self.index.shortlist(probe, search);
        let templates = self.templates(gallery, &shortlist.keys)?;
        Ok(self.matcher.compare(probe, shortlist, &templates))
    }

    /// Each person's templates. Someone whom another booth has just erased has none.
    pub fn templates(&self, gallery: &mut Gallery, ids: &[PersonId]) -> Result<Vec<Vec<Template>>> {
        let mut people = Vec::new();
        for id in ids {
            people.push(
                match gallery
                    .template(id)?
                    .map(|stored| self.matcher.read_template(&stored))
                {
                    None => Vec::new(),
                    Some(Some(template)) => vec![template],
                    Some(None) => self.rebuild(gallery, std::slice::from_ref(id))?.remove(0),
                },
            );
        }
        Ok(people)
    }

    /// Builds each person's templates from their pictures and portraits, and stores them.
    fn rebuild(&self, gallery: &mut Gallery, ids: &[PersonId]) -> Result<Vec<Vec<Template>>> {
        let source = |id| Ok((gallery.pictures(id)?, gallery.portrait(id)?));
        let sources = ids.iter().map(source).collect::<Result<Vec<_>>>()?;
        let build = |(pictures, portrait): (Vec<_>, Option<_>)| {
            Vec::from_iter(self.matcher.template(&pictures, portrait.as_ref()))
        };
        let people: Vec<Vec<Template>> = sources.into_par_iter().map(build).collect();
        for (id, templates) in ids.iter().zip(&people) {
            gallery.rebuild(id, |_| Some(self.matcher.model(templates.first()?)))?;
        }
        Ok(people)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::face::Finder;
    use crate::gallery::{Address, Capture, LitPicture, Record};
    use crate::matching::Embedder;
    use crate::network::tests::embedding_network;
    use crate::rig::Direction;
    use crate::sim::heads::Head;

    #[test]
    fn a_change_of_model_rebuilds_every_template_once() {
        let with_model = |seed| {
            Matcher::new(
                Finder::guided(),
                Embedder::new(&embedding_network(seed, 3)).unwrap(),
                0.01,
            )
        };
        let matchers = [
            Matcher::subspace_only(Finder::guided(), 0.01),
            with_model(1),
            with_model(2),
        ];
        let mut gallery = Gallery::new(Address::throwaway().unwrap());
        let (id, plane) = (
            "A".parse::<PersonId>().unwrap(),
            Head::generate(1).face(1.0).crop(Direction::FRONTAL),
        );
        let pictures = vec![LitPicture {
            plane: plane.clone(),
            light: None,
        }];
        let model = matchers[0].model(&matchers[0].template(&pictures, None).unwrap());
        gallery
            .save_batch(&[Record::new(id.clone(), Capture::Files, pictures, model)])
            .unwrap();

        for (matcher, next) in matchers.iter().zip(matchers.iter().cycle().skip(1)) {
            let mut index = GalleryIndex::new(matcher);
            index.refresh(&mut gallery).unwrap();
            let stored = gallery.template(&id).unwrap().unwrap();
            assert!(
                matcher.read_template(&stored).is_some() && next.read_template(&stored).is_none()
            );
            let found = index
                .identify(&mut gallery, &matcher.probe_of_crop(&plane).unwrap())
                .unwrap();
            assert_eq!(found.matched(), Some(&id));
            let cosine = found.candidates[0].parts.embedding;
            assert_eq!(
                cosine.is_some_and(|cosine| cosine > 0.99),
                matcher.has_embedding()
            );
        }
    }
}
