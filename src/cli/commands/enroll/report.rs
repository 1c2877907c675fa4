//! What `enroll` prints, as text and as JSON.

use anyhow::Result;
use serde_json::json;

use super::Args;
use crate::capture::{Capture, Finding, Flaw, Step};
use crate::cli::{Exit, Globals, output};
use crate::enrollment::Verdict;

impl Args {
    pub(super) fn report(
        &self,
        globals: &Globals,
        verdict: Verdict,
        capture: Option<&Capture>,
    ) -> Result<Exit> {
        let id = &self.id;
        let findings = match (&verdict, capture) {
            (_, Some(capture)) => capture.findings.clone(),
            (Verdict::Refused(finding), None) => vec![*finding],
            (_, None) => Vec::new(),
        };
        let mut extra = json!({"findings": findings.iter().map(finding_json).collect::<Vec<_>>()});
        let (refusal, reason) = match verdict {
            Verdict::Saved { replaced } => {
                findings
                    .iter()
                    .for_each(|finding| output::note(format_args!("warning: {finding}")));
                let pictures = capture.map_or(0, Capture::pictures);
                let line = json!({
                    "id": id, "enrolled": true, "replaced": replaced, "pictures": pictures,
                    "findings": extra["findings"],
                });
                let done = if replaced { "Renewed" } else { "Enrolled" };
                let plural = if pictures == 1 { "" } else { "s" };
                globals.report(
                    &line,
                    format_args!("{done} {id} from {pictures} picture{plural}."),
                )?;
                return Ok(Exit::Done);
            }
            Verdict::Refused(finding) => ("failed_check", self.explain(finding, &findings)),
            Verdict::IdTaken => (
                "id_in_use",
                format!("{id} is already enrolled; to renew the record, add --replace"),
            ),
            Verdict::Duplicate { person, score } => {
                extra["duplicate"] = json!({"id": person.id, "score": score});
                let other = person.id;
                let remedy = "if they are different people, add --override REASON";
                (
                    "duplicate",
                    format!("likely a duplicate of {other} (score {score:.2}); {remedy}"),
                )
            }
            Verdict::NotVerified { score, .. } => {
                let remedy = "if it is the same person, add --override REASON";
                (
                    "not_verified",
                    format!(
                        "this face does not match the record of {id} (score {score:.2}); {remedy}"
                    ),
                )
            }
        };
        self.refuse(globals, refusal, &reason, extra)
    }

    fn explain(&self, first: Finding, all: &[Finding]) -> String {
        match first.flaw {
            Flaw::Unusable(_) if self.from.is_some() && !self.cropped => format!(
                "{first} (for a face crop, add --cropped; for a face anywhere in the picture, run \
                 `ninelight models fetch`)"
            ),
            _ => {
                let refusals = all.iter().filter(|finding| finding.flaw.refuses());
                refusals
                    .map(ToString::to_string)
                    .collect::<Vec<_>>()
                    .join("; ")
            }
        }
    }

    pub(super) fn refuse(
        &self,
        globals: &Globals,
        refusal: &str,
        reason: &str,
        mut line: serde_json::Value,
    ) -> Result<Exit> {
        output::note(format_args!("refused: {reason}"));
        if globals.json {
            line["id"] = json!(self.id);
            line["enrolled"] = json!(false);
            line["refusal"] = json!(refusal);
            line["reason"] = json!(reason);
            output::json(&line)?;
        }
        Ok(Exit::Refused)
    }
}

fn finding_json(finding: &Finding) -> serde_json::Value {
    let light = match finding.step {
        Some(Step::Light(channel)) => Some(channel),
        _ => None,
    };
    json!({
        "check": finding.flaw.name(),
        "light": light,
        "refuses": finding.flaw.refuses(),
        "message": finding.to_string(),
    })
}
