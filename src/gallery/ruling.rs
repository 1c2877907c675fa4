//! Closing a case, together with what the decision does to the applicant's enrollment.

use super::audit::chain::Action;
use super::case::{Case, CaseNumber, CaseState, Suspicion};
use super::dossier::Dossier;
use super::queue::Outcome;
use super::record::Standing;
use super::review::{CaseSubject, DECISION};
use super::scan::Cursor;
use super::session::{Access, Gallery};
use super::text::Reason;
use super::transaction::Transaction;
use super::{GalleryError, Result};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ruling {
    Same,
    Different,
}

/// What a decision depends on, at one moment.
pub struct Proceedings {
    pub case: Case,
    /// The applicant's enrollment that the case is about.
    pub enrollment: u32,
    pub standing: Standing,
    /// The other cases about that enrollment.
    pub related: Vec<Case>,
    revision: i64,
}

/// A decision, and all that follows from it.
pub struct Closing<'a> {
    pub ruling: Ruling,
    pub reason: &'a Reason,
    /// What the applicant's enrollment becomes.
    pub standing: Standing,
    /// New cases about it.
    pub suspicions: Vec<Suspicion>,
    /// If it is to be enrolled, how far the search for duplicates has reached.
    pub searched: Cursor,
}

impl Gallery {
    /// Fails unless the case is open, and this account may decide it.
    pub fn proceedings(&mut self, number: CaseNumber) -> Result<Proceedings> {
        self.require(Access::Read, |t| {
            t.may_supervise()?;
            let (dossier, case) = t.case(number)?;
            if !case.is_open() {
                return Err(GalleryError::CaseClosed(number));
            }
            let row = dossier.with_record(&case.record);
            let row = row.ok_or_else(|| dossier.damaged("case"))?;
            let is_related = |other: &&Case| other.record == case.record && other.number != number;
            Ok(Proceedings {
                enrollment: row.number,
                standing: row.standing,
                related: dossier.cases.iter().filter(is_related).cloned().collect(),
                revision: dossier.revision,
                case,
            })
        })
    }

    /// Gives the new cases, or `None` if the proceedings or the search have been overtaken.
    pub fn close_case(
        &mut self,
        proceedings: &Proceedings,
        closing: &Closing,
    ) -> Result<Option<Vec<CaseNumber>>> {
        let Proceedings { case, standing, .. } = proceedings;
        let change = Some(closing.standing).filter(|new| new != standing);
        self.require(Access::Write, |t| {
            t.may_supervise()?;
            let mut dossier = t.dossier(&case.id)?;
            if dossier.revision != proceedings.revision
                || change == Some(Standing::Stands) && t.has_faces_after(closing.searched)?
            {
                return Ok(None);
            }
            t.record_ruling(&mut dossier, case, closing)?;
            if let Some(standing) = change {
                t.carry_out(&mut dossier, case, standing, closing.reason)?;
            }
            let subject = CaseSubject {
                record: &case.record,
                fingerprint: &case.fingerprint,
            };
            let opened = t.open_cases(&mut dossier, subject, &closing.suspicions)?;
            t.store_dossier(&mut dossier)?;
            Ok(Some(opened))
        })
    }
}

impl Transaction<'_> {
    fn record_ruling(&mut self, dossier: &mut Dossier, case: &Case, by: &Closing) -> Result<()> {
        let state = match by.ruling {
            Ruling::Same => CaseState::Same,
            Ruling::Different => CaseState::Different,
        };
        let json = serde_json::to_vec(&self.attest(by.reason)?).expect("it is plain data");
        let decision = dossier.key()?.seal(DECISION, json);
        if let Some(kept) = dossier
            .cases
            .iter_mut()
            .find(|kept| kept.number == case.number)
        {
            (kept.state, kept.decision) = (state, decision);
        }
        let detail = format!("case {}: {state}", case.number);
        self.note(dossier, Action::Decide, &detail, Some(by.reason))?;
        Ok(())
    }

    fn carry_out(
        &mut self,
        dossier: &mut Dossier,
        case: &Case,
        standing: Standing,
        reason: &Reason,
    ) -> Result<()> {
        if standing == Standing::Withdrawn {
            return self.withdraw(dossier, &case.record, reason);
        }
        let renewed = dossier.current().is_some();
        if let Some(row) = dossier.row_mut(&case.record) {
            row.standing = standing;
        }
        if standing == Standing::Refused {
            return self.settle_referral(&case.id, Outcome::Refused);
        }
        let action = if renewed {
            Action::Replace
        } else {
            Action::Enroll
        };
        self.note(
            dossier,
            action,
            &format!("after case {}", case.number),
            None,
        )?;
        self.summarize(dossier)?;
        self.settle_ticket(&case.id, Outcome::saved(renewed))
    }
}
