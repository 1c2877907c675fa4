//! Reading the trail, and adding to it what is done with a record outside the gallery.

use serde::Serialize;

use super::chain::{Action, Link};
use crate::gallery::address::is_booth;
use crate::gallery::dossier::REASON;
use crate::gallery::session::{Access, Gallery};
use crate::gallery::span::Span;
use crate::gallery::text::PersonId;
use crate::gallery::transaction::Transaction;
use crate::gallery::{GalleryError, Result};

/// Entries read in one transaction, so that no long read holds up a save.
const PAGE: i64 = 1024;

/// Something done with a record, of which the gallery must be told. It logs its own changes.
#[derive(Clone, Copy, Debug)]
pub enum Event {
    Verified,
    NotVerified,
    /// What is about to leave the gallery, such as "portrait". Only a supervisor may log it.
    Exported(&'static str),
}

/// One entry, for reading.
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

/// Which entries to read. The default is all.
#[derive(Clone, Debug, Default)]
pub struct AuditFilter {
    pub id: Option<PersonId>,
    pub booth: Option<String>,
    pub span: Span,
}

impl AuditFilter {
    fn passes(&self, link: &Link) -> bool {
        let is_at = |booth: &String| is_booth(&link.booth, booth);
        self.booth.as_ref().is_none_or(is_at)
            && (link.time.parse().ok()).is_none_or(|time| self.span.contains(time))
    }
}

impl Gallery {
    pub fn log(&mut self, id: &PersonId, event: Event) -> Result<()> {
        let (action, detail) = match event {
            Event::Verified => (Action::Verify, "verified"),
            Event::NotVerified => (Action::Verify, "not verified"),
            Event::Exported(what) => (Action::Export, what),
        };
        let logged = self.require(Access::Write, |t| {
            if action == Action::Export {
                t.may_supervise()?;
            }
            t.log_for(id.as_str(), action, detail, Vec::new())
        });
        match logged {
            // A rehearsal is no part of a real gallery's history.
            Err(GalleryError::Simulated { .. }) if action == Action::Verify => Ok(()),
            logged => logged.map(drop),
        }
    }

    /// Passes on the entries that the filter lets through, oldest first.
    pub fn audit<E: From<GalleryError>>(
        &mut self,
        filter: &AuditFilter,
        mut each: impl FnMut(Entry) -> Result<(), E>,
    ) -> Result<(), E> {
        let passing = |t: &mut Transaction, links: Vec<Link>| -> Result<Vec<Entry>> {
            let links = links.into_iter().filter(|link| filter.passes(link));
            links.map(|link| t.entry(link)).collect()
        };
        if let Some(id) = &filter.id {
            let entries = self.require(Access::Read, |t| {
                t.links_of(id).and_then(|links| passing(t, links))
            })?;
            return entries.into_iter().try_for_each(each);
        }
        let (first, last) = self.require(Access::Read, |t| t.numbers_within(filter.span))?;
        for after in (first - 1..last).step_by(PAGE as usize) {
            let entries = self.require(Access::Read, |t| {
                (t.links(after, after + PAGE)).and_then(|links| passing(t, links))
            })?;
            entries.into_iter().try_for_each(&mut each)?;
        }
        Ok(())
    }

    /// All the entries after the one numbered `after`. The first is 1.
    #[cfg(test)]
    pub fn audit_after(&mut self, after: i64) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        self.audit(&AuditFilter::default(), |entry| -> Result<()> {
            entries.extend((entry.number > after).then_some(entry));
            Ok(())
        })?;
        Ok(entries)
    }
}

impl Transaction<'_> {
    /// The first and the last entry that may lie in a span.
    fn numbers_within(&mut self, span: Span) -> Result<(i64, i64)> {
        let head = self.header.head.number;
        if span == Span::default() {
            return Ok((1, head));
        }
        // The sums keep the planner on the index of times.
        let sql =
            "SELECT min(number + 0), max(number + 0) FROM audit WHERE time >= $1 AND time < $2";
        let row = self.row(sql, span.bounds())?;
        Ok(row.map_or((1, 0), |mut row| {
            (row.integer().max(1), row.integer().min(head))
        }))
    }

    fn entry(&mut self, link: Link) -> Result<Entry> {
        let id = link.id();
        let key = match id.as_ref().filter(|_| !link.reason.is_empty()) {
            Some(id) => self.key_of(id)?,
            None => None,
        };
        let reason = key.and_then(|key| key.open(REASON, link.reason));
        Ok(Entry {
            number: link.number,
            time: link.time,
            account: link.account,
            booth: link.booth,
            action: link.action,
            id,
            detail: link.detail,
            reason: reason.and_then(|bytes| String::from_utf8(bytes).ok()),
        })
    }
}
