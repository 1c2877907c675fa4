//! Checking that the trail is unbroken, and that it accounts for all that is kept of each person.
//!
//! The check goes page by page, in bounded memory, while booths go on working.

use std::collections::HashMap;

use super::chain::{Action, Link};
use crate::gallery::dossier::Dossier;
use crate::gallery::header::Head;
use crate::gallery::session::{Access, Gallery};
use crate::gallery::store::values;
use crate::gallery::transaction::Transaction;
use crate::gallery::{GalleryError, Result};

const PAGE: i64 = 512;

/// The trail as far as it has been checked.
#[derive(Default)]
pub struct Replay {
    pub head: Head,
    /// How many are enrolled, once the end is reached.
    pub people: usize,
}

impl Gallery {
    pub fn verify_audit(&mut self) -> Result<Replay> {
        let mut replay = Replay::default();
        while !self.require(Access::Read, |t| replay.advance(t))? {}
        Ok(replay)
    }
}

impl Replay {
    /// Checks one page, and says whether that was the last.
    pub(in crate::gallery) fn advance(&mut self, t: &mut Transaction) -> Result<bool> {
        // The first and last pages have no bound, so that nothing hides beyond the trail's ends.
        let is_last = self.head.number + PAGE >= t.header.head.number;
        let end = self.head.number + PAGE;
        let after = Some(self.head.number).filter(|&number| number > 0);
        let (after, last) = (
            after.unwrap_or(i64::MIN),
            if is_last { i64::MAX } else { end },
        );
        let links = t.links(after, last)?;
        for link in &links {
            self.follow(link, t)?;
        }
        let (found, expected) = (self.head.number, t.header.head.number);
        if is_last && self.head != t.header.head {
            let cause = format!("it ends at entry {found}, but {expected} were written");
            return Err(tampered(t, cause));
        } else if !is_last && found < end {
            return Err(tampered(t, format!("entry {} is missing", found + 1)));
        }
        if let Some(id) = unaccounted(t, &links, after, last)? {
            let cause = format!("the record of {id} was added, changed or removed with no entry");
            return Err(tampered(t, cause));
        }
        if is_last {
            self.people = t.count()?;
        }
        Ok(is_last)
    }

    fn follow(&mut self, link: &Link, t: &Transaction) -> Result<()> {
        let number = self.head.number + 1;
        let signature = link.signature_after(&t.header.signer(number), &self.head);
        if link.number != number {
            return Err(tampered(t, format!("entry {number} is missing")));
        } else if link.signature != signature {
            return Err(tampered(
                t,
                format!("entry {number} is not as it was written"),
            ));
        }
        self.head = Head { number, signature };
        Ok(())
    }
}

/// Someone whose dossier is not as the entries on this page left it.
fn unaccounted(
    t: &mut Transaction,
    links: &[Link],
    after: i64,
    last: i64,
) -> Result<Option<String>> {
    let revises =
        |link: &&Link| !link.person.is_empty() && link.action().is_some_and(Action::revises);
    let revising: HashMap<_, _> = (links.iter().filter(revises))
        .map(|link| (link.number, link))
        .collect();
    let format_1_end = t.header.settings.format_1_end;
    let is_accounted = |dossier: &Dossier| {
        revising.get(&dossier.revision).is_some_and(|link| {
            link.person == dossier.id.as_str()
                && (link.action() == Some(Action::Erase)) == dossier.is_blank()
                && dossier.matches_digest(format_1_end)
        })
    };
    let dossiers = t.dossiers_revised(after, last)?;
    if let Some(dossier) = dossiers.iter().find(|dossier| !is_accounted(dossier)) {
        return Ok(Some(dossier.id.to_string()));
    }
    let behind = "SELECT number, person FROM audit WHERE number > $1 AND number <= $2
        AND number > coalesce((SELECT revision FROM persons WHERE id = person), 0)";
    let hollow = "SELECT revision, id FROM persons JOIN enrollments USING (slot)
        WHERE revision > $1 AND revision <= $2
        AND NOT EXISTS (SELECT 1 FROM records WHERE records.id = record)";
    for sql in [behind, hollow] {
        for mut row in t.query(sql, values![after, last])? {
            if revising.contains_key(&row.integer()) {
                return Ok(Some(row.text()));
            }
        }
    }
    Ok(None)
}

fn tampered(t: &Transaction, cause: String) -> GalleryError {
    let place = t.address.to_string();
    GalleryError::Tampered { place, cause }
}
