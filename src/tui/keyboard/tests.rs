//! What the filter makes of keys, and a keyboard with its own clock for other tests.

use super::*;
use crate::tui::license_barcode::tests::SCAN;

/// The key that a terminal in raw mode reports for this byte.
pub fn key(byte: char) -> KeyEvent {
    let control = |c| KeyEvent::new(KeyCode::Char(c), KeyModifiers::CONTROL);
    match byte {
        '\r' => KeyCode::Enter.into(),
        '\t' => KeyCode::Tab.into(),
        '\x1b' => KeyCode::Esc.into(),
        '\x7f' => KeyCode::Backspace.into(),
        '↓' => KeyCode::Down.into(),
        '↑' => KeyCode::Up.into(),
        '\x01'..='\x1a' => control((byte as u8 - 1 + b'a') as char),
        '\x1c'..='\x1f' => control((byte as u8 - 0x1c + b'4') as char),
        letter => KeyCode::Char(letter).into(),
    }
}

pub struct Keyboard {
    filter: KeyFilter,
    pub now: Instant,
}

impl Keyboard {
    pub fn new() -> Self {
        Self {
            filter: KeyFilter::default(),
            now: Instant::now(),
        }
    }

    /// Sends a key, and then nothing for so many milliseconds.
    pub fn send(&mut self, key: KeyEvent, then: u64) -> Vec<Typed> {
        let typed = self.filter.push(key, self.now);
        typed.into_iter().chain(self.rest(then)).collect()
    }

    pub fn paste(&mut self, text: &str) -> Option<Typed> {
        self.filter.paste(text, self.now)
    }

    pub fn rest(&mut self, milliseconds: u64) -> Vec<Typed> {
        self.now += Duration::from_millis(milliseconds);
        let mut typed = Vec::new();
        while self.filter.deadline().is_some_and(|at| at <= self.now) {
            typed.extend(self.filter.expire());
        }
        typed
    }

    /// What comes of these keys, so many milliseconds apart, and of a rest after them.
    fn stream(&mut self, keys: &str, apart: u64, then: u64) -> Vec<Seen> {
        let mut typed = Vec::from_iter(keys.chars().flat_map(|c| self.send(key(c), apart)));
        typed.extend(self.rest(then));
        seen(typed)
    }
}

/// `Typed`, without its times.
#[derive(Clone, Debug, PartialEq)]
enum Seen {
    Key(KeyEvent),
    Other(Typed),
}

fn seen(typed: impl IntoIterator<Item = Typed>) -> Vec<Seen> {
    let timeless = |typed| match typed {
        Typed::Silence(_) => None,
        Typed::Key(press) => Some(Seen::Key(press.key)),
        other => Some(Seen::Other(other)),
    };
    typed.into_iter().filter_map(timeless).collect()
}

fn filtered(keys: &str, apart: u64) -> Vec<Seen> {
    Keyboard::new().stream(keys, apart, 5000)
}

fn presses(keys: &str) -> Vec<Seen> {
    keys.chars().map(|byte| Seen::Key(key(byte))).collect()
}

fn burst(keys: &str) -> Seen {
    Seen::Other(Typed::Burst(keys.chars().map(key).collect()))
}

fn is_refusal(seen: &Seen) -> bool {
    matches!(seen, Seen::Other(Typed::License(Err(_))))
}

#[test]
fn a_persons_keys_are_presses_and_a_scanners_are_text() {
    assert_eq!(filtered("eD12\ryy\r", 100), presses("eD12\ryy\r"));
    for apart in [0, 10, 50] {
        assert_eq!(filtered("q1234567\r", apart), [burst("q1234567\r")]);
    }
    assert_eq!(seen(Keyboard::new().paste("y")), [burst("y")]);
}

#[test]
fn keys_that_move_erase_or_stop_act_at_once_however_fast_they_come() {
    let keys = "↓↓↓\x7f\x7f\x1b\x03";
    assert_eq!(Keyboard::new().stream(keys, 0, 0), presses(keys));
    assert_eq!(
        filtered("ab\x1bc", 0),
        [Seen::Other(Typed::Stop), burst("abc")]
    );
}

#[test]
fn a_held_letter_is_typed_as_it_repeats() {
    assert_eq!(filtered("aaaaa", 33), ["aa", "aa", "a"].map(burst));
}

#[test]
fn each_kind_of_line_end_is_one_enter() {
    for line in ["D1\r", "D1\n", "D1\r\n"] {
        assert_eq!(filtered(line, 0), [burst("D1\r")]);
        assert_eq!(seen(Keyboard::new().paste(line)), [burst("D1\r")]);
    }
}

#[test]
fn a_license_is_read_whole_even_from_a_slow_scanner() {
    let license = [Seen::Other(Typed::License(Ok(
        License::parse(SCAN).unwrap()
    )))];
    for apart in [0, 20, 150, 900] {
        for line_end in ["\n", "\r", "\r\n", "↓"] {
            assert_eq!(filtered(&SCAN.replace('\n', line_end), apart), license);
        }
    }
    assert_eq!(seen(Keyboard::new().paste(SCAN)), license);
}

#[test]
fn a_barcode_that_stalls_anywhere_is_refused_and_no_part_of_it_is_typed() {
    for cut in 2..SCAN.len() - 2 {
        for (apart, stall) in [(2, 1500), (150, 1500), (2, 60_000)] {
            let mut keyboard = Keyboard::new();
            let mut seen = keyboard.stream(&SCAN[..cut], apart, stall);
            seen.extend(keyboard.stream(&SCAN[cut..], apart, 1500));
            // After a long stall in the separators, all that matters comes in one piece.
            let is_whole = cut <= 4 && stall > 3000;
            assert!(is_refusal(&seen[0]), "{cut} {apart} {stall} {seen:?}");
            assert!(
                is_whole || seen.iter().all(is_refusal),
                "{cut} {apart} {stall} {seen:?}"
            );
            assert_eq!(keyboard.stream(SCAN, 2, 5000), filtered(SCAN, 2));
            assert_eq!(keyboard.stream("D1\r", 2, 5000), [burst("D1\r")]);
        }
    }
}

#[test]
fn a_late_reply_from_the_terminal_is_dropped() {
    let alt = |c| KeyEvent::new(KeyCode::Char(c), KeyModifiers::ALT);
    for (start, apart) in [(Some(alt('_')), 0), (Some(alt('_')), 200), (None, 0)] {
        let mut keyboard = Keyboard::new();
        let keys = (start.into_iter().chain("Gi=31;OK".chars().map(key))).chain([alt('\\')]);
        assert_eq!(seen(keys.flat_map(|key| keyboard.send(key, apart))), []);
        assert_eq!(keyboard.stream("e", 0, 100), presses("e"));
    }
    assert_eq!(filtered("62;4c", 0), []);
    assert_eq!(filtered("\x1b[6;20;10t", 5), presses("\x1b"));
}
