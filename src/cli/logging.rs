//! Where the log goes: a rotating file for the booth, and standard error for the rest.
//!
//! It holds device events, timings and faults, and never a name, an id, a face or a password.

use anyhow::{Context, Result};
use directories::ProjectDirs;
use nix::sys::stat::{Mode, umask};
use tracing::Level;
use tracing_appender::rolling::{RollingFileAppender, Rotation};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::{self, MakeWriter};
use tracing_subscriber::prelude::*;

use super::output;
use store::atomic_file::create_private_folder;

const DAYS_KEPT: usize = 30;

/// `verbosity` is the number of `-v` flags.
pub fn to_standard_error(verbosity: u8) {
    if verbosity > 0 {
        install(std::io::stderr, verbosity);
    }
}

/// The server always logs, to standard error, which its service manager keeps.
pub fn to_journal(verbosity: u8) {
    install(std::io::stderr, verbosity);
}

/// A booth that cannot keep a log says so, and still serves its queue.
pub fn to_booth_file(verbosity: u8) {
    match booth_file() {
        Ok(file) => install(file, verbosity),
        Err(error) => return output::note(format_args!("warning: no log is kept: {error:#}")),
    }
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        // The place alone: a panic's message can quote a record.
        tracing::error!(at = panic.location().map(ToString::to_string), "panic");
        report(panic);
    }));
}

fn booth_file() -> Result<RollingFileAppender> {
    let folders = ProjectDirs::from("", "", "ninelight").context("there is no home folder")?;
    let folder = folders.state_dir().unwrap_or(folders.data_dir());
    create_private_folder(folder).with_context(|| format!("cannot create {folder:?}"))?;
    // The appender takes no file mode, and opens a new file each day.
    umask(Mode::S_IRWXG | Mode::S_IRWXO);
    let daily = RollingFileAppender::builder()
        .rotation(Rotation::DAILY)
        .filename_prefix("booth")
        .filename_suffix("log")
        .max_log_files(DAYS_KEPT);
    (daily.build(folder)).with_context(|| format!("cannot write in {folder:?}"))
}

fn install(writer: impl for<'a> MakeWriter<'a> + Send + Sync + 'static, verbosity: u8) {
    let level = match verbosity {
        0 => Level::INFO,
        1 => Level::DEBUG,
        _ => Level::TRACE,
    };
    // A full disk must not print over the booth's screen.
    let lines = fmt::layer().with_writer(writer).log_internal_errors(false);
    // Other crates promise nothing about what they log.
    let ours = Targets::new().with_target(env!("CARGO_CRATE_NAME"), level);
    tracing_subscriber::registry().with(lines).with(ours).init();
    tracing::info!(version = env!("CARGO_PKG_VERSION"), "started");
}
