//! The `replay` command: judge a recorded capture again.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, bail};
use serde::Serialize;

use super::booth::on_runtime;
use super::enroll::FindingLine;
use crate::capture::{Halt, Progress, Replay, Setup};
use crate::cli::{Exit, Globals, output};
use crate::models;
use crate::rig::RecognitionSettings;
use vision::face::Finder;
use vision::liveness::Liveness;
use vision::matching::Matcher;

/// Judge a capture again from what --record kept, with no device
///
/// It saves nothing and opens no gallery. The exit code is 0 if the capture passes or was
/// overridden, 3 if it is refused, and 1 if a device broke it off.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ninelight replay sweep-D123")]
pub struct Args {
    /// A folder that --record wrote
    dir: PathBuf,
}

#[derive(Serialize)]
struct Report<F> {
    passed: bool,
    pictures: usize,
    findings: Vec<F>,
    #[serde(flatten)]
    liveness: Liveness,
}

pub fn run(args: Args, globals: &Globals) -> Result<Exit> {
    let replay = Replay::read(&args.dir)?;
    let rig = replay.rig.parse()?;
    // The models' paths are this computer's own.
    let settings = RecognitionSettings {
        false_match_rate: rig.recognition.false_match_rate,
        ..globals.rig()?.recognition
    };
    let matcher = match (replay.models.embedding, replay.models.detector) {
        (true, _) => models::matcher(&settings)?,
        (false, true) => {
            Matcher::subspace_only(models::finder(&settings)?, settings.false_match_rate)
        }
        (false, false) => Matcher::subspace_only(Finder::guided(), settings.false_match_rate),
    };
    let (setup, fault, is_overridden) = (
        Arc::new(Setup { rig, matcher }),
        replay.fault.clone(),
        replay.plan.insist,
    );
    let report = |progress| {
        if let Progress::Retaking(finding) = progress {
            output::note(format_args!("taken again: {finding}"));
        }
    };
    let (passed, pictures, liveness, findings) = match on_runtime(async {
        Ok(replay.run(&setup, &report).await)
    })? {
        Ok((_, capture)) => (
            capture.refusal().is_none() || is_overridden,
            capture.pictures(),
            capture.liveness,
            capture.findings,
        ),
        Err(Halt::Refused(finding)) => (false, 0, finding.liveness(), vec![finding]),
        Err(Halt::Device(_)) => match fault {
            Some(fault) => bail!("the capture was broken off, because {fault}"),
            None => bail!(
                "this version asks for a frame or an exposure that the recording lacks; replay it with the version that made it"
            ),
        },
    };
    let lines: String = findings
        .iter()
        .map(|finding| format!("\n  {finding}"))
        .collect();
    let verdict = match passed {
        true if pictures == 1 => "The capture passes, with 1 picture.".into(),
        true => format!("The capture passes, with {pictures} pictures."),
        false => "The capture is refused.".into(),
    };
    let findings: Vec<_> = findings.iter().map(FindingLine::from).collect();
    globals.report(
        &Report {
            passed,
            pictures,
            findings,
            liveness,
        },
        format_args!("{verdict}{lines}\nLiveness: {liveness}."),
    )?;
    Ok(if passed { Exit::Done } else { Exit::Refused })
}
