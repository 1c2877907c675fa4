//! The `design` command: where to put the lights.

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use serde::Serialize;

use super::inspect::{angles, direction};
use crate::cli::{Exit, Globals, output};
use crate::research::papers::design;
use crate::research::papers::design::{Brief, Pattern, Region, Score};
use crate::research::papers::{YalePerson, inspect};
use crate::rig::{Channel, Light, Rig};
use vision::Direction;
use vision::shape::Surface;

/// More people than this do not change the answer, and take longer.
const MOST_FROM_GALLERY: usize = 100;
/// A shape is best recovered from the widest lights that still reach most of the face.
const LAST_SUBSET: usize = 4;

/// Search for the best light directions, and print a rig file with them
///
/// This is the search of "Nine Points of Light", on ten generated heads unless told otherwise.
/// The rig file goes to standard output, and a comparison with the current rig to standard error.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  ninelight design --out plots > designed.toml\n  \
    ninelight design --keep 1,2,3,4,5,7,8,9 --avoid 85,-137,25 > moved.toml"
)]
pub struct Args {
    /// Design from the first ten people of a Yale B folder (half, if it is small), and score on the rest
    dir: Option<PathBuf>,

    /// Design from the gallery's people (up to 100)
    #[arg(long, conflicts_with = "dir")]
    from_gallery: bool,

    /// Design for one person: a generated head's number, a folder's name in DIR, or a gallery id
    #[arg(long, value_name = "WHO")]
    person: Option<String>,

    /// How many lights in all
    #[arg(long, value_name = "N", default_value_t = 9,
          value_parser = clap::value_parser!(u16).range(1..=i64::from(Channel::ON_BOARD)))]
    lights: u16,

    /// Channels of the current rig whose lights must stay where they are
    #[arg(long, value_name = "CHANNELS", value_delimiter = ',')]
    keep: Vec<u16>,

    /// Mount nothing new within DEGREES of a direction; may be repeated
    #[arg(long, value_name = "POLAR,AROUND,DEGREES", value_parser = region)]
    avoid: Vec<Region>,

    /// A folder for the polar plot, lights.png
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

/// Whom to design from, and the real people to score on, if there are any.
struct People {
    used: Vec<Surface>,
    unused: Option<Vec<YalePerson>>,
}

#[derive(Serialize)]
struct DesignLine<'a> {
    rig: &'a str,
    lights: Vec<DesignedLight>,
    designed_from: usize,
    pattern: &'a Pattern,
    scored_on: &'a str,
    designed: &'a Score,
    current: &'a Score,
}

#[derive(Serialize)]
struct DesignedLight {
    channel: u16,
    direction: Direction,
    kept: bool,
}

pub fn run(args: Args, globals: &Globals) -> Result<Exit> {
    let file = globals.rig_file()?;
    let rig = file.parse()?;
    let kept = kept_lights(&rig, &args.keep)?;
    let brief = Brief {
        count: args.lights.into(),
        kept: kept.iter().map(|light| light.direction).collect(),
        avoided: args.avoid.clone(),
    };
    let people = people(&args, globals)?;
    let chosen = brief.search(&people.used, &output::progress("Searching", 0))?;
    let lights = by_channel(&chosen, &kept);

    let rigs = [&chosen[..], &rig.directions()];
    let (scored_on, scores) = match &people.unused {
        Some(sitters) => (
            "Yale B people",
            design::score_on_sitters(sitters, rigs, &output::progress("Scoring", 0))?,
        ),
        None => (
            "generated heads",
            design::score_on_heads(rigs, &output::progress("Scoring", 0)),
        ),
    };
    let plot = args.out.map(|folder| folder.join("lights.png"));
    if let Some(path) = &plot {
        design::plot(path, &brief, &lights, rigs[1])?;
    }

    let (text, pattern) = (file.with_lights(&lights)?, Pattern::of(&chosen));
    let listed = (1..)
        .zip(&lights)
        .map(|(channel, &direction)| DesignedLight {
            channel,
            direction,
            kept: brief.kept.contains(&direction),
        });
    let report = DesignLine {
        rig: &text,
        lights: listed.collect(),
        designed_from: people.used.len(),
        pattern: &pattern,
        scored_on,
        designed: &scores[0],
        current: &scores[1],
    };
    globals.report(&report, text.trim_end())?;
    output::note(summary(people.used.len(), &pattern, scored_on, &scores)?);
    match plot {
        Some(path) => output::note(format_args!("Plotted in {}", path.display())),
        None => output::note("Add --out DIR for the polar plot."),
    }
    Ok(Exit::Done)
}

fn kept_lights(rig: &Rig, channels: &[u16]) -> Result<Vec<Light>> {
    for &channel in channels {
        ensure!(
            rig.lights
                .iter()
                .any(|light| light.channel.number() == channel),
            "the current rig has no light on channel {channel} to keep; its channels are in the rig file"
        );
    }
    let kept = rig
        .lights
        .iter()
        .filter(|light| channels.contains(&light.channel.number()));
    Ok(kept.copied().collect())
}

/// A kept light keeps its channel, so that it needs no rewiring, unless there are now fewer.
fn by_channel(chosen: &[Direction], kept: &[Light]) -> Vec<Direction> {
    let holder = |index| {
        kept.iter()
            .find(|light| light.channel.index() == index)
            .map(|light| light.direction)
    };
    let held: Vec<Option<Direction>> = (0..chosen.len()).map(holder).collect();
    let mut others = chosen
        .iter()
        .copied()
        .filter(|&light| !held.contains(&Some(light)));
    held.iter()
        .filter_map(|held| held.or_else(|| others.next()))
        .collect()
}

fn people(args: &Args, globals: &Globals) -> Result<People> {
    let person = args.person.as_deref();
    if let Some(dir) = &args.dir {
        let mut unused = YalePerson::read_all(dir)?;
        let used = match person {
            None => 0..design::PEOPLE.min(unused.len() / 2),
            Some(name) => {
                let place = unused.iter().position(|sitter| sitter.name() == name);
                let place = place.with_context(|| {
                    format!("{dir:?} has no person {name:?}; give a folder's name")
                })?;
                place..place + 1
            }
        };
        let used: Vec<YalePerson> = unused.drain(used).collect();
        let used = used
            .par_iter()
            .map(|sitter| sitter.surface(LAST_SUBSET))
            .collect::<Result<_, _>>()?;
        // Among one person, no answer could be wrong.
        let unused = (unused.len() > 1).then_some(unused);
        return Ok(People { used, unused });
    }
    let used = match person {
        _ if args.from_gallery => from_gallery(person, globals)?,
        None => (0..design::PEOPLE as u64).map(design::generated).collect(),
        Some(number) => {
            let seed: u32 = number.parse().ok().with_context(|| {
                format!("{number:?} is not a generated head's number; for a real person, add DIR or --from-gallery")
            })?;
            vec![design::generated(seed.into())]
        }
    };
    Ok(People { used, unused: None })
}

/// Those enrolled from one photo have no shape to recover, and are passed over.
fn from_gallery(person: Option<&str>, globals: &Globals) -> Result<Vec<Surface>> {
    let mut gallery = globals.open_gallery()?;
    let ids = match person {
        Some(id) => vec![id.parse()?],
        None => office::directory::everyone(&mut gallery)?
            .into_iter()
            .map(|person| person.id)
            .collect(),
    };
    let mut surfaces = Vec::new();
    for id in output::progress("Recovering shapes", ids.len()).wrap_iter(ids.iter()) {
        surfaces.extend(inspect::surface(
            &office::people::pictures(&mut gallery, id, None)?,
            true,
        ));
        if surfaces.len() == MOST_FROM_GALLERY {
            break;
        }
    }
    ensure!(
        !surfaces.is_empty(),
        "the gallery has no one enrolled under three lights or more; enroll someone with a sweep, or leave out --from-gallery"
    );
    Ok(surfaces)
}

fn summary(used: usize, pattern: &Pattern, scored_on: &str, scores: &[Score; 2]) -> Result<String> {
    let Pattern {
        first_polar,
        inner,
        sides,
        above_or_below,
        degrees_from_paper,
    } = pattern;
    let from = if used == 1 {
        "one person (Equation 9)".into()
    } else {
        format!("{used} people (Equation 10)")
    };
    let mut text = format!(
        "Designed from {from}.\n  \
         Found:  first light {first_polar:.0}° from frontal, {inner} inner, {sides} at the sides, {above_or_below} above or below\n  \
         Paper:  first light frontal, 2 or 3 inner, the rest at the sides\n  \
         A light is on average {degrees_from_paper:.0}° from the nearest of the paper's nine.\n\
         9PL on {} {scored_on} that the search did not use (lower is better):",
        scores[0].people
    );
    for (
        name,
        Score {
            wrong,
            mean_distance,
            ..
        },
    ) in ["designed", "current"].into_iter().zip(scores)
    {
        write!(
            text,
            "\n  {name:<9}{wrong} wrong, mean distance to own subspace {mean_distance:.3}"
        )?;
    }
    text += "\nBefore mounting, check with hardware/build that the lights clear a seated body.\n\
             After mounting, run `ninelight calibrate`: the new file has no calibration.";
    Ok(text)
}

fn region(text: &str) -> Result<Region, String> {
    match angles(text).as_deref() {
        Some(&[polar, around, degrees]) if degrees > 0.0 => Ok(Region {
            center: direction(polar, around)?,
            degrees,
        }),
        _ => Err("give polar, around and a radius above 0, in degrees, as in 85,-137,25".into()),
    }
}
