//! Writing the firmware to a board, through avrdude.

use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use tracing::{debug, info};

use super::{DomeError, open_port};

/// `make -C firmware image` writes it, and CI fails if it is not what the sources give.
const IMAGE: &str = include_str!("../../firmware/ninelight.hex");
/// Optiboot's, and that of the bootloader on older Nanos and most clones.
const BAUD_RATES: [u32; 2] = [115_200, 57_600];
/// The ATmega328PB and the ATmega328, which clones carry and which run the same image.
const COMPATIBLE_SIGNATURES: [&str; 2] = ["1e9516", "1e9514"];
/// avrdude would try ten times, for 5 s each, at a rate that the bootloader does not speak.
const SYNC_ATTEMPTS: usize = 2;
const LONGEST_RUN: Duration = Duration::from_secs(60);

#[derive(Debug, thiserror::Error)]
pub enum FlashError {
    #[error(transparent)]
    Port(#[from] DomeError),
    #[error("avrdude is not installed: run `sudo apt install avrdude`, then try again")]
    NoAvrdude,
    #[error("cannot run avrdude: {0}")]
    Io(#[from] io::Error),
    #[error(
        "the board could not be flashed at 115200 or 57600 baud: check that the port is an Arduino \
         Nano's or Uno's, unplug it and plug it in again, then try again. avrdude said:\n{0}"
    )]
    Failed(String),
}

/// Writes and verifies the image, and gives the baud rate that served. `trying` is told of each.
pub fn flash(port: &str, trying: impl Fn(u32)) -> Result<u32, FlashError> {
    // This names a missing port, and refuses one that a booth is using.
    drop(open_port(port)?);
    let port = std::fs::canonicalize(port)?;
    let mut image = tempfile::Builder::new().suffix(".hex").tempfile()?;
    image.write_all(IMAGE.as_bytes())?;

    let mut said = Vec::new();
    for baud in BAUD_RATES {
        trying(baud);
        let mut run = avrdude(&port, baud, image.path(), &[])?;
        if !run.succeeded && run.met_compatible_chip() {
            run = avrdude(&port, baud, image.path(), &["-F"])?;
        }
        info!(baud, run.succeeded, "ran avrdude");
        if run.succeeded {
            return Ok(baud);
        }
        let last = &run.lines[run.lines.len().saturating_sub(4)..];
        said.extend(last.iter().map(|line| format!("  at {baud}: {line}")));
    }
    Err(FlashError::Failed(said.join("\n")))
}

struct AvrdudeRun {
    succeeded: bool,
    lines: Vec<String>,
}

impl AvrdudeRun {
    /// Its versions write a signature as `0x1e9516` or as `1E 95 16`.
    fn met_compatible_chip(&self) -> bool {
        let said = self.lines.concat().to_lowercase().replace(' ', "");
        COMPATIBLE_SIGNATURES
            .iter()
            .any(|signature| said.contains(signature))
    }
}

fn avrdude(port: &Path, baud: u32, image: &Path, more: &[&str]) -> Result<AvrdudeRun, FlashError> {
    let spawned = Command::new("avrdude")
        .args([
            "-p",
            "atmega328p",
            "-c",
            "arduino",
            "-q",
            "-D",
            "-b",
            &baud.to_string(),
        ])
        .args(["-U", &format!("flash:w:{}:i", image.display())])
        .arg("-P")
        .arg(port)
        .args(more)
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn();
    let mut child = spawned.map_err(|error| match error.kind() {
        ErrorKind::NotFound => FlashError::NoAvrdude,
        _ => error.into(),
    })?;
    let output = BufReader::new(child.stderr.take().expect("it was piped"));
    let (sender, received) = mpsc::channel();
    std::thread::spawn(move || {
        output
            .lines()
            .map_while(Result::ok)
            .try_for_each(|line| sender.send(line))
    });

    let (deadline, mut lines) = (Instant::now() + LONGEST_RUN, Vec::<String>::new());
    let gave_up = loop {
        match received.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            Ok(line) if line.trim().is_empty() => {}
            Ok(line) => {
                debug!(line, "avrdude");
                lines.push(line);
            }
            Err(error) => break error == mpsc::RecvTimeoutError::Timeout,
        }
        if lines
            .iter()
            .filter(|line| line.contains("not in sync"))
            .count()
            == SYNC_ATTEMPTS
        {
            break true;
        }
    };
    if gave_up {
        child.kill()?;
    }
    Ok(AvrdudeRun {
        succeeded: child.wait()?.success(),
        lines,
    })
}
