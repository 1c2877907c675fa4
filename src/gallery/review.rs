//! Opening and reading cases.

use super::Portrait;
use super::audit::chain::Action;
use super::case::{Case, CaseKind, CaseNumber, CaseState, Suspicion};
use super::dossier::Dossier;
use super::history::Enrollment;
use super::record::{Attestation, Standing};
use super::scan::Cursor;
use super::session::{Access, Gallery};
use super::store::{Value, values};
use super::text::PersonId;
use super::transaction::Transaction;
use super::{GalleryError, Result};

/// The label of a case's sealed decision.
pub const DECISION: &str = "decision";

/// What a reviewer looks at.
#[derive(Clone)]
pub struct CaseFile {
    pub case: Case,
    pub applicant: Side,
    pub on_file: Side,
    pub decision: Option<Attestation>,
}

/// One of a case's two faces. What is erased or damaged is `None`.
#[derive(Clone, Default)]
pub struct Side {
    pub enrollment: Option<Enrollment>,
    pub portrait: Option<Portrait>,
}

/// The applicant's enrollment in a case.
#[derive(Clone, Copy)]
pub struct CaseSubject<'a> {
    pub record: &'a str,
    pub fingerprint: &'a str,
}

impl Gallery {
    /// Oldest first.
    pub fn open_cases(&mut self) -> Result<Vec<Case>> {
        self.cases("SELECT * FROM cases WHERE state = 'open'", vec![])
    }

    /// Open or closed, and on either side.
    pub fn cases_of(&mut self, id: &PersonId) -> Result<Vec<Case>> {
        self.cases(
            "SELECT * FROM cases WHERE id = $1 OR other = $1",
            values![id],
        )
    }

    fn cases(&mut self, sql: &str, parameters: Vec<Value>) -> Result<Vec<Case>> {
        let rows = self.read(|t| t.query_new(sql, parameters))?;
        let mut cases: Vec<_> = rows.into_iter().map(Case::read).collect();
        cases.sort_by_key(|case| case.number);
        Ok(cases)
    }

    pub fn case_file(&mut self, number: CaseNumber) -> Result<CaseFile> {
        self.require(Access::Read, |t| {
            let (dossier, case) = t.case(number)?;
            let other = t.dossier(&case.other)?;
            let key = dossier.key.as_ref();
            let decision = key.and_then(|key| key.open(DECISION, case.decision.clone()));
            Ok(CaseFile {
                applicant: t.side(&dossier, &case.record)?,
                on_file: t.side(&other, &case.other_record)?,
                decision: decision.and_then(|json| serde_json::from_slice(&json).ok()),
                case,
            })
        })
    }

    /// Opens a case between two people who are enrolled, unless they have had one. Each side is
    /// the enrollment named, or else the newest.
    pub fn open_case(
        &mut self,
        pair: [(&PersonId, Option<u32>); 2],
        score: f32,
    ) -> Result<Option<Case>> {
        self.require(Access::Write, |t| {
            let mut sides = Vec::new();
            for (id, enrollment) in pair {
                let dossier = t.dossier(id)?;
                let row = enrollment.map_or(dossier.current(), |number| dossier.numbered(number));
                let record = row.map(|row| row.record.clone());
                let details = t.details(&dossier, record.as_deref().unwrap_or_default())?;
                sides.extend(record.map(|record| (details.map(|d| d.enrolled), record, dossier)));
            }
            // The later enrollment is the applicant's.
            sides.sort_by_key(|(enrolled, _, dossier)| (*enrolled, dossier.slot));
            let Ok([(.., first), (_, record, mut second)]) = <[_; 2]>::try_from(sides) else {
                return Ok(None);
            };
            if has_case_against(&first, &second) || has_case_against(&second, &first) {
                return Ok(None);
            }
            let subject = CaseSubject {
                record: &record,
                fingerprint: "",
            };
            let (kind, other) = (CaseKind::Search, first.id);
            t.open_cases(&mut second, subject, &[Suspicion { kind, other, score }])?;
            t.store_dossier(&mut second)?;
            Ok(second.cases.pop())
        })
    }
}

/// A case about a capture that was never enrolled says nothing of who is enrolled now.
fn has_case_against(dossier: &Dossier, other: &Dossier) -> bool {
    dossier.cases.iter().any(|case| {
        let row = dossier.with_record(&case.record);
        case.other == other.id
            && !case.other_record.is_empty()
            && row.is_some_and(|row| row.standing == Standing::Stands)
    })
}

impl Transaction<'_> {
    /// Whether a face has become searchable since `searched`.
    pub fn has_faces_after(&mut self, Cursor(searched): Cursor) -> Result<bool> {
        let sql = "SELECT number FROM audit WHERE number > $1
                   AND action IN ('enroll', 'replace', 'restore', 'mend') ORDER BY number LIMIT 1";
        Ok(searched < self.header.head.number && self.row(sql, values![searched])?.is_some())
    }

    /// Gives a case for each suspicion: the one that the subject has, or else a new one.
    pub fn open_cases(
        &mut self,
        dossier: &mut Dossier,
        subject: CaseSubject,
        suspicions: &[Suspicion],
    ) -> Result<Vec<CaseNumber>> {
        let mut numbers = Vec::new();
        for Suspicion { kind, other, score } in suspicions {
            let is_it = |case: &&Case| {
                case.record == subject.record
                    && case.other == *other
                    && !case.other_record.is_empty()
            };
            if let Some(case) = dossier.cases.iter().find(is_it) {
                numbers.push(case.number);
                continue;
            }
            let on_file = self.dossier(other)?;
            let detail = format!("{kind}, compared with {other}, score {score:.2}");
            let number = self.note(dossier, Action::Case, &detail, None)?;
            dossier.cases.push(Case {
                number,
                id: dossier.id.clone(),
                other: other.clone(),
                score: *score,
                kind: *kind,
                state: CaseState::Open,
                opened: self.now()?,
                booth: self.address.booth_label(),
                record: subject.record.into(),
                other_record: on_file
                    .current()
                    .map(|row| row.record.clone())
                    .unwrap_or_default(),
                fingerprint: subject.fingerprint.into(),
                decision: Vec::new(),
            });
            numbers.push(number);
        }
        Ok(numbers)
    }

    pub fn case(&mut self, number: CaseNumber) -> Result<(Dossier, Case)> {
        let row = self
            .query_new("SELECT * FROM cases WHERE number = $1", values![number])?
            .pop();
        let case = Case::read(row.ok_or(GalleryError::NoCase(number))?);
        Ok((self.dossier(&case.id)?, case))
    }

    fn side(&mut self, dossier: &Dossier, record: &str) -> Result<Side> {
        let Some(row) = dossier.with_record(record) else {
            return Ok(Side::default());
        };
        Ok(Side {
            enrollment: Some(self.enrollment(dossier, row)?),
            portrait: self.portrait(dossier, record)?.flatten(),
        })
    }
}
