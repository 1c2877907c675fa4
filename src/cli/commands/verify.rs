//! The `verify` command: is this the person whom the id names?

use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

use super::gallery::{name_damaged, open_index, record_looks};
use super::identify::{Answer, probe};
use super::live_search::LiveSearch;
use super::liveness::within_agreement;
use crate::booth;
use crate::capture::{Finding, Flaw, Plan};
use crate::cli::connect::DomeArgs;
use crate::cli::{Exit, Globals};
use store::{CaptureKind, Lighting, PersonId};
use vision::liveness::{Liveness, Unchecked};
use vision::matching::Recognition;

/// Check a picture, or whoever is in front of the camera, against one record
///
/// At the dome, once the face matches, the lights come on in a random order to tell a person from a
/// print, a screen or a replay. No one gets more light than their record allows.
/// Without that check no one is verified, except from a file, or with --no-flash or --no-dome.
///
/// The exit code is 0 if verified and 3 if not. Either way it goes in the audit trail.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  ninelight verify D123\n  ninelight verify D123 photo.jpg")]
pub struct Args {
    /// Whom the person claims to be
    id: PersonId,

    /// The picture to check; with none, the camera is used
    #[arg(conflicts_with_all = ["no_dome", "no_flash", "gentle"])]
    image: Option<PathBuf>,

    /// The picture is a face crop already, of any size and only roughly aligned
    #[arg(long, requires = "image")]
    cropped: bool,

    /// Light one steady light, and do not check liveness
    #[arg(long)]
    no_flash: bool,

    /// Check liveness with a few slow changes of light, in place of flashes
    #[arg(long, conflicts_with_all = ["no_dome", "no_flash"])]
    gentle: bool,

    #[command(flatten)]
    dome: DomeArgs,
}

#[derive(Serialize)]
struct Report<'a> {
    verified: bool,
    #[serde(flatten)]
    liveness: Liveness,
    /// The first release's name for it.
    relief: &'static str,
    #[serde(flatten)]
    answer: &'a Answer,
}

type Outcome = Result<Recognition<PersonId>, Finding>;

pub fn run(args: Args, globals: &Globals) -> Result<Exit> {
    let (mut gallery, id) = (globals.existing_gallery()?, &args.id);
    let person = office::people::find(&mut gallery, id)?
        .ok_or_else(|| office::error::NotFound::NotEnrolled(id.clone()))?;
    let agreed = office::people::lighting(&mut gallery, id)?;
    // Someone who was never asked has agreed to flashes only if they sat for a sweep.
    let may_flash = agreed.is_some() || person.details.capture == CaptureKind::Sweep;
    let asked = match (args.no_flash, args.gentle || !may_flash) {
        (true, _) => Lighting::Steady,
        (_, true) => Lighting::Gentle,
        _ => Lighting::Flashes,
    };
    let (outcome, liveness) = match &args.image {
        None => at_camera(globals, &args, asked, agreed)?,
        Some(path) => {
            let matcher = globals.matcher(&globals.rig()?)?;
            let index = open_index(gallery.address().clone(), &matcher)?;
            let outcome = match probe(path, args.cropped, &matcher)? {
                Ok(probe) => Ok(index.recognize(&probe, Some(id))?),
                Err(unusable) => Err(Flaw::Unusable(unusable).into()),
            };
            name_damaged(&index.lock().damaged());
            (outcome, Liveness::NotChecked(Unchecked::OnePicture))
        }
    };
    let answer = Answer::new(
        args.image.as_deref(),
        outcome.map_err(|why| why.to_string()),
    );
    let is_waived = args.image.is_some() || args.no_flash || args.dome.no_dome;
    let verified = answer.id.is_some() && (liveness == Liveness::Passed || is_waived);
    let (not, exit) = match verified {
        true => ("", Exit::Done),
        false => ("not ", Exit::Refused),
    };
    record_looks(
        &mut gallery,
        &[office::looks::Look::Verification {
            id: id.clone(),
            is_verified: verified,
        }],
    )?;
    let caveat = match liveness {
        Liveness::NotChecked(why) if answer.id.is_some() && args.image.is_none() => {
            let remedy = match why {
                _ if is_waived => "See for yourself that this is a person, and no print or screen",
                Unchecked::SteadyLight => {
                    "This person declined changes of light: see for yourself that they are in the \
                     seat, and run it with --no-flash"
                }
                Unchecked::Spoiled => "Ask them to hold still, and try again",
                _ => "Run `ninelight doctor`, or see for yourself and run it with --no-flash",
            };
            format!("\nLiveness was not checked: {why}. {remedy}.")
        }
        _ => String::new(),
    };
    let report = Report {
        verified,
        liveness,
        relief: match liveness {
            Liveness::Failed(_) => "flat",
            other => other.name(),
        },
        answer: &answer,
    };
    globals.report(
        &report,
        format_args!("{id} is {not}verified. {answer}{caveat}"),
    )?;
    Ok(exit)
}

fn at_camera(
    globals: &Globals,
    args: &Args,
    asked: Lighting,
    agreed: Option<Lighting>,
) -> Result<(Outcome, Liveness)> {
    let live = LiveSearch::open(globals, args.dome, Some(&args.id))?;
    let plan = (!args.dome.no_dome).then(|| Plan {
        lights: within_agreement(&args.id, asked, agreed).into(),
        order: globals.order(),
        ..Plan::default()
    });
    live.with_devices(async |acquisition| {
        Ok(booth::verify(acquisition, &live.setup, &live.index, &args.id, plan).await?)
    })
}
