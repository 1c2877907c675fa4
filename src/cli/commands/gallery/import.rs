//! `gallery import`.

use std::ops::ControlFlow;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use crate::cli::{Exit, Globals, output};
use crate::enrollment::{ImportStep, Imported};
use crate::matching::SharedIndex;

/// Enroll a folder of old photos, each named for its person's id
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  ninelight gallery import photos --consent\n\n\
    Ids that are enrolled or were erased are skipped, so running it again resumes. \
    Exits with 3 if any photo was refused."
)]
pub struct Args {
    /// A folder with one picture a person, such as D123.jpg
    #[arg(value_name = "DIR")]
    folder: PathBuf,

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
    let index = SharedIndex::new(globals.gallery_address()?, &setup.matcher);
    let bar = output::progress("Importing", 0);
    let tally = crate::enrollment::import(&args.folder, &setup, &index, args.cropped, |step| {
        bar.set_length(step.total as u64);
        bar.set_position(step.done as u64);
        // The import goes on when its report cannot be written: the exit code still tells.
        let _ = bar.suspend(|| report(&step, globals));
        ControlFlow::Continue(())
    })?;
    bar.finish_and_clear();
    output::note(format_args!("{tally}."));
    Ok(match tally.refused {
        0 => Exit::Done,
        _ => Exit::Refused,
    })
}

/// JSON has a line for each photo, and text for each refusal.
fn report(step: &ImportStep, globals: &Globals) -> Result<()> {
    let image = step.path.display().to_string();
    let (outcome, reason) = match &step.outcome {
        Imported::Refused(why) if !globals.json => {
            return output::line(format_args!("{image}: {why}"));
        }
        _ if !globals.json => return Ok(()),
        Imported::Enrolled => ("enrolled", None),
        Imported::Skipped(why) => ("skipped", Some(*why)),
        Imported::Refused(why) => ("refused", Some(why.as_str())),
    };
    output::json(&json!({"image": image, "outcome": outcome, "reason": reason}))
}
