//! The shipped firmware, running in tests/emulator on a pty, and a record of its pins.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

/// Only a hung test waits this long.
const TIMEOUT: Duration = Duration::from_secs(30);

/// The channels lit from some moment on. Times are the emulated board's, in milliseconds.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    pub at: f64,
    pub lit: Vec<u32>,
    /// When the last byte before it came from the host.
    pub last_heard: f64,
}

pub struct Emulator {
    pub port: String,
    process: Child,
    changes: Receiver<Change>,
}

impl Emulator {
    pub fn start() -> Self {
        Self::with(&["ninelight.elf", "pty"])
    }

    /// A board with nothing on it but a bootloader.
    pub fn blank(bootloader: &str) -> Self {
        Self::with(&["blank", "pty", bootloader])
    }

    fn with(arguments: &[&str]) -> Self {
        let built = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/emulator");
        let mut process = Command::new(built.join("emulator"))
            .current_dir(&built)
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .expect(".ci/firmware builds the emulator");
        let lines = BufReader::new(process.stdout.take().unwrap()).lines();
        let mut lines = lines.map(Result::unwrap);
        let port = lines.next().expect("the emulator names its port");
        let (sender, changes) = channel();
        std::thread::spawn(move || read_changes(lines).try_for_each(|change| sender.send(change)));
        Self {
            port,
            process,
            changes,
        }
    }

    /// Waits for the next change to exactly these channels.
    pub fn wait_for(&self, lit: &[u32]) -> Change {
        loop {
            let change = self.changes.recv_timeout(TIMEOUT).unwrap();
            if change.lit == lit {
                return change;
            }
        }
    }

    /// Cuts the power, and gives the changes not yet waited for. The pins are on two ports, which
    /// switch within a microsecond of each other: that counts as one change.
    pub fn finish(mut self) -> Vec<Change> {
        assert!(self.process.wait().unwrap().success());
        let changes: Vec<_> = self.changes.iter().collect();
        let together = changes.chunk_by(|a, b| b.at - a.at < 0.01);
        together.map(|all| all[all.len() - 1].clone()).collect()
    }
}

fn read_changes(lines: impl Iterator<Item = String>) -> impl Iterator<Item = Change> {
    let mut last_heard = 0.0;
    lines.filter_map(move |line| {
        let words: Vec<_> = line.split(' ').collect();
        let at = words[0].parse::<f64>().unwrap() / 1000.0;
        let pins: u32 = words[2].parse().unwrap();
        if words[1] == "heard" {
            last_heard = at;
        }
        // Channel 1 is pin D2.
        let lit = (1..16).filter(|channel| pins >> (channel + 1) & 1 == 1);
        (words[1] == "pins").then(|| Change {
            at,
            lit: lit.collect(),
            last_heard,
        })
    })
}
