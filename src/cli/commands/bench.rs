//! The `bench` command: time recognition among many people.

use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

use crate::cli::{Exit, Globals, output};
use crate::gallery::{Address, Gallery};
use crate::research::bench::{Accuracy, Bench, Crowd, Speed};

/// Time recognition among many people, from a 640x480 frame to a decision
///
/// The gallery is padded with invented people: warps and blends of faces other than the probes'.
/// The same run times an exhaustive f32 scan, and the machine's memory.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  ninelight bench --people 1000\n  ninelight bench --people 10000 --faces yale-b --accuracy"
)]
pub struct Args {
    /// How many people to search among, up to 1,000,000
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    people: u32,

    /// A Yale B folder to take faces from, in place of generated ones
    #[arg(long, value_name = "DIR")]
    faces: Option<PathBuf>,

    /// Leave the people in the --gallery given, at about 150 KB each
    #[arg(long)]
    save: bool,

    /// Also count wrong answers and matched strangers among that many
    #[arg(long)]
    accuracy: bool,
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    speed: Speed,
    detector: bool,
    accuracy: Option<Accuracy>,
}

pub fn run(args: Args, globals: &Globals) -> Result<Exit> {
    if args.save && globals.gallery.is_none() {
        let remedy =
            "--save needs --gallery, so that invented people never land in the office's own\n";
        clap::Error::raw(clap::error::ErrorKind::MissingRequiredArgument, remedy).exit();
    }
    let rig = globals.rig()?;
    let finder = globals.finder(&rig)?;
    let gallery = if args.save {
        globals.open_gallery()?
    } else {
        Gallery::new(Address::throwaway()?)
    };
    let crowd = match &args.faces {
        Some(folder) => Crowd::yale_b(folder, &rig.directions())?,
        None => Crowd::generated(&rig.directions()),
    };
    if !finder.has_detector() {
        output::note("There is no face detector, so faces are searched for around the guide.");
    }

    let mut bench = Bench::new(&crowd, gallery, rig.recognition.false_match_rate, args.save);
    let bar = output::progress("Enrolling", args.people as usize);
    bench.enroll(args.people as usize, || bar.inc(1))?;
    drop(bar);
    let (speed, index) = bench.speed(&finder)?;
    let check = || {
        let bar = output::progress("Matching", 2 * bench.probes().len());
        bench.accuracy(&index, || bar.inc(1))
    };
    let accuracy = args.accuracy.then(check).transpose()?;

    let text = format!(
        "{speed}{}",
        accuracy
            .as_ref()
            .map(Accuracy::to_string)
            .unwrap_or_default()
    );
    globals.report(
        &Report {
            speed,
            detector: finder.has_detector(),
            accuracy,
        },
        text.trim_end(),
    )?;
    Ok(Exit::Done)
}
