//! `bench records`: time the gallery itself.

use anyhow::Result;

use crate::cli::{Exit, Globals, output};
use crate::research::bench::records::{Figure, RecordsBench};
use store::{Address, Gallery};

/// Time opening, listing, searching, enrolling, erasing and backing up among many people
///
/// The records are whole but invented. They go in a temporary file, or in a new practice gallery at
/// --gallery, which is left behind.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  ninelight bench records --people 100000\n  \
    ninelight bench records --booths 50 --gallery postgres://booth@localhost/empty"
)]
pub struct Args {
    /// How many people, up to 1,000,000
    #[arg(long, value_name = "N", default_value_t = 10_000, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    people: u32,

    /// The size of each record; one from a real sweep takes about 600
    #[arg(long, value_name = "KB", default_value_t = 8, value_parser = clap::value_parser!(u32).range(1..=4000))]
    record_kb: u32,

    /// Also have this many booths save at once
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=500))]
    booths: Option<u32>,

    /// Leave out the backup and the check of the audit trail
    #[arg(long)]
    no_backup: bool,
}

pub fn run(args: Args, globals: &Globals) -> Result<Exit> {
    let mut address = match globals.gallery {
        Some(_) => globals.gallery_address()?,
        None => Address::throwaway()?,
    };
    address.simulated = true;
    let mut gallery = Gallery::new(address);
    gallery.create()?;
    let bench = RecordsBench {
        people: args.people as usize,
        kilobytes: args.record_kb as usize,
    };
    let bar = output::progress("Enrolling", bench.people);
    bench.fill(&mut gallery, |count| bar.inc(count as u64))?;
    drop(bar);

    let print = |figures: Vec<Figure>| {
        figures
            .iter()
            .try_for_each(|figure @ Figure { name, value, unit }| {
                globals.report(figure, format_args!("{name:20}{value:10.1} {unit}"))
            })
    };
    // First, while the process has no freed memory that could hide what the backup takes.
    if !args.no_backup {
        print(bench.nightly(&mut gallery)?)?;
    }
    print(bench.everyday(&mut gallery)?)?;
    if let Some(booths) = args.booths {
        print(bench.crowded(&mut gallery, booths as usize)?)?;
    }
    Ok(Exit::Done)
}
