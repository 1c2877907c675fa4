//! `gallery false-matches`: the false match rate among an office's own people.

use anyhow::{Result, ensure};
use rand::seq::IndexedRandom;
use serde_json::json;

use super::common::name_damaged;
use crate::cli::commands::identify::open_index;
use crate::cli::{Exit, Globals, output};
use crate::gallery::{Change, Cursor, GalleryError};
use vision::matching::Decision;

/// Measure the false match rate on this gallery, by searching for its people as if they were strangers
///
/// Each is searched for among all the others. A second identity counts as a false match here, so
/// settle the cases of `gallery duplicates` first.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ninelight gallery false-matches --sample 5000")]
pub struct Args {
    /// How many people to try, chosen at random
    #[arg(long, value_name = "N", default_value_t = 2000, value_parser = clap::value_parser!(u32).range(1..))]
    sample: u32,
}

pub fn run(args: &Args, globals: &Globals) -> Result<Exit> {
    let mut gallery = globals.existing_gallery()?;
    let matcher = globals.matcher(&globals.rig()?)?;
    let index = open_index(&matcher, &mut gallery)?;
    let mut newest = Vec::new();
    gallery.changes_since(Cursor::default(), |change| {
        if let Change::Enrolled { id, codes } = change {
            newest.extend(
                codes
                    .iter()
                    .map(|code| code.enrollment)
                    .max()
                    .map(|number| (id, number)),
            );
        }
    })?;
    ensure!(
        index.len() > 1,
        "the gallery needs at least two people for this"
    );

    let sample: Vec<_> = newest
        .sample(&mut rand::rng(), args.sample as usize)
        .collect();
    let (mut tried, mut matched) = (0, 0);
    for (id, number) in output::progress("Searching", sample.len()).wrap_iter(sample.into_iter()) {
        let probe = match index.probe(&mut gallery, id, *number) {
            Err(GalleryError::DamagedRecord { .. }) => None,
            probe => probe?,
        };
        if let Some(probe) = probe {
            tried += 1;
            matched += u32::from(
                index.search(&mut gallery, &probe, Some(id), 1.0)?.decision != Decision::Unknown,
            );
        }
    }
    name_damaged(&index.damaged());
    let (rate, stated) = (
        f64::from(matched) / f64::from(tried.max(1)),
        f64::from(matcher.false_match_rate),
    );
    // Two standard deviations of a count at the stated rate.
    let is_over =
        f64::from(matched) > stated * f64::from(tried) + 2.0 * (stated * f64::from(tried)).sqrt();
    let advice = match is_over {
        true => {
            "That is more than chance explains: lower false_match_rate in rig.toml, and try again."
        }
        false => "That is within it, allowing for chance.",
    };
    let people = index.len();
    globals.report(
        &json!({"people": people, "tried": tried, "matched": matched, "rate": rate, "stated_rate": matcher.false_match_rate, "holds": !is_over}),
        format_args!(
            "Among {people} people, {matched} of {tried} were matched to someone else: {:.2}%. The rig allows {:.2}%.\n{advice}",
            100.0 * rate,
            100.0 * stated
        ),
    )?;
    Ok(Exit::Done)
}
