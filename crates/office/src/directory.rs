//! Listing people and searching their names, which are encrypted and so must all be opened.

use std::cmp::Ordering;
use std::collections::HashMap;

use rayon::prelude::*;
use store::tables::persons;
use store::tables::scan::{self, Change, Cursor, Summary};
use store::{Gallery, PersonId};

use crate::people::{self, Person};
use crate::query::{Query, searchable};
use crate::{Result, transact};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Listing {
    pub people: Vec<Person>,
    /// Enrolled, but their details cannot be read.
    pub damaged: Vec<PersonId>,
}

/// One screenful of a longer list.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Page {
    pub people: Vec<Person>,
    pub damaged: Vec<PersonId>,
    /// How many the whole list has.
    pub total: usize,
}

/// Everyone's id and name in memory, so that each letter typed does not open them all again.
/// It loads on the first search.
#[derive(Default)]
pub struct Directory {
    searchable: HashMap<PersonId, String>,
    cursor: Cursor,
}

/// Those who match, in natural order of id, and all who are damaged, as any of them might.
pub fn search(gallery: &mut Gallery, query: &Query) -> Result<Listing> {
    let matches = |Person { id, details }: &Person| {
        query.is_empty() || query.matches(&searchable(id, details.name.as_ref()))
    };
    let (mut people, mut unread) = (HashMap::new(), Vec::new());
    scan::summaries(
        gallery,
        Cursor::default(),
        |summary| summary,
        |change| match change {
            Change::Kept(id, Summary::Read(details)) => {
                let person = Person {
                    id: id.clone(),
                    details: *details,
                };
                people.remove(&id);
                people.extend(matches(&person).then_some((id, person)));
            }
            Change::Kept(id, Summary::NotEnrolled) | Change::Erased(id) => drop(people.remove(&id)),
            Change::Kept(id, Summary::Unread) | Change::Damaged(id) => unread.push(id),
        },
    )?;
    let mut listing = look_up(gallery, &unread)?;
    listing.people.retain(matches);
    listing.people.extend(people.into_values());
    listing
        .people
        .par_sort_unstable_by(|a, b| natural(&a.id, &b.id));
    listing.people.dedup_by(|a, b| a.id == b.id);
    Ok(listing)
}

/// Everyone whose details can be read, in natural order of id.
pub fn everyone(gallery: &mut Gallery) -> Result<Vec<Person>> {
    Ok(search(gallery, &Query::new(""))?.people)
}

fn look_up(gallery: &mut Gallery, ids: &[PersonId]) -> Result<Listing> {
    transact::read(gallery, |t| {
        let mut listing = Listing::default();
        for id in ids {
            let person = persons::load(t, id)
                .map_err(Into::into)
                .and_then(|record| people::person_in(t, &record));
            match person.as_ref().err().and_then(crate::Error::damaged_person) {
                Some(id) => listing.damaged.push(id.clone()),
                None => listing.people.extend(person?),
            }
        }
        Ok(listing)
    })
}

impl Directory {
    /// Matches come in natural order of id. With no words to match, the newest people come first.
    pub fn page(
        &mut self,
        gallery: &mut Gallery,
        query: &Query,
        offset: usize,
        limit: usize,
    ) -> Result<Page> {
        match query.is_empty() {
            true => self.stay_current(gallery)?,
            false => self.catch_up(gallery)?,
        }
        let (ids, total) = match query.is_empty() {
            true => transact::read(gallery, |t| {
                Ok((persons::newest(t, offset, limit)?, persons::count(t)?))
            })?,
            false => self.matching(query, offset, limit),
        };
        let Listing { people, damaged } = look_up(gallery, &ids)?;
        Ok(Page {
            people,
            damaged,
            total,
        })
    }

    /// Catches up if it is loaded, so that no erased name stays in memory.
    pub fn stay_current(&mut self, gallery: &mut Gallery) -> Result<()> {
        match self.cursor == Cursor::default() {
            true => Ok(()),
            false => self.catch_up(gallery),
        }
    }

    fn catch_up(&mut self, gallery: &mut Gallery) -> Result<()> {
        let (all, mut unread) = (&mut self.searchable, Vec::new());
        let name = |summary| match summary {
            Summary::Read(details) => Ok(details.name),
            other => Err(other),
        };
        let cursor = scan::summaries(gallery, self.cursor, name, |change| match change {
            Change::Kept(id, Ok(name)) => {
                drop(all.insert(id.clone(), searchable(&id, name.as_ref())))
            }
            Change::Kept(id, Err(Summary::NotEnrolled)) | Change::Erased(id) => {
                drop(all.remove(&id))
            }
            Change::Kept(id, Err(_)) | Change::Damaged(id) => unread.push(id),
        })?;
        let Listing { people, damaged } = look_up(gallery, &unread)?;
        let named = people
            .into_iter()
            .map(|person| (person.id, person.details.name));
        for (id, name) in named.chain(damaged.into_iter().map(|id| (id, None))) {
            all.insert(id.clone(), searchable(&id, name.as_ref()));
        }
        self.cursor = cursor;
        Ok(())
    }

    fn matching(&self, query: &Query, offset: usize, limit: usize) -> (Vec<PersonId>, usize) {
        let found = self
            .searchable
            .par_iter()
            .filter(|(_, text)| query.matches(text));
        let mut found: Vec<&PersonId> = found.map(|(id, _)| id).collect();
        let (total, end) = (found.len(), offset.saturating_add(limit));
        if end < total {
            found.select_nth_unstable_by(end, |a, b| natural(a, b));
            found.truncate(end);
        }
        found.sort_unstable_by(|a, b| natural(a, b));
        (found.into_iter().skip(offset).cloned().collect(), total)
    }
}

pub(crate) fn natural(a: &PersonId, b: &PersonId) -> Ordering {
    natord::compare(a.as_str(), b.as_str()).then_with(|| a.cmp(b))
}
