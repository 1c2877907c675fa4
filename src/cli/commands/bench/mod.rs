//! The `bench` command: time recognition among many people.

mod office_work;
mod records;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use image::RgbImage;
use serde::Serialize;

use crate::cli::{Exit, Globals, output};
use crate::models;
use crate::research::bench::{Accuracy, Bench, Crowd, Padding, Speed};
use store::atomic_file;
use store::{Address, Gallery};

/// Time recognition among many people, from a 640x480 frame to a decision
///
/// The gallery is padded with invented people: warps and blends of faces other than the probes'.
/// The same run times an exhaustive f32 scan, and the machine's memory.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  ninelight bench --people 1000\n  ninelight bench --people 10000 --faces yale-b --accuracy"
)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Args {
    #[command(subcommand)]
    part: Option<Part>,

    /// How many people to search among, up to 1,000,000
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    people: u32,

    /// A Yale B folder to take faces from, in place of generated ones
    #[arg(long, value_name = "DIR")]
    faces: Option<PathBuf>,

    /// A folder with a folder of photos for each of many real people, such as LFW, whose embeddings
    /// the invented people's are to be distributed like
    #[arg(long, value_name = "DIR")]
    padding: Option<PathBuf>,

    /// Write the timed frames to this folder, to time another program on them
    #[arg(long, value_name = "DIR")]
    save_frames: Option<PathBuf>,

    /// Leave the people in the --gallery given, at about 150 KB each
    #[arg(long)]
    save: bool,

    /// Also count wrong answers and matched strangers among that many
    #[arg(long)]
    accuracy: bool,
}

#[derive(clap::Subcommand)]
enum Part {
    Records(records::Args),
    Duplicates(office_work::Duplicates),
    Serve(office_work::Serve),
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    speed: Speed,
    detector: bool,
    embedding: bool,
    accuracy: Option<Accuracy>,
}

pub fn run(args: Args, globals: &Globals) -> Result<Exit> {
    match args.part {
        Some(Part::Records(args)) => return records::run(args, globals),
        Some(Part::Duplicates(args)) => return args.run(globals),
        Some(Part::Serve(args)) => return args.run(globals),
        None => {}
    }
    if args.save && globals.gallery.is_none() {
        let remedy =
            "--save needs --gallery, so that invented people never land in the office's own\n";
        clap::Error::raw(clap::error::ErrorKind::MissingRequiredArgument, remedy).exit();
    }
    let rig = globals.rig()?;
    // Generated faces need no model, but with the models at hand both matchers are timed.
    let settings = &rig.recognition;
    let matcher = match args.faces.is_some()
        || args.padding.is_some()
        || (models::are_at_hand(settings) && !globals.sim)
    {
        true => models::matcher(settings)?,
        false => models::practice_matcher(settings)?,
    };
    if !matcher.has_embedding() {
        output::note(
            "Timing the subspace alone, as in a practice gallery. After `ninelight models fetch`, both matchers are timed.",
        );
    }
    let mut gallery = if args.save {
        let mut address = globals.gallery_address()?;
        address.simulated = !matcher.has_embedding();
        let mut gallery = Gallery::new(address);
        match gallery.exists() {
            Err(store::Error::Open(store::error::OpenError::Absent(_))) => {
                gallery.create().map(drop)?
            }
            exists => exists.map(drop)?,
        }
        ensure!(
            office::people::count(&mut gallery)? == 0,
            "--save needs a new or empty gallery, so that invented people never join real ones"
        );
        gallery
    } else {
        Gallery::new(Address::throwaway()?)
    };
    let crowd = match &args.faces {
        Some(folder) => Crowd::yale_b(folder, &rig.directions())?,
        None => Crowd::generated(&rig.directions()),
    };
    let padding = match &args.padding {
        Some(folder) => Some(Padding::like(folder, &matcher)?),
        None => matcher.embedding_length().map(Padding::random),
    };
    let bench = Bench {
        crowd: &crowd,
        padding,
        matcher,
        people: args.people as usize,
        whole: args.save,
    };
    let frames = bench.frames();
    if let Some(folder) = &args.save_frames {
        save_frames(folder, &frames)
            .with_context(|| format!("cannot write the frames to {folder:?}"))?;
    }
    let bar = output::progress("Enrolling", bench.people);
    bench.enroll(&mut gallery, |count| bar.inc(count as u64))?;
    drop(bar);
    let speed = bench.speed(&mut gallery, &frames)?;
    let check = || {
        let bar = output::progress(
            "Matching",
            crowd.originals.iter().map(|one| one.probes.len()).sum(),
        );
        bench.accuracy(|| bar.inc(1))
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
            detector: bench.matcher.finder().has_detector(),
            embedding: bench.matcher.has_embedding(),
            accuracy,
        },
        text.trim_end(),
    )?;
    Ok(Exit::Done)
}

fn save_frames(folder: &Path, frames: &[(RgbImage, usize)]) -> Result<()> {
    atomic_file::create_private_folder(folder)?;
    for (number, (frame, _)) in frames.iter().enumerate() {
        let mut file = atomic_file::AtomicFile::create(&folder.join(format!("{number:02}.png")))?;
        frame.write_to(file.file(), image::ImageFormat::Png)?;
        file.commit()?;
    }
    Ok(())
}
