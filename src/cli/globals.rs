//! The flags that every command takes.

use std::path::PathBuf;

#[derive(clap::Args)]
#[command(next_help_heading = "Global options")]
pub struct Globals {
    /// The rig file [default: ./rig.toml, then the config folder's, then the built-in one]
    #[arg(long, global = true, value_name = "FILE")]
    pub rig: Option<PathBuf>,

    /// A gallery file or a postgres:// URL [default: in the data folder]
    #[arg(long, global = true, value_name = "PATH_OR_URL")]
    pub gallery: Option<String>,

    /// Use a simulated dome and camera in place of the rig's devices
    #[arg(long, global = true)]
    pub sim: bool,

    /// Print one JSON object a line; progress and warnings go to standard error
    #[arg(long, global = true)]
    pub json: bool,

    /// Log device events, timings and faults to standard error; twice for more
    #[arg(short, long, global = true, action = clap::ArgAction::Count)]
    pub verbose: u8,

    #[command(flatten)]
    pub simulation: super::sim_args::SimArgs,
}
