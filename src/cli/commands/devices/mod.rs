//! The `devices` command.

mod cameras;
mod names;
mod ports;
mod starter;

use std::path::PathBuf;

use anyhow::Result;

use crate::cli::{Exit, Globals, output};
use crate::dome;
use crate::rig::Rig;
use crate::sim::Seat;
use cameras::FoundCamera;
use ports::FoundPort;

/// List the serial ports and cameras, and start a rig file from them
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ninelight devices --probe --write rig.toml")]
pub struct Args {
    /// Greet each USB port, and the rig's own, to find the dome, and try each camera. This resets an Arduino
    #[arg(long)]
    probe: bool,

    /// Probe, then write a new rig file for the dome and camera found
    #[arg(long, value_name = "FILE")]
    write: Option<PathBuf>,
}

#[tokio::main]
pub async fn run(args: Args, globals: &Globals) -> Result<Exit> {
    // This is where a broken rig file sends people, so one must not stop it.
    let rig = globals.rig().unwrap_or_else(|error| {
        output::note(format_args!("warning: going on without the rig: {error:#}"));
        Rig::built_in()
    });
    let probe = args.probe || args.write.is_some();
    let (ports, cameras) = if globals.sim {
        let connector = globals.connector(&rig, Seat::Empty)?;
        let port = FoundPort::simulated(&connector, &rig, probe).await;
        (
            vec![port],
            vec![FoundCamera::simulated(&connector, &rig).await],
        )
    } else {
        (
            FoundPort::all(&rig, probe).await?,
            FoundCamera::all(probe).await,
        )
    };

    for port in &ports {
        globals.report(port, port)?;
    }
    for camera in &cameras {
        globals.report(camera, camera)?;
    }
    if ports.is_empty() {
        output::note("No serial ports. Plug in the board, with a USB cable that carries data.");
    } else if probe && ports.iter().all(|port| port.dome != Some(true)) {
        output::note("No port answers as a dome.");
    }
    if !globals.sim
        && ports.iter().all(|port| port.dome != Some(true))
        && dome::brltty_is_suspected()
    {
        output::note(format_args!(
            "If the board's port is missing, {}.",
            dome::BRLTTY_REMEDY
        ));
    }
    if cameras.is_empty() {
        output::note("No cameras. Plug one in.");
    }
    if let Some(path) = args.write {
        starter::write(&path, &ports, &cameras, globals)?;
    }
    Ok(Exit::Done)
}
