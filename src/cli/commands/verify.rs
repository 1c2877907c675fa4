//! The `verify` command: is this the person whom the id names?

use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

use super::identify::{Answer, look, open_index, probe};
use crate::cli::{Exit, Globals};
use crate::gallery::{Event, GalleryError, PersonId};

/// Check a picture, or whoever is in front of the camera, against one record
///
/// The exit code is 0 if verified and 3 if not. Either way it goes in the audit trail.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  ninelight verify D123\n  ninelight verify D123 photo.jpg")]
pub struct Args {
    /// Whom the person claims to be
    id: PersonId,

    /// The picture to check; with none, the camera is used
    image: Option<PathBuf>,

    /// The picture is a face crop already, of any size and only roughly aligned
    #[arg(long, requires = "image")]
    cropped: bool,
}

#[derive(Serialize)]
struct Verdict<'a> {
    verified: bool,
    #[serde(flatten)]
    answer: &'a Answer,
}

pub fn run(args: Args, globals: &Globals) -> Result<Exit> {
    let mut gallery = globals.existing_gallery()?;
    gallery
        .person(&args.id)?
        .ok_or_else(|| GalleryError::NotEnrolled(args.id.clone()))?;

    let outcome = match &args.image {
        None => look(globals, Some(&args.id))?,
        Some(path) => {
            let matcher = globals.matcher(&globals.rig()?)?;
            let index = open_index(&matcher, &mut gallery)?;
            match probe(path, args.cropped, &matcher)? {
                Ok(probe) => Ok(index.verify(&mut gallery, &args.id, &probe)?),
                Err(unusable) => Err(unusable),
            }
        }
    };

    let answer = Answer::new(
        args.image.as_deref(),
        outcome.map_err(|unusable| unusable.to_string()),
    );
    let verified = answer.id.is_some();
    gallery.log(
        &args.id,
        if verified {
            Event::Verified
        } else {
            Event::NotVerified
        },
    )?;
    let text = format!(
        "{} is {}verified. {answer}",
        args.id,
        if verified { "" } else { "not " }
    );
    globals.report(
        &Verdict {
            verified,
            answer: &answer,
        },
        text,
    )?;
    Ok(if verified { Exit::Done } else { Exit::Refused })
}
