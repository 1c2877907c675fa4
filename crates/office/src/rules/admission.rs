//! What a face's likenesses to those on file mean for its application.

use store::tables::scan::Cursor;
use store::{Case, CaseKind, CaseNumber, CaseState, Enrollment, PersonId, PersonRecord, Standing};

use super::standing::{cases_on, holds_up, is_adverse, is_confirmed, ruling_against};

/// How alike the applicant's face and one kept capture are.
#[derive(Clone, Debug, PartialEq)]
pub struct Likeness {
    pub id: PersonId,
    pub capture: String,
    pub score: f32,
    pub passes: bool,
}

/// What a search found, among every face that is kept, whatever became of it.
#[derive(Clone, Debug, Default)]
pub struct Likenesses {
    /// To each capture under the applicant's own id, one against one.
    pub own: Vec<Likeness>,
    /// To the likely captures under other ids, best first.
    pub others: Vec<Likeness>,
    /// How far through the gallery's changes the search had come.
    pub searched: Cursor,
}

/// The grounds for a case.
#[derive(Clone, Debug, PartialEq)]
pub struct Objection {
    pub kind: CaseKind,
    pub other: PersonId,
    pub other_capture: String,
    pub score: f32,
    /// An earlier ruling on this face. No override passes it.
    pub ruling: Option<CaseNumber>,
}

pub struct Application<'a> {
    pub record: &'a PersonRecord,
    /// As `standing::references` gives them.
    pub references: Vec<&'a Enrollment>,
    /// The records of `found.others`.
    pub others: &'a [PersonRecord],
    pub found: &'a Likenesses,
    /// The capture, if it is kept already and its cases have been decided.
    pub reviewed: Option<&'a str>,
}

impl Application<'_> {
    /// The gravest first.
    pub fn objections(&self) -> Vec<Objection> {
        let mismatch = self.mismatch();
        let is_known = self.reviewed.is_some() || self.is_renewal() && mismatch.is_none();
        let mut objections = Vec::from_iter(mismatch);
        objections.extend(self.repeated_attempt(is_known));
        for other in self.others {
            objections.extend(self.duplicates_in(other, is_known));
        }
        let rank = |one: &Objection| (one.ruling.is_none(), one.kind != CaseKind::Renewal);
        objections.sort_by(|a, b| rank(a).cmp(&rank(b)).then(b.score.total_cmp(&a.score)));
        objections
    }

    /// The earlier captures of this face under this id whose cases are still open. A new capture
    /// takes those over, so trying again never gets around one.
    pub fn retaken(&self) -> Vec<&Enrollment> {
        let is_pending = |one: &&Enrollment| {
            matches!(one.state, Standing::Held | Standing::Stands)
                && cases_on(self.record, &one.record).any(holds_up)
        };
        self.own_matches()
            .map(|(one, _)| one)
            .filter(is_pending)
            .collect()
    }

    /// The open case that keeps the id from anyone but its applicant.
    pub fn reserved_by(&self) -> Option<CaseNumber> {
        let is_applicant = !self.retaken().is_empty() || self.repeated_attempt(false).is_some();
        let open = self.record.cases.iter().find(|case| case.is_open());
        open.filter(|_| !self.is_renewal() && !is_applicant)
            .map(|case| case.number)
    }

    fn is_renewal(&self) -> bool {
        self.references
            .iter()
            .any(|one| is_confirmed(self.record, one))
    }

    fn own_matches(&self) -> impl Iterator<Item = (&Enrollment, f32)> {
        let passing = self
            .found
            .own
            .iter()
            .filter(|one| one.passes && Some(&*one.capture) != self.reviewed);
        passing.filter_map(|one| Some((self.record.named(&one.capture)?, one.score)))
    }

    /// With nothing to compare, as when a record is damaged, someone must vouch for the applicant.
    fn mismatch(&self) -> Option<Objection> {
        let mut decided = self
            .reviewed
            .into_iter()
            .flat_map(|capture| cases_on(self.record, capture));
        if !self.is_renewal()
            || decided.any(|case| case.kind == CaseKind::Renewal && case.state == CaseState::Same)
        {
            return None;
        }
        self.references.iter().find_map(|reference| {
            let likeness = self
                .found
                .own
                .iter()
                .find(|one| one.capture == reference.record);
            likeness.is_none_or(|one| !one.passes).then(|| Objection {
                kind: CaseKind::Renewal,
                other: self.record.id.clone(),
                other_capture: reference.record.clone(),
                score: likeness.map_or(0.0, |one| one.score),
                ruling: None,
            })
        })
    }

    /// The face was ruled against under this very id.
    fn repeated_attempt(&self, is_known: bool) -> Option<Objection> {
        self.own_matches().find_map(|(one, score)| {
            let ruling = ruling_against(self.record, &one.record)?;
            let is_cleared = self
                .clearances(&self.record.id)
                .any(|case| case.other_record.as_ref() == Some(&one.record));
            (!is_known || !is_cleared).then(|| Objection {
                kind: CaseKind::Duplicate,
                other: self.record.id.clone(),
                other_capture: one.record.clone(),
                score,
                ruling: Some(ruling.number),
            })
        })
    }

    /// At most two: about the other's enrollment, and about a capture of theirs that was stopped.
    /// `is_known` says that the face is this id's own, so that what was found of the id holds for it.
    fn duplicates_in(&self, other: &PersonRecord, is_known: bool) -> Vec<Objection> {
        let hits = self
            .found
            .others
            .iter()
            .filter(|one| one.passes && one.id == other.id);
        let hits = hits.filter_map(|one| Some((other.named(&one.capture)?, one.score)));
        let (enrolled, stopped): (Vec<_>, Vec<_>) = hits
            .filter(|(one, _)| !is_known || !self.is_settled(other, one))
            .partition(|(one, _)| is_confirmed(other, one));
        let ruled = stopped
            .iter()
            .find(|(one, _)| ruling_against(other, &one.record).is_some());
        let stopped = ruled.or(stopped.first().filter(|_| enrolled.is_empty()));
        let own_ruling =
            self.record.cases.iter().find(|case| {
                case.other == other.id && case.other_record.is_some() && is_adverse(case)
            });
        let objection = |&(one, score): &(&Enrollment, f32)| Objection {
            kind: CaseKind::Duplicate,
            other: other.id.clone(),
            other_capture: one.record.clone(),
            score,
            ruling: own_ruling
                .or(ruling_against(other, &one.record))
                .map(|case| case.number),
        };
        enrolled
            .first()
            .into_iter()
            .chain(stopped)
            .map(objection)
            .collect()
    }

    /// Whether an examiner has compared this id with that capture, or is to in the other's case. So
    /// twins are stopped once, and someone whose face was misused can still renew.
    fn is_settled(&self, other: &PersonRecord, hit: &Enrollment) -> bool {
        let stands = |of: &PersonRecord, capture: Option<&str>| {
            capture
                .and_then(|capture| of.named(capture))
                .is_some_and(|one| one.state == Standing::Stands)
        };
        let mut theirs = other
            .cases
            .iter()
            .filter(|case| case.other == self.record.id && case.other_record.is_some());
        let mut ours = self.clearances(&other.id);
        if !is_confirmed(other, hit) {
            return theirs.next().is_some() || ours.next().is_some();
        }
        let is_different = |case: &&Case| case.state == CaseState::Different;
        ours.filter(is_different)
            .any(|case| stands(other, case.other_record.as_deref()))
            || theirs.filter(is_different).any(|case| {
                stands(other, Some(&case.record))
                    && case
                        .other_record
                        .as_deref()
                        .is_some_and(|ours| self.is_ours(ours))
            })
    }

    /// The rulings for this id's face, in cases about `other`.
    fn clearances<'a>(&'a self, other: &'a PersonId) -> impl Iterator<Item = &'a Case> {
        self.record.cases.iter().filter(move |case| {
            case.other == *other
                && case.other_record.is_some()
                && case.kind != CaseKind::Renewal
                && matches!(case.state, CaseState::Different | CaseState::Excused)
                && self.is_ours(&case.record)
        })
    }

    /// Whether a capture under this id is of its holder, and not of a stranger who tried it.
    fn is_ours(&self, capture: &str) -> bool {
        Some(capture) == self.reviewed
            || self
                .record
                .named(capture)
                .is_some_and(|one| one.state == Standing::Stands)
    }
}
