//! Recognizing among a gallery's people: their codes in memory, kept in step with the store.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;

mod shared;

use crate::gallery::{Change, Cursor, Gallery, GalleryError, PersonId, Stored, TemplateSource};
pub use shared::{IndexedGallery, SharedIndex};
use vision::Direction;
use vision::matching::LitPicture;
use vision::matching::{Comparison, Index, Matcher, Probe, Recognition, Search, Template};

type Result<T> = std::result::Result<T, GalleryError>;

/// People whose templates are rebuilt between two saves. A kill loses no more work than that.
const REBUILT_AT_ONCE: usize = 32;

/// While templates are being rebuilt, for how many people that is done, and of how many.
#[derive(Clone, Default)]
pub struct Rebuilding(Arc<Mutex<Option<(usize, usize)>>>);

impl Rebuilding {
    pub fn get(&self) -> Option<(usize, usize)> {
        *locked(&self.0)
    }

    fn set(&self, progress: Option<(usize, usize)>) {
        *locked(&self.0) = progress;
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub struct GalleryIndex {
    matcher: Matcher,
    index: Index<PersonId>,
    cursor: Cursor,
    /// A search adds to it too, on finding that someone has no template left.
    damaged: Mutex<BTreeSet<PersonId>>,
    pub rebuilding: Rebuilding,
}

impl GalleryIndex {
    /// Holds no one until it is refreshed.
    pub fn new(matcher: &Matcher) -> Self {
        Self {
            matcher: matcher.clone(),
            index: Index::new(),
            cursor: Cursor::default(),
            damaged: Mutex::default(),
            rebuilding: Rebuilding::default(),
        }
    }

    pub fn len(&self) -> usize {
        self.index.len()
    }

    pub fn index(&self) -> &Index<PersonId> {
        &self.index
    }

    /// Those who are enrolled but cannot be recognized, as too much of their record is damaged.
    pub fn damaged(&self) -> Vec<PersonId> {
        locked(&self.damaged).iter().cloned().collect()
    }

    /// How far through the gallery's changes the index has come.
    pub fn cursor(&self) -> Cursor {
        self.cursor
    }

    /// Takes in the enrollments and erasures made since last time, and says whether there were any.
    /// Templates that another matcher or model made are rebuilt from their pictures.
    pub fn refresh(&mut self, gallery: &mut Gallery) -> Result<bool> {
        let (mut changed, mut foreign, mut is_contested) = (false, Vec::new(), false);
        let cursor = gallery.changes_since(self.cursor, |change| {
            changed = true;
            match change {
                Change::Erased { id } => {
                    locked(&self.damaged).remove(&id);
                    self.index.remove(&id);
                }
                Change::Damaged { id } => {
                    self.index.remove(&id);
                    locked(&self.damaged).insert(id);
                }
                Change::Enrolled { id, codes } => {
                    locked(&self.damaged).remove(&id);
                    let mut versions = codes.iter().filter_map(|one| one.content.as_ref());
                    is_contested |= versions.any(|code| self.matcher.is_other_model(code.version))
                        && self.index.contains(&id);
                    let read = |stored: Stored| {
                        stored
                            .content
                            .and_then(|code| self.matcher.read_code(code.version, code.bytes))
                    };
                    match codes.into_iter().map(read).collect() {
                        Some(codes) => self.index.insert(id, codes),
                        None => foreign.push(id),
                    }
                }
            }
        })?;
        if is_contested {
            // Rebuilding them back would have the two booths undo each other's work for ever.
            return Err(GalleryError::OtherModel);
        }
        let rebuilt = foreign
            .chunks(REBUILT_AT_ONCE)
            .enumerate()
            .try_for_each(|(nth, ids)| {
                self.rebuilding
                    .set(Some((nth * REBUILT_AT_ONCE, foreign.len())));
                for (id, templates) in ids.iter().zip(self.rebuild(gallery, ids)?) {
                    if !templates.is_empty() {
                        let codes = templates.iter().map(Template::code).collect();
                        self.index.insert(id.clone(), codes);
                    } else if gallery.is_enrolled(id)? {
                        self.index.remove(id);
                        locked(&self.damaged).insert(id.clone());
                    }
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
        self.search(gallery, probe, None, 1.0)
    }

    /// Identifies among everyone except `without`, at the FPIR divided by `strictness`.
    pub fn search(
        &self,
        gallery: &mut Gallery,
        probe: &Probe,
        without: Option<&PersonId>,
        strictness: f32,
    ) -> Result<Recognition<PersonId>> {
        let comparison = self.compare(
            gallery,
            probe,
            Search {
                claimed: None,
                without,
            },
        )?;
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
            true if gallery.is_enrolled(id)? => Err(GalleryError::DamagedRecord {
                id: id.clone(),
                part: "face",
            }),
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
        for (id, stored) in ids.iter().zip(gallery.templates_of(ids)?) {
            let templates = match stored.iter().map(|one| self.read(one)).collect() {
                Some(templates) => templates,
                None => self.rebuild(gallery, std::slice::from_ref(id))?.remove(0),
            };
            if templates.is_empty() && gallery.is_enrolled(id)? {
                locked(&self.damaged).insert(id.clone());
            }
            people.push(templates);
        }
        Ok(people)
    }

    /// A stored enrollment of any standing, as a probe. `None` if it is gone or shows no face.
    pub fn probe(
        &self,
        gallery: &mut Gallery,
        id: &PersonId,
        enrollment: u32,
    ) -> Result<Option<Probe>> {
        let Some(TemplateSource {
            pictures, portrait, ..
        }) = gallery.source(id, enrollment)?
        else {
            return Ok(None);
        };
        let stored = gallery.templates_of(std::slice::from_ref(id))?.remove(0);
        let stored = stored.iter().find(|one| one.enrollment == enrollment);
        let template = (stored.and_then(|one| self.read(one)))
            .or_else(|| self.matcher.template(&pictures, portrait.as_ref()).ok());
        let angle = |of: &LitPicture| of.light.map_or(0.0, |l| l.degrees_to(Direction::FRONTAL));
        let frontal = pictures.iter().min_by(|a, b| angle(a).total_cmp(&angle(b)));
        let both = template.zip(frontal);
        Ok(both
            .and_then(|(template, frontal)| self.matcher.probe_of(&template, &frontal.plane).ok()))
    }

    /// `None` if it is damaged, or another matcher made it.
    fn read(&self, stored: &Stored) -> Option<Template> {
        let stored = stored.content.as_ref()?;
        self.matcher.read_template(stored.version, &stored.bytes)
    }

    /// Builds each person's templates from their pictures and portraits, and stores them. Where the
    /// pictures are damaged, the stored template serves if it can.
    fn rebuild(&self, gallery: &mut Gallery, ids: &[PersonId]) -> Result<Vec<Vec<Template>>> {
        let (mut people, mut sources) = (Vec::new(), Vec::new());
        for (id, stored) in ids.iter().zip(gallery.templates_of(ids)?) {
            let mut kept = Vec::new();
            for one in stored {
                match gallery.source(id, one.enrollment) {
                    Err(GalleryError::DamagedRecord { .. }) => kept.extend(self.read(&one)),
                    source => sources.extend(source?.map(|source| (people.len(), source))),
                }
            }
            people.push(kept);
        }
        let build = |(person, source): (usize, TemplateSource)| {
            let template = self
                .matcher
                .template(&source.pictures, source.portrait.as_ref());
            Some((person, source.origin, template.ok()?))
        };
        let mut models = Vec::new();
        for (person, origin, template) in sources
            .into_par_iter()
            .filter_map(build)
            .collect::<Vec<_>>()
        {
            models.push((origin, self.matcher.stored(&template)));
            people[person].push(template);
        }
        gallery.store_models(&models)?;
        Ok(people)
    }
}
