//! The `verify` command: is this the person whom the id names?

use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

use super::gallery::name_damaged;
use super::identify::{Answer, open_index, probe};
use super::live_search::LiveSearch;
use crate::booth;
use crate::capture::{Finding, Flaw, Relief};
use crate::cli::connect::DomeArgs;
use crate::cli::{Exit, Globals};
use crate::gallery::{CaptureKind, Event, GalleryError, PersonId};
use vision::matching::{Recognition, Unusable};

/// Check a picture, or whoever is in front of the camera, against one record
///
/// At the dome, three lights come on in turn, a second apart, to tell a face from a print or a
/// screen. For someone who was enrolled without flashes, no light changes.
///
/// The exit code is 0 if verified and 3 if not. Either way it goes in the audit trail.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  ninelight verify D123\n  ninelight verify D123 photo.jpg")]
pub struct Args {
    /// Whom the person claims to be
    id: PersonId,

    /// The picture to check; with none, the camera is used
    #[arg(conflicts_with_all = ["no_dome", "no_flash"])]
    image: Option<PathBuf>,

    /// The picture is a face crop already, of any size and only roughly aligned
    #[arg(long, requires = "image")]
    cropped: bool,

    /// Change no light, and so leave relief unchecked
    #[arg(long)]
    no_flash: bool,

    #[command(flatten)]
    dome: DomeArgs,
}

#[derive(Serialize)]
struct Report<'a> {
    verified: bool,
    relief: Relief,
    #[serde(flatten)]
    answer: &'a Answer,
}

type Outcome = Result<Recognition<PersonId>, Unusable>;

pub fn run(args: Args, globals: &Globals) -> Result<Exit> {
    let (mut gallery, id) = (globals.existing_gallery()?, &args.id);
    let person = gallery
        .person(id)?
        .ok_or_else(|| GalleryError::NotEnrolled(id.clone()))?;
    let may_light =
        !args.no_flash && !args.dome.no_dome && person.details.capture != CaptureKind::SteadyLight;
    let (outcome, relief) = match &args.image {
        None => at_camera(globals, &args, may_light)?,
        Some(path) => {
            let matcher = globals.matcher(&globals.rig()?)?;
            let index = open_index(&matcher, &mut gallery)?;
            let outcome = match probe(path, args.cropped, &matcher)? {
                Ok(probe) => Ok(index.verify(&mut gallery, id, &probe)?),
                Err(unusable) => Err(unusable),
            };
            name_damaged(&index.damaged());
            (outcome, Relief::NotChecked)
        }
    };
    let outcome = match relief {
        Relief::Flat => Err(Finding::from(Flaw::Flat).to_string()),
        _ => outcome.map_err(|unusable| unusable.to_string()),
    };
    let answer = Answer::new(args.image.as_deref(), outcome);
    let verified = answer.id.is_some();
    let (event, not, exit) = match verified {
        true => (Event::Verified, "", Exit::Done),
        false => (Event::NotVerified, "not ", Exit::Refused),
    };
    gallery.log(id, event)?;
    let caveat = match (verified, relief) {
        _ if args.image.is_some() => "",
        (true, Relief::NotChecked) => {
            "\nRelief was not checked: see for yourself that this is a person, and no print or screen."
        }
        (false, _) if !may_light => {
            "\nNo light was lit, and relief was not checked. If the face is dim, light the room and try again."
        }
        _ => "",
    };
    let report = Report {
        verified,
        relief,
        answer: &answer,
    };
    globals.report(
        &report,
        format_args!("{id} is {not}verified. {answer}{caveat}"),
    )?;
    Ok(exit)
}

fn at_camera(globals: &Globals, args: &Args, may_light: bool) -> Result<(Outcome, Relief)> {
    let live = LiveSearch::open(globals, args.dome, Some(&args.id))?;
    live.with_devices(async |acquisition| {
        Ok(booth::verify(acquisition, &live.setup, &live.index, &args.id, may_light).await?)
    })
}
