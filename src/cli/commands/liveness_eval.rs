//! `eval --liveness`: attacks accepted, and people refused.

use std::path::Path;

use anyhow::Result;

use crate::cli::{Exit, Globals, output};
use crate::research::Half;
use crate::research::liveness::{Row, real_rows, simulated_rows};

const GENERATED_PEOPLE: u64 = 400;

pub fn run(dir: &Path, half: Option<Half>, globals: &Globals) -> Result<Exit> {
    let setup = globals.setup()?;
    output::note("Checking the real pictures, and then the simulated ones. It may take minutes.");
    let real = real_rows(dir, half, &setup)?;
    if real.is_empty() {
        output::note(format_args!(
            "warning: {dir:?} holds no Yale B people, and no folder of pictures with an .lp file"
        ));
    }
    if !globals.json {
        output::line(format_args!(
            "{:10}{:16}{:36}{:>7}{:>8}{:>13}{:>9}{:>9}",
            "Pictures", "Presented", "Set", "Passed", "Failed", "Not checked", "APCER", "BPCER"
        ))?;
    }
    let print = |row: &Row| globals.report(row, describe(row));
    real.iter().try_for_each(print)?;
    (simulated_rows(GENERATED_PEOPLE, &setup.rig).iter()).try_for_each(print)?;
    Ok(Exit::Done)
}

fn describe(row: &Row) -> String {
    let percent = |share: Option<f32>| share.map_or("-".into(), |s| format!("{:.2}%", 100.0 * s));
    format!(
        "{:10}{:16}{:36}{:>7}{:>8}{:>13}{:>9}{:>9}",
        row.pictures,
        row.presented,
        row.set,
        row.passed,
        row.failed,
        row.not_checked,
        percent(row.apcer),
        percent(row.bpcer)
    )
}
