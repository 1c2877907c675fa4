//! The `firmware` command.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use crate::cli::{Exit, Globals, output};
use crate::dome::{self, Dome, protocol};

/// Put the firmware on the light board
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ninelight firmware flash")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Write this program's firmware to an Arduino Nano or Uno through avrdude, and greet it
    #[command(after_help = "Example:\n  ninelight firmware flash --port /dev/ttyUSB0")]
    Flash {
        /// The board's serial port [default: the rig's]
        #[arg(long, value_name = "PORT")]
        port: Option<String>,
    },
}

#[derive(Serialize)]
struct FlashedLine<'a> {
    port: &'a str,
    baud: u32,
    protocol: u16,
}

pub fn run(args: Args, globals: &Globals) -> Result<Exit> {
    ensure!(
        !globals.sim,
        "the simulated board has no firmware to flash; leave out --sim"
    );
    let Action::Flash { port } = args.action;
    let port = match port {
        Some(port) => port,
        None => globals.rig()?.board.port,
    };
    let baud = dome::flash(&port, |baud| {
        output::note(format_args!("Flashing {port} at {baud} baud."))
    })?;
    greet(&port).context("the firmware was written, but the board does not greet")?;
    globals.report(
        &FlashedLine {
            port: &port,
            baud,
            protocol: protocol::VERSION,
        },
        format_args!("Flashed {port}. It answers as a dome."),
    )?;
    Ok(Exit::Done)
}

#[tokio::main]
async fn greet(port: &str) -> Result<()> {
    let dome = Dome::connect(dome::open_port(port)?, Duration::ZERO).await?;
    if let Some(fault) = dome.fault() {
        output::note(format_args!("warning: {fault}"));
    }
    Ok(())
}
