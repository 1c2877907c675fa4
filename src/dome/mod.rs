//! The dome's light board: its wire protocol, and a client that keeps the lights safe.
//!
//! firmware/PROTOCOL.md is the specification. A [`Dome`] talks over any [`Link`], so the serial
//! port and the simulated board sit beneath the same code.

mod brltty;
mod client;
mod error;
mod firmware;
mod lease_task;
mod lights;
mod link;
pub mod protocol;
mod serial;
mod session;
#[cfg(test)]
mod tests;

pub use brltty::{BRLTTY_REMEDY, brltty_is_suspected};
pub use client::{Dome, Lit};
pub use error::DomeError;
pub use firmware::flash;
pub use lights::Lights;
pub use link::{Link, Received};
pub use protocol::Limits;
pub use serial::{find_port, open_port, ports};
