//! What `enroll` prints, as text and as JSON.

use anyhow::Result;
use office::enroll::Verdict;
use office::{Answer, Outcome, Visit};
use serde::Serialize;
use store::{Case, CaseKind, CaseNumber, PersonId};

use super::Args;
use crate::capture::{Capture, Finding, Step};
use crate::cli::{Exit, Globals, output};
use crate::rig::Channel;
use crate::submission::stored_liveness;
use vision::liveness::{Attack, Liveness};

#[derive(Serialize)]
struct Line<'a, C> {
    id: &'a PersonId,
    #[serde(flatten)]
    answer: &'a Answer,
    #[serde(skip_serializing_if = "Option::is_none")]
    attack: Option<Attack>,
    #[serde(skip_serializing_if = "Option::is_none")]
    not_checked_because: Option<String>,
    findings: Vec<FindingLine>,
    #[serde(skip_serializing_if = "Option::is_none")]
    checks: Option<C>,
    #[serde(flatten)]
    ending: Ending<'a>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Ending<'a> {
    Enrolled {
        replaced: bool,
        pictures: usize,
    },
    Refused {
        refusal: &'static str,
        reason: &'a str,
        #[serde(flatten)]
        grounds: Option<Grounds<'a>>,
    },
}

#[derive(Serialize)]
#[serde(untagged)]
enum Grounds<'a> {
    Renewal {
        case: CaseNumber,
        score: f32,
    },
    Duplicate {
        case: CaseNumber,
        duplicate: Other<'a>,
    },
}

#[derive(Serialize)]
struct Other<'a> {
    id: &'a PersonId,
    score: f32,
}

impl<'a> From<&'a Case> for Grounds<'a> {
    fn from(
        &Case {
            number: case,
            ref other,
            score,
            kind,
            ..
        }: &'a Case,
    ) -> Self {
        match kind {
            CaseKind::Renewal => Self::Renewal { case, score },
            _ => Self::Duplicate {
                case,
                duplicate: Other { id: other, score },
            },
        }
    }
}

#[derive(Serialize)]
pub struct FindingLine {
    check: &'static str,
    light: Option<Channel>,
    refuses: bool,
    message: String,
}

impl From<&Finding> for FindingLine {
    fn from(finding: &Finding) -> Self {
        let light = match finding.step {
            Some(Step::Light(channel)) => Some(channel),
            _ => None,
        };
        Self {
            check: finding.flaw.name(),
            light,
            refuses: finding.flaw.refuses(),
            message: finding.to_string(),
        }
    }
}

impl Args {
    pub(super) fn report(
        &self,
        globals: &Globals,
        verdict: &Verdict,
        capture: Option<&Capture>,
        findings: &[Finding],
        visit: &mut Visit,
    ) -> Result<Exit> {
        visit.decided(verdict);
        let liveness = (capture.map(|capture| capture.liveness))
            .or(findings.first().map(|one| one.liveness()));
        // The office knows nothing of a capture that it did not keep.
        let answer = Answer {
            liveness: liveness.map(stored_liveness).unwrap_or_default(),
            ..verdict.answer()
        };
        let unchecked = match liveness {
            Some(Liveness::NotChecked(why)) => Some(why.to_string()),
            _ => None,
        };
        let (id, answer, reason) = (&self.id, &answer, &self.explain(verdict, findings));
        let (replaced, pictures) = (
            answer.outcome == Outcome::Renewed,
            capture.map_or(0, Capture::pictures),
        );
        let grounds = match verdict {
            Verdict::Kept { stopped_by, .. } => stopped_by.as_deref().map(Grounds::from),
            _ => None,
        };
        let line = Line {
            id,
            answer,
            attack: findings.iter().find_map(|one| one.flaw.attack()),
            not_checked_because: unchecked.clone(),
            findings: findings.iter().map(Into::into).collect(),
            checks: capture.map(|capture| &capture.assessment.checks),
            ending: match verdict.refusal() {
                None => Ending::Enrolled { replaced, pictures },
                Some(refusal) => Ending::Refused {
                    refusal,
                    reason,
                    grounds,
                },
            },
        };
        for waiver in &answer.waived {
            output::note(format_args!("The override waived {waiver}."));
        }
        if !answer.enrolled {
            let word = if answer.outcome == Outcome::Referred {
                "referred"
            } else {
                "refused"
            };
            output::note(format_args!("{word}: {reason}"));
            globals.json.then(|| output::json(&line)).transpose()?;
            return Ok(Exit::Refused);
        }
        self.warn(capture, findings);
        if let Some(why) = unchecked {
            output::note(format_args!(
                "Liveness was not checked: {why}. The record says so."
            ));
        }
        let done = if replaced { "Renewed" } else { "Enrolled" };
        let plural = if pictures == 1 { "" } else { "s" };
        globals.report(
            &line,
            format_args!("{done} {id} from {pictures} picture{plural}."),
        )?;
        Ok(Exit::Done)
    }

    fn warn(&self, capture: Option<&Capture>, findings: &[Finding]) {
        for finding in findings {
            output::note(format_args!("warning: {finding}"));
        }
        let live = capture.filter(|_| self.from.is_none());
        for check in live
            .iter()
            .flat_map(|capture| capture.assessment.failed())
            .map(|failed| failed.check)
        {
            if findings
                .iter()
                .all(|finding| finding.flaw.name() != check.name())
            {
                output::note(format_args!(
                    "warning: {}: {}",
                    check.fault(),
                    check.remedy()
                ));
            }
        }
    }

    /// A refusal's reason, with this command's remedy.
    fn explain(&self, verdict: &Verdict, findings: &[Finding]) -> String {
        match verdict {
            Verdict::NoConsent => "no consent: ask the person, then add --consent".into(),
            Verdict::IdTaken => format!(
                "{} is already enrolled; to renew the record, add --replace",
                self.id
            ),
            Verdict::FailedCheck(_) => {
                let refusals = findings.iter().filter(|finding| finding.flaw.refuses());
                Vec::from_iter(refusals.map(ToString::to_string)).join("; ")
            }
            Verdict::Kept {
                stopped_by: Some(case),
                ruling: None,
                ..
            } if self.reason.is_some() => format!(
                "{verdict}. An override needs both faces to have been seen: `ninelight review show {} --out FILE` writes them",
                case.number
            ),
            _ => verdict.to_string(),
        }
    }
}
