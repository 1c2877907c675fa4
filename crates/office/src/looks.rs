//! Putting on record who searched by face, and who was shown a portrait or a case.
//!
//! A look changes nothing, so it goes ahead even where its entry cannot be written.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use store::audit::{self, Action};
use store::tables::persons;
use store::{Access, Case, CaseNumber, Gallery, PersonId, Transaction};

use crate::{Result, transact};

/// The same look again within this time is the same sitter, or the same screen drawn again.
const SAME_LOOK: Duration = Duration::from_secs(60);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Look {
    /// A search by face, and whom it matched.
    Search(Option<PersonId>),
    Verification {
        id: PersonId,
        is_verified: bool,
    },
    Portrait(PersonId),
    Case(CaseNumber, PersonId),
}

impl Look {
    /// One for each of the case's people.
    pub fn at_case(case: &Case) -> Vec<Self> {
        people_in(case)
            .map(|id| Self::Case(case.number, id.clone()))
            .collect()
    }
}

fn people_in(case: &Case) -> impl Iterator<Item = &PersonId> {
    [&case.id]
        .into_iter()
        .chain((case.other != case.id).then_some(&case.other))
}

/// Gives `false` if the gallery takes no writes, which the caller is to say.
pub fn record(gallery: &mut Gallery, looks: &[Look]) -> Result<bool> {
    // Searching among generated people is no one's business.
    let is_practice = !looks.is_empty() && gallery.is_practice()?;
    let looks = Vec::from_iter(
        looks
            .iter()
            .filter(|look| !is_practice || !matches!(look, Look::Search(_))),
    );
    if looks.is_empty() || !gallery.exists()? {
        return Ok(true);
    }
    let log = |t: &mut Transaction, look: &Look| match look {
        Look::Search(None) => audit::log(t, Action::Search, "no match"),
        Look::Search(Some(id)) => audit::log_about(t, id, Action::Search, "match"),
        Look::Verification {
            id,
            is_verified: true,
        } => audit::log_about(t, id, Action::Verify, "verified"),
        Look::Verification { id, .. } => audit::log_about(t, id, Action::Verify, "not verified"),
        Look::Portrait(id) => audit::log_about(t, id, Action::View, "portrait"),
        Look::Case(case, id) => audit::log_about(t, id, Action::View, &format!("case {case}")),
    };
    Ok(gallery.write_if_able(|t| {
        looks
            .iter()
            .try_for_each(|look| log(t, look))
            .map(|()| true)
    })?)
}

/// For a supervisor, before both faces of a case leave the program. It fails if it cannot be logged.
pub fn export_case(gallery: &mut Gallery, case: &Case) -> Result<()> {
    transact::supervised(gallery, Access::Write, |t| {
        Ok(people_in(case)
            .try_for_each(|id| audit::log_about(t, id, Action::Export, &faces_of(case)))?)
    })
}

/// The same before anything else of one person's leaves it.
pub fn export(gallery: &mut Gallery, id: &PersonId, what: &str) -> Result<()> {
    transact::supervised(gallery, Access::Write, |t| {
        Ok(audit::log_about(t, id, Action::Export, what)?)
    })
}

/// The people with whom this account has compared an applicant, by exporting an open case's faces.
pub fn compared_with(gallery: &mut Gallery, applicant: &PersonId) -> Result<Vec<PersonId>> {
    transact::read(gallery, |t| {
        let mut entries = audit::about(t, applicant)?;
        entries.retain(|entry| entry.is(Action::Export) && entry.account == t.address.account);
        let was_seen = |case: &Case| {
            case.is_open() && entries.iter().any(|entry| entry.detail == faces_of(case))
        };
        Ok(persons::load(t, applicant)?
            .cases
            .into_iter()
            .filter(was_seen)
            .map(|case| case.other)
            .collect())
    })
}

fn faces_of(case: &Case) -> String {
    format!("the faces of case {}", case.number)
}

/// Looks that wait to be written, so that neither recognition nor a screen waits for the disk.
#[derive(Clone, Default)]
pub struct Backlog(Arc<Mutex<Waiting>>);

#[derive(Default)]
struct Waiting {
    looks: Vec<Look>,
    seen: HashMap<Look, Instant>,
}

impl Backlog {
    pub fn add(&self, look: Look) {
        let mut waiting = self.lock();
        waiting.seen.retain(|_, at| at.elapsed() < SAME_LOOK);
        let is_repeat = look != Look::Search(None)
            && waiting.seen.insert(look.clone(), Instant::now()).is_some();
        waiting.looks.extend((!is_repeat).then_some(look));
    }

    /// As [`record`], or `None` if none was waiting. After an error they go on waiting.
    pub fn flush(&self, gallery: &mut Gallery) -> Result<Option<bool>> {
        let looks = self.lock().looks.clone();
        if looks.is_empty() {
            return Ok(None);
        }
        let is_recorded = record(gallery, &looks)?;
        self.lock().looks.drain(..looks.len());
        Ok(Some(is_recorded))
    }

    fn lock(&self) -> MutexGuard<'_, Waiting> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
