//! Bringing a backup's people and erasures into a gallery whose trail has gone another way.

use jiff::Timestamp;

use super::bundle::Bundle;
use crate::gallery::Result;
use crate::gallery::audit::chain::Action;
use crate::gallery::case::Case;
use crate::gallery::dossier::{Dossier, EnrollmentRow};
use crate::gallery::review::DECISION;
use crate::gallery::text::PersonId;
use crate::gallery::transaction::Transaction;

const ERASED_THERE: &str = "as in a restored backup";

pub enum Merged {
    Added,
    /// The gallery has the person, or the backup has nothing of them.
    Kept,
    /// The gallery has erased them.
    LeftOut,
}

impl Transaction<'_> {
    /// Repeats an erasure made at `time`, unless the person came here after it. Says whether anyone
    /// was removed. One that `is_final` is logged even so, to keep older backups from undoing it.
    pub fn carry_erasure(
        &mut self,
        id: &PersonId,
        time: Timestamp,
        is_final: bool,
    ) -> Result<bool> {
        let mut ours = self.dossier(id)?;
        let is_kept = !ours.is_blank();
        let is_due = match is_kept {
            true => self
                .last_arrival(&ours)?
                .is_none_or(|arrival| arrival < time),
            false => is_final && !self.has_erased(id)?,
        };
        if is_due {
            self.erase(&mut ours, ERASED_THERE)?;
        }
        Ok(is_due && is_kept)
    }

    /// When the person last came to be enrolled. A restore is no such visit, but its dates tell.
    fn last_arrival(&mut self, dossier: &Dossier) -> Result<Option<Timestamp>> {
        use Action::{Enroll, Queue, Replace};
        let links = self.links_of(&dossier.id)?.into_iter();
        let visits = links.filter(|link| matches!(link.action(), Some(Enroll | Replace | Queue)));
        let mut last = visits.filter_map(|link| link.time.parse().ok()).max();
        for row in &dossier.enrollments {
            last = last.max(self.details(dossier, &row.record)?.map(|d| d.enrolled));
        }
        Ok(last)
    }

    /// `is_return` says that the backup's person came after the erasure that was just carried over.
    pub fn merge(&mut self, theirs: &Bundle, is_return: bool) -> Result<Merged> {
        let mut ours = self.dossier(&theirs.dossier.id)?;
        let is_new = |row: &EnrollmentRow| ours.with_record(&row.record).is_none();
        if ours.current().is_some() || !theirs.dossier.enrollments.iter().any(is_new) {
            return Ok(Merged::Kept);
        } else if !is_return && self.has_erased(&ours.id)? {
            return Ok(Merged::LeftOut);
        }
        let Ok(key) = ours.key_or_new(self.office_key()) else {
            return Ok(Merged::Kept);
        };
        self.note(&mut ours, Action::Restore, "", None)?;
        for (row, opened) in theirs.opened() {
            if ours.with_record(&row.record).is_some() {
                continue;
            }
            let (code, parts) = opened.seal(&key, &row.record);
            self.put_record(&row.record, parts)?;
            ours.enrollments.push(EnrollmentRow {
                number: ours.next_number(),
                code,
                ..row.clone()
            });
            for case in theirs
                .dossier
                .cases
                .iter()
                .filter(|c| c.record == row.record)
            {
                self.adopt_case(&mut ours, case, &theirs.dossier)?;
            }
        }
        self.summarize(&mut ours)?;
        self.store_dossier(&mut ours)?;
        Ok(Merged::Added)
    }

    fn adopt_case(&mut self, ours: &mut Dossier, case: &Case, theirs: &Dossier) -> Result<()> {
        let detail = format!("case {} of a restored backup", case.number);
        let decision =
            (theirs.key.as_ref()).and_then(|key| key.open(DECISION, case.decision.clone()));
        let key = ours.key()?.clone();
        let number = self.note(ours, Action::Case, &detail, None)?;
        ours.cases.push(Case {
            number,
            decision: decision.map_or(Vec::new(), |json| key.seal(DECISION, json)),
            ..case.clone()
        });
        if case.other != ours.id && self.has_erased(&case.other)? {
            self.lapse_cases(ours, &case.other)?;
        }
        Ok(())
    }
}
