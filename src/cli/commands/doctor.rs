//! The `doctor` command.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Serialize;

use crate::calibration::{Checkup, FaultKind, SupportReport};
use crate::cli::{Exit, Globals, output};
use crate::sim::Seat;

/// Test the rig, with the mirror ball and gray card in the seat, and name each fault
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  ninelight doctor\n  \
                        ninelight doctor --sim --sim-fault swapped:2,5 --report support.json\n\n\
                        Exits with 0 if the rig is healthy, and 3 if it has a fault.")]
pub struct Args {
    /// Also write a report to send for support. It holds no faces and no names
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
}

#[derive(Serialize)]
struct CheckupLine<'a> {
    #[serde(flatten)]
    checkup: &'a Checkup,
    healthy: bool,
    checks_liveness: bool,
    simulated: bool,
    calibration: Option<&'a str>,
}

pub fn run(args: Args, globals: &Globals) -> Result<Exit> {
    let rig = globals.rig()?;
    let connector = globals.connector(&rig, Seat::Target)?;
    output::note("Checking the rig. The lights will flash.");
    let checkup = connector.run_unwatched(Checkup::of(&connector, &rig))?;
    let healthy = checkup.findings.is_empty();
    let label = rig.calibration_label(jiff::Timestamp::now());

    let dead = checkup
        .findings
        .iter()
        .filter(|one| one.fault == FaultKind::Dead);
    let dead: Vec<_> = dead.flat_map(|one| one.lights.clone()).collect();
    let json = CheckupLine {
        checkup: &checkup,
        healthy,
        checks_liveness: super::liveness::warn_of_shortfall(&rig, &dead),
        simulated: globals.sim,
        calibration: rig.calibration.as_ref().map(|c| c.id.as_str()),
    };
    globals.report(&json, describe(&checkup, &label))?;

    if let Some(path) = args.report {
        let report = SupportReport::new(&checkup, &rig, globals.sim);
        std::fs::write(&path, serde_json::to_string_pretty(&report)? + "\n")
            .with_context(|| format!("cannot write {path:?}; choose another place for --report"))?;
        output::note(format_args!(
            "Wrote the support report to {}.",
            path.display()
        ));
    }
    Ok(if healthy { Exit::Done } else { Exit::Refused })
}

fn describe(checkup: &Checkup, calibration: &str) -> String {
    let findings = checkup.findings.iter();
    let faults: String = findings
        .map(|f| format!("FAULT  {}\n  fix  {}\n", f.problem, f.remedy))
        .collect();
    let verdict = match checkup.findings.len() {
        0 => format!("Healthy: {} lights checked", checkup.lights.len()),
        1 => "1 fault found".into(),
        count => format!("{count} faults found"),
    };
    let rest = if checkup.complete {
        ""
    } else {
        " The lights were not checked: repair this, then run it again."
    };
    let note = match checkup.lights.iter().any(|light| light.observation.clipped) {
        true => {
            "note   the glints clip, so the side lights' strength was not checked; a gray filter over the lens allows it\n"
        }
        false => "",
    };
    format!(
        "{faults}{note}{verdict} in {:.0} s; {calibration}.{rest}",
        checkup.seconds
    )
}
