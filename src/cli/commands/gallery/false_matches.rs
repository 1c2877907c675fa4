//! `gallery false-matches`: the false match rate among an office's own people.

use anyhow::{Result, ensure};
use serde::Serialize;

use super::Matching;
use super::common::name_damaged;
use crate::cli::{Exit, Globals, output};
use office::impostors::{self, FalseMatches};

/// Measure the false match rate on this gallery, by searching for its people as if they were strangers
///
/// It first sets the gallery's thresholds anew, as a gallery of 100 does by itself while it grows.
/// Then each is searched for among all the others. A second identity counts as a false match here, so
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
    matching: Option<Matching>,
}

pub fn run(args: &Args, globals: &Globals) -> Result<Exit> {
    let mut gallery = globals.existing_gallery()?;
    let matcher = globals.matcher(&globals.rig()?)?;
    let index = super::open_index(gallery.address().clone(), &matcher)?;
    let index = &mut *index.lock();
    ensure!(
        index.enrolled() > 1,
        "the gallery needs at least two people for this"
    );

    let bar = output::progress("Searching", 0);
    let found = impostors::check(index, args.sample as usize, |done, of| {
        bar.set_length(of as u64);
        bar.set_position(done as u64);
    })?;
    bar.finish_and_clear();
    name_damaged(&index.damaged());
    let FalseMatches { tried, matched } = found;
    let measured = Measured {
        people: index.enrolled(),
        tried,
        matched,
        rate: f64::from(matched) / f64::from(tried.max(1)),
        stated_rate: matcher.false_match_rate,
        holds: found.hold(matcher.false_match_rate),
        matching: Matching::of(&mut gallery, globals)?,
    };
    let advice = match measured.holds {
        true => "That is within it, allowing for chance.",
        false => {
            "That is more than chance explains: settle the cases of `ninelight gallery duplicates`, \
             and if it stays so, lower false_match_rate in rig.toml."
        }
    };
    let matching = String::from_iter(measured.matching.iter().map(|one| format!("{one}\n")));
    let text = format!(
        "{matching}Among {} people, {matched} of {tried} were matched to someone else: {:.2}%. The rig allows {:.2}%.\n{advice}",
        measured.people,
        100.0 * measured.rate,
        100.0 * measured.stated_rate
    );
    globals.report(&measured, text)?;
    Ok(Exit::Done)
}
