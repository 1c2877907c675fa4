//! The `light` command.

use std::time::Duration;

use anyhow::Result;
use serde::Serialize;

use crate::acquisition::Devices;
use crate::cli::{Exit, Globals, output};
use crate::dome::Dome;
use crate::rig::{Channel, Rig};
use crate::runtime::Signals;
use crate::sim::Seat;

/// Hold one light on, to check its wiring or aim it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ninelight light 4 --seconds 30")]
pub struct Args {
    /// The light's channel, as in rig.toml
    #[arg(value_name = "N", value_parser = channel, allow_negative_numbers = true)]
    channel: Channel,

    /// Switch off after this long [default: at Ctrl-C, or the board's limit of ten minutes]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    seconds: Option<Duration>,
}

#[derive(Serialize)]
struct LightLine {
    channel: Channel,
    lit: bool,
}

fn channel(text: &str) -> Result<Channel, String> {
    let channel = text.parse().ok().and_then(Channel::new);
    channel
        .filter(|channel| channel.is_on_board())
        .ok_or_else(|| format!("give a channel from 1 to {}", Channel::ON_BOARD))
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|s| (0.0..=600.0).contains(s));
    seconds
        .map(Duration::from_secs_f64)
        .ok_or("give a number of seconds up to 600, like 2.5")
}

#[tokio::main]
pub async fn run(args: Args, globals: &Globals) -> Result<Exit> {
    let (rig, channel) = (globals.rig()?, args.channel);
    let link = globals.connector(&rig, Seat::Empty)?.link()?;
    let dome = Dome::connect(link, rig.timing.switch_interval()).await?;
    let mut signals = Signals::catch()?;

    let lit = dome.light(&[channel]).await?;
    globals.report(
        &LightLine { channel, lit: true },
        format_args!("Light {channel} is on ({}).", place(&rig, channel)),
    )?;
    if args.seconds.is_none() {
        output::note("Press Ctrl-C to switch it off.");
    }
    tokio::select! {
        fault = dome.failed() => return Err(fault.into()),
        () = signals.received() => {}
        () = tokio::time::sleep(args.seconds.unwrap_or(Duration::MAX)) => {}
    }
    dome.off().await?;
    drop(lit);
    globals.report(
        &LightLine {
            channel,
            lit: false,
        },
        format_args!("Light {channel} is off."),
    )?;
    Ok(Exit::Done)
}

/// Where the technician should see it come on. Someone facing the camera has their left on the
/// picture's right.
fn place(rig: &Rig, channel: Channel) -> String {
    if rig.backdrop.is_some_and(|panel| panel.channel == channel) {
        return "the backdrop, behind the sitter".into();
    }
    let Some(light) = rig.lights.iter().find(|light| light.channel == channel) else {
        return "the rig has no light on this channel".into();
    };
    let side = |along: f32, [less, more]: [&'static str; 2]| {
        (along.abs() > 0.2).then_some(if along < 0.0 { less } else { more })
    };
    let vector = light.direction.vector();
    let sides = [
        side(vector.y, ["below", "above"]),
        side(vector.x, ["to the sitter's right", "to the sitter's left"]),
    ];
    let sides: Vec<_> = sides.into_iter().flatten().collect();
    if sides.is_empty() {
        return "beside the lens".into();
    }
    let polar = light.direction.polar();
    format!("{polar:.0} degrees from the lens, {}", sides.join(" and "))
}
