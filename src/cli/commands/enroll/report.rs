//! What `enroll` prints, as text and as JSON.

use anyhow::Result;
use serde_json::{Value, json};

use super::Args;
use crate::capture::{Capture, Finding, Step};
use crate::cli::{Exit, Globals, output};
use crate::enrollment::Verdict;
use crate::gallery::VisitTally;

impl Args {
    pub(super) fn report(
        &self,
        globals: &Globals,
        verdict: Verdict,
        capture: Option<&Capture>,
        tally: &mut VisitTally,
    ) -> Result<Exit> {
        tally.enrolled = verdict.refusal().is_none();
        tally.refusals.extend(verdict.refusal().map(Into::into));
        let findings = match (&verdict, capture) {
            (_, Some(capture)) => capture.findings.clone(),
            (Verdict::Refused(finding), None) => vec![*finding],
            (_, None) => Vec::new(),
        };
        let id = &self.id;
        let mut line = json!({
            "id": id, "enrolled": tally.enrolled,
            "findings": findings.iter().map(finding_json).collect::<Vec<_>>(),
        });
        if let Some(capture) = capture {
            line["checks"] = json!(capture.assessment.checks);
        }
        let Verdict::Saved {
            replaced,
            waived,
            cases,
        } = verdict
        else {
            let reason = self.explain(&verdict, &findings, &mut line);
            output::note(format_args!("refused: {reason}"));
            line["reason"] = json!(reason);
            if globals.json {
                output::json(&line)?;
            }
            return Ok(Exit::Refused);
        };

        self.warn(capture, &findings);
        let pictures = capture.map_or(0, Capture::pictures);
        (line["replaced"], line["pictures"]) = (json!(replaced), json!(pictures));
        if self.reason.is_some() {
            (line["waived"], line["cases"]) = (json!(waived), json!(cases));
        }
        let done = if replaced { "Renewed" } else { "Enrolled" };
        let plural = if pictures == 1 { "" } else { "s" };
        let mut text = vec![format!("{done} {id} from {pictures} picture{plural}.")];
        text.extend(
            waived
                .iter()
                .map(|one| format!("The override waived {one}.")),
        );
        text.extend(
            cases
                .iter()
                .map(|case| format!("Case {case} is open for review.")),
        );
        if globals.json {
            text[1..].iter().for_each(output::note);
        }
        globals.report(&line, text.join("\n"))?;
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

    /// Gives a refusal's reason and remedy, and adds its particulars to the JSON line.
    fn explain(&self, verdict: &Verdict, findings: &[Finding], line: &mut Value) -> String {
        let id = &self.id;
        line["refusal"] = json!(verdict.refusal());
        match verdict {
            Verdict::Saved { .. } => String::new(),
            Verdict::NoConsent => "no consent: ask the person, then add --consent".into(),
            Verdict::IdTaken => {
                format!("{id} is already enrolled; to renew the record, add --replace")
            }
            Verdict::Refused(_) => {
                line["refusal"] = json!("failed_check");
                let refusals = findings.iter().filter(|finding| finding.flaw.refuses());
                refusals
                    .map(ToString::to_string)
                    .collect::<Vec<_>>()
                    .join("; ")
            }
            Verdict::Duplicate { other, score, case } => {
                line["duplicate"] = json!({"id": other, "score": score});
                line["case"] = json!(case);
                format!(
                    "likely a duplicate of {other} (score {score:.2}); leave case {case} to a \
                     reviewer, or if they are different people, add --override REASON"
                )
            }
            Verdict::NotVerified { score, case } => {
                (line["score"], line["case"]) = (json!(score), json!(case));
                format!(
                    "this face does not match the record of {id} (score {score:.2}); leave case \
                     {case} to a reviewer, or if it is the same person, add --override REASON"
                )
            }
        }
    }
}

pub fn finding_json(finding: &Finding) -> Value {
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
