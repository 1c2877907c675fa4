//! The `queue` command: the licensing system's side. It reaches the booths through the gallery.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use serde::Serialize;

use super::gallery::{local_time, with_retries};
use crate::cli::{Exit, Globals, output};
use crate::models;
use office::error::{Conflict, NotFound};
use office::portrait::{Order, Purpose};
use office::queue::{self, Ticket, TicketState};
use office::{Announcement, Outcome};
use store::{Gallery, Name, PersonId};

const POLL: Duration = Duration::from_millis(250);
const OUTCOMES_A_READ: u32 = 1024;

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
        /// If they were enrolled or renewed, write their portrait here; exits 3 if it fails `gallery card-checks`
        #[arg(long, value_name = "FILE")]
        portrait: Option<PathBuf>,
        /// Give up after this long, and exit 1 [default: never]
        #[arg(long, value_name = "SECONDS")]
        timeout: Option<u64>,
    },
    /// List the outcomes in the order given, with those that a ruling has changed since
    #[command(after_help = "Example:\n  ninelight queue outcomes --after 1200 --json")]
    Outcomes {
        /// The cursor of the last one that you have seen
        #[arg(long, value_name = "CURSOR", default_value_t = 0)]
        after: i64,
    },
    /// Take an applicant out of the queue
    #[command(after_help = "Example:\n  ninelight queue remove D123")]
    Remove {
        /// The applicant's id
        id: PersonId,
    },
}

#[derive(Serialize)]
#[serde(untagged)]
enum Line<'a> {
    Removed {
        id: &'a PersonId,
        state: Outcome,
    },
    Ended {
        #[serde(flatten)]
        ticket: &'a Ticket,
        #[serde(skip_serializing_if = "Option::is_none")]
        portrait: Option<String>,
        /// The checks for which the portrait was withheld.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        unmet: Vec<&'static str>,
    },
}

pub fn run(args: Args, globals: &Globals) -> Result<Exit> {
    let mut gallery = Gallery::new(globals.gallery_address()?);
    with_retries(|| Ok(gallery.exists()?))?;
    match args.action {
        Action::Add { id, name, booth } => {
            let ticket = queue::add(
                &mut gallery,
                &id,
                name.as_ref(),
                booth.as_ref().map(Name::as_str),
            )?;
            globals.report(&ticket, describe(&ticket))?;
        }
        Action::List => {
            let tickets = queue::list(&mut gallery)?;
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
        Action::Outcomes { mut after } => {
            while let page @ [.., last] =
                &office::announcements(&mut gallery, after, OUTCOMES_A_READ)?.outcomes[..]
            {
                for one @ Announcement {
                    cursor,
                    time,
                    id,
                    outcome,
                    ..
                } in page
                {
                    globals.report(
                        one,
                        format_args!("{cursor:<6} {time:.19}Z  {id}: {outcome}"),
                    )?;
                }
                after = last.cursor;
            }
        }
        Action::Remove { id } => {
            queue::remove(&mut gallery, &id)?;
            let line = Line::Removed {
                id: &id,
                state: Outcome::Cancelled,
            };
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
    let mut card = None;
    if let Some(path) = portrait {
        office::settings::must_supervise(gallery)?;
        let matcher = models::practice_matcher(&globals.rig()?.recognition)?;
        card = Some((office::portrait::options_for(path)?, matcher));
    }
    let (started, mut is_unreachable) = (Instant::now(), false);
    let (ticket, answer) = loop {
        match queue::ticket(gallery, id) {
            Ok(None) => bail!(NotFound::NotQueued(id.clone())),
            Ok(Some(ticket)) => match ticket.answer.clone() {
                Some(answer) => break (ticket, answer),
                None => is_unreachable = false,
            },
            Err(error) if !error.is_transient() => bail!(error),
            Err(error) if !is_unreachable => {
                is_unreachable = true;
                output::note(format_args!("{error}\nStill waiting."));
            }
            Err(_) => {}
        }
        if started.elapsed() >= timeout {
            bail!("the visit of {id} has not ended, and they are still in the queue");
        }
        std::thread::sleep(POLL);
    };
    let path = portrait.filter(|_| answer.enrolled);
    let written = path.zip(card).map(|(path, (options, matcher))| {
        let order = Order {
            id,
            enrollment: answer.enrollment,
            options,
            purpose: Purpose::Card,
        };
        office::portrait::export(gallery, order, matcher.finder(), path)
    });
    let unmet = match &written {
        Some(Err(office::Error::Conflict(Conflict::UnfitPortrait { checks, .. }))) => &checks[..],
        _ => &[],
    };
    let line = Line::Ended {
        ticket: &ticket,
        portrait: (path.filter(|_| matches!(written, Some(Ok(_)))))
            .map(|path| path.display().to_string()),
        unmet: unmet.iter().map(|check| check.name()).collect(),
    };
    // The outcome is told even if the portrait cannot be written.
    globals.report(&line, describe(&ticket))?;
    match written {
        Some(Ok(exported)) => output::portrait_faults(&exported.file),
        Some(Err(office::Error::Conflict(unfit @ Conflict::UnfitPortrait { .. }))) => {
            output::note(format_args!("refused: {unfit}"));
            return Ok(Exit::Refused);
        }
        Some(Err(error)) => bail!(error),
        None => {}
    }
    Ok(if answer.enrolled {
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
        ..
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
