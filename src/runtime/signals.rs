//! The signals that ask the program to end, so that it can turn the lights off first.

use std::io;

use tokio::signal::unix::{Signal, SignalKind, signal};

/// While this lives, Ctrl-C, `kill` and a closed terminal are reported and no longer fatal.
pub struct Signals([Signal; 4]);

impl Signals {
    pub fn catch() -> io::Result<Self> {
        Ok(Self([
            signal(SignalKind::interrupt())?,
            signal(SignalKind::terminate())?,
            signal(SignalKind::hangup())?,
            signal(SignalKind::quit())?,
        ]))
    }

    pub async fn received(&mut self) {
        let [interrupt, terminate, hangup, quit] = &mut self.0;
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
            _ = hangup.recv() => {}
            _ = quit.recv() => {}
        }
    }
}
