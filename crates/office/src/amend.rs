//! Changing a record by hand: withdrawing an enrollment, correcting it, and legal holds.

use jiff::civil::Date;
use store::audit::Action;
use store::tables::{parts, persons};
use store::{
    Access, Attestation, Gallery, Lighting, Name, PersonId, PersonRecord, Reason, Standing,
    Transaction,
};

use crate::answer::{announce_change, outcome_of};
use crate::error::{Conflict, NotFound};
use crate::rules::standing::is_matched;
use crate::{Result, people, transact};

/// Stops matching against one enrollment, the newest unless named, and gives its number.
pub fn withdraw(
    gallery: &mut Gallery,
    id: &PersonId,
    number: Option<u32>,
    reason: &Reason,
) -> Result<u32> {
    change(gallery, id, |t, record| {
        transact::must_supervise(t)?;
        let newest = record
            .current()
            .ok_or_else(|| NotFound::NotEnrolled(id.clone()))?;
        let (id, number) = (id.clone(), number.unwrap_or(newest.number));
        let Some(one) = record.standing().find(|one| one.number == number).cloned() else {
            return Err(NotFound::NoEnrollment { id, number }.into());
        };
        if !record
            .standing()
            .any(|other| other.number != number && is_matched(record, other))
        {
            return Err(Conflict::OnlyEnrollment(id).into());
        }
        let before = outcome_of(record, &one.record);
        withdraw_capture(t, record, &one.record, reason)?;
        announce_change(
            t,
            record,
            &one.record,
            before,
            &format!("enrollment {number} withdrawn"),
        )?;
        Ok(number)
    })
}

/// Corrects the name in every enrollment that has it, so that a withdrawal cannot bring it back.
pub fn rename(gallery: &mut Gallery, id: &PersonId, name: &Name) -> Result<()> {
    change(gallery, id, |t, record| {
        let person =
            people::person_in(t, record)?.ok_or_else(|| NotFound::NotEnrolled(id.clone()))?;
        let wrong = person.details.name;
        for one in record.enrollments.clone() {
            if let Some(mut details) =
                parts::details(t, record, &one.record)?.filter(|details| details.name == wrong)
            {
                details.name = Some(name.clone());
                parts::put_details(t, record, &one.record, &details)?;
            }
        }
        // Sealed as a reason is, so that neither name outlasts an erasure.
        let change = format!(
            "from {} to {name}",
            wrong.as_ref().map_or("(no name)", Name::as_str)
        );
        persons::note(t, record, Action::Edit, "name", Some(&change))?;
        Ok(())
    })
}

/// Retention then runs from it too.
pub fn set_card_expiry(gallery: &mut Gallery, id: &PersonId, day: Date) -> Result<()> {
    change(gallery, id, |t, record| {
        transact::must_supervise(t)?;
        record.terms.card_expires = Some(day);
        persons::note(
            t,
            record,
            Action::Edit,
            "card expiry",
            Some(&day.to_string()),
        )?;
        Ok(())
    })
}

/// Keeps what the person has said of the lights, apart from any capture.
pub fn set_lighting(gallery: &mut Gallery, id: &PersonId, lighting: Lighting) -> Result<()> {
    change(gallery, id, |t, record| {
        record.terms.lighting = Some(lighting);
        persons::note(t, record, Action::Edit, "lighting", None)?;
        Ok(())
    })
}

/// Places a legal hold, or with no reason releases it. No one under one is erased or purged.
pub fn set_legal_hold(gallery: &mut Gallery, id: &PersonId, reason: Option<&Reason>) -> Result<()> {
    change(gallery, id, |t, record| {
        transact::must_supervise(t)?;
        record.terms.legal_hold = reason.map(|reason| attest(t, reason)).transpose()?;
        let detail = if reason.is_some() {
            "placed"
        } else {
            "released"
        };
        persons::note(t, record, Action::Hold, detail, reason.map(Reason::as_str))?;
        Ok(())
    })
}

fn change<T>(
    gallery: &mut Gallery,
    id: &PersonId,
    work: impl FnOnce(&mut Transaction, &mut PersonRecord) -> Result<T>,
) -> Result<T> {
    transact::run(gallery, Access::Write, |t| {
        let mut record = persons::load(t, id)?;
        if record.is_blank() {
            return Err(NotFound::NotEnrolled(id.clone()).into());
        }
        let done = work(t, &mut record)?;
        persons::store(t, &mut record)?;
        Ok(done)
    })
}

pub(crate) fn attest(t: &mut Transaction, reason: &Reason) -> Result<Attestation> {
    Ok(Attestation {
        time: t.now()?,
        account: t.address.account.clone(),
        reason: reason.clone(),
    })
}

pub(crate) fn withdraw_capture(
    t: &mut Transaction,
    record: &mut PersonRecord,
    capture: &str,
    reason: &Reason,
) -> Result<()> {
    if let Some(mut details) = parts::details(t, record, capture)? {
        details.withdrawn = Some(attest(t, reason)?);
        parts::put_details(t, record, capture, &details)?;
    }
    record.set_state(capture, Standing::Withdrawn);
    let detail = format!(
        "enrollment {}",
        record.named(capture).map_or(0, |one| one.number)
    );
    persons::note(t, record, Action::Withdraw, &detail, Some(reason.as_str()))?;
    Ok(())
}

/// Gives a capture a new state, and undoes any withdrawal.
pub(crate) fn reinstate(
    t: &mut Transaction,
    record: &mut PersonRecord,
    capture: &str,
    state: Standing,
) -> Result<()> {
    if let Some(mut details) = parts::details(t, record, capture)?
        && details.withdrawn.take().is_some()
    {
        parts::put_details(t, record, capture, &details)?;
    }
    record.set_state(capture, state);
    Ok(())
}
