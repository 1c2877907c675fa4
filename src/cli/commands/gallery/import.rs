//! `gallery import`.

use std::ops::ControlFlow;
use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;
use store::PersonId;

use super::open_index;
use crate::cli::{Exit, Globals, output};
use crate::import::{ImportStep, Imported};

/// Enroll old photos, from a folder or from a CSV file that lists them
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  ninelight gallery import photos --consent\n  \
    ninelight gallery import people.csv --consent\n\n\
    Ids that are enrolled or were erased are skipped, so running it again resumes. \
    Exits with 3 if any photo was refused."
)]
pub struct Args {
    /// A folder with one picture a person, such as D123.jpg, or a CSV file with the columns id and
    /// photo, and optionally name and enrolled
    #[arg(value_name = "DIR|FILE")]
    source: PathBuf,

    /// These people have agreed to their faces being kept
    #[arg(long)]
    consent: bool,

    /// The pictures are already face crops, roughly aligned
    #[arg(long)]
    cropped: bool,
}

pub fn run(args: &Args, globals: &Globals) -> Result<Exit> {
    if !args.consent {
        output::note("refused: no consent; check that these people agreed, then add --consent");
        return Ok(Exit::Refused);
    }
    let setup = globals.setup()?;
    let index = open_index(globals.gallery_address()?, &setup.matcher)?;
    let bar = output::progress("Importing", 0);
    let tally = crate::import::import(&args.source, &setup, &index, args.cropped, |step| {
        bar.set_length(step.total as u64);
        bar.set_position(step.done as u64);
        // The import goes on when its report cannot be written: the exit code still tells.
        let _ = bar.suspend(|| report(&step, globals));
        ControlFlow::Continue(())
    })?;
    bar.finish_and_clear();
    super::name_unsearched(&index);
    output::note(format_args!("{tally}."));
    Ok(match tally.refused {
        0 => Exit::Done,
        _ => Exit::Refused,
    })
}

#[derive(Serialize)]
struct Line<'a> {
    image: String,
    id: Option<&'a PersonId>,
    line: Option<u64>,
    outcome: &'static str,
    reason: Option<&'a str>,
    notes: Vec<String>,
}

/// JSON has a line for each photo, and text for each refusal.
fn report(step: &ImportStep, globals: &Globals) -> Result<()> {
    let image = step.path.display().to_string();
    let (outcome, reason, notes) = match &step.outcome {
        Imported::Refused(_, why) if !globals.json => {
            let line = step
                .line
                .map(|line| format!("line {line}, "))
                .unwrap_or_default();
            let image = image.replace(char::is_control, "\u{FFFD}");
            return output::line(format_args!("{line}{image}: {why}"));
        }
        _ if !globals.json => return Ok(()),
        Imported::Enrolled(notes) => ("enrolled", None, &notes[..]),
        Imported::Skipped(why) => ("skipped", Some(*why), &[][..]),
        Imported::Refused(_, why) => ("refused", Some(why.as_str()), &[][..]),
    };
    let notes: Vec<String> = notes.iter().map(ToString::to_string).collect();
    output::json(&Line {
        image,
        id: step.id.as_ref(),
        line: step.line,
        outcome,
        reason,
        notes,
    })
}
