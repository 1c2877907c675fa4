//! The `gallery` command, and opening the gallery for every other command.

mod audit;
mod backup;
mod erase;
mod import;
mod open;
mod people;
mod portrait;

use std::path::PathBuf;

use anyhow::Result;

use crate::cli::{Exit, Globals};
use crate::gallery::PersonId;
pub use open::patiently;

/// List, export, erase, back up and audit the enrolled people
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ninelight gallery list\n\n\
    Records are encrypted. The key is gallery.key in the config folder, or the file that \
    NINELIGHT_KEY_FILE names.")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List everyone, or search by id or name
    #[command(after_help = "Example:\n  ninelight gallery list garcia")]
    List {
        /// Parts of an id or a name, in any order; case and accents are ignored
        words: Vec<String>,
    },
    /// Show one person's record
    #[command(after_help = "Example:\n  ninelight gallery show D123")]
    Show {
        /// The person's id
        id: PersonId,
    },
    Portrait(portrait::Args),
    Import(import::Args),
    /// Erase a person's face and name for good
    #[command(after_help = "Example:\n  ninelight gallery erase D123 --yes")]
    Erase {
        /// The person's id
        id: PersonId,
        /// Confirm it; there is no undoing
        #[arg(long)]
        yes: bool,
    },
    /// Erase everyone whose retention period has ended
    #[command(after_help = "Example:\n  ninelight gallery purge --older-than 1825 --yes")]
    Purge {
        /// Days since the last enrollment [default: retention_days in the rig file]
        #[arg(long, value_name = "DAYS", value_parser = clap::value_parser!(u32).range(..=36500))]
        older_than: Option<u32>,
        /// Erase them; without this they are only listed
        #[arg(long)]
        yes: bool,
    },
    /// Copy the gallery to a new file, while booths go on working
    #[command(after_help = "Example:\n  ninelight gallery backup monday.backup")]
    Backup {
        /// The file to create
        file: PathBuf,
    },
    /// Check a backup, and bring its people into the gallery
    #[command(after_help = "Example:\n  ninelight gallery restore monday.backup --gallery new.db")]
    Restore {
        /// A file made by `gallery backup`
        file: PathBuf,
    },
    /// Print the audit trail as CSV, or check it
    #[command(after_help = "Examples:\n  ninelight gallery audit > audit.csv\n  \
        ninelight gallery audit --verify")]
    Audit {
        /// Check that no entry was altered or removed; exits 3 if one was
        #[arg(long)]
        verify: bool,
    },
}

pub fn run(args: Args, globals: &Globals) -> Result<Exit> {
    match args.action {
        Action::List { words } => people::list(&words.join(" "), globals),
        Action::Show { id } => people::show(id, globals),
        Action::Portrait(args) => portrait::run(&args, globals),
        Action::Import(args) => import::run(&args, globals),
        Action::Erase { id, yes } => erase::one(&id, yes, globals),
        Action::Purge { older_than, yes } => erase::expired(older_than, yes, globals),
        Action::Backup { file } => backup::backup(&file, globals),
        Action::Restore { file } => backup::restore(&file, globals),
        Action::Audit { verify: false } => audit::print(globals),
        Action::Audit { verify: true } => audit::verify(globals),
    }
}

/// "1 person", "2 people".
fn headcount(count: usize) -> String {
    format!("{count} {}", if count == 1 { "person" } else { "people" })
}
