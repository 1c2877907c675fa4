//! The `gallery` command, and opening the gallery for every other command.

mod audit;
mod backup;
mod common;
mod duplicates;
mod erase;
mod false_matches;
mod history;
mod import;
mod model;
mod open;
mod people;
mod portrait;
mod settings;

use std::path::PathBuf;

use anyhow::Result;
use jiff::civil::Date;

use crate::cli::{Exit, Globals};
pub use common::{Days, describe_case, local_time, name_damaged, name_unsearched};
pub use history::describe as describe_enrollment;
pub use model::Matching;
pub use open::{open_index, record_looks, with_retries};
use store::{Lighting, Name, PersonId, Reason};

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
    /// Correct a person's name, or record when their card expires
    #[command(
        after_help = "Examples:\n  ninelight gallery edit D123 --name \"Zoë Ng\"\n  \
        ninelight gallery edit D123 --card-expires 2034-05-31"
    )]
    #[command(group = clap::ArgGroup::new("change").required(true).multiple(true))]
    Edit {
        /// The person's id
        id: PersonId,
        /// The right name
        #[arg(long, value_name = "TEXT", group = "change")]
        name: Option<Name>,
        /// The card's last day; `purge` keeps the person until two years after it
        #[arg(long, value_name = "DATE", value_parser = common::date, group = "change")]
        card_expires: Option<Date>,
        /// The most light that the person now agrees to
        #[arg(long, value_name = "flashes|gentle|steady", value_parser = history::lighting, group = "change")]
        lighting: Option<Lighting>,
    },
    /// Place or release a legal hold, under which no one is erased or purged
    #[command(after_help = "Example:\n  ninelight gallery hold D123 --reason \"Subpoena 26-114\"")]
    #[command(group = clap::ArgGroup::new("change").required(true))]
    Hold {
        /// The person's id
        id: PersonId,
        /// Why; it goes on record
        #[arg(long, value_name = "TEXT", group = "change")]
        reason: Option<Reason>,
        /// End the hold
        #[arg(long, group = "change")]
        release: bool,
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
    ///
    /// If it is stopped, it goes on from where it was. After a first pass it looks only at who is new.
    #[command(after_help = "Example:\n  ninelight gallery duplicates")]
    Duplicates,
    FalseMatches(false_matches::Args),
    Model(model::Args),
    /// Erase a person's face and name for good
    #[command(after_help = "Example:\n  ninelight gallery erase D123 --yes")]
    Erase {
        /// The person's id
        id: PersonId,
        /// Confirm it; there is no undoing
        #[arg(long)]
        yes: bool,
        /// Erase someone who is in an open case or a fraud ruling; other applicants' cases lapse
        #[arg(long)]
        even_if_evidence: bool,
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
    /// Check a backup, bring its people into the gallery, and repair damaged records from it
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
    Supervisors(settings::Supervisors),
    Consent(settings::Wordings),
    CardChecks(settings::CardChecks),
}

pub fn run(args: Args, globals: &Globals) -> Result<Exit> {
    match args.action {
        Action::List { words } => people::list(&words.join(" "), globals),
        Action::Show { id } => people::show(id, globals),
        Action::Portrait(args) => portrait::run(&args, globals),
        Action::Import(args) => import::run(&args, globals),
        Action::Erase {
            id,
            yes,
            even_if_evidence,
        } => erase::one(&id, yes, even_if_evidence, globals),
        Action::Hold { id, reason, .. } => erase::hold(&id, reason.as_ref(), globals),
        Action::Purge { older_than, yes } => erase::expired(older_than, yes, globals),
        Action::Backup { file } => backup::backup(&file, globals),
        Action::Restore { file, salvage } => backup::restore(&file, salvage, globals),
        Action::Audit(args) => audit::run(args, globals),
        Action::Create => settings::create(globals),
        Action::History { id } => history::list(&id, globals),
        Action::Withdraw {
            id,
            enrollment,
            reason,
        } => history::withdraw(&id, enrollment, &reason, globals),
        Action::Edit {
            id,
            name,
            card_expires,
            lighting,
        } => history::edit(&id, name.as_ref(), card_expires, lighting, globals),
        Action::Export { id, out } => history::export(&id, &out, globals),
        Action::Duplicates => duplicates::find(globals),
        Action::FalseMatches(args) => false_matches::run(&args, globals),
        Action::Model(args) => model::run(args, globals),
        Action::ConfirmClock => erase::confirm_clock(globals),
        Action::CardChecks(args) => args.run(globals),
        Action::Rekey => settings::rekey(globals),
        Action::Supervisors(args) => args.run(globals),
        Action::Consent(args) => args.run(globals),
    }
}
