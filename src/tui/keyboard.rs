//! Telling a person's key presses from a barcode scanner's, a paste, or a held key.
//!
//! A scanner is a keyboard that types a few milliseconds apart. So a key is held back until the
//! keyboard has been quiet: alone it is a press, and in company it is a burst, which is only ever
//! text. Keys are timed as the terminal delivers them, so a busy screen does not bunch them.

use std::mem;
use std::time::{Duration, Instant};

use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::license_barcode::License;

/// Keys closer than this are a burst. Key repeat is 25 to 40 ms apart, and brisk typing 80 or more.
const GAP: Duration = Duration::from_millis(45);
/// Once this many keys have come, a burst outlasts a longer pause, as before a scanner's Enter.
const ESTABLISHED: usize = 4;
const GAP_ONCE_ESTABLISHED: Duration = Duration::from_millis(90);
/// A license's barcode is known by its first characters, however slowly the scanner types.
const GAP_IN_A_LICENSE: Duration = Duration::from_millis(300);
/// Keys of a burst beyond this are dropped. A PDF417 barcode holds at most 2,710.
const LONGEST_BURST: usize = 4096;

#[derive(Clone, Debug, PartialEq)]
pub enum Typed {
    /// One key, pressed by itself. Only this may answer a question or act as a command.
    Key(KeyEvent),
    /// Text for a field.
    Burst(Vec<KeyEvent>),
    /// A license's barcode, or `None` for one that lacks its number.
    License(Option<License>),
    /// Esc in the midst of a burst. It puts the lights out, and does nothing else.
    Stop,
}

#[derive(Default)]
pub struct KeyFilter {
    held: Vec<KeyEvent>,
    /// Keys in the run so far, with those already passed on.
    run: usize,
    last: Option<Instant>,
}

impl KeyFilter {
    /// When to call [`Self::flush`], if no key comes first.
    pub fn deadline(&self) -> Option<Instant> {
        let gap = match self.run {
            _ if License::may_begin(&text(&self.held[..self.held.len().min(2)])) => {
                GAP_IN_A_LICENSE
            }
            ESTABLISHED.. => GAP_ONCE_ESTABLISHED,
            _ => GAP,
        };
        self.last.map(|last| last + gap)
    }

    pub fn push(&mut self, key: KeyEvent, now: Instant) -> Option<Typed> {
        let is_text = matches!(key.code, KeyCode::Char(_) | KeyCode::Enter | KeyCode::Tab);
        if self.run == 0 && (!is_text || is_control(key, 'c')) {
            return Some(Typed::Key(key));
        }
        // Esc and the key after it, read together, are reported as Alt and that key.
        let is_escape = key.code == KeyCode::Esc || key.modifiers.contains(KeyModifiers::ALT);
        (self.run, self.last) = (self.run + 1, Some(now));
        if self.held.len() < LONGEST_BURST {
            self.held.push(key);
        }
        // A held key is passed on as it repeats, so that a field shows it at once.
        let is_repeating = self.held.len() == 2 && self.held[0] == key;
        match (is_escape, is_repeating) {
            (true, _) => Some(Typed::Stop),
            (false, true) => Some(burst(mem::take(&mut self.held))),
            (false, false) => None,
        }
    }

    /// Ends the run, because the keyboard has gone quiet.
    pub fn flush(&mut self) -> Option<Typed> {
        let Self { held, run, .. } = mem::take(self);
        match (run, held.as_slice()) {
            (_, []) => None,
            (1, &[key]) if is_control(key, 'j') => Some(Typed::Key(KeyCode::Enter.into())),
            (1, &[key]) => Some(Typed::Key(key)),
            _ => Some(burst(held)),
        }
    }
}

/// Text that the terminal marked as pasted, which is a burst even if it is one letter.
pub fn pasted(text: &str) -> Typed {
    let keys = text.chars().take(LONGEST_BURST).filter_map(|c| match c {
        '\r' => Some(KeyCode::Enter.into()),
        '\n' => Some(KeyEvent::new(KeyCode::Char('j'), KeyModifiers::CONTROL)),
        '\t' => Some(KeyCode::Tab.into()),
        _ if c.is_control() => None,
        _ => Some(KeyCode::Char(c).into()),
    });
    burst(keys.collect())
}

/// A burst from its first letter or digit on, since some scanners send a prefix.
pub fn from_first_character(mut keys: Vec<KeyEvent>) -> Option<Vec<KeyEvent>> {
    let first = text(&keys).chars().position(char::is_alphanumeric)?;
    Some(keys.split_off(first))
}

pub fn is_control(key: KeyEvent, letter: char) -> bool {
    key.code == KeyCode::Char(letter) && key.modifiers.contains(KeyModifiers::CONTROL)
}

fn burst(mut keys: Vec<KeyEvent>) -> Typed {
    let text = text(&keys);
    if License::is_barcode(&text) {
        return Typed::License(License::parse(&text));
    }
    // A terminal in raw mode reports a line feed as Ctrl-J. CR LF is one line end.
    keys.dedup_by(|next, last| last.code == KeyCode::Enter && is_control(*next, 'j'));
    keys.retain(|key| key.code != KeyCode::Esc);
    for key in keys.iter_mut().filter(|key| is_control(**key, 'j')) {
        *key = KeyCode::Enter.into();
    }
    Typed::Burst(keys)
}

/// Scanners send a barcode's separators as Enter, Tab, an arrow or a control key, so each key that
/// is not a character ends a line.
fn text(keys: &[KeyEvent]) -> String {
    let character = |key: &KeyEvent| match key.code {
        KeyCode::Char(c) if !key.modifiers.contains(KeyModifiers::CONTROL) => c,
        _ => '\n',
    };
    keys.iter().map(character).collect()
}

#[cfg(test)]
pub mod tests {
    use super::*;

    /// The key that a terminal in raw mode reports for this byte.
    pub fn key(byte: char) -> KeyEvent {
        let control = |c| KeyEvent::new(KeyCode::Char(c), KeyModifiers::CONTROL);
        match byte {
            '\r' => KeyCode::Enter.into(),
            '\t' => KeyCode::Tab.into(),
            '\x1b' => KeyCode::Esc.into(),
            '\x7f' => KeyCode::Backspace.into(),
            '↓' => KeyCode::Down.into(),
            '\x01'..='\x1a' => control((byte as u8 - 1 + b'a') as char),
            '\x1c'..='\x1f' => control((byte as u8 - 0x1c + b'4') as char),
            letter => KeyCode::Char(letter).into(),
        }
    }

    /// What comes of these keys, sent so many milliseconds apart.
    pub fn filtered(keys: &str, apart: u64) -> Vec<Typed> {
        let (mut filter, mut now, mut typed) = (KeyFilter::default(), Instant::now(), Vec::new());
        for byte in keys.chars() {
            if filter.deadline().is_some_and(|deadline| deadline <= now) {
                typed.extend(filter.flush());
            }
            typed.extend(filter.push(key(byte), now));
            now += Duration::from_millis(apart);
        }
        typed.extend(filter.flush());
        typed
    }

    fn presses(keys: &str) -> Vec<Typed> {
        keys.chars().map(|byte| Typed::Key(key(byte))).collect()
    }

    fn one_burst(keys: &str) -> Typed {
        Typed::Burst(keys.chars().map(key).collect())
    }

    #[test]
    fn a_persons_keys_are_presses_and_a_scanners_are_text() {
        assert_eq!(filtered("eD12\ryy\r", 60), presses("eD12\ryy\r"));
        for apart in [0, 10, 40] {
            assert_eq!(filtered("q1234567\r", apart), [one_burst("q1234567\r")]);
        }
    }

    #[test]
    fn no_key_of_any_burst_is_a_press() {
        for keys in [
            "yy",
            "yyy",
            "y\r",
            "\r\r\r",
            "\x02b12\x03",
            "x\x1by",
            "q↓\r",
        ] {
            let typed = filtered(keys, 5);
            assert!(
                !typed.iter().any(|t| matches!(t, Typed::Key(_))),
                "{keys:?}"
            );
        }
        assert_eq!(pasted("y"), one_burst("y"));
    }

    #[test]
    fn keys_that_move_erase_or_stop_act_at_once_however_fast_they_come() {
        let keys = "↓↓↓\x7f\x7f\x1b\x03";
        assert_eq!(filtered(keys, 0), presses(keys));
        assert_eq!(filtered("ab\x1bc", 0), [Typed::Stop, one_burst("abc")]);
    }

    #[test]
    fn a_held_letter_is_typed_as_it_repeats() {
        let typed = ["aa", "aa", "a"].map(one_burst);
        assert_eq!(filtered("aaaaa", 33), typed);
    }

    #[test]
    fn each_kind_of_line_end_is_one_enter() {
        for line in ["D1\r", "D1\n", "D1\r\n"] {
            assert_eq!(filtered(line, 0), [one_burst("D1\r")]);
            assert_eq!(pasted(line), one_burst("D1\r"));
        }
    }

    #[test]
    fn a_license_is_read_whole_even_from_a_slow_scanner() {
        let scan = super::super::license_barcode::tests::SCAN;
        let license = [Typed::License(License::parse(scan))];
        for apart in [0, 20, 150] {
            for line_end in ["\n", "\r", "↓"] {
                assert_eq!(filtered(&scan.replace('\n', line_end), apart), license);
            }
        }
        assert_eq!([pasted(scan)], license);
    }
}
