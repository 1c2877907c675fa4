//! The `queue` command: the licensing system's side. It reaches the booths through the gallery.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use serde_json::json;

use super::gallery::{local_time, patiently};
use crate::cli::{Exit, Globals, output};
use crate::gallery::{Gallery, GalleryError, Name, Outcome, PersonId, Ticket, TicketState};

const POLL: Duration = Duration::from_millis(250);

/// Send applicants to the booths, and learn how each visit ended
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  ninelight queue add D123 --name \"Zoë Ng\"\n  \
    ninelight queue wait D123 --portrait D123.jpg"
)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Send an applicant; one who is in the queue already keeps their place
    #[command(after_help = "Example:\n  ninelight queue add D123 --booth \"Window 3\"")]
    Add {
        /// The applicant's id
        id: PersonId,
        /// Their name, in any script
        #[arg(long, value_name = "TEXT")]
        name: Option<Name>,
        /// The one booth that may call them [default: any]
        #[arg(long, value_name = "NAME")]
        booth: Option<Name>,
    },
    /// List those who are waiting or at a booth, first come first
    #[command(after_help = "Example:\n  ninelight queue list")]
    List,
    /// Wait until an applicant's visit ends; exits 3 unless they were enrolled or renewed
    #[command(after_help = "Example:\n  ninelight queue wait D123 --portrait D123.jpg")]
    Wait {
        /// The applicant's id
        id: PersonId,
        /// If they were enrolled or renewed, write their portrait here
        #[arg(long, value_name = "FILE")]
        portrait: Option<PathBuf>,
        /// Give up after this long, and exit 1 [default: never]
        #[arg(long, value_name = "SECONDS")]
        timeout: Option<u64>,
    },
    /// Take an applicant out of the queue
    #[command(after_help = "Example:\n  ninelight queue remove D123")]
    Remove {
        /// The applicant's id
        id: PersonId,
    },
}

pub fn run(args: Args, globals: &Globals) -> Result<Exit> {
    let mut gallery = Gallery::new(globals.gallery_address()?);
    patiently(|| gallery.exists())?;
    match args.action {
        Action::Add { id, name, booth } => {
            let ticket = gallery.enqueue(&id, name.as_ref(), booth.as_ref().map(Name::as_str))?;
            globals.report(&ticket, describe(&ticket))?;
        }
        Action::List => {
            let tickets = gallery.queue()?;
            tickets
                .iter()
                .try_for_each(|ticket| globals.report(ticket, describe(ticket)))?;
            if tickets.is_empty() {
                output::note("The queue is empty.");
            }
        }
        Action::Wait {
            id,
            portrait,
            timeout,
        } => {
            let timeout = timeout.map_or(Duration::MAX, Duration::from_secs);
            return wait(&mut gallery, &id, portrait.as_deref(), timeout, globals);
        }
        Action::Remove { id } => {
            gallery.dequeue(&id)?;
            let line = json!({"id": id, "state": Outcome::Cancelled});
            globals.report(&line, format_args!("Took {id} out of the queue."))?;
        }
    }
    Ok(Exit::Done)
}

fn wait(
    gallery: &mut Gallery,
    id: &PersonId,
    portrait: Option<&Path>,
    timeout: Duration,
    globals: &Globals,
) -> Result<Exit> {
    if portrait.is_some() {
        gallery.may_supervise()?;
    }
    let (started, mut is_away) = (Instant::now(), false);
    let (ticket, outcome) = loop {
        match gallery.ticket(id) {
            Ok(None) => bail!(GalleryError::NotQueued(id.clone())),
            Ok(Some(ticket)) => match ticket.state {
                TicketState::Finished(outcome) => break (ticket, outcome),
                _ => is_away = false,
            },
            Err(error) if !error.is_away() => bail!(error),
            Err(error) if !is_away => {
                is_away = true;
                output::note(format_args!("{error}\nStill waiting."));
            }
            Err(_) => {}
        }
        if started.elapsed() >= timeout {
            bail!("the visit of {id} has not ended, and they are still in the queue");
        }
        std::thread::sleep(POLL);
    };
    let is_enrolled = matches!(outcome, Outcome::Enrolled | Outcome::Renewed);
    let mut line = json!(ticket);
    (line["outcome"], line["enrolled"]) = (json!(outcome), json!(is_enrolled));
    let written = portrait.filter(|_| is_enrolled).map(|file| -> Result<()> {
        crate::portrait_export::export(gallery, id, file, None)?;
        line["portrait"] = json!(file.display().to_string());
        Ok(())
    });
    // The outcome is told even if the portrait cannot be written.
    globals.report(&line, describe(&ticket))?;
    written.transpose()?;
    Ok(if is_enrolled {
        Exit::Done
    } else {
        Exit::Refused
    })
}

fn describe(
    Ticket {
        id,
        name,
        booth,
        added,
        state,
        called_by,
    }: &Ticket,
) -> String {
    let place = match (state, called_by, booth) {
        (TicketState::Waiting, _, None) => " for any booth".into(),
        (TicketState::Waiting, _, Some(booth)) => format!(" for {booth}"),
        (_, Some(booth), _) => format!(" at {booth}"),
        (_, None, _) => String::new(),
    };
    let name = name
        .as_ref()
        .map_or(String::new(), |name| format!(" ({name})"));
    format!("{}  {id}{name}: {state}{place}", local_time(*added))
}
