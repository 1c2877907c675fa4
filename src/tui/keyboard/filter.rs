//! Grouping keys, as the terminal delivers them, into presses, bursts and barcodes.

use std::mem;
use std::time::{Duration, Instant};

use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::{GAP, PAUSE, Press, SETTLE, STALL, Typed, character, is_control};
use crate::tui::license_barcode::{self as barcode, BarcodeError, License};

/// Keys of a burst beyond this are dropped. A PDF417 barcode holds at most 2,710.
const LONGEST_BURST: usize = 4096;
/// What follows Esc at the start of a terminal's reply to a query: APC, DCS, OSC or CSI.
const REPLY_STARTS: [char; 4] = ['_', 'P', ']', '['];

#[derive(Clone, Copy, Default, PartialEq)]
enum Reading {
    #[default]
    Keys,
    /// A late reply to the graphics query, which began with this character. It is dropped.
    Reply(char),
    Barcode,
    /// What is left of a barcode that has been refused. It is dropped.
    Refused,
}

#[derive(Default)]
pub struct KeyFilter {
    reading: Reading,
    /// Keys that wait to be known as a press or a burst.
    held: Vec<KeyEvent>,
    /// Keys in the burst so far, with those already passed on.
    run: usize,
    last: Option<Press>,
    /// How much of the silence since then has been dealt with.
    silence: Duration,
    /// What has been typed lately, in which a barcode is known however slowly it comes.
    recent: String,
    /// The start of a barcode whose end never came.
    cut_short: Option<String>,
}

impl KeyFilter {
    /// When to call [`Self::expire`], if no key comes first.
    pub fn deadline(&self) -> Option<Instant> {
        Some(self.last?.at + self.next_silence()?)
    }

    fn next_silence(&self) -> Option<Duration> {
        [GAP, SETTLE, PAUSE, STALL]
            .into_iter()
            .find(|&mark| mark > self.silence)
    }

    pub fn push(&mut self, key: KeyEvent, at: Instant) -> Option<Typed> {
        let press = self.press(key, at);
        // Esc and the key after it, read together, are reported as Alt and that key.
        let has_escape = key.modifiers.contains(KeyModifiers::ALT);
        let follows_escape = has_escape
            || self.silence < GAP && self.last.is_some_and(|last| last.key.code == KeyCode::Esc);
        (self.last, self.silence) = (Some(press), Duration::ZERO);
        let letter = character(key);
        match self.reading {
            Reading::Reply(start) if key.code != KeyCode::Esc => {
                let is_end = match start {
                    '[' => letter.is_ascii_alphabetic() || letter == '~',
                    _ => letter == '\\' || letter.is_control(),
                };
                if is_end {
                    self.reading = Reading::Keys;
                }
                return None;
            }
            Reading::Keys if follows_escape && REPLY_STARTS.contains(&letter) => {
                self.reading = Reading::Reply(letter);
                return None;
            }
            // The end of a reply whose start the query itself had read.
            Reading::Keys if follows_escape && letter == '\\' => {
                (self.held, self.run) = (Vec::new(), 0);
                return None;
            }
            Reading::Refused if key.code == KeyCode::Esc => self.forget(),
            _ => self.remember(letter),
        }
        let is_text = matches!(key.code, KeyCode::Char(_) | KeyCode::Enter | KeyCode::Tab)
            && !is_control(key, 'c');
        let stop = (has_escape || key.code == KeyCode::Esc).then_some(Typed::Stop);
        if self.reading != Reading::Keys {
            return stop;
        }
        if self.run == 0 && !is_text {
            return Some(Typed::Key(press));
        }
        self.run += 1;
        if self.held.len() < LONGEST_BURST {
            self.held.push(key);
        }
        // A held key is passed on as it repeats, so that a field shows it at once.
        match self.held[..] {
            [first, _] if first == key && stop.is_none() && self.cut_short.is_none() => {
                self.burst()
            }
            _ => stop,
        }
    }

    /// Text that the terminal marked as pasted, which is a burst even if it is one letter.
    pub fn paste(&mut self, text: &str, at: Instant) -> Option<Typed> {
        *self = Self {
            last: Some(self.press(KeyCode::Null.into(), at)),
            ..Self::default()
        };
        let text = String::from_iter(text.chars().take(LONGEST_BURST));
        if barcode::is_barcode(&text) {
            return Some(Typed::License(License::parse(&text)));
        }
        self.held.extend(text.chars().filter_map(|c| match c {
            '\r' => Some(KeyCode::Enter.into()),
            '\n' => Some(KeyEvent::new(KeyCode::Char('j'), KeyModifiers::CONTROL)),
            '\t' => Some(KeyCode::Tab.into()),
            _ if c.is_control() => None,
            _ => Some(KeyCode::Char(c).into()),
        }));
        self.burst()
    }

    /// Takes in that no key came before the deadline.
    pub fn expire(&mut self) -> Option<Typed> {
        self.silence = self.next_silence()?;
        if self.silence == STALL {
            self.forget();
        }
        match self.reading {
            Reading::Barcode => self.end_barcode(),
            Reading::Refused => None,
            Reading::Reply(_) if self.silence < PAUSE => None,
            // This may be the first character of a slow scanner's barcode.
            Reading::Keys if self.recent.ends_with('@') && self.silence < PAUSE => None,
            Reading::Keys | Reading::Reply(_) => {
                self.reading = Reading::Keys;
                self.end_run()
            }
        }
    }

    fn press(&self, key: KeyEvent, at: Instant) -> Press {
        // Only silence that was seen counts. If this thread is late, keys do not seem far apart.
        // Only a person sends Ctrl-C twice, and doing so must not put off quitting.
        let is_insistent = |last: Press| is_control(key, 'c') && last.key == key;
        let follows_pause = self.silence >= PAUSE || self.last.is_none_or(is_insistent);
        Press {
            key,
            at,
            follows_pause,
        }
    }

    fn remember(&mut self, letter: char) {
        if self.recent.len() >= LONGEST_BURST {
            if self.reading == Reading::Barcode {
                return;
            }
            self.recent.clear();
        }
        self.recent.push(letter);
        let is_start = letter.is_control() && self.recent.ends_with(&format!("@{letter}"));
        match self.reading {
            Reading::Keys | Reading::Refused if is_start => self.recent = format!("@{letter}"),
            Reading::Keys if letter.is_control() && barcode::is_barcode(&self.recent) => {}
            _ => return,
        }
        (self.reading, self.held, self.run) = (Reading::Barcode, Vec::new(), 0);
    }

    fn forget(&mut self) {
        self.reading = Reading::Keys;
        self.recent.clear();
    }

    fn end_barcode(&mut self) -> Option<Typed> {
        let license = License::parse(&self.recent);
        let is_whole = license.is_ok() && self.recent.ends_with(char::is_control);
        if self.silence < if is_whole { SETTLE } else { PAUSE } {
            return None;
        }
        self.cut_short = None;
        if license.is_ok() || barcode::is_terminated(&self.recent) {
            self.forget();
        } else {
            self.reading = Reading::Refused;
            self.cut_short = Some(mem::take(&mut self.recent));
        }
        Some(Typed::License(license))
    }

    fn end_run(&mut self) -> Option<Typed> {
        match (mem::take(&mut self.run), &self.held[..]) {
            (_, []) => (self.silence > GAP).then_some(Typed::Silence(self.silence)),
            (1, &[mut key]) => {
                self.held.clear();
                if is_control(key, 'j') {
                    key = KeyCode::Enter.into();
                }
                Some(Typed::Key(Press { key, ..self.last? }))
            }
            _ => self.burst(),
        }
    }

    fn burst(&mut self) -> Option<Typed> {
        let mut keys = mem::take(&mut self.held);
        let text = String::from_iter(keys.iter().map(|&key| character(key)));
        if is_end_of_reply(&text) {
            return None;
        }
        if barcode::is_barcode(&text) {
            self.forget();
            return Some(Typed::License(License::parse(&text)));
        }
        if let Some(start) = &mut self.cut_short
            && barcode::continues(start, &text)
        {
            start.push_str(&text);
            return Some(Typed::License(Err(BarcodeError::Partial)));
        }
        self.cut_short = None;
        // A terminal in raw mode reports a line feed as Ctrl-J. CR LF is one line end.
        keys.dedup_by(|next, last| last.code == KeyCode::Enter && is_control(*next, 'j'));
        keys.retain(|key| key.code != KeyCode::Esc);
        for key in keys.iter_mut().filter(|key| is_control(**key, 'j')) {
            *key = KeyCode::Enter.into();
        }
        Some(Typed::Burst(keys))
    }
}

/// Such as `62;4c`, when the query gave up in the middle of a reply.
fn is_end_of_reply(text: &str) -> bool {
    text.strip_suffix(['c', 't', 'n']).is_some_and(|numbers| {
        numbers.contains([';', '['])
            && (numbers.chars()).all(|c| c.is_ascii_digit() || "[?;".contains(c))
    })
}
