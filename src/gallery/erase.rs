//! Erasing a person: every enrollment, case and ticket of theirs, and the key to them all.

use jiff::Timestamp;

use super::audit::chain::Action;
use super::case::CaseState;
use super::dossier::Dossier;
use super::header::Head;
use super::record::Standing;
use super::session::{Access, Gallery};
use super::store::values;
use super::text::PersonId;
use super::transaction::Transaction;
use super::{GalleryError, Result};

impl Gallery {
    /// Only the id remains, in the audit trail. After `Unwiped` the person is gone from the
    /// gallery, but their key is still in the server's files; asking again finishes that.
    pub fn erase(&mut self, id: &PersonId) -> Result<()> {
        let was_kept = self.transact(Access::Write, |t| {
            t.may_supervise()?;
            let mut dossier = t.dossier(id)?;
            let was_kept = !dossier.is_blank();
            if was_kept {
                t.erase(&mut dossier, "on request")?;
            }
            Ok(was_kept)
        })?;
        let was_pending = self.wipe()?;
        match was_kept == Some(true) || was_pending && self.has_erased(id)? {
            true => Ok(()),
            false => Err(GalleryError::NotEnrolled(id.clone())),
        }
    }

    /// Whether anyone with this id was ever erased here.
    pub fn has_erased(&mut self, id: &PersonId) -> Result<bool> {
        self.read(|t| t.has_erased(id))
    }
}

impl Transaction<'_> {
    pub fn erase(&mut self, dossier: &mut Dossier, why: &str) -> Result<()> {
        self.destroy(dossier)?;
        self.note(dossier, Action::Erase, why, None)?;
        self.store_dossier(dossier)?;
        let sql = "SELECT DISTINCT id FROM cases WHERE other = $1 AND other_record <> ''";
        for mut row in self.query(sql, values![&dossier.id])? {
            let mut applicant = self.dossier(&row.id())?;
            self.lapse_cases(&mut applicant, &dossier.id)?;
            self.store_dossier(&mut applicant)?;
        }
        Ok(())
    }

    /// Removes all that a dossier holds, and leaves it blank, to be stored.
    pub fn destroy(&mut self, dossier: &mut Dossier) -> Result<()> {
        for row in &dossier.enrollments {
            self.remove_record(&row.record)?;
        }
        self.execute("DELETE FROM queue WHERE id = $1", values![&dossier.id])?;
        if let Some(slot) = dossier.slot.filter(|_| !dossier.is_blank()) {
            self.store.mark_for_wipe(slot, slot)?;
        }
        dossier.clear();
        Ok(())
    }

    /// With the other face gone, no one can decide a case. A capture that was held for it is not
    /// enrolled: the applicant comes back, and is then not stopped.
    pub fn lapse_cases(&mut self, applicant: &mut Dossier, erased: &PersonId) -> Result<()> {
        let mut undecided = Vec::new();
        for case in applicant
            .cases
            .iter_mut()
            .filter(|case| case.other == *erased)
        {
            case.other_record.clear();
            if case.is_open() {
                case.state = CaseState::Lapsed;
                undecided.push(case.record.clone());
            }
        }
        for record in undecided {
            let is_awaited = (applicant.cases.iter()).any(|c| c.is_open() && c.record == record);
            if let Some(row) = applicant.row_mut(&record)
                && row.standing == Standing::Held
                && !is_awaited
            {
                row.standing = Standing::Refused;
            }
        }
        let detail = format!("cases about {erased} lapsed with that erasure");
        self.note(applicant, Action::Decide, &detail, None)
            .map(drop)
    }

    pub fn has_erased(&mut self, id: &PersonId) -> Result<bool> {
        let sql = "SELECT number FROM audit WHERE person = $1 AND action = 'erase'";
        Ok(self.row(sql, values![id])?.is_some())
    }

    /// When the id was last erased, by an entry that is truly signed.
    pub fn last_erasure(&mut self, id: &PersonId) -> Result<Option<Timestamp>> {
        let links = self.links_of(id)?;
        let Some(link) = links
            .iter()
            .rfind(|link| link.action() == Some(Action::Erase))
        else {
            return Ok(None);
        };
        let before = self.links(link.number - 2, link.number - 1)?;
        let previous = before.last().map_or(Head::default(), |link| link.head());
        let signature = link.signature_after(&self.header.signer(link.number), &previous);
        Ok(link
            .time
            .parse()
            .ok()
            .filter(|_| link.signature == signature))
    }
}
