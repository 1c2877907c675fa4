//! Searching a gallery by face. The code of every capture is in memory, kept in step with the store.

use std::collections::{BTreeSet, HashSet};
use std::sync::{Arc, Mutex, PoisonError};

use store::tables::persons;
use store::tables::scan::{self, Change, Cursor, EnrollmentCode};
use store::{Gallery, Impostors, PersonId, Standing};
use vision::Direction;
use vision::matching::{
    Calibration, Comparison, Index, LitPicture, Matcher, Probe, Recognition, Search, Template,
    Templates,
};

use crate::error::{NotFound, SetupError};
use crate::rules::admission::{Likeness, Likenesses};
use crate::rules::standing::is_matched;
use crate::templates::{self, Choice, Faces};
use crate::{Error, Result, model, people, pictures, transact};

/// A false duplicate stops an honest applicant, so half as many are tolerated as false matches.
/// Much stricter, and a second photo of the same person slips through.
pub const DUPLICATE_STRICTNESS: f32 = 2.0;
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

pub struct FaceIndex {
    pub gallery: Gallery,
    pub matcher: Matcher,
    pub rebuilding: Rebuilding,
    /// The calibration that the matcher came with, and this program's last measurement.
    pub(crate) stated: Calibration,
    pub(crate) measured: Option<Impostors>,
    index: Index<PersonId>,
    /// Those in the index who have only captures that were stopped.
    unenrolled: HashSet<PersonId>,
    damaged: BTreeSet<PersonId>,
    cursor: Cursor,
}

impl FaceIndex {
    /// Holds no one until it is refreshed.
    pub fn new(gallery: Gallery, matcher: &Matcher) -> Self {
        Self {
            gallery,
            matcher: matcher.clone(),
            rebuilding: Rebuilding::default(),
            stated: matcher.calibration,
            measured: None,
            index: Index::new(),
            unenrolled: HashSet::new(),
            damaged: BTreeSet::new(),
            cursor: Cursor::default(),
        }
    }

    /// How many enrolled people can be recognized.
    pub fn enrolled(&self) -> usize {
        self.index.len() - self.unenrolled.len()
    }

    pub fn index(&self) -> &Index<PersonId> {
        &self.index
    }

    /// Those who cannot be recognized, as too much of their record is damaged.
    pub fn damaged(&self) -> Vec<PersonId> {
        self.damaged.iter().cloned().collect()
    }

    /// How far through the gallery's changes the index has come.
    pub fn cursor(&self) -> Cursor {
        self.cursor
    }

    /// Takes in the captures and erasures made since last time. Templates that an earlier release or the
    /// gallery's earlier model made are rebuilt from their pictures.
    pub fn refresh(&mut self) -> Result<()> {
        let version = self.matcher.version();
        let may_hold_others = !transact::read(&mut self.gallery, |t| {
            model::must_take(t, version).map(|()| model::is_settled(t))
        })?;
        if let Some(length) = self
            .matcher
            .embedding_length()
            .filter(|_| self.index.is_empty())
        {
            self.index
                .reserve(people::count(&mut self.gallery)?, length);
        }
        let (mut outdated, mut holds_other_model) = (Vec::new(), false);
        let Self {
            gallery,
            matcher,
            index,
            unenrolled,
            damaged,
            ..
        } = self;
        let cursor = scan::codes(gallery, self.cursor, |change| {
            let (Change::Kept(id, _) | Change::Erased(id) | Change::Damaged(id)) = &change;
            let was_held = index.contains(id);
            if was_held || !damaged.is_empty() {
                index.remove(id);
                unenrolled.remove(id);
                damaged.remove(id);
            }
            match change {
                Change::Kept(id, codes) if !codes.is_empty() => {
                    let is_enrolled = codes.iter().any(|one| one.state == Standing::Stands);
                    let read = |one: EnrollmentCode| {
                        let (version, bytes) = templates::unpack(one.code?)?;
                        holds_other_model |= matcher.is_other_model(version);
                        matcher.read_code(version, bytes)
                    };
                    match codes.into_iter().map(read).collect() {
                        Some(codes) => {
                            unenrolled.extend((!is_enrolled).then(|| id.clone()));
                            index.insert(id, codes);
                        }
                        None => outdated.push(id),
                    }
                }
                Change::Damaged(id) => drop(damaged.insert(id)),
                Change::Kept(..) | Change::Erased(_) => {}
            }
        })?;
        if holds_other_model && may_hold_others {
            return Err(SetupError::UnchosenModel.into());
        }
        let rebuilt = self.rebuild(&outdated);
        self.rebuilding.set(None);
        rebuilt?;
        self.cursor = cursor;
        self.hold_rate(false)
    }

    fn rebuild(&mut self, outdated: &[PersonId]) -> Result<()> {
        for (nth, ids) in outdated.chunks(REBUILT_AT_ONCE).enumerate() {
            self.rebuilding
                .set(Some((nth * REBUILT_AT_ONCE, outdated.len())));
            let rebuilt = templates::rebuild(&mut self.gallery, &self.matcher, ids)?;
            self.damaged.extend(ids.iter().cloned());
            for Faces {
                record, templates, ..
            } in rebuilt
            {
                if !templates.is_empty() || record.enrollments.is_empty() {
                    self.damaged.remove(&record.id);
                }
                if !templates.is_empty() && record.current().is_none() {
                    self.unenrolled.insert(record.id.clone());
                }
                self.index
                    .insert(record.id, templates.iter().map(Template::code).collect());
            }
        }
        Ok(())
    }

    /// Who, of everyone enrolled but `without`, the probe shows.
    pub fn identify(
        &mut self,
        probe: &Probe,
        without: Option<&PersonId>,
    ) -> Result<Recognition<PersonId>> {
        let (comparison, _) = self.compare(
            probe,
            Search {
                claimed: None,
                without,
            },
            is_matched,
        )?;
        Ok(comparison.identification(self.matcher.false_match_rate))
    }

    /// Whether the probe shows `id`, by the weakest of the faces that it must match.
    pub fn verify(&mut self, id: &PersonId, probe: &Probe) -> Result<Recognition<PersonId>> {
        let (comparison, faces) = self.compare(
            probe,
            Search {
                claimed: Some(id),
                without: None,
            },
            is_matched,
        )?;
        let captures = faces
            .iter()
            .find(|faces| faces.record.id == *id)
            .map_or(&[][..], |faces| &faces.captures);
        let rate = self.matcher.false_match_rate;
        let margin = |found: &Recognition<PersonId>| found.candidates[0].score - found.threshold;
        let weakest = transact::read(&mut self.gallery, |t| {
            let (record, mut all) = (persons::load(t, id)?, Vec::new());
            for reference in people::references(t, &record)? {
                let place = captures
                    .iter()
                    .position(|one| one.record == reference.record);
                let place = place.ok_or_else(|| record.damaged("face"))?;
                all.push(
                    comparison
                        .only(|key, nth| key != id || nth == place)
                        .verification(id, rate),
                );
            }
            Ok(all
                .into_iter()
                .min_by(|a, b| margin(a).total_cmp(&margin(b))))
        })?;
        Ok(weakest.ok_or_else(|| NotFound::NotEnrolled(id.clone()))?)
    }

    /// Compares an applicant's face with every face that is kept, whatever became of it.
    pub fn likenesses(&mut self, id: &PersonId, probe: &Probe) -> Result<Likenesses> {
        self.refresh()?;
        let rate = self.matcher.false_match_rate;
        let mut found = Likenesses {
            searched: self.cursor,
            others: self.duplicates(id, probe)?,
            own: Vec::new(),
        };
        if self.index.contains(id) {
            let (comparison, faces) = self.compare(
                probe,
                Search {
                    claimed: Some(id),
                    without: None,
                },
                |_, _| true,
            )?;
            for own in faces.iter().filter(|faces| faces.record.id == *id) {
                found.own = each_capture(&comparison, own, |one| one.verification(id, rate));
            }
        }
        Ok(found)
    }

    /// The captures under other ids that the probe passes for, best first.
    pub fn duplicates(&mut self, id: &PersonId, probe: &Probe) -> Result<Vec<Likeness>> {
        let rate = self.matcher.false_match_rate / DUPLICATE_STRICTNESS;
        let (comparison, faces) = self.compare(
            probe,
            Search {
                claimed: None,
                without: Some(id),
            },
            |_, _| true,
        )?;
        let each = faces
            .iter()
            .flat_map(|faces| each_capture(&comparison, faces, |one| one.identification(rate)));
        let mut found = Vec::from_iter(each.filter(|likeness| likeness.passes));
        found.sort_by(|a, b| b.score.total_cmp(&a.score));
        Ok(found)
    }

    /// As [`likenesses`](Self::likenesses), for a capture that is kept.
    pub fn likenesses_of_kept(&mut self, id: &PersonId, capture: &str) -> Result<Likenesses> {
        let probe = self.probe_of_kept(id, capture)?;
        self.likenesses(id, &probe)
    }

    pub fn probe_of_kept(&mut self, id: &PersonId, capture: &str) -> Result<Probe> {
        let faces = templates::load(
            &mut self.gallery,
            &self.matcher,
            std::slice::from_ref(id),
            |_, _| true,
        )?;
        let Some(Faces {
            record,
            captures,
            templates,
        }) = faces.into_iter().flatten().next()
        else {
            return Err(store::PersonRecord::new(id.clone())
                .damaged("history")
                .into());
        };
        let lit = transact::read(&mut self.gallery, |t| pictures::lit(t, &record, capture))?;
        let angle = |of: &LitPicture| {
            of.light
                .map_or(0.0, |light| light.degrees_to(Direction::FRONTAL))
        };
        let frontal = lit.iter().min_by(|a, b| angle(a).total_cmp(&angle(b)));
        let template = captures
            .iter()
            .position(|one| one.record == capture)
            .map(|place| &templates[place]);
        let probe = template
            .zip(frontal)
            .and_then(|(template, frontal)| self.matcher.probe_of(template, &frontal.plane).ok());
        Ok(probe.ok_or_else(|| record.damaged("pictures"))?)
    }

    /// Also gives the shortlisted people's records, with the captures that were compared.
    pub fn compare(
        &mut self,
        probe: &Probe,
        search: Search<PersonId>,
        choice: Choice,
    ) -> Result<(Comparison<PersonId>, Vec<Faces>)> {
        let Self {
            gallery,
            matcher,
            index,
            damaged,
            ..
        } = self;
        let mut loader = Loader {
            gallery,
            matcher,
            choice,
            damaged,
            loaded: Vec::new(),
        };
        let comparison = matcher.search(index, probe, search, &mut loader)?;
        Ok((comparison, loader.loaded))
    }
}

/// Each of one person's captures, decided as if it were their only one.
fn each_capture(
    comparison: &Comparison<PersonId>,
    faces: &Faces,
    decide: impl Fn(Comparison<PersonId>) -> Recognition<PersonId>,
) -> Vec<Likeness> {
    let id = &faces.record.id;
    let likeness = |(place, one): (usize, &store::Enrollment)| {
        let found = decide(comparison.only(|key, nth| key != id || nth == place));
        let score = found
            .candidates
            .iter()
            .find(|candidate| candidate.key == *id)?
            .score;
        Some(Likeness {
            id: id.clone(),
            capture: one.record.clone(),
            score,
            passes: score >= found.threshold,
        })
    };
    faces
        .captures
        .iter()
        .enumerate()
        .filter_map(likeness)
        .collect()
}

/// Fetches a shortlist's templates, from records that pass their check.
struct Loader<'a> {
    gallery: &'a mut Gallery,
    matcher: &'a Matcher,
    choice: Choice,
    damaged: &'a mut BTreeSet<PersonId>,
    loaded: Vec<Faces>,
}

impl Templates<PersonId> for &mut Loader<'_> {
    type Error = Error;

    fn of(&mut self, people: &[PersonId]) -> Result<Vec<Arc<[Template]>>> {
        let mut all = Vec::new();
        for (id, faces) in people.iter().zip(templates::load(
            self.gallery,
            self.matcher,
            people,
            self.choice,
        )?) {
            let is_lost =
                |faces: &Faces| faces.templates.is_empty() && faces.record.current().is_some();
            if faces.as_ref().is_none_or(is_lost) {
                self.damaged.insert(id.clone());
            }
            all.push(
                faces
                    .as_ref()
                    .map_or_else(Arc::default, |faces| Arc::clone(&faces.templates)),
            );
            self.loaded.extend(faces);
        }
        Ok(all)
    }
}
