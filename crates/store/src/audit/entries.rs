//! Reading the trail.

use jiff::Timestamp;
use serde::Serialize;

use super::chain::{Action, REASON, SignedEntry, range, signed_entry};
use crate::address::is_booth;
use crate::backend::{table_row, values};
use crate::record::PersonId;
use crate::tables::persons;
use crate::{Access, Error, Gallery, Result, Span, Transaction};

/// Entries read in one transaction, so that no long read holds up a save.
const PAGE: i64 = 1024;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Entry {
    pub number: i64,
    pub time: String,
    pub account: String,
    pub booth: String,
    pub action: String,
    pub id: Option<PersonId>,
    pub detail: String,
    /// A reason may describe the person, so it is lost when they are erased.
    pub reason: Option<String>,
}

impl Entry {
    pub fn is(&self, action: Action) -> bool {
        self.action == <&str>::from(action)
    }

    pub fn time(&self) -> Option<Timestamp> {
        self.time.parse().ok()
    }
}

/// Which entries to read. The default is all.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub id: Option<PersonId>,
    pub booth: Option<String>,
    pub span: Span,
}

table_row! {
    /// How many entries one booth made that are alike.
    pub struct Count {
        pub booth: String,
        pub action: String,
        /// Its start.
        pub detail: String,
        pub entries: u32,
        pub latest: Timestamp,
    }
}

/// Passes on the entries that the filter lets through, oldest first.
pub fn read<E: From<Error>>(
    gallery: &mut Gallery,
    filter: &Filter,
    mut each: impl FnMut(Entry) -> Result<(), E>,
) -> Result<(), E> {
    let passes = |entry: &Entry| {
        filter
            .booth
            .as_ref()
            .is_none_or(|booth| is_booth(&entry.booth, booth))
            && entry.time().is_none_or(|time| filter.span.contains(time))
    };
    if let Some(id) = &filter.id {
        let entries = gallery.require(Access::Read, |t| about(t, id))?;
        return entries.into_iter().filter(passes).try_for_each(each);
    }
    let (first, last) = gallery.require(Access::Read, |t| numbers_within(t, filter.span))?;
    for after in (first - 1..last).step_by(PAGE as usize) {
        let entries = gallery.require(Access::Read, |t| within(t, after, after + PAGE))?;
        entries.into_iter().filter(passes).try_for_each(&mut each)?;
    }
    Ok(())
}

/// The entries numbered above `after`, up to `last`.
pub fn within(t: &mut Transaction, after: i64, last: i64) -> Result<Vec<Entry>> {
    range(t, after, last)?
        .into_iter()
        .map(|entry| opened(t, entry))
        .collect()
}

/// All that name one person, oldest first.
pub fn about(t: &mut Transaction, id: &PersonId) -> Result<Vec<Entry>> {
    let sql = "SELECT * FROM audit WHERE person = $1 ORDER BY number + 0";
    t.select_readable(sql, values![id])?
        .into_iter()
        .map(|entry| opened(t, entry))
        .collect()
}

/// The first `limit` entries of these kinds that are numbered above `number`.
pub fn after(
    t: &mut Transaction,
    number: i64,
    actions: &[Action],
    limit: u32,
) -> Result<Vec<Entry>> {
    if number >= t.last_entry() {
        return Ok(Vec::new());
    }
    let sql = format!(
        "SELECT * FROM audit WHERE number > $1 AND {} ORDER BY number LIMIT $2",
        one_of(actions)
    );
    t.select_readable(&sql, values![number, limit])?
        .into_iter()
        .map(|entry| opened(t, entry))
        .collect()
}

/// The same, about those whom this `account` had queued by then, with a detail that has this `ending`.
pub fn after_queuing(
    t: &mut Transaction,
    number: i64,
    actions: &[Action],
    (account, ending): (&str, &str),
    limit: u32,
) -> Result<Vec<Entry>> {
    let sql = format!(
        "SELECT * FROM audit WHERE number > $1 AND {} AND EXISTS (
             SELECT 1 FROM audit AS sent WHERE sent.person = audit.person AND sent.action = 'queue'
             AND sent.number + 0 < audit.number AND sent.account = $2 AND sent.detail LIKE $3)
         ORDER BY number LIMIT $4",
        one_of(actions)
    );
    let parameters = values![number, account.to_owned(), format!("%{ending}"), limit];
    let entries = t.select_readable(&sql, parameters)?.into_iter();
    entries.map(|entry| opened(t, entry)).collect()
}

/// Counts the entries of these kinds, grouped by the first `length` characters of their detail.
pub fn counts(
    t: &mut Transaction,
    span: Span,
    actions: &[Action],
    length: usize,
) -> Result<Vec<Count>> {
    let sql = format!(
        "SELECT booth, action, substr(detail, 1, {length}) AS detail, count(*) AS entries, max(time) AS latest
         FROM audit WHERE time >= $1 AND time < $2 AND {} GROUP BY 1, 2, 3",
        one_of(actions)
    );
    t.select_readable(&sql, span.bounds())
}

/// The account that made the first entry, if that is truly signed.
pub fn creator(t: &mut Transaction) -> Result<Option<String>> {
    Ok(signed_entry(t, 1)?.map(|entry| entry.account))
}

/// When the id was last erased, by an entry that is truly signed.
pub fn last_erasure(t: &mut Transaction, id: &PersonId) -> Result<Option<Timestamp>> {
    let sql = "SELECT max(number + 0) AS answer FROM audit WHERE person = $1 AND action = 'erase'";
    match t.answer(sql, values![id])? {
        Some(number) => Ok(signed_entry(t, number)?.and_then(|entry| entry.time.parse().ok())),
        None => Ok(None),
    }
}

fn one_of(actions: &[Action]) -> String {
    let names = Vec::from_iter(actions.iter().map(<&str>::from));
    format!("action IN ('{}')", names.join("', '"))
}

/// The first and the last entry that may lie in a span.
fn numbers_within(t: &mut Transaction, span: Span) -> Result<(i64, i64)> {
    let end = t.last_entry();
    if span == Span::default() {
        return Ok((1, end));
    }
    // The sum keeps the planner on the index of times.
    let mut bound = |which: &str| {
        let sql = format!(
            "SELECT {which}(number + 0) AS answer FROM audit WHERE time >= $1 AND time < $2"
        );
        t.answer::<i64>(&sql, span.bounds())
    };
    Ok((
        bound("min")?.map_or(1, |first| first.max(1)),
        bound("max")?.map_or(0, |last| last.min(end)),
    ))
}

fn opened(t: &mut Transaction, entry: SignedEntry) -> Result<Entry> {
    let key = match entry.person.as_ref().filter(|_| !entry.reason.is_empty()) {
        Some(id) => persons::key_of(t, id)?,
        None => None,
    };
    let reason = key.and_then(|key| key.open(REASON, entry.reason));
    Ok(Entry {
        number: entry.number,
        time: entry.time,
        account: entry.account,
        booth: entry.booth,
        action: entry.action,
        id: entry.person,
        detail: entry.detail,
        reason: reason.and_then(|bytes| String::from_utf8(bytes).ok()),
    })
}
