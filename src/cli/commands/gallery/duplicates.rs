//! `gallery duplicates`, which opens cases for `review`.

use std::ops::ControlFlow;

use anyhow::Result;

use super::{describe_case, name_damaged, open_index};
use crate::cli::{Exit, Globals, output};

pub fn find(globals: &Globals) -> Result<Exit> {
    let address = globals.existing_gallery()?.address().clone();
    let index = open_index(address, &globals.setup()?.matcher)?;
    let bar = output::progress("Searching", 0);
    let found = office::duplicates::find(&index, |done, total| {
        bar.set_length(total as u64);
        bar.set_position(done as u64);
        ControlFlow::Continue(())
    })?;
    drop(bar);
    found
        .cases
        .iter()
        .try_for_each(|case| globals.report(case, describe_case(case)))?;
    name_damaged(&found.damaged);
    let count = found.cases.len();
    let plural = if count == 1 { "" } else { "s" };
    output::note(format_args!(
        "Opened {count} case{plural}; `ninelight review list` shows all that are open."
    ));
    Ok(Exit::Done)
}
