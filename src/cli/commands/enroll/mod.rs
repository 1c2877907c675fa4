//! The `enroll` command.

mod report;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use serde_json::json;

use super::booth::on_runtime;
use crate::acquisition::Acquisition;
use crate::capture::{Capture, Finding, Halt, Plan, Progress, Setup, Sweep, SweepFolder};
use crate::cli::{Exit, Globals, output};
use crate::enrollment::Enroller;
use crate::enrollment::{Applicant, EnrollRequest, Override, Verdict};
use crate::gallery::{Name, PersonId, Reason};
use crate::matching::SharedIndex;
use crate::runtime::{Signals, off_runtime};
use crate::sim::Seat;

/// How long to wait for a gallery server that is away: enough for a restart before there is
/// anything to lose, and longer with a finished capture in hand.
const PATIENCE_AT_START: Duration = Duration::from_secs(15);
const PATIENCE: Duration = Duration::from_secs(300);

/// Enroll a person, from the dome or from files
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    ninelight enroll D123 --consent --name \"Zoë Ng\"\n  \
    ninelight enroll D124 --consent --from old-photo.jpg\n  \
    ninelight enroll D125 --consent --sim --save-sweep sweep-D125\n\n\
    The dome flashes its lights for about four seconds. Ask first, and use --no-flash for anyone \
    who may be sensitive to that.\n\
    Exits with 3 when refused: no consent, a failed check, a duplicate, or an id in use.")]
pub struct Args {
    /// The office's id for this person, such as a license number
    id: PersonId,

    /// The person has agreed to their face being kept
    #[arg(long)]
    consent: bool,

    /// The person's name, in any script
    #[arg(long, value_name = "TEXT")]
    name: Option<Name>,

    /// Use files and no device: one picture, a folder of one for each of the rig's lights, a sweep
    /// with its .lp file, or a Yale B person's folder
    #[arg(long, value_name = "PATH")]
    from: Option<PathBuf>,

    /// The pictures are already face crops, roughly aligned
    #[arg(long, requires = "from")]
    cropped: bool,

    /// Take one picture under one steady light
    #[arg(long)]
    no_flash: bool,

    /// Renew the record that has this id, once the face is verified against it
    #[arg(long)]
    replace: bool,

    /// Accept a capture that fails a quality, duplicate or renewal check, and record why
    #[arg(long = "override", value_name = "REASON")]
    reason: Option<Reason>,

    /// Once enrolled, also write the frames, unencrypted, and an .lp file to this new folder
    #[arg(long, value_name = "DIR", conflicts_with = "from")]
    save_sweep: Option<PathBuf>,
}

pub fn run(args: Args, globals: &Globals) -> Result<Exit> {
    if !args.consent {
        return args.refuse(
            globals,
            "no_consent",
            "no consent: ask the person, then add --consent",
            json!({}),
        );
    }
    let setup = globals.setup()?;
    let index = SharedIndex::new(globals.gallery_address()?, &setup.matcher);
    // Before any light fires, learn whether the gallery can take this id at all.
    if is_enrolled(&index, &args.id)? && !args.replace {
        return args.report(globals, Verdict::IdTaken, None);
    }
    on_runtime(async {
        let mut signals = Signals::catch()?;
        // Meanwhile the roster loads, so that only the search is left when the last frame comes.
        let behind = index.clone();
        let _loading = off_runtime(move || behind.refresh());
        let folder = args
            .save_sweep
            .as_deref()
            .map(SweepFolder::claim)
            .transpose()?;
        let (sweep, capture) = match &args.from {
            Some(path) => {
                let (path, setup) = (path.clone(), Arc::clone(&setup));
                let loading =
                    off_runtime(move || crate::capture::load(&path, args.cropped, &setup));
                let loaded = unless_signalled(loading, &mut signals).await??;
                loaded
                    .warnings
                    .iter()
                    .for_each(|text| output::note(format_args!("warning: {text}")));
                (None, loaded.capture)
            }
            None => args.capture(globals, &setup, &mut signals).await?,
        };
        let capture = match capture {
            Ok(capture) => capture,
            Err(finding) => return args.report(globals, Verdict::Refused(finding), None),
        };
        let verdict = args.save(&index, &capture, &mut signals).await?;
        let is_saved = matches!(verdict, Verdict::Saved { .. });
        let written = folder
            .zip(sweep)
            .filter(|_| is_saved)
            .map(|(folder, sweep)| folder.write(&sweep));
        let exit = args.report(globals, verdict, Some(&capture))?;
        written.transpose()?;
        Ok(exit)
    })
}

fn is_enrolled(index: &SharedIndex, id: &PersonId) -> Result<bool> {
    let started = Instant::now();
    let mut has_said = false;
    loop {
        match index.person(id) {
            Err(error) if error.is_away() && started.elapsed() < PATIENCE_AT_START => {
                if !std::mem::replace(&mut has_said, true) {
                    output::note("The gallery is away; waiting a few seconds for it.");
                }
                std::thread::sleep(PATIENCE_AT_START / 30);
            }
            person => return Ok(person?.is_some()),
        }
    }
}

async fn unless_signalled<T>(work: impl Future<Output = T>, signals: &mut Signals) -> Result<T> {
    tokio::select! {
        done = work => Ok(done),
        () = signals.received() => bail!("interrupted; the lights are off and nothing was saved"),
    }
}

impl Args {
    async fn capture(
        &self,
        globals: &Globals,
        setup: &Arc<Setup>,
        signals: &mut Signals,
    ) -> Result<(Option<Sweep>, Result<Capture, Finding>)> {
        let connector = globals.connector(&setup.rig, Seat::person_named(self.id.as_str()))?;
        let mut acquisition =
            unless_signalled(Acquisition::connect(&connector, &setup.rig), signals).await??;
        let plan = Plan {
            no_flash: self.no_flash,
            insist: self.reason.is_some(),
            face: None,
        };
        let frames = if self.no_flash {
            1
        } else {
            setup.rig.lights.len() + 1
        };
        let bar = output::progress("Hold still", frames);
        let report = |progress| match progress {
            Progress::Taking(_) => {}
            Progress::Taken(_) => bar.inc(1),
            Progress::Retaking(finding) => {
                bar.inc_length(1);
                bar.suspend(|| output::note(format_args!("taking again: {finding}")));
            }
        };
        let captured = unless_signalled(
            Sweep::capture(&mut acquisition, setup, plan, &report),
            signals,
        )
        .await;
        // A board that cannot hear this goes dark by itself.
        let _ = acquisition.dome.off().await;
        match captured? {
            Ok((sweep, capture)) => Ok((Some(sweep), Ok(capture))),
            Err(Halt::Refused(finding)) => Ok((None, Err(finding))),
            Err(Halt::Device(error)) => bail!("nothing was saved, because {error}"),
        }
    }

    async fn save(
        &self,
        index: &SharedIndex,
        capture: &Capture,
        signals: &mut Signals,
    ) -> Result<Verdict> {
        let applicant = Applicant {
            id: self.id.clone(),
            name: self.name.clone(),
            replace: self.replace,
        };
        let overridden = self.reason.clone().map(|reason| Override {
            reason,
            compared: None,
        });
        let mut has_said = false;
        let enroller = Enroller::new(index);
        let saving = enroller.submit(
            EnrollRequest::new(&applicant, capture, overridden),
            |error| {
                if !std::mem::replace(&mut has_said, true) {
                    output::note(format_args!(
                        "{error}\nThe capture is kept, and will be saved when it is back."
                    ));
                }
            },
        );
        let gave_up = async {
            tokio::select! {
                () = signals.received() => {}
                () = tokio::time::sleep(PATIENCE) => {}
            }
        };
        tokio::select! {
            biased;
            verdict = saving => Ok(verdict?),
            () = gave_up => bail!(
                "gave up before the gallery confirmed the save; see whether `ninelight gallery show` \
                 finds {}, and if not, enroll again",
                self.id
            ),
        }
    }
}
