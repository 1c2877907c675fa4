//! The `models` command.

use anyhow::Result;
use serde_json::json;

use crate::cli::{Exit, Globals};
use crate::models::{DEFAULT_ENDPOINT, DETECTOR, EMBEDDING};

/// Get the face detector and the face embedding, which all work on real faces needs
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ninelight models fetch")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Download YuNet and SFace from Hugging Face, 11 MB in all, to where every command finds them
    #[command(after_help = "Example:\n  ninelight models fetch\n\n\
        For a booth that is offline, copy both files to a folder and name it in NINELIGHT_MODELS.")]
    Fetch {
        /// Hugging Face, or a mirror of it
        #[arg(long, value_name = "URL", env = "HF_ENDPOINT", default_value = DEFAULT_ENDPOINT)]
        endpoint: String,
    },
}

pub fn run(args: Args, globals: &Globals) -> Result<Exit> {
    let Action::Fetch { endpoint } = args.action;
    for model in [&DETECTOR, &EMBEDDING] {
        let path = model.fetch(&endpoint)?;
        globals.report(
            &json!({"model": model.role, "path": path.to_string_lossy(), "sha256": model.sha256}),
            format_args!("The {} is at {}", model.role, path.display()),
        )?;
    }
    Ok(Exit::Done)
}
