//! What an application is answered.

use std::fmt;

use store::{Case, CaseKind, CaseNumber, PersonRecord, Standing, Transaction};

use crate::rules::admission::Objection;
use crate::rules::standing::{cases_on, ruling_against};
use crate::{Answer, FailedCheck, Outcome, Result};

#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    /// The capture is committed. The answer says whether a card may be printed.
    Kept {
        answer: Answer,
        /// The case that stopped it, unless it was let in.
        stopped_by: Option<Box<Case>>,
        /// An earlier ruling on this face, which no override passes.
        ruling: Option<CaseNumber>,
    },
    NoConsent,
    FailedCheck(FailedCheck),
    IdTaken,
    /// Someone else's application for this id waits for this case.
    IdUnderReview(CaseNumber),
    Discarded,
}

impl Verdict {
    /// `objections` are those just made to the capture, the gravest first.
    pub(super) fn kept(
        t: &mut Transaction,
        record: &PersonRecord,
        capture: &str,
        objections: &[Objection],
    ) -> Result<Self> {
        let one = record
            .named(capture)
            .ok_or_else(|| record.damaged("case"))?;
        let (cases, ruled) = (
            || cases_on(record, capture),
            ruling_against(record, capture),
        );
        let gravest = objections.first().and_then(|first| {
            cases().find(|case| (case.kind, &case.other) == (first.kind, &first.other))
        });
        let stopped_by = ruled.or(gravest).or(cases().find(|case| case.is_open()));
        Ok(Self::Kept {
            answer: Answer::of(t, record, one)?,
            stopped_by: stopped_by
                .filter(|_| one.state != Standing::Stands)
                .cloned()
                .map(Box::new),
            ruling: ruled
                .map(|case| case.number)
                .or(objections.first().and_then(|first| first.ruling)),
        })
    }

    /// Why no card may be printed, in one word.
    pub fn refusal(&self) -> Option<&'static str> {
        Some(match self {
            Self::Kept { answer, .. } if answer.enrolled => return None,
            Self::Kept {
                ruling: Some(_), ..
            } => "ruled",
            Self::Kept {
                stopped_by: None, ..
            } => "referred",
            Self::Kept {
                stopped_by: Some(case),
                ..
            } if case.kind == CaseKind::Renewal => "not_verified",
            Self::Kept { .. } => "duplicate",
            Self::NoConsent => "no_consent",
            Self::FailedCheck(_) => "failed_check",
            Self::IdTaken | Self::IdUnderReview(_) => "id_in_use",
            Self::Discarded => "discarded",
        })
    }

    pub fn answer(&self) -> Answer {
        match self {
            Self::Kept { answer, .. } => answer.clone(),
            Self::NoConsent => Answer::without_capture(Outcome::NoConsent),
            Self::Discarded => Answer::without_capture(Outcome::Cancelled),
            _ => Answer::without_capture(Outcome::Refused),
        }
    }
}

/// What happened, for a front end to add its own remedy to.
impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Kept { answer, .. } if answer.enrolled => answer.outcome.fmt(f),
            Self::Kept {
                stopped_by: Some(case),
                ruling: Some(ruling),
                ..
            } => {
                write!(
                    f,
                    "this face was ruled against in case {ruling}, and no override undoes that"
                )?;
                match case.is_open() {
                    true => write!(
                        f,
                        "; this attempt goes to a reviewer as case {}",
                        case.number
                    ),
                    false => write!(f, "; only another supervisor's ruling can"),
                }
            }
            Self::Kept {
                stopped_by: Some(case),
                ..
            } => {
                let Case {
                    number,
                    other,
                    score,
                    ..
                } = &**case;
                match case.kind {
                    CaseKind::Renewal => {
                        write!(f, "this face does not match the record of {other}")?
                    }
                    _ => write!(f, "likely a duplicate of {other}")?,
                }
                write!(f, " (score {score:.2}); case {number} is open for review")
            }
            Self::Kept { answer, .. } => {
                let cases = Vec::from_iter(answer.cases.iter().map(|case| format!("case {case}")));
                write!(
                    f,
                    "the override is on record, and no card may be printed until a reviewer has decided {}",
                    cases.join(" and ")
                )
            }
            Self::NoConsent => f.write_str("no consent"),
            Self::FailedCheck(failed) => f.write_str(&failed.message),
            Self::IdTaken => f.write_str("the id is already enrolled"),
            Self::IdUnderReview(case) => write!(
                f,
                "someone else's application for this id waits for case {case}; have that decided first"
            ),
            Self::Discarded => f.write_str("the capture was discarded"),
        }
    }
}
