//! Searching everyone against everyone, for second identities that were let in.

use std::collections::{HashMap, HashSet};
use std::ops::{ControlFlow, Range};
use std::time::{Duration, Instant};

use store::audit::{self, Action};
use store::tables::{parts, persons};
use store::{Access, Case, CaseKind, Gallery, PersonId, PersonRecord, Searched, Standing};
use vision::matching::{Calibration, Fusion, PairSearch};

use crate::answer::{announce_change, outcome_of};
use crate::people::enrolled_after;
use crate::rules::admission::{Likeness, Objection};
use crate::transact::{self, unless_damaged};
use crate::{DUPLICATE_STRICTNESS, Result, SharedIndex, cases, settings};

/// That many full searches take under a minute.
pub const MOST_SEARCHED_IN_FULL: usize = 2000;
/// How far under the threshold a pair's codes may score, for the subspace to make up.
const SLACK: f32 = 0.03;
/// About a second's work among a million.
const PEOPLE_A_PRODUCT: usize = 1920;
/// A kill loses no more work than this.
const SAVE_EVERY: Duration = Duration::from_secs(10);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Found {
    /// Those that this search opened.
    pub cases: Vec<Case>,
    /// Those whose pictures could not be searched with.
    pub damaged: Vec<PersonId>,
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

/// Opens a case for each pair that is alike and has had none. It searches for those who are new or
/// changed since the last search, and one that is stopped goes on from where it was. `progress` hears
/// how many of them are done, of how many.
pub fn find(
    index: &SharedIndex,
    progress: impl FnMut(usize, usize) -> ControlFlow<()>,
) -> Result<Found> {
    find_with(
        index,
        MOST_SEARCHED_IN_FULL,
        |id| full_search(index, id),
        progress,
    )
}

/// With both matchers: each standing capture, and what it passes for.
pub fn full_search(index: &SharedIndex, id: &PersonId) -> Result<Vec<(String, Likeness)>> {
    // Locked for each person, so that a booth goes on recognizing in between.
    let (faces, mut hits) = (&mut *index.lock(), Vec::new());
    for capture in standing_captures(&mut faces.gallery, id)? {
        let probe = faces.probe_of_kept(id, &capture)?;
        hits.extend(
            faces
                .duplicates(id, &probe)?
                .into_iter()
                .map(|hit| (capture.clone(), hit)),
        );
    }
    Ok(hits)
}

/// Up to `most_in_full` new people all get the full `search`. Of more, their codes choose who does.
pub fn find_with(
    index: &SharedIndex,
    most_in_full: usize,
    mut search: impl FnMut(&PersonId) -> Result<Vec<(String, Likeness)>>,
    mut progress: impl FnMut(usize, usize) -> ControlFlow<()>,
) -> Result<Found> {
    let mut gallery = index.gallery();
    let (plan, damaged) = Plan::new(&mut gallery, index, most_in_full)?;
    let mut found = Found {
        damaged,
        ..Found::default()
    };
    let (mut searched, mut saved) = (HashSet::new(), Instant::now());
    for first in (0..plan.ids.len()).step_by(plan.step()) {
        let done = plan.ids.len().min(first + plan.step());
        for id in plan
            .to_search(first..done)
            .into_iter()
            .filter(|id| searched.insert(*id))
        {
            let open = |hits: Vec<(String, Likeness)>| {
                let cases = hits
                    .iter()
                    .map(|(capture, hit)| open_case(&mut gallery, id, capture, hit));
                cases.collect::<Result<Vec<_>>>()
            };
            match unless_damaged(search(id).and_then(open))? {
                Some(cases) => found.cases.extend(cases.into_iter().flatten()),
                None => found.damaged.push(id.clone()),
            }
        }
        let is_stopped = progress(done, plan.ids.len()).is_break();
        if is_stopped || done == plan.ids.len() || saved.elapsed() > SAVE_EVERY {
            save(
                &mut gallery,
                Searched {
                    revision: plan.revisions[done - 1],
                    false_match_rate: plan.rate,
                },
            )?;
            saved = Instant::now();
        }
        if is_stopped {
            break;
        }
    }
    found.damaged.sort();
    found.damaged.dedup();
    Ok(found)
}

/// Who is new, in the order of their last changes, and how to choose among them.
struct Plan {
    ids: Vec<PersonId>,
    revisions: Vec<i64>,
    rate: f32,
    /// With the weights, and the score that a pair's codes must reach.
    by_codes: Option<(PairSearch<PersonId>, Fusion, f32)>,
}

impl Plan {
    /// Also gives those who are known to be damaged.
    fn new(
        gallery: &mut Gallery,
        index: &SharedIndex,
        most_in_full: usize,
    ) -> Result<(Self, Vec<PersonId>)> {
        index.refresh()?;
        let rate = index.lock().matcher.false_match_rate;
        let last = settings::get(gallery)?
            .searched
            .filter(|last| last.false_match_rate >= rate);
        let new = enrolled_after(gallery, last.map_or(0, |last| last.revision))?;
        // Someone who changed while the list was read is on it twice, and the later place counts.
        let latest: HashMap<_, _> = new.iter().map(|one| (&one.id, one.revision)).collect();
        let new = new.iter().filter(|one| latest[&one.id] == one.revision);
        let (ids, revisions): (Vec<_>, _) = new.map(|one| (one.id.clone(), one.revision)).unzip();

        let mut faces = index.lock();
        faces.refresh()?;
        let Calibration { fusion, thresholds } = faces.matcher.calibration;
        let least =
            thresholds.identification(rate / DUPLICATE_STRICTNESS, faces.index().len()) - SLACK;
        let pairs = (ids.len() > most_in_full).then(|| faces.index().pair_search(&ids));
        let by_codes = pairs.flatten().map(|pairs| (pairs, fusion, least));
        Ok((
            Self {
                ids,
                revisions,
                rate,
                by_codes,
            },
            faces.damaged(),
        ))
    }

    fn step(&self) -> usize {
        self.by_codes.as_ref().map_or(1, |_| PEOPLE_A_PRODUCT)
    }

    /// Either of a pair may pass for the other, so both are searched for.
    fn to_search(&self, people: Range<usize>) -> Vec<&PersonId> {
        match &self.by_codes {
            Some((pairs, fusion, least)) => pairs.alike(people, fusion, *least).into_flattened(),
            None => self.ids[people].iter().collect(),
        }
    }
}

fn save(gallery: &mut Gallery, searched: Searched) -> Result<()> {
    Ok(gallery.write_if_able(|t| {
        t.settings_mut().searched = Some(searched);
        audit::log(
            t,
            Action::Search,
            &format!("for duplicates, up to entry {}", searched.revision),
        )
    })?)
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
