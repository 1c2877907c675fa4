//! The `booth` command, and what the commands that use the booth's flows have in common.

use std::sync::Arc;

use anyhow::{Context, Result};
use tokio::runtime::Runtime;

use crate::capture::Setup;
use crate::cli::{Exit, Globals};
use crate::matching::{Matcher, SharedIndex};
use crate::models;
use crate::rig::Rig;
use crate::sim::Seat;
use crate::tui::{self, Cast, SimControls, Terminal};

/// Open the operator's screen: recognize, enroll, and work with the records
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  ninelight booth\n  ninelight booth --sim --gallery practice.db\n\n\
    Without a terminal, use `enroll`, `identify`, `verify` and `gallery`."
)]
pub struct Args {}

pub fn run(_: Args, globals: &Globals) -> Result<Exit> {
    Terminal::require()?;
    let setup = globals.setup()?;
    let index = SharedIndex::new(globals.gallery_address()?, &setup.matcher);
    // A server that is away may come back. A wrong key will not mend itself.
    if let Err(error) = index.gallery().exists()
        && !error.is_away()
    {
        return Err(error.into());
    }
    on_runtime(async {
        let first = Seat::Person(Cast::Generated.member(0).1);
        let connector = globals.connector(&setup.rig, first)?;
        let stage = connector
            .simulator()
            .map(|simulator| SimControls::new(simulator, Cast::Generated, 1));
        tui::run(&setup, &index, Arc::new(connector), stage).await?;
        Ok(Exit::Done)
    })
}

impl Globals {
    /// Both descriptors for a real gallery, and the subspace alone for a practice one.
    pub fn matcher(&self, rig: &Rig) -> Result<Matcher> {
        Ok(match self.is_practice()? {
            true => models::practice_matcher(&rig.recognition)?,
            false => models::matcher(&rig.recognition)?,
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
