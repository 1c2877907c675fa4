//! Listing people and searching their names, which are encrypted and so must all be opened.

use std::cmp::Ordering;
use std::collections::{BTreeSet, HashMap};

use rayon::prelude::*;
use store::tables::persons;
use store::tables::scan::{self, Change, Cursor, Summary};
use store::{Gallery, Name, PersonId};

use crate::people::{self, Person};
use crate::query::{Query, push_searchable, searchable};
use crate::{Result, transact};

/// For more matches than this, one pass over everyone is quicker than loading each.
const MOST_LOOKED_UP: usize = 10_000;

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
    /// A line for each person: their id, a tab, and the text that is searched. Neither has a
    /// control character.
    lines: String,
    /// Their names cannot be read.
    damaged: BTreeSet<PersonId>,
    cursor: Cursor,
}

/// Those who match, in natural order of id, and all who are damaged, as any of them might.
pub fn search(gallery: &mut Gallery, query: &Query) -> Result<Listing> {
    if !query.is_empty() {
        let mut directory = Directory::default();
        directory.catch_up(gallery)?;
        let (ids, total) = directory.matching(query, 0, MOST_LOOKED_UP);
        if total == ids.len() {
            let mut listing = look_up(gallery, &ids)?;
            directory.damaged.extend(listing.damaged);
            listing.damaged = directory.damaged.into_iter().collect();
            return Ok(listing);
        }
    }
    let matches = |Person { id, details }: &Person| {
        query.is_empty() || query.matches(&searchable(id, details.name.as_ref()))
    };
    let (mut people, mut unread) = (HashMap::new(), Vec::new());
    scan::summaries(gallery, Box::new, |change| match change {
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
    })?;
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
        if self.cursor == Cursor::default() {
            let (mut loaded, mut unread) = (Self::default(), Vec::new());
            let cursor = scan::names(gallery, |change| loaded.add(change, &mut unread))?;
            loaded.add_from_records(gallery, &unread)?;
            *self = Self { cursor, ..loaded };
        }
        let mut changes = HashMap::new();
        let cursor = scan::names_after(gallery, self.cursor, |change| {
            let (Change::Kept(id, _) | Change::Erased(id) | Change::Damaged(id)) = &change;
            changes.insert(id.to_string(), change);
        })?;
        if !changes.is_empty() {
            let lines = self.lines.split_inclusive('\n');
            self.lines = lines
                .filter(|line| !changes.contains_key(id_and_text(line).0))
                .collect();
            self.damaged.retain(|id| !changes.contains_key(id.as_str()));
            let mut unread = Vec::new();
            changes
                .into_values()
                .for_each(|change| self.add(change, &mut unread));
            self.add_from_records(gallery, &unread)?;
        }
        self.cursor = cursor;
        Ok(())
    }

    fn add(&mut self, change: Change<Summary<Option<Name>>>, unread: &mut Vec<PersonId>) {
        match change {
            Change::Kept(id, Summary::Read(name)) => self.push(&id, name.as_ref()),
            Change::Kept(_, Summary::NotEnrolled) | Change::Erased(_) => {}
            Change::Kept(id, Summary::Unread) | Change::Damaged(id) => unread.push(id),
        }
    }

    fn add_from_records(&mut self, gallery: &mut Gallery, ids: &[PersonId]) -> Result<()> {
        let Listing { people, damaged } = look_up(gallery, ids)?;
        people
            .iter()
            .for_each(|person| self.push(&person.id, person.details.name.as_ref()));
        damaged.iter().for_each(|id| self.push(id, None));
        self.damaged.extend(damaged);
        Ok(())
    }

    fn push(&mut self, id: &PersonId, name: Option<&Name>) {
        self.lines.extend([id.as_str(), "\t"]);
        push_searchable(&mut self.lines, id, name);
        self.lines.push('\n');
    }

    fn matching(&self, query: &Query, offset: usize, limit: usize) -> (Vec<PersonId>, usize) {
        let lines = self.lines.par_split_terminator('\n').map(id_and_text);
        let mut found: Vec<&str> = lines
            .filter(|(_, text)| query.matches(text))
            .map(|(id, _)| id)
            .collect();
        let (total, end) = (found.len(), offset.saturating_add(limit));
        if end < total {
            found.select_nth_unstable_by(end, |a, b| natural_text(a, b));
            found.truncate(end);
        }
        found.sort_unstable_by(|a, b| natural_text(a, b));
        (
            found
                .into_iter()
                .skip(offset)
                .flat_map(str::parse)
                .collect(),
            total,
        )
    }
}

fn id_and_text(line: &str) -> (&str, &str) {
    line.split_once('\t').unwrap_or_default()
}

pub(crate) fn natural(a: &PersonId, b: &PersonId) -> Ordering {
    natural_text(a.as_str(), b.as_str())
}

fn natural_text(a: &str, b: &str) -> Ordering {
    natord::compare(a, b).then_with(|| a.cmp(b))
}
