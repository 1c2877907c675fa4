//! `bench duplicates` and `bench serve`, each on a throwaway gallery of invented people.

use std::net::Ipv4Addr;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use store::{Address, Gallery, atomic_file};
use web::{Listener, Transport};

use crate::cli::commands::booth::on_runtime;
use crate::cli::commands::gallery::open_index;
use crate::cli::commands::serve::until_stopped;
use crate::cli::{Exit, Globals, output};
use crate::models;
use crate::research::bench::{Bench, Crowd, Padding};

#[derive(clap::Args)]
struct People {
    /// How many people, up to 1,000,000
    #[arg(long, value_name = "N", default_value_t = 100_000, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    people: u32,

    /// A folder with a folder of photos for each of many real people, as for `bench`
    #[arg(long, value_name = "DIR")]
    padding: Option<PathBuf>,
}

/// Time `gallery duplicates` among many people, of whom a few are planted twice
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ninelight bench duplicates --people 1000000")]
pub struct Duplicates {
    #[command(flatten)]
    people: People,

    /// Write everyone's code to this file, end to end, to time another program on them
    #[arg(long, value_name = "FILE")]
    save_codes: Option<PathBuf>,
}

/// Time the server among many people, with 200 clients waiting
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ninelight bench serve --people 100000")]
pub struct Serve {
    #[command(flatten)]
    people: People,
}

impl People {
    fn with_gallery(
        &self,
        globals: &Globals,
        time: impl FnOnce(&Bench, Gallery) -> Result<()>,
    ) -> Result<Exit> {
        let rig = globals.rig()?;
        let (matcher, crowd) = (
            models::matcher(&rig.recognition)?,
            Crowd::invented(&rig.directions()),
        );
        let padding = match &self.padding {
            Some(folder) => Some(Padding::like(folder, &matcher)?),
            None => matcher.embedding_length().map(Padding::random),
        };
        let bench = Bench {
            crowd: &crowd,
            padding: padding.map(Padding::unrelated),
            matcher,
            people: self.people as usize,
            whole: false,
        };
        let mut gallery = Gallery::new(Address::throwaway()?);
        let bar = output::progress("Enrolling", bench.people);
        bench.enroll(&mut gallery, |count| bar.inc(count as u64))?;
        drop(bar);
        time(&bench, gallery).map(|()| Exit::Done)
    }
}

impl Duplicates {
    pub fn run(self, globals: &Globals) -> Result<Exit> {
        self.people.with_gallery(globals, |bench, mut gallery| {
            if let Some(file) = &self.save_codes {
                atomic_file::write(file, &bench.codes()?)
                    .with_context(|| format!("cannot write {file:?}"))?;
            }
            let bar = output::progress("Searching", bench.people);
            let time = bench.duplicates(&mut gallery, |done, _| bar.set_position(done as u64))?;
            drop(bar);
            globals.report(&time, &time)
        })
    }
}

impl Serve {
    pub fn run(self, globals: &Globals) -> Result<Exit> {
        self.people.with_gallery(globals, |bench, mut gallery| {
            let index = open_index(gallery.address().clone(), &bench.matcher)?;
            let times = on_runtime(async {
                let listener =
                    Listener::bind((Ipv4Addr::LOCALHOST, 0).into(), Transport::Loopback).await?;
                let url = listener.url();
                tokio::spawn(until_stopped(listener, index));
                bench
                    .server(&mut gallery, &url)
                    .map_err(|error| anyhow!(error))
            })?;
            globals.report(&times, &times)
        })
    }
}
