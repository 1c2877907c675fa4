//! What can go wrong with the light board, and what to do about it.

use super::brltty::BRLTTY_REMEDY;
use super::protocol::{Halt, VERSION};
use crate::cause::Cause;
use crate::rig::Channel;

const REFLASH: &str = "flash it with `ninelight firmware flash`";

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum DomeError {
    #[error(
        "no light board at {port}: plug in its USB cable, or run `ninelight devices --probe` \
         and put its port in rig.toml"
    )]
    NotFound { port: String },
    #[error("no light board at {port}, and if it is plugged in {BRLTTY_REMEDY}")]
    Brltty { port: String },
    #[error(
        "no permission to open {port}: run `sudo usermod -aG dialout $USER`, then log in again"
    )]
    Forbidden { port: String },
    #[error(
        "{port} is busy: close the other booth, serial monitor or ModemManager \
         (`fuser -v {port}` names it)"
    )]
    Busy { port: String },
    #[error("cannot open {port} as a serial port ({cause}): `ninelight devices` lists the ports")]
    Unopenable { port: String, cause: Cause },
    #[error("the port does not answer as a light board: check the port in rig.toml, or {REFLASH}")]
    NoGreeting,
    #[error(
        "wrong firmware: the board speaks protocol {0} and this program speaks {VERSION}; {REFLASH}"
    )]
    WrongFirmware(u16),
    #[error("the light board was unplugged: check its USB cable")]
    Unplugged,
    #[error(
        "the light board stopped answering, and goes dark by itself: unplug its USB cable, and plug it in again"
    )]
    Silent,
    #[error("the light board restarted: try again, and if it recurs check its cable and supply")]
    Restarted,
    #[error(
        "the board did not hear from this computer in time, and went dark: \
         try again, and if it recurs check the USB cable and close other programs"
    )]
    Lapsed,
    #[error("the lights were on for too long: let them rest for 15 seconds, then try again")]
    Resting,
    #[error(
        "the stop button was pressed: release it, then try again \
         (if it is already out, check its wire)"
    )]
    Stopped,
    #[error("the board has no channel {channel}: give each light in rig.toml one from 1 to {last}")]
    NoSuchChannel { channel: Channel, last: u16 },
    #[error("{asked} lights were asked for together, and the board allows {allowed}: use fewer")]
    TooManyLights { asked: u16, allowed: u16 },
    #[error("the board did not light what was asked of it: {REFLASH}")]
    Disobeyed,
}

impl From<Halt> for DomeError {
    fn from(halt: Halt) -> Self {
        match halt {
            Halt::Restarted => Self::Restarted,
            Halt::Lapsed => Self::Lapsed,
            Halt::Resting => Self::Resting,
            Halt::Stopped => Self::Stopped,
        }
    }
}
