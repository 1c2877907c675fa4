//! Replacing the damaged parts of a person's record with a backup's sound ones.

use super::bundle::{Bundle, Opened};
use crate::audit::{self, Action};
use crate::record::PersonRecord;
use crate::tables::parts::{self, NAME_PREFIX, Part};
use crate::tables::persons;
use crate::{Result, Transaction};

#[derive(Default)]
pub struct Repair {
    pub is_changed: bool,
    pub is_still_damaged: bool,
}

/// Repairs the gallery's record of the backup's person. What is sound in it stays as it is.
pub fn repair(t: &mut Transaction, theirs: &Bundle) -> Result<Repair> {
    let mut record = persons::load_even_damaged(t, &theirs.record.id)?;
    let mut is_changed = false;
    if record.is_damaged() {
        match true_record(t, record, &theirs.record)? {
            Some(proven) => (record, is_changed) = (proven, true),
            None => {
                return Ok(Repair {
                    is_changed,
                    is_still_damaged: true,
                });
            }
        }
    }
    let mut ours = Bundle::of(t, record)?;
    if !is_changed && ours.is_sound() {
        return Ok(Repair::default());
    }
    let key = ours.record.key()?.clone();
    for (one, sealed) in ours.record.enrollments.iter_mut().zip(&mut ours.bulk) {
        let mut own = Opened::new(Some(&key), one, sealed);
        if let Some((_, spare)) = theirs
            .opened()
            .find(|(spare, _)| spare.record == one.record)
            && is_same_enrollment(&one.record, &own, &spare)
            && fill(&mut own, spare)
        {
            (one.code, *sealed) = own.seal(&key, &one.record);
            parts::put_sealed(t, &one.record, sealed.clone())?;
            is_changed = true;
        }
    }
    parts::summarize(t, &mut ours.record)?;
    is_changed |= ours.is_sound();
    if is_changed {
        persons::note(t, &mut ours.record, Action::Repair, "from a backup", None)?;
        persons::store(t, &mut ours.record)?;
    }
    Ok(Repair {
        is_changed,
        is_still_damaged: !ours.is_sound(),
    })
}

/// The record as the trail's last change left it, if the backup helps to prove what that was. An
/// older state never serves, since it could undo a ruling.
fn true_record(
    t: &mut Transaction,
    mut ours: PersonRecord,
    theirs: &PersonRecord,
) -> Result<Option<PersonRecord>> {
    let (Some(key), false) = (
        ours.key.clone().or(theirs.key.clone()),
        ours.id != theirs.id,
    ) else {
        return Ok(None);
    };
    let latest = audit::latest_change(t, &ours.id)?.map_or(ours.revision, |entry| entry.number);
    ours.revision = latest;
    ours.set_key(key, t.office_key());
    // The backup's rows, and then those of ours that are newer.
    let mut joined = ours.clone();
    joined
        .enrollments
        .retain(|one| theirs.numbered(one.number).is_none());
    joined.enrollments.splice(..0, theirs.enrollments.clone());
    joined
        .cases
        .retain(|case| theirs.cases.iter().all(|old| old.number != case.number));
    joined.cases.splice(..0, theirs.cases.clone());
    let signed_there = PersonRecord {
        digest: theirs.digest.clone(),
        sealed_terms: theirs.sealed_terms.clone(),
        enrollments: theirs.enrollments.clone(),
        cases: theirs.cases.clone(),
        ..ours.clone()
    };
    // The digest covers the revision, so only the latest state passes.
    let proven = |mut record: PersonRecord| {
        record.check().is_none().then_some(PersonRecord {
            fault: None,
            ..record
        })
    };
    Ok([ours, joined, signed_there].into_iter().find_map(proven))
}

/// Among the oldest records a renewal took its forerunner's name, so only equal content tells them apart.
fn is_same_enrollment(record: &str, ours: &Opened, theirs: &Opened) -> bool {
    let mut pairs = ours.parts.iter().zip(&theirs.parts);
    record.starts_with(NAME_PREFIX)
        || ours.parts.iter().all(Option::is_none)
        || pairs
            .any(|(ours, theirs)| ours.as_ref().is_some_and(|b| !b.is_empty()) && ours == theirs)
}

/// Says whether any gap was filled.
fn fill(ours: &mut Opened, theirs: Opened) -> bool {
    let gaps = |of: &Opened| {
        of.parts
            .iter()
            .chain([&of.code])
            .filter(|p| p.is_none())
            .count()
    };
    let (before, template) = (gaps(ours), Part::Template as usize);
    let lacks = |part: Part| ours.parts[part as usize].is_none();
    // A template goes with its code. Ours may have been rebuilt without the portrait that was damaged.
    let needs_template = ours.code.is_none() || lacks(Part::Template) || lacks(Part::Portrait);
    if needs_template && theirs.code.is_some() && theirs.parts[template].is_some() {
        (ours.code, ours.parts[template]) = (None, None);
    }
    ours.code = ours.code.take().or(theirs.code);
    for (own, spare) in ours.parts.iter_mut().zip(theirs.parts) {
        *own = own.take().or(spare);
    }
    gaps(ours) < before
}
