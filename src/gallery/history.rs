//! A person's enrollments: reading them, withdrawing one, and mending the name.

use serde::Serialize;

use super::Portrait;
use super::account::account;
use super::audit::chain::Action;
use super::dossier::{Dossier, EnrollmentRow};
use super::parts::Part;
use super::record::{Attestation, Details, Standing};
use super::session::{Access, Gallery};
use super::text::{Name, PersonId, Reason};
use super::transaction::Transaction;
use super::{GalleryError, Result};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Enrollment {
    /// From 1, within the person.
    #[serde(rename = "enrollment")]
    pub number: u32,
    #[serde(rename = "state")]
    pub standing: Standing,
    /// `None` if they are damaged.
    #[serde(flatten)]
    pub details: Option<Details>,
}

impl Gallery {
    /// Every capture kept under an id, oldest first, whatever its standing.
    pub fn history(&mut self, id: &PersonId) -> Result<Vec<Enrollment>> {
        self.read(|t| {
            let dossier = t.dossier(id)?;
            let rows = dossier.enrollments.iter();
            rows.map(|row| t.enrollment(&dossier, row)).collect()
        })
    }

    /// `None` if that enrollment has none, or is gone.
    pub fn portrait_of(&mut self, id: &PersonId, enrollment: u32) -> Result<Option<Portrait>> {
        self.read(|t| {
            let dossier = t.dossier(id)?;
            let Some(row) = dossier.numbered(enrollment) else {
                return Ok(None);
            };
            (t.portrait(&dossier, &row.record)?).ok_or_else(|| dossier.damaged("portrait"))
        })
    }

    /// Stops matching against one enrollment, the newest unless named, and gives its number.
    pub fn withdraw(&mut self, id: &PersonId, number: Option<u32>, reason: &Reason) -> Result<u32> {
        self.require(Access::Write, |t| {
            t.may_supervise()?;
            let mut dossier = t.dossier(id)?;
            let number = number.unwrap_or(dossier.must_be_enrolled()?.number);
            let id = id.clone();
            let Some(row) = dossier.standing().find(|row| row.number == number).cloned() else {
                return Err(GalleryError::NoEnrollment { id, number });
            };
            if dossier.standing().count() == 1 {
                return Err(GalleryError::OnlyEnrollment(id));
            }
            t.withdraw(&mut dossier, &row.record, reason)?;
            t.store_dossier(&mut dossier)?;
            Ok(number)
        })
    }

    /// Mends the name in every enrollment that has it, so that a withdrawal cannot bring it back.
    pub fn rename(&mut self, id: &PersonId, name: &Name) -> Result<()> {
        self.require(Access::Write, |t| {
            let mut dossier = t.dossier(id)?;
            let current = t.details(&dossier, &dossier.must_be_enrolled()?.record)?;
            let wrong = current.ok_or_else(|| dossier.damaged("details"))?.name;
            for row in &dossier.enrollments {
                let details = t.details(&dossier, &row.record)?;
                if let Some(mut details) = details.filter(|details| details.name == wrong) {
                    details.name = Some(name.clone());
                    t.put_part(dossier.key()?, &row.record, Part::Details, details.pack())?;
                }
            }
            let old = wrong.as_ref().map_or("(no name)", Name::as_str);
            // Sealed as a reason is, so that neither name outlasts an erasure.
            let change = Reason(format!("from {old} to {name}"));
            t.note(&mut dossier, Action::Edit, "name", Some(&change))?;
            t.summarize(&mut dossier)?;
            t.store_dossier(&mut dossier)
        })
    }
}

impl Transaction<'_> {
    pub fn enrollment(&mut self, dossier: &Dossier, row: &EnrollmentRow) -> Result<Enrollment> {
        Ok(Enrollment {
            number: row.number,
            standing: row.standing,
            details: self.details(dossier, &row.record)?,
        })
    }

    pub fn attest(&mut self, reason: &Reason) -> Result<Attestation> {
        Ok(Attestation {
            time: self.now()?,
            account: account().into(),
            reason: reason.clone(),
        })
    }

    pub fn withdraw(&mut self, dossier: &mut Dossier, record: &str, reason: &Reason) -> Result<()> {
        if let Some(mut details) = self.details(dossier, record)? {
            details.withdrawn = Some(self.attest(reason)?);
            self.put_part(dossier.key()?, record, Part::Details, details.pack())?;
        }
        if let Some(row) = dossier.row_mut(record) {
            row.standing = Standing::Withdrawn;
            let detail = format!("enrollment {}", row.number);
            self.note(dossier, Action::Withdraw, &detail, Some(reason))?;
        }
        self.summarize(dossier)
    }
}
