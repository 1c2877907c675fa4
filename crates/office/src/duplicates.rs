//! Searching everyone against everyone, for second identities that were let in.

use std::ops::ControlFlow;

use store::tables::scan::{self, Change, Cursor};
use store::tables::{parts, persons};
use store::{Access, Case, CaseKind, Gallery, PersonId, PersonRecord, Standing};

use crate::answer::{announce_change, outcome_of};
use crate::rules::admission::{Likeness, Objection};
use crate::transact::{self, unless_damaged};
use crate::{Result, SharedIndex, cases};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Found {
    /// Those that this search opened.
    pub cases: Vec<Case>,
    /// Those whose pictures could not be searched with.
    pub damaged: Vec<PersonId>,
}

/// Everyone who has a standing enrollment, and then those who are damaged.
pub fn enrolled(gallery: &mut Gallery) -> Result<(Vec<PersonId>, Vec<PersonId>)> {
    let (mut ids, mut damaged) = (Vec::new(), Vec::new());
    scan::codes(gallery, Cursor::default(), |change| match change {
        Change::Kept(id, codes) if codes.iter().any(|one| one.state == Standing::Stands) => {
            ids.push(id)
        }
        Change::Damaged(id) => damaged.push(id),
        _ => {}
    })?;
    Ok((ids, damaged))
}

/// The names of a person's standing captures, oldest first.
pub fn standing_captures(gallery: &mut Gallery, id: &PersonId) -> Result<Vec<String>> {
    transact::read(gallery, |t| {
        Ok(persons::load(t, id)?
            .standing()
            .map(|one| one.record.clone())
            .collect())
    })
}

/// Opens a case for each pair that is alike and has had none, so a search that is stopped loses
/// nothing. `progress` hears how many people are done, of how many.
pub fn find(
    index: &SharedIndex,
    mut progress: impl FnMut(usize, usize) -> ControlFlow<()>,
) -> Result<Found> {
    let mut gallery = index.gallery();
    let (ids, damaged) = enrolled(&mut gallery)?;
    let mut found = Found {
        damaged,
        ..Found::default()
    };
    for (done, id) in (1..).zip(&ids) {
        let mut search = || -> Result<()> {
            for capture in standing_captures(&mut gallery, id)? {
                // Locked for each, so that a booth goes on recognizing in between.
                let alike = index.lock().likenesses_of_kept(id, &capture)?.others;
                for hit in alike {
                    found
                        .cases
                        .extend(open_case(&mut gallery, id, &capture, &hit)?);
                }
            }
            Ok(())
        };
        if unless_damaged(search())?.is_none() {
            found.damaged.push(id.clone());
        }
        if progress(done, ids.len()).is_break() {
            break;
        }
    }
    Ok(found)
}

/// Opens a case between two standing enrollments, unless their people have had one. The later is the
/// applicant's.
pub fn open_case(
    gallery: &mut Gallery,
    id: &PersonId,
    capture: &str,
    hit: &Likeness,
) -> Result<Option<Case>> {
    transact::run(gallery, Access::Write, |t| {
        let mut sides = Vec::new();
        for (id, capture) in [(id, capture), (&hit.id, &hit.capture)] {
            let record = persons::load(t, id)?;
            let enrolled = parts::details(t, &record, capture)?.map(|details| details.enrolled);
            sides.extend(stands(&record, capture).then_some((enrolled, capture, record)));
        }
        sides.sort_by_key(|(enrolled, _, record)| (*enrolled, record.revision));
        let Ok([(_, on_file, first), (_, capture, mut second)]) = <[_; 2]>::try_from(sides) else {
            return Ok(None);
        };
        if has_case_against(&first, &second) || has_case_against(&second, &first) {
            return Ok(None);
        }
        let objection = Objection {
            kind: CaseKind::Search,
            other: first.id,
            other_capture: on_file.into(),
            score: hit.score,
            ruling: None,
        };
        let before = outcome_of(&second, capture);
        cases::open_for(t, &mut second, capture, "", &[objection])?;
        announce_change(
            t,
            &second,
            capture,
            before,
            &format!("case {}", second.revision),
        )?;
        persons::store(t, &mut second)?;
        Ok(second.cases.pop())
    })
}

fn stands(record: &PersonRecord, capture: &str) -> bool {
    record
        .named(capture)
        .is_some_and(|one| one.state == Standing::Stands)
}

/// A case about a capture that was never enrolled says nothing of who is enrolled now.
fn has_case_against(record: &PersonRecord, other: &PersonRecord) -> bool {
    let is_about = |case: &Case| {
        case.other == other.id
            && case
                .other_record
                .as_deref()
                .is_some_and(|capture| stands(other, capture))
    };
    record
        .cases
        .iter()
        .any(|case| is_about(case) && stands(record, &case.record))
}
