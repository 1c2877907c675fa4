//! Closing a case, together with all that the ruling does.

use store::audit::{self, Action};
use store::tables::{parts, persons};
use store::{
    Access, Case, CaseNumber, Gallery, PersonId, PersonRecord, Reason, Standing, Transaction,
};

use crate::answer::{announce_card, announce_change, outcome_of};
use crate::error::Conflict;
use crate::rules::access::{Involved, must_be_impartial, roles_to_decide};
use crate::rules::admission::Likenesses;
use crate::rules::ruling::{self, Effect, Ruling};
use crate::rules::standing::{cases_on, dependents, holds_up, may_print};
use crate::transact::{self, supervisors};
use crate::{Result, SharedIndex, amend, cases};

#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    pub case: CaseNumber,
    pub ruling: Ruling,
    pub reason: Reason,
    /// Whether it is meant to take the place of an earlier ruling.
    pub overrule: bool,
    /// The case's [version](cases::version) when it was shown, if that is known.
    pub seen: Option<String>,
}

/// Fails as [`decide`] would, and needs no matcher. Gives the case as it is.
pub fn check(gallery: &mut Gallery, decision: &Decision) -> Result<Case> {
    transact::run(gallery, Access::Read, |t| Ok(checked(t, decision)?.1))
}

pub fn decide(index: &SharedIndex, decision: &Decision) -> Result<Effect> {
    let search = |id: &PersonId, capture: &str| index.lock().likenesses_of_kept(id, capture);
    decide_with(&mut index.gallery(), decision, search)
}

/// `search` compares a kept capture with everyone, as others may have come while it was held.
pub fn decide_with(
    gallery: &mut Gallery,
    decision: &Decision,
    mut search: impl FnMut(&PersonId, &str) -> Result<Likenesses>,
) -> Result<Effect> {
    let mut found = None;
    loop {
        match transact::run(gallery, Access::Write, |t| {
            close(t, decision, found.as_ref())
        })? {
            Ok(effect) => return Ok(effect),
            Err(case) => found = Some(search(&case.id, &case.record)?),
        }
    }
}

fn checked(t: &mut Transaction, decision: &Decision) -> Result<(PersonRecord, Case)> {
    transact::must_supervise_or_be(t, roles_to_decide(&Involved::default()))?;
    let (record, case) = cases::load(t, decision.case)?;
    if (decision.seen.as_ref()).is_some_and(|seen| *seen != cases::version(&case)) {
        return Err(Conflict::CaseChanged(case.number).into());
    }
    let other = persons::load(t, &case.other)?;
    ruling::check(&case, &other, decision.ruling, decision.overrule)?;

    let entries = audit::about(t, &record.id)?.into_iter();
    let overrides = entries.filter(|entry| {
        entry.is(Action::Override) && entry.time().is_none_or(|time| time >= case.opened)
    });
    let undone = ruling::undone(&record, &case, &other, decision.ruling).into_iter();
    let rulings = undone.filter_map(|(record, case)| record.decision(case));
    let involved = Involved {
        overriders: overrides.map(|entry| entry.account).collect(),
        rulers: rulings.map(|by| by.account).collect(),
    };
    let roles = roles_to_decide(&involved);
    transact::must_supervise_or_be(t, roles)?;
    let mut deciders = supervisors(t)?;
    let logins = t
        .settings()
        .logins
        .iter()
        .filter(|login| roles.contains(&login.role));
    deciders.extend(logins.map(|login| login.name.to_string()));
    deciders.sort();
    deciders.dedup();
    must_be_impartial(&t.address.account, &deciders, case.number, &involved)?;
    Ok((record, case))
}

/// Gives the case back, with nothing written, if its capture must first be searched for.
fn close(
    t: &mut Transaction,
    decision: &Decision,
    found: Option<&Likenesses>,
) -> Result<Result<Effect, Box<Case>>> {
    let (mut record, case) = checked(t, decision)?;
    let (capture, before) = (&case.record, outcome_of(&record, &case.record));
    let mut effect = ruling::apply(&record, &case, decision.ruling);
    let one = record
        .named(capture)
        .ok_or_else(|| record.damaged("case"))?
        .clone();
    let dependents = Vec::from_iter(dependents(&record, &one, case.kind).into_iter().cloned());
    let is_admitted = effect == Effect::Enrolled && one.state != Standing::Stands;
    let found = match found {
        _ if !is_admitted => None,
        Some(found) if !cases::has_faces_after(t, found.searched)? => Some(found),
        _ => return Ok(Err(Box::new(case))),
    };

    let (state, sealed) = (
        decision.ruling.state(),
        record.sealed_decision(&amend::attest(t, &decision.reason)?)?,
    );
    record
        .case_mut(case.number)
        .into_iter()
        .for_each(|case| (case.state, case.decision) = (state, sealed.clone()));
    let overruled = if decision.overrule {
        format!(", overruling {}", case.state)
    } else {
        String::new()
    };
    let detail = format!("case {}: {state}{overruled}", case.number);
    persons::note(
        t,
        &mut record,
        Action::Decide,
        &detail,
        Some(decision.reason.as_str()),
    )?;

    if let Some(found) = found {
        let others = cases::records_of(t, found)?;
        let objections =
            cases::application(t, &record, &others, found, Some(capture))?.objections();
        cases::open_for(t, &mut record, capture, &case.fingerprint, &objections)?;
        let cases = Vec::from_iter(
            cases_on(&record, capture)
                .filter(|case| holds_up(case))
                .map(|case| case.number),
        );
        if !cases.is_empty() {
            effect = Effect::Held { cases };
        }
    }
    let why = format!("after case {}", case.number);
    match effect {
        Effect::Enrolled => amend::reinstate(t, &mut record, capture, Standing::Stands)?,
        Effect::Held { .. } if one.state != Standing::Stands => {
            amend::reinstate(t, &mut record, capture, Standing::Held)?
        }
        Effect::Refused => record.set_state(capture, Standing::Refused),
        Effect::Withdrawn => {
            for later in dependents {
                let before = outcome_of(&record, &later.record);
                amend::withdraw_capture(t, &mut record, &later.record, &decision.reason)?;
                announce_change(t, &record, &later.record, before, &why)?;
            }
            amend::withdraw_capture(t, &mut record, capture, &decision.reason)?;
        }
        Effect::Held { .. } | Effect::Unchanged => {}
    }
    if effect == Effect::Enrolled && outcome_of(&record, capture).is_some_and(may_print) {
        let liveness = parts::details(t, &record, capture)?.and_then(|details| details.liveness);
        announce_card(t, &mut record, capture, liveness.unwrap_or_default(), &why)?;
    } else {
        announce_change(t, &record, capture, before, &why)?;
    }
    persons::store(t, &mut record)?;
    Ok(Ok(effect))
}
