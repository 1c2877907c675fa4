//! The `booth` command, and what the commands that use the booth's flows have in common.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use tokio::runtime::Runtime;

use crate::booth::{Options, Recordings};
use crate::capture::Setup;
use crate::cli::connect::DomeArgs;
use crate::cli::{Exit, Globals};
use crate::models;
use crate::rig::Rig;
use crate::sim::Seat;
use crate::tui::{self, Cast, SimControls, Terminal};
use office::SharedIndex;
use store::atomic_file::create_private_folder;
use vision::matching::Matcher;

/// Open the operator's screen: recognize, enroll, and work with the records
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  ninelight booth\n  ninelight booth --no-dome\n  ninelight booth --sim\n\n\
    The log is in ~/.local/state/ninelight. Without a terminal, use `enroll`, `identify`, `verify` and `gallery`."
)]
pub struct Args {
    #[command(flatten)]
    dome: DomeArgs,

    /// Keep each capture as the devices gave it, for `replay`, if the sitter agrees to that too.
    /// A real gallery keeps them itself, encrypted, and DIR is not used
    #[arg(long, value_name = "DIR")]
    record: Option<PathBuf>,
}

pub fn run(args: Args, globals: &Globals) -> Result<Exit> {
    Terminal::require()?;
    let setup = globals.setup()?;
    let index = SharedIndex::new(globals.gallery_address()?, &setup.matcher);
    // A server that is unreachable may come back. A wrong key will not.
    if let Err(error) = index.gallery().exists()
        && !error.is_transient()
    {
        return Err(error.into());
    }
    let record = match args.record {
        Some(folder) => {
            let folder = globals.is_practice()?.then_some(folder);
            if let Some(folder) = &folder {
                create_private_folder(folder)
                    .with_context(|| format!("cannot create {folder:?} for recordings"))?;
            }
            let rig = globals.rig_file()?;
            Some(Recordings { folder, rig })
        }
        None => None,
    };
    let no_dome = args.dome.no_dome;
    on_runtime(async {
        let first = Seat::Person(Cast::Generated.member(0).1);
        let connector = globals.connector_for(args.dome, &setup.rig, first)?;
        let controls = connector
            .simulator()
            .map(|simulator| SimControls::new(simulator, Cast::Generated, 1));
        tui::run(
            &setup,
            &index,
            Arc::new(connector),
            Options { no_dome, record },
            controls,
        )
        .await?;
        Ok(Exit::Done)
    })
}

impl Globals {
    /// Both descriptors for a real gallery, and the subspace alone for a practice one.
    pub fn matcher(&self, rig: &Rig) -> Result<Matcher> {
        Ok(match self.is_practice()? {
            true => models::practice_matcher(&rig.recognition)?,
            // The gallery has the thresholds of any model but the built-in one.
            false => models::matcher_to_tune(&rig.recognition)?,
        })
    }

    pub fn setup(&self) -> Result<Arc<Setup>> {
        let rig = self.rig()?;
        let matcher = self.matcher(&rig)?;
        Ok(Arc::new(Setup { rig, matcher }))
    }
}

/// Runs a flow in real time. The lights are renewed on other threads, whatever this one waits for.
pub fn on_runtime<T>(flow: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = Runtime::new().context("cannot start threads; close other programs")?;
    let ended = runtime.block_on(flow);
    // A call to a server that is away would otherwise hold up the exit.
    runtime.shutdown_timeout(std::time::Duration::from_secs(2));
    ended
}
