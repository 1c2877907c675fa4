//! Listing people and searching their names, which are encrypted and so must all be opened.

use std::cmp::Ordering;
use std::collections::HashMap;

use rayon::prelude::*;

use super::key::Key;
use super::parts::open_summary;
use super::record::{Details, Person};
use super::scan::{Cursor, Scanned};
use super::session::Gallery;
use super::store::values;
use super::text::{PersonId, Query, searchable};
use super::{GalleryError, Result};

const SUMMARIES: &str = "SELECT slot, details FROM persons
                         WHERE slot > $1 AND slot <= $2 AND standing > 0 ORDER BY slot";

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

impl Gallery {
    /// Everyone whose details can be read, in natural order of id.
    pub fn people(&mut self) -> Result<Vec<Person>> {
        Ok(self.search(&Query::new(""))?.people)
    }

    /// Those who match, in natural order of id, and all who are damaged, as any of them might.
    pub fn search(&mut self, query: &Query) -> Result<Listing> {
        let matches = |Person { id, details }: &Person| {
            query.is_empty() || query.matches(&searchable(id, details.name.as_ref()))
        };
        let (mut people, mut unread) = (Vec::new(), Vec::new());
        let open = |scanned| match summary(scanned)? {
            (id, Some(details)) => Some(Person { id, details }).filter(matches).map(Ok),
            (id, None) => Some(Err(id)),
        };
        self.scan(SUMMARIES, open, |found| match found {
            Ok(person) => people.push(person),
            Err(id) => unread.push(id),
        })?;
        let mut listing = self.look_up(&unread)?;
        people.extend(listing.people.into_iter().filter(matches));
        people.par_sort_unstable_by(|a, b| natural(&a.id, &b.id));
        listing.people = people;
        Ok(listing)
    }

    fn look_up(&mut self, ids: &[PersonId]) -> Result<Listing> {
        self.read(|t| {
            let mut listing = Listing::default();
            for id in ids {
                let dossier = t.dossier(id)?;
                match t.person(&dossier) {
                    // Only damage to the id itself gives one that was never stored.
                    Ok(None) if dossier.slot.is_none() => listing.damaged.push(id.clone()),
                    Err(GalleryError::DamagedRecord { id, .. }) => listing.damaged.push(id),
                    person => listing.people.extend(person?),
                }
            }
            Ok(listing)
        })
    }

    fn newest(&mut self, offset: usize, limit: usize) -> Result<(Vec<PersonId>, usize)> {
        self.read(|t| {
            let sql =
                "SELECT id FROM persons WHERE standing > 0 ORDER BY slot DESC LIMIT $1 OFFSET $2";
            let mut rows = t.query(sql, values![limit as i64, offset as i64])?;
            Ok((rows.iter_mut().map(|row| row.id()).collect(), t.count()?))
        })
    }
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
        // Once it is loaded it always catches up, so that no erased name stays in memory.
        if !query.is_empty() || self.cursor != Cursor::default() {
            self.catch_up(gallery)?;
        }
        let (ids, total) = match query.is_empty() {
            true => gallery.newest(offset, limit)?,
            false => self.matching(query, offset, limit),
        };
        let Listing { people, damaged } = gallery.look_up(&ids)?;
        Ok(Page {
            people,
            damaged,
            total,
        })
    }

    fn catch_up(&mut self, gallery: &mut Gallery) -> Result<()> {
        let entry = |(id, details): (PersonId, Option<Details>)| {
            let text = searchable(&id, details.and_then(|details| details.name).as_ref());
            (id, text)
        };
        let all = &mut self.searchable;
        if self.cursor == Cursor::default() {
            all.clear();
            let open = |scanned| summary(scanned).map(entry);
            self.cursor = gallery.scan(SUMMARIES, open, |found| all.extend([found]))?;
        }
        self.cursor = gallery.follow(self.cursor, |dossier| match dossier.current() {
            Some(_) => all.extend([entry((dossier.id, opened(dossier.key, dossier.summary)))]),
            None => drop(all.remove(&dossier.id)),
        })?;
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

/// `None` for someone who is not enrolled.
fn summary(Scanned { id, key, mut rows }: Scanned) -> Option<(PersonId, Option<Details>)> {
    Some((id, opened(key, rows.pop()?.bytes())))
}

fn opened(key: Option<Key>, summary: Vec<u8>) -> Option<Details> {
    open_summary(&key?, summary)
}

fn natural(a: &PersonId, b: &PersonId) -> Ordering {
    natord::compare(a.as_str(), b.as_str()).then_with(|| a.cmp(b))
}
