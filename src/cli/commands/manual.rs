//! The `completions` and `man` commands, both made from the definitions of the others.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::CommandFactory;
use clap_complete::Shell;

use crate::cli::{Cli, Exit, output};

/// Print a script that completes commands and flags in a shell
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  ninelight completions bash > ~/.local/share/bash-completion/completions/ninelight"
)]
pub struct Completions {
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> Result<Exit> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "ninelight", &mut script);
        output::line(String::from_utf8(script)?)?;
        Ok(Exit::Done)
    }
}

/// Write a man page for each command
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ninelight man --out ~/.local/share/man/man1")]
pub struct Man {
    /// The folder to write them in
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

impl Man {
    pub fn run(self) -> Result<Exit> {
        std::fs::create_dir_all(&self.out)
            .and_then(|()| clap_mangen::generate_to(Cli::command(), &self.out))
            .with_context(|| format!("cannot write in {:?}; choose another folder", self.out))?;
        Ok(Exit::Done)
    }
}
