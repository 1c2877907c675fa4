//! The `gallery` command, and opening the gallery for every other command.

mod audit;
mod backup;
mod common;
mod erase;
mod false_matches;
mod history;
mod import;
mod office;
mod open;
mod people;
mod portrait;

use std::path::PathBuf;

use anyhow::Result;

use crate::cli::{Exit, Globals};
use crate::gallery::{Name, PersonId, Reason};
pub use common::{Days, local_time, name_damaged, name_unsearched};
pub use history::describe as describe_enrollment;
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
    /// Start an empty gallery: a practice one with --sim
    #[command(after_help = "Example:\n  ninelight gallery create --gallery office.db")]
    Create,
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
    /// List a person's enrollments, oldest first
    #[command(after_help = "Example:\n  ninelight gallery history D123")]
    History {
        /// The person's id
        id: PersonId,
    },
    /// Stop matching against a wrong renewal; it stays in the history
    #[command(after_help = "Example:\n  ninelight gallery withdraw D123 --reason \"Wrong id\"")]
    Withdraw {
        /// The person's id
        id: PersonId,
        /// Its number in `gallery history` [default: the newest that stands]
        #[arg(long, value_name = "N")]
        enrollment: Option<u32>,
        /// Why; it goes on record
        #[arg(long, value_name = "TEXT")]
        reason: Reason,
    },
    /// Mend a person's name
    #[command(after_help = "Example:\n  ninelight gallery edit D123 --name \"Zoë Ng\"")]
    Edit {
        /// The person's id
        id: PersonId,
        /// The right name
        #[arg(long, value_name = "TEXT")]
        name: Name,
    },
    /// Write all that is held on one person, unencrypted
    #[command(after_help = "Example:\n  ninelight gallery export D123 --out D123")]
    Export {
        /// The person's id
        id: PersonId,
        /// A new or empty folder
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
    },
    /// Search everyone against everyone, and open a case for each pair that looks alike
    #[command(after_help = "Example:\n  ninelight gallery duplicates")]
    Duplicates,
    FalseMatches(false_matches::Args),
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
    /// Put on record that the clock is right, when `purge` or a warning doubts it
    #[command(after_help = "Example:\n  ninelight gallery confirm-clock")]
    ConfirmClock,
    /// Copy the gallery to a new file, while booths go on working
    #[command(after_help = "Example:\n  ninelight gallery backup monday.backup")]
    Backup {
        /// The file to create
        file: PathBuf,
    },
    /// Check a backup, bring its people into the gallery, and mend damaged records from it
    #[command(after_help = "Example:\n  ninelight gallery restore monday.backup --gallery new.db")]
    Restore {
        /// A file made by `gallery backup`
        file: PathBuf,
        /// Restore all that is sound from a backup that has been damaged
        #[arg(long)]
        salvage: bool,
    },
    Audit(audit::Args),
    /// Change the key, such as after a leak
    #[command(after_help = "Example:\n  ninelight gallery rekey")]
    Rekey,
    Supervisors(office::Supervisors),
    Consent(office::Wordings),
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
        Action::Restore { file, salvage } => backup::restore(&file, salvage, globals),
        Action::Audit(args) => audit::run(args, globals),
        Action::Create => office::create(globals),
        Action::History { id } => history::list(&id, globals),
        Action::Withdraw {
            id,
            enrollment,
            reason,
        } => history::withdraw(&id, enrollment, &reason, globals),
        Action::Edit { id, name } => history::edit(&id, &name, globals),
        Action::Export { id, out } => history::export(&id, &out, globals),
        Action::Duplicates => super::review::find_duplicates(globals),
        Action::FalseMatches(args) => false_matches::run(&args, globals),
        Action::ConfirmClock => erase::confirm_clock(globals),
        Action::Rekey => office::rekey(globals),
        Action::Supervisors(args) => args.run(globals),
        Action::Consent(args) => args.run(globals),
    }
}
