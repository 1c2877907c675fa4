//! Telling a person's key presses from a barcode scanner's, a paste, or a held key.
//!
//! A scanner is a keyboard too, and may type at any rate. What marks a person's answer is the
//! silence around it. `filter` groups keys and reports the silences, and `gate` lets a key act only
//! if it stands alone.

mod filter;
mod gate;
#[cfg(test)]
pub mod tests;

use std::time::{Duration, Instant};

use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::license_barcode::{BarcodeError, License};
pub use filter::KeyFilter;
pub use gate::{Admission, Gate, Guard, TOO_SOON};

/// Keys closer than this are a burst.
const GAP: Duration = Duration::from_millis(75);
/// The silence after an answer, which shows that it did not begin a scan or a key's repeats.
const SETTLE: Duration = Duration::from_millis(300);
/// The silence before an answer, and the least time for which its question must have shown.
const PAUSE: Duration = Duration::from_secs(1);
/// After this much silence, the rest of a stalled barcode is no longer expected.
const STALL: Duration = Duration::from_secs(3);

#[derive(Clone, Debug, PartialEq)]
pub enum Typed {
    /// One key outside any burst. Only this may answer a question or act as a command.
    Key(Press),
    /// Text for a field.
    Burst(Vec<KeyEvent>),
    License(Result<License, BarcodeError>),
    /// Esc in the midst of a burst. It puts the lights out, and does nothing else.
    Stop,
    /// No key has come for this long.
    Silence(Duration),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Press {
    pub key: KeyEvent,
    /// When the terminal delivered it, however busy the screen was.
    pub at: Instant,
    pub follows_pause: bool,
}

/// A burst from its first letter or digit on, since some scanners send a prefix.
pub fn from_first_character(mut keys: Vec<KeyEvent>) -> Option<Vec<KeyEvent>> {
    let first = (keys.iter()).position(|&key| character(key).is_alphanumeric())?;
    Some(keys.split_off(first))
}

pub fn is_control(key: KeyEvent, letter: char) -> bool {
    key.code == KeyCode::Char(letter) && key.modifiers.contains(KeyModifiers::CONTROL)
}

/// Scanners send a barcode's separators as Enter, Tab, an arrow or a control key, so each key that
/// neither types nor edits ends a line.
fn character(key: KeyEvent) -> char {
    use KeyCode::{Backspace, Char, Delete, End, Enter, Esc, Home, Left, Right};
    match key.code {
        Char(c) if !key.modifiers.contains(KeyModifiers::CONTROL) => c,
        Enter => '\r',
        Esc | Backspace | Delete | Left | Right | Home | End => ' ',
        _ => '\n',
    }
}
