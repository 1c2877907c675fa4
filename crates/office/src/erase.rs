//! Erasing a person: every capture, case and ticket of theirs, and the key to them all.

use jiff::Timestamp;
use store::audit::Action;
use store::tables::{cases, persons};
use store::{
    Access, CaseNumber, CaseState, Gallery, PersonId, PersonRecord, Standing, Transaction,
};

use crate::answer::{announce_change, outcome_of};
use crate::clock::days;
use crate::error::{Conflict, NotFound};
use crate::rules::retention::{Spared, as_evidence};
use crate::rules::standing::{cases_on, holds_up};
use crate::transact::{must_supervise, unless_damaged};
use crate::{Result, people};

/// What to do with someone who is evidence in a case.
#[derive(Clone, Copy)]
pub enum Evidence {
    /// A fraud ruling counts for this many days, or with none for good.
    Keep {
        days: Option<u32>,
    },
    Erase,
}

#[must_use = "the wipe may be pending"]
#[derive(Debug)]
pub struct Erased {
    /// Other applicants' cases, which no one can now decide.
    pub lapsed: Vec<CaseNumber>,
    /// After an error the person is gone, but their key is still in the database's files. Erasing
    /// again finishes that.
    pub wipe: store::Result<()>,
}

/// Only the id remains, in the audit trail.
pub fn erase(gallery: &mut Gallery, id: &PersonId, evidence: Evidence) -> Result<Erased> {
    let remove = |t: &mut Transaction| -> Result<_> {
        must_supervise(t)?;
        let mut record = persons::load_even_damaged(t, id)?;
        if record.id != *id {
            return Err(record.damaged("id").into());
        } else if record.is_blank() && !record.is_damaged() {
            return Ok(None);
        }
        let cutoff = match evidence {
            Evidence::Keep { days: Some(period) } => t.now()? - days(period),
            _ => Timestamp::MIN,
        };
        let why = match (spared(t, &record, cutoff)?, evidence) {
            (Some(Spared::LegalHold), _) => return Err(Conflict::OnHold(id.clone()).into()),
            (Some(why), Evidence::Keep { .. }) => {
                return Err(Conflict::Evidence {
                    id: id.clone(),
                    why,
                }
                .into());
            }
            (Some(why), Evidence::Erase) => format!("on request, although {why}"),
            (None, _) => "on request".into(),
        };
        erase_record(t, &mut record, &why).map(Some)
    };
    let lapsed = gallery.transact(Access::Write, remove)?.flatten();
    let wipe = gallery.wipe();
    let was_pending = !matches!(wipe, Ok(false)) && people::was_erased(gallery, id)?;
    match lapsed {
        None if !was_pending => Err(NotFound::NotEnrolled(id.clone()).into()),
        lapsed => Ok(Erased {
            lapsed: lapsed.unwrap_or_default(),
            wipe: wipe.map(drop),
        }),
    }
}

/// Why the record must stay, if it must. A fraud ruling counts if it was made since `cutoff`.
pub(crate) fn spared(
    t: &mut Transaction,
    record: &PersonRecord,
    cutoff: Timestamp,
) -> Result<Option<Spared>> {
    let dated =
        |of: &PersonRecord, case: &store::Case| (case.clone(), of.decision(case).map(|by| by.time));
    let mut all = Vec::from_iter(record.cases.iter().map(|case| dated(record, case)));
    for id in cases::applicants_against(t, &record.id)? {
        let applicant = persons::load_even_damaged(t, &id)?;
        let against = applicant
            .cases
            .iter()
            .filter(|case| case.other == record.id && case.other_record.is_some());
        all.extend(against.map(|case| dated(&applicant, case)));
    }
    Ok(as_evidence(record, &all, cutoff))
}

/// Gives the cases that lapse.
pub(crate) fn erase_record(
    t: &mut Transaction,
    record: &mut PersonRecord,
    why: &str,
) -> Result<Vec<CaseNumber>> {
    persons::destroy(t, record)?;
    persons::note(t, record, Action::Erase, why, None)?;
    persons::store(t, record)?;
    let mut lapsed = Vec::new();
    for id in cases::applicants_against(t, &record.id)? {
        if let Some(mut applicant) = unless_damaged(persons::load(t, &id))? {
            lapsed.extend(lapse_cases(t, &mut applicant, &record.id)?);
            persons::store(t, &mut applicant)?;
        }
    }
    Ok(lapsed)
}

/// With the other face gone, no one can decide a case. A capture that waited for it gets no card,
/// and the licensing system is told: the applicant comes back, and is then not stopped.
pub(crate) fn lapse_cases(
    t: &mut Transaction,
    applicant: &mut PersonRecord,
    erased: &PersonId,
) -> Result<Vec<CaseNumber>> {
    let (before, mut lapsed) = (applicant.clone(), Vec::new());
    for case in applicant
        .cases
        .iter_mut()
        .filter(|case| case.other == *erased)
    {
        case.other_record = None;
        if case.is_open() {
            case.state = CaseState::Lapsed;
            lapsed.push(case.number);
        }
    }
    let why = format!("cases about {erased} lapsed with that erasure");
    persons::note(t, applicant, Action::Decide, &why, None)?;
    for one in &before.enrollments {
        let waits = |of: &PersonRecord| cases_on(of, &one.record).any(holds_up);
        if waits(&before)
            && !waits(applicant)
            && matches!(one.state, Standing::Held | Standing::Stands)
        {
            applicant.set_state(&one.record, Standing::Refused);
        }
        announce_change(
            t,
            applicant,
            &one.record,
            outcome_of(&before, &one.record),
            &why,
        )?;
    }
    Ok(lapsed)
}
