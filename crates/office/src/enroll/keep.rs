//! Storing a capture with its cases, once the rules have been applied.

use sha2::{Digest, Sha256};
use store::audit::Action;
use store::tables::parts::{self, NewEnrollment};
use store::tables::persons;
use store::{Case, CaseKind, Details, PersonRecord, Standing, Transaction, Waiver};

use crate::answer::{announce, announce_card};
use crate::rules::admission::Objection;
use crate::rules::standing::{cases_on, holds_up};
use crate::{Outcome, Request, Result, cases, people, pictures, queue, templates};

/// A request with its pictures as they are stored. Packing is slow enough to keep outside the lock.
pub struct Packed<'a> {
    pub request: &'a Request,
    portrait: Vec<u8>,
    pictures: Vec<u8>,
    pub hash: [u8; 32],
}

impl<'a> Packed<'a> {
    pub fn new(request: &'a Request) -> Self {
        let pictures = pictures::pack(&request.capture.pictures);
        let portrait = pictures::pack_portrait(request.capture.portrait.as_ref());
        Self {
            request,
            portrait,
            hash: Sha256::digest(&pictures).into(),
            pictures,
        }
    }
}

/// Gives the capture's name. It takes over the open cases of the captures that it has `retaken`.
pub fn keep(
    t: &mut Transaction,
    record: &mut PersonRecord,
    packed: &Packed,
    objections: &[Objection],
    retaken: &[String],
) -> Result<String> {
    let Request {
        applicant,
        capture,
        overridden,
        receipt,
        ..
    } = packed.request;
    let is_compared = |id| {
        overridden
            .as_ref()
            .is_some_and(|by| by.compared.contains(id))
    };
    let taken_over = |case: &Case| holds_up(case) && retaken.contains(&case.record);
    let is_let_in = objections
        .iter()
        .all(|one| one.ruling.is_none() && is_compared(&one.other))
        && record
            .cases
            .iter()
            .filter(|case| taken_over(case))
            .all(|case| is_compared(&case.other));
    let details = details(
        t,
        record,
        packed.request,
        if is_let_in { objections } else { &[] },
    )?;

    let said_before = people::lighting_in(t, record)?;

    let fingerprint = record.fingerprint(&packed.hash);
    let same_pictures = record
        .cases
        .iter()
        .find(|case| taken_over(case) && Some(&case.fingerprint) == fingerprint.as_ref());
    let replaced = same_pictures.map(|case| case.record.clone());
    let (code, template) = templates::pack(&capture.template);
    let new = NewEnrollment {
        state: if is_let_in {
            Standing::Stands
        } else {
            Standing::Held
        },
        details: &details,
        code,
        template,
        portrait: &packed.portrait,
        pictures: &packed.pictures,
    };
    let name = parts::add(t, record, new, replaced.as_deref())?;
    let fingerprint = record.fingerprint(&packed.hash).unwrap_or_default();
    for case in record.cases.iter_mut().filter(|case| taken_over(case)) {
        (case.record, case.fingerprint) = (name.clone(), fingerprint.clone());
    }
    for earlier in retaken.iter().filter(|earlier| **earlier != name) {
        record.set_state(earlier, Standing::Refused);
    }

    let (is_clear, why) = (
        objections.is_empty() && retaken.is_empty(),
        format!("{}, receipt {receipt}", capture.kind),
    );
    match is_clear {
        true => announce_card(t, record, &name, capture.liveness, &why)?,
        false => drop(persons::note(t, record, Action::Capture, &why, None)?),
    }
    if let Some(by) = overridden {
        let waived = Vec::from_iter(details.waived.iter().map(ToString::to_string));
        persons::note(
            t,
            record,
            Action::Override,
            &waived.join("; "),
            Some(by.reason.as_str()),
        )?;
    }
    cases::open_for(t, record, &name, &fingerprint, objections)?;
    // Anyone's no counts at once. Only the id's proven holder can take one back.
    if applicant
        .lighting
        .is_some_and(|said| is_clear || said_before.is_none_or(|before| said < before))
    {
        record.terms.lighting = applicant.lighting;
    }
    persons::store(t, record)?;
    let has_ticket = queue::finish_with(t, record, &name)?;
    if !is_clear && (retaken.is_empty() || has_ticket) {
        let cases =
            Vec::from_iter(cases_on(record, &name).map(|case| format!("case {}", case.number)));
        announce(t, &record.id, Outcome::Referred, &cases.join(", "))?;
    }
    Ok(name)
}

fn details(
    t: &mut Transaction,
    record: &PersonRecord,
    request: &Request,
    waived: &[Objection],
) -> Result<Details> {
    let Request {
        applicant,
        capture,
        overridden,
        ..
    } = request;
    let name = match applicant
        .name
        .clone()
        .or(queue::name_of_waiting(t, record)?)
    {
        None => parts::current_details(t, record)?.and_then(|on_file| on_file.name),
        name => name,
    };
    let checks = capture.refusals.iter().map(|failed| Waiver::FailedCheck {
        check: failed.check.into(),
        message: failed.message.clone(),
    });
    let likenesses = waived.iter().cloned().map(
        |Objection {
             kind, other, score, ..
         }| match kind {
            CaseKind::Renewal => Waiver::NotVerified { other, score },
            _ => Waiver::Duplicate { other, score },
        },
    );
    let now = t.now()?;
    Ok(Details {
        name,
        enrolled: applicant.enrolled.map_or(now, |first| first.min(now)),
        booth: t.address.booth_label(),
        consent: applicant.consent.is_some(),
        agreement: applicant.consent.clone(),
        capture: capture.kind,
        pictures: capture.pictures.len(),
        portrait: capture.portrait.is_some(),
        failed_checks: capture.failed_checks.clone(),
        liveness: Some(capture.liveness),
        calibration: capture.calibration.clone(),
        override_reason: overridden.as_ref().map(|by| by.reason.clone()),
        waived: checks.chain(likenesses).collect(),
        notes: capture.notes.clone(),
        withdrawn: None,
    })
}
