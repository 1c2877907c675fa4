//! `gallery false-matches`: the false match rate among an office's own people.

use anyhow::{Result, ensure};
use rand::seq::IndexedRandom;
use serde::Serialize;

use super::common::name_damaged;
use crate::cli::{Exit, Globals, output};
use office::duplicates;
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

#[derive(Serialize)]
struct Measured {
    people: usize,
    tried: u32,
    matched: u32,
    rate: f64,
    stated_rate: f32,
    holds: bool,
}

pub fn run(args: &Args, globals: &Globals) -> Result<Exit> {
    let mut gallery = globals.existing_gallery()?;
    let matcher = globals.matcher(&globals.rig()?)?;
    let index = super::open_index(gallery.address().clone(), &matcher)?;
    let (index, (everyone, _)) = (&mut *index.lock(), duplicates::enrolled(&mut gallery)?);
    ensure!(
        index.enrolled() > 1,
        "the gallery needs at least two people for this"
    );

    let sample: Vec<_> = everyone
        .sample(&mut rand::rng(), args.sample as usize)
        .collect();
    let (mut tried, mut matched) = (0, 0);
    for id in output::progress("Searching", sample.len()).wrap_iter(sample.into_iter()) {
        let newest = duplicates::standing_captures(&mut gallery, id).map(|mut all| all.pop());
        let probe = match newest
            .and_then(|newest| newest.map(|one| index.probe_of_kept(id, &one)).transpose())
        {
            Err(error) if error.damaged_person().is_some() => None,
            probe => probe?,
        };
        if let Some(probe) = probe {
            tried += 1;
            matched += u32::from(index.identify(&probe, Some(id))?.decision != Decision::Unknown);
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
    let people = index.enrolled();
    globals.report(
        &Measured { people, tried, matched, rate, stated_rate: matcher.false_match_rate, holds: !is_over },
        format_args!(
            "Among {people} people, {matched} of {tried} were matched to someone else: {:.2}%. The rig allows {:.2}%.\n{advice}",
            100.0 * rate,
            100.0 * stated
        ),
    )?;
    Ok(Exit::Done)
}
