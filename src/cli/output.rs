//! Printing: results to standard output, everything else to standard error.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;
use vision::portrait::{Check, PortraitFile};

use super::Globals;

impl Globals {
    /// Prints one result, as JSON or as text, whichever was asked for.
    pub fn report(&self, json: &impl Serialize, text: impl Display) -> Result<()> {
        if self.json {
            self::json(json)
        } else {
            line(text)
        }
    }
}

pub fn line(text: impl Display) -> Result<()> {
    write(&inert(text))
}

pub fn json(value: &impl Serialize) -> Result<()> {
    write(&serde_json::to_string(value)?)
}

/// Progress, a warning or an error. Failing to show it is not worth stopping for.
pub fn note(text: impl Display) {
    let _ = writeln!(io::stderr(), "{}", inert(text));
}

/// A bar on standard error, drawn only on a terminal.
pub fn progress(label: &str, steps: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len} {eta}");
    ProgressBar::new(steps as u64)
        .with_style(style.expect("the template is well formed"))
        .with_message(label.to_owned())
        .with_finish(ProgressFinish::AndClear)
}

/// Runs `work`, and shows `how_far` it has come whenever that says that templates are being rebuilt.
pub fn while_rebuilding<T>(
    how_far: impl Fn() -> Option<(usize, usize)> + Send,
    work: impl FnOnce() -> T,
) -> T {
    let (running, ended) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let mut bar = None;
            while ended.recv_timeout(Duration::from_millis(50)) == Err(RecvTimeoutError::Timeout) {
                if let Some((done, total)) = how_far() {
                    let start = || {
                        note(format_args!(
                            "Rebuilding templates from the stored pictures: {total} to do. \
                             This happens once, and goes on from where it was if it is stopped."
                        ));
                        progress("Rebuilding", total)
                    };
                    bar.get_or_insert_with(start).set_position(done as u64);
                }
            }
        });
        let _running = running;
        work()
    })
}

fn write(text: &str) -> Result<()> {
    match writeln!(io::stdout(), "{text}") {
        // A reader such as `head` has seen enough. The work goes on, so that the exit code is true.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

/// Names and paths come from users, and a control character in one could command the terminal.
fn inert(text: impl Display) -> String {
    text.to_string().replace(
        |c: char| c.is_control() && c != '\n' && c != '\t',
        "\u{FFFD}",
    )
}

/// Names each fault of a portrait that was written.
pub fn portrait_faults(file: &PortraitFile) {
    // The file's own warning covers the eye distance.
    let failed = file
        .assessment
        .failed()
        .filter(|one| one.check != Check::EyeDistance);
    let faults = failed.map(|one| {
        format!(
            "{} ({}: {})",
            one.check.fault(),
            one.check.label(),
            one.reading()
        )
    });
    for warning in file.warning.iter().cloned().chain(faults) {
        note(format_args!("warning: {warning}"));
    }
}
