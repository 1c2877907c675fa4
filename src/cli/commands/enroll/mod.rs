//! The `enroll` command.

mod live;
mod report;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, bail};

pub use report::finding_json;

use super::booth::on_runtime;
use super::gallery::{name_unsearched, patiently};
use crate::capture::{Capture, SweepFolder};
use crate::cli::connect::DomeArgs;
use crate::cli::{Exit, Globals, output};
use crate::enrollment::{Applicant, EnrollRequest, Enroller, Override, Patience, Verdict};
use crate::gallery::{Consent, Gallery, Language, Name, PersonId, Reason, VisitTally, Wording};
use crate::gallery_index::SharedIndex;
use crate::runtime::{Signals, off_runtime};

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

    /// Take one picture under one steady light
    #[arg(long)]
    no_flash: bool,

    /// Renew the record that has this id, once the face is verified against it
    #[arg(long)]
    replace: bool,

    /// Accept a capture that fails a quality, duplicate or renewal check, and record why. A reviewer
    /// still sees each duplicate or renewal that this lets pass
    #[arg(long = "override", value_name = "REASON")]
    reason: Option<Reason>,

    /// Once enrolled, also write the frames, unencrypted, and an .lp file to this new folder
    #[arg(long, value_name = "DIR", conflicts_with_all = ["from", "no_dome"])]
    save_sweep: Option<PathBuf>,

    /// Keep the frames, serial traffic and settings in this new folder for `replay`, even if the
    /// capture is refused. They are not encrypted, and --consent must cover them too
    #[arg(long, value_name = "DIR", conflicts_with = "from")]
    record: Option<PathBuf>,

    #[command(flatten)]
    dome: DomeArgs,
}

pub fn run(args: Args, globals: &Globals) -> Result<Exit> {
    let mut tally = VisitTally::default();
    let exit = enroll(&args, globals, &mut tally)?;
    // The verdict is out, and stands whether or not the day's report hears of it.
    if let Err(error) = globals.gallery_unchecked()?.record_visit(&tally) {
        tracing::warn!(%error, "the visit is not in the report");
    }
    Ok(exit)
}

fn enroll(args: &Args, globals: &Globals, tally: &mut VisitTally) -> Result<Exit> {
    if !args.consent {
        return args.report(globals, Verdict::NoConsent, None, tally);
    }
    let mut gallery = Gallery::new(globals.gallery_address()?);
    let wordings = patiently(|| gallery.own_wordings())?;
    globals.warn_of_cautions(&mut gallery)?;
    let applicant = args.applicant(wordings)?;
    let is_live = args.from.is_none();
    Enroller::check_gallery(&mut gallery, is_live)?;
    let setup = globals.setup()?;
    let index = SharedIndex::new(gallery.address().clone(), &setup.matcher);
    let enroller = Enroller::new(&index);
    if let Some(verdict) = patiently(|| enroller.screen(&applicant, is_live))? {
        return args.report(globals, verdict, None, tally);
    }
    output::while_rebuilding(|| index.rebuilding(), || patiently(|| index.refresh()))?;
    let started = Instant::now();
    on_runtime(async {
        let mut signals = Signals::catch()?;
        let folder = args
            .save_sweep
            .as_deref()
            .map(SweepFolder::claim)
            .transpose()?;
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
            None => args.capture(globals, &setup, &mut signals, tally).await?,
        };
        let capture = match capture {
            Ok(capture) => capture,
            Err(finding) => return args.report(globals, Verdict::Refused(finding), None, tally),
        };
        let verdict = args
            .save(&index, &applicant, &capture, &mut signals)
            .await?;
        name_unsearched(&index);
        tally.duration = is_live.then(|| started.elapsed());
        let is_saved = matches!(verdict, Verdict::Saved { .. });
        let written = folder
            .zip(sweep)
            .filter(|_| is_saved)
            .map(|(folder, sweep)| folder.write(&sweep));
        let exit = args.report(globals, verdict, Some(&capture), tally)?;
        written.transpose()?;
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
            id: self.id.clone(),
            name: self.name.clone(),
            replace: self.replace,
            consent: self.consent.then_some(consent),
            enrolled: None,
        })
    }

    async fn save(
        &self,
        index: &SharedIndex,
        applicant: &Applicant,
        capture: &Capture,
        signals: &mut Signals,
    ) -> Result<Verdict> {
        let overridden = self.reason.clone().map(|reason| Override {
            reason,
            compared: None,
        });
        let request = EnrollRequest::new(applicant, capture, overridden);
        let (enroller, mut has_said) = (Enroller::new(index), false);
        let saving = enroller.submit(request, Patience::Unattended, |error| {
            if !std::mem::replace(&mut has_said, true) {
                output::note(format_args!(
                    "{error}\nThe capture is kept, and will be saved when it is back."
                ));
            }
        });
        let verdict = tokio::select! {
            biased;
            verdict = saving => Some(verdict),
            () = signals.received() => None,
        };
        match verdict.filter(|verdict| !verdict.as_ref().is_err_and(|error| error.is_away())) {
            Some(verdict) => Ok(verdict?),
            None => bail!(
                "gave up before the gallery confirmed the save; see whether `ninelight gallery show` \
                 finds {}, and if not, enroll again",
                self.id
            ),
        }
    }
}
