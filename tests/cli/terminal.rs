//! The booth on a real pseudo-terminal, where keys have their real timing; and its log.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::Child;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use nix::pty::{OpenptyResult, Winsize, openpty};

use crate::support::Office;

/// The booth takes no answer for a second after a question appears.
const READING: Duration = Duration::from_millis(1300);

pub fn pseudo_terminal() -> OpenptyResult {
    let size = Winsize {
        ws_row: 24,
        ws_col: 80,
        ws_xpixel: 0,
        ws_ypixel: 0,
    };
    openpty(&size, None).unwrap()
}

/// In a session of its own, the booth sees `terminal` and not the developer's.
pub fn start_booth(office: &Office, args: &[&str], terminal: OwnedFd) -> Child {
    let mut command = office.command(&[&["booth", "--sim"], args].concat());
    // SAFETY: setsid is async-signal-safe.
    unsafe { command.pre_exec(|| Ok(nix::unistd::setsid().map(drop)?)) };
    command
        .env("NO_COLOR", "1")
        .env("XDG_STATE_HOME", office.path("state"));
    command.stdin(terminal.try_clone().unwrap());
    command.stdout(terminal).spawn().unwrap()
}

struct Terminal {
    booth: Child,
    keyboard: File,
    /// All that the booth has sent.
    drawn: Arc<Mutex<Vec<u8>>>,
}

impl Terminal {
    fn open(office: &Office, args: &[&str]) -> Self {
        fs::write(office.path("rig.toml"), crate::support::shipped_rig(240)).unwrap();
        let terminal = pseudo_terminal();
        let booth = start_booth(office, args, terminal.slave);
        let (keyboard, drawn) = (
            File::from(terminal.master),
            Arc::<Mutex<Vec<u8>>>::default(),
        );
        let (mut screen, sink) = (keyboard.try_clone().unwrap(), Arc::clone(&drawn));
        thread::spawn(move || {
            let mut chunk = [0; 4096];
            while let Ok(length @ 1..) = screen.read(&mut chunk) {
                sink.lock().unwrap().extend(&chunk[..length]);
            }
        });
        Self {
            booth,
            keyboard,
            drawn,
        }
    }

    /// Without color, the booth only moves the cursor and writes characters one column wide.
    fn screen(&self) -> String {
        let (mut rows, mut at) = ([[' '; 80]; 24], (0, 0));
        let drawn = String::from_utf8_lossy(&self.drawn.lock().unwrap()).into_owned();
        for sequence in drawn.split("\x1b[") {
            let Some(end) = sequence.find(|c: char| c.is_ascii_alphabetic()) else {
                continue;
            };
            if let ("H", Some((row, column))) =
                (&sequence[end..=end], sequence[..end].split_once(';'))
            {
                at = (
                    row.parse::<usize>().unwrap() - 1,
                    column.parse::<usize>().unwrap() - 1,
                );
            }
            for (cell, character) in rows[at.0][at.1..]
                .iter_mut()
                .zip(sequence[end + 1..].chars())
            {
                (*cell, at.1) = (character, at.1 + 1);
            }
        }
        rows.map(String::from_iter).join("\n")
    }

    /// Reads the screen for a moment, sends the keys at once, and waits for the words.
    fn sends(&mut self, keys: &str, words: &str) -> String {
        thread::sleep(READING * u32::from(!keys.is_empty()));
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        let deadline = Instant::now() + Duration::from_secs(60);
        loop {
            let screen = self.screen();
            if screen.contains(words) {
                return screen;
            }
            assert!(
                Instant::now() < deadline,
                "{words:?} never showed:\n{screen}"
            );
            thread::sleep(Duration::from_millis(50));
        }
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.booth.kill();
        let _ = self.booth.wait();
    }
}

#[test]
fn a_scanner_fills_in_the_form_and_only_a_person_answers_it() {
    let office = Office::new();
    let mut terminal = Terminal::open(&office, &[]);
    terminal.sends("", "At this booth");
    // A late reply to the graphics query.
    terminal.sends("\x1b_Gi=31;OK\x1b\\\x1b[?62;4c\x1b[6;20;10t\x1b[0n", "");
    terminal.sends("q1234567\r", "Id    q1234567");
    let license = "@\r\x1e\rANSI 636999090001DL00310032DLDAQY77\rDCSYARROW\rDACYY\rDAYGRY\r\r";
    assert!(
        terminal
            .sends(license, "Name  YY YARROW")
            .contains("Id    Y77")
    );
    assert!(
        terminal
            .sends("yy\r\r", "does nothing here")
            .contains("Do you agree")
    );
    // A paste is text even if it is one letter, so the `n` is the first answer.
    terminal.sends("\x1b[200~y\x1b[201~", "");
    terminal.sends("n", "No consent");
    terminal.sends("q", "");
    assert!(terminal.booth.wait().unwrap().success());
}

#[test]
fn with_no_dome_one_picture_is_taken_and_recorded_by_consent_and_the_log_names_no_one() {
    let office = Office::new();
    let mut terminal = Terminal::open(&office, &["--no-dome", "--record", "kept"]);
    terminal.sends("", "no dome: one picture");
    let recordings = || Vec::from_iter(fs::read_dir(office.path("kept")).unwrap());
    for (answer, kept) in [("n", 0), ("y", 1)] {
        terminal.sends("ZX9\rQuillon\r", "Do you agree");
        terminal.sends("y", "yes, record it");
        terminal.sends(answer, "SEATING");
        terminal.sends("", "Enter saves");
        assert_eq!(recordings().len(), kept);
        if kept == 0 {
            terminal.sends("\x1b", "DISCARD?");
            terminal.sends("y", "ZX9 cancelled");
        }
    }
    terminal.sends("\r", "LOOK AT THE SEAT");
    terminal.sends("y", "Enrolled ZX9");
    let record = office.run(&["--sim", "gallery", "show", "ZX9", "--json"]);
    assert_eq!(record.json()[0]["capture"], "no_dome");
    let recording = recordings().remove(0).unwrap().path();
    office
        .run(&["replay", recording.to_str().unwrap()])
        .exits(0);

    let file = fs::read_dir(office.path("state/ninelight")).unwrap().next();
    let file = file.unwrap().unwrap().path();
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o077, 0);
    let log = fs::read_to_string(file).unwrap();
    assert!(
        log.contains("devices ready") && log.contains("captured took="),
        "{log}"
    );
    assert!(!log.contains("ZX9") && !log.contains("Quillon"), "{log}");
}

#[test]
fn other_commands_log_to_standard_error_only_when_asked() {
    let office = Office::new();
    assert_eq!(office.run(&["rig", "check"]).stderr, "");
    let verbose = office.run(&["rig", "check", "-v"]).exits(0);
    assert!(verbose.stderr.contains("INFO") && !verbose.stdout.contains("INFO"));
}
