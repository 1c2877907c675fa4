//! The `enroll` command.

mod live;
mod report;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};

pub use report::FindingLine;

use super::booth::on_runtime;
use super::gallery::{name_unsearched, open_index, with_retries};
use crate::capture::Capture;
use crate::cli::connect::DomeArgs;
use crate::cli::{Exit, Globals, output};
use crate::runtime::{Signals, off_runtime};
use crate::submission::{Submission, failed_check};
use office::enroll::{self, Verdict};
use office::{Applicant, RetryPolicy, SharedIndex, Visit, looks, settings};
use store::{Consent, Gallery, Language, Lighting, Name, PersonId, Reason, Wording};

/// Enroll a person, from the dome or from files
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    ninelight enroll D123 --consent --name \"Zoë Ng\"\n  \
    ninelight enroll D124 --consent --from old-photo.jpg\n  \
    ninelight enroll D125 --consent --sim --save-sweep sweep-D125\n\n\
    The dome flashes its lights for about four seconds. Ask first, and offer --gentle to anyone \
    who declines, then --no-flash. The record keeps the answer, and a renewal obeys it.\n\
    Exits with 3 unless a card may be printed: no consent, a failed check, an open case, or an id in use.")]
pub struct Args {
    /// The office's id for this person, such as a license number
    id: PersonId,

    /// The person has agreed to their face being kept
    #[arg(long)]
    consent: bool,

    /// The language in which consent was asked [default: the office's first; see `gallery consent`]
    #[arg(long, value_name = "LANGUAGE")]
    language: Option<Language>,

    /// It was a guardian who agreed
    #[arg(long)]
    guardian: bool,

    /// The person's name, in any script
    #[arg(long, value_name = "TEXT")]
    name: Option<Name>,

    /// Use files and no device: one picture, a folder of one for each of the rig's lights, a sweep
    /// with its .lp file, or a Yale B person's folder
    #[arg(long, value_name = "PATH", conflicts_with = "no_dome")]
    from: Option<PathBuf>,

    /// The pictures are already face crops, roughly aligned
    #[arg(long, requires = "from")]
    cropped: bool,

    /// Take one picture, and check liveness with a few slow changes of light in place of flashes
    #[arg(long, conflicts_with_all = ["from", "no_dome", "no_flash"])]
    gentle: bool,

    /// Take one picture under one steady light, and do not check liveness
    #[arg(long)]
    no_flash: bool,

    /// Renew the record that has this id, once the face is verified against it
    #[arg(long)]
    replace: bool,

    /// Accept a capture that fails a check, and record why. A failed renewal, or a duplicate whose
    /// faces you have seen with `review show --out`, is then referred: no card until it is decided
    #[arg(long = "override", value_name = "REASON")]
    reason: Option<Reason>,

    /// Once enrolled, also write the frames and an .lp file to this new folder. A real gallery keeps
    /// them itself instead, encrypted, for `gallery export`
    #[arg(long, value_name = "DIR", conflicts_with_all = ["from", "no_dome"])]
    save_sweep: Option<PathBuf>,

    /// Keep the frames, serial traffic and settings in this new folder for `replay`, even if the
    /// capture is refused. A real gallery keeps them itself instead, encrypted, for `gallery export`.
    /// --consent must cover them too
    #[arg(long, value_name = "DIR", conflicts_with = "from")]
    record: Option<PathBuf>,

    #[command(flatten)]
    dome: DomeArgs,
}

pub fn run(args: Args, globals: &Globals) -> Result<Exit> {
    let (mut visit, mut duration) = (Visit::begin(Applicant::new(args.id.clone(), None)), None);
    let exit = enroll(&args, globals, &mut visit, &mut duration)?;
    // The verdict is out, and stands whether or not the day's report hears of it.
    if let Err(error) =
        office::report::record_visit(&mut globals.gallery_unchecked()?, &visit.tally(duration))
    {
        tracing::warn!(%error, "the visit is not in the report");
    }
    Ok(exit)
}

fn enroll(
    args: &Args,
    globals: &Globals,
    visit: &mut Visit,
    duration: &mut Option<Duration>,
) -> Result<Exit> {
    if !args.consent {
        return args.report(globals, &Verdict::NoConsent, None, &[], visit);
    }
    let mut gallery = Gallery::new(globals.gallery_address()?);
    visit.applicant = args.applicant(with_retries(|| settings::get(&mut gallery))?.wordings)?;
    globals.warn_of_cautions(&mut gallery)?;
    let is_live = args.from.is_none();
    if let Some(verdict) = with_retries(|| enroll::screen(&mut gallery, &visit.applicant, is_live))?
    {
        return args.report(globals, &verdict, None, &[], visit);
    }
    let agreed = with_retries(|| match gallery.exists()? {
        true => office::people::lighting(&mut gallery, &args.id),
        false => Ok(None),
    })?;
    visit.applicant.lighting = args.lighting(agreed);
    // A no stands even if this capture is refused.
    let is_less = |now: &Lighting| *now < agreed.unwrap_or(Lighting::Flashes);
    if let Some(now) = visit.applicant.lighting.filter(is_less)
        && args.replace
        && gallery.exists()?
        && office::people::find(&mut gallery, &args.id)?.is_some()
    {
        office::amend::set_lighting(&mut gallery, &args.id, now)?;
    }
    if let Some(reason) = &args.reason {
        let mut compared = looks::compared_with(&mut gallery, &args.id)?;
        compared.push(args.id.clone());
        visit.override_with(reason.clone(), compared)?;
    }
    let setup = globals.setup()?;
    let index = open_index(gallery.address().clone(), &setup.matcher)?;
    let started = Instant::now();
    on_runtime(async {
        let mut signals = Signals::catch()?;
        let destination = args.destination(globals, args.save_sweep.as_deref(), "sweep")?;
        let (sweep, capture) = match &args.from {
            Some(path) => {
                let (path, setup) = (path.clone(), Arc::clone(&setup));
                let cropped = args.cropped;
                let loading = off_runtime(move || crate::capture::load(&path, cropped, &setup));
                let loaded = unless_signalled(loading, &mut signals).await??;
                loaded
                    .warnings
                    .iter()
                    .for_each(|text| output::note(format_args!("warning: {text}")));
                (None, loaded.capture)
            }
            None => args.capture(globals, &setup, &mut signals, visit).await?,
        };
        let refusal = capture
            .as_ref()
            .map_or_else(|finding| Some(*finding), Capture::refusal);
        visit.attempted(
            refusal
                .filter(|_| capture.is_err() || args.reason.is_none())
                .map(|finding| finding.flaw.name()),
        );
        let capture = match capture {
            Ok(capture) => capture,
            Err(finding) => {
                return args.report(
                    globals,
                    &Verdict::FailedCheck(failed_check(&finding)),
                    None,
                    &[finding],
                    visit,
                );
            }
        };
        let verdict = args
            .save(&index, Submission::new(visit, &capture), &mut signals)
            .await?;
        name_unsearched(&index);
        *duration = is_live.then(|| started.elapsed());
        let is_saved = verdict.refusal().is_none();
        let exit = args.report(globals, &verdict, Some(&capture), &capture.findings, visit)?;
        if let Some((sweep, destination)) = sweep.zip(destination).filter(|_| is_saved) {
            let saving = off_runtime(move || sweep.save(&destination).map(|()| destination));
            output::note(format_args!("The sweep is saved {}", saving.await?));
        }
        Ok(exit)
    })
}

async fn unless_signalled<T>(work: impl Future<Output = T>, signals: &mut Signals) -> Result<T> {
    tokio::select! {
        done = work => Ok(done),
        () = signals.received() => bail!("interrupted; the lights are off and nothing was saved"),
    }
}

impl Args {
    /// Only words that the office has chosen, or that `--language` names, are known to have been read.
    fn applicant(&self, mut wordings: Vec<Wording>) -> Result<Applicant> {
        let wording = match &self.language {
            None => wordings.first(),
            Some(language) => {
                wordings.extend(wordings.is_empty().then(Wording::default));
                let found = wordings.iter().find(|wording| wording.is_in(language));
                Some(found.with_context(|| {
                    format!(
                        "there is no wording in {language}; `ninelight gallery consent` lists them"
                    )
                })?)
            }
        };
        let consent = Consent {
            guardian: self.guardian,
            ..wording.map_or(Consent::attested(), |wording| {
                Consent::to(wording, self.guardian)
            })
        };
        Ok(Applicant {
            name: self.name.clone(),
            replace: self.replace,
            ..Applicant::new(self.id.clone(), Some(consent))
        })
    }

    async fn save(
        &self,
        index: &SharedIndex,
        submission: Submission,
        signals: &mut Signals,
    ) -> Result<Verdict> {
        let (index, discard, mut has_said) =
            (index.clone(), submission.request.discard.clone(), false);
        let saving = off_runtime(move || {
            submission.submit(&index, RetryPolicy::Unattended, |error| {
                if !std::mem::replace(&mut has_said, true) {
                    output::note(format_args!(
                        "{error}\nThe capture is kept, and will be saved when it is back."
                    ));
                }
            })
        });
        let verdict = tokio::select! {
            biased;
            verdict = saving => Some(verdict),
            () = signals.received() => None,
        };
        match verdict.filter(|verdict| !verdict.as_ref().is_err_and(office::Error::is_transient)) {
            Some(verdict) => Ok(verdict?),
            None if discard.call_off() => bail!(
                "gave up waiting for the gallery, and nothing was saved; enroll {} again",
                self.id
            ),
            None => bail!(
                "gave up before the gallery confirmed the save; see whether `ninelight gallery show` \
                 finds {}, and if not, enroll again",
                self.id
            ),
        }
    }
}
