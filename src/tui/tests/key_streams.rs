//! No stream of keys, at any rate, answers a question unread, starts the lights or quits.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::*;
use crate::booth::{Command, DomeCommand, OfficeCommand};
use crate::rig::RigFile;
use crate::tui::app::App;
use crate::tui::license_barcode::tests::SCAN;
use crate::tui::state::BoothState;

/// The screens with no booth behind them, so that every command stays in the outbox.
struct Desk {
    app: App,
    keyboard: Keyboard,
    screen: String,
}

impl Desk {
    /// Just after a person has pressed these keys.
    fn after(keys: &str) -> Self {
        let rig = RigFile::built_in().parse().unwrap();
        let mut desk = Self {
            app: App::new(BoothState::new(&rig, "Booth", Options::default()), None),
            keyboard: Keyboard::new(),
            screen: String::new(),
        };
        desk.draw(80);
        for letter in keys.chars() {
            desk.rest(1100);
            desk.send(letter, 300);
        }
        desk.app.state.outbox.clear();
        desk
    }

    fn draw(&mut self, width: u16) {
        self.screen = drawn(&mut self.app, width, 24);
        self.app.shown(self.keyboard.now);
    }

    fn take(&mut self, typed: Vec<Typed>) {
        typed.into_iter().for_each(|typed| self.app.take(typed));
        self.draw(80);
    }

    fn send(&mut self, letter: char, then: u64) {
        let typed = self.keyboard.send(key(letter), then.min(300));
        self.take(typed);
        self.rest(then.saturating_sub(300));
    }

    fn rest(&mut self, milliseconds: u64) {
        let typed = self.keyboard.rest(milliseconds);
        if !typed.is_empty() {
            self.take(typed);
        }
    }

    fn has_acted(&self) -> bool {
        let acts = |command: &Command| {
            matches!(
                command,
                Command::Dome(DomeCommand::Watch { lit: true, .. } | DomeCommand::Capture { .. })
                    | Command::Office(OfficeCommand::Record(_) | OfficeCommand::Finish(_))
            )
        };
        self.app.has_quit || self.app.state.outbox.iter().any(acts)
    }
}

const CONSENT: &str = "A\r\r";
const FLASHES: &str = "A\r\ry";
const SEATING: &str = "A\r\ryy";

fn streams() -> impl Strategy<Value = Vec<(char, u64)>> {
    let letter = || select(Vec::from_iter("yyYngaqlceo1@ \r\r\n\t\x03\x1b↑".chars()));
    let held = (letter(), 200..1000u64, 10..500u64, 2..20usize)
        .prop_map(|(c, delay, repeat, n)| [vec![(c, delay)], vec![(c, repeat); n]].concat());
    let scanned = (0..SCAN.len() - 2, 0..1000u64)
        .prop_map(|(from, apart)| SCAN[from..].chars().take(40).map(|c| (c, apart)).collect());
    prop_oneof![
        held,
        scanned,
        prop::collection::vec((letter(), 0..1000u64), 2..30)
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 150,
        rng_seed: RngSeed::Fixed(9),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_stream_that_meets_a_new_screen_does_nothing(
        before in select(vec!["g", "g\x1b", CONSENT, FLASHES, SEATING, "A\r\ryy\x03"]),
        wait in 0..700u64,
        stream in streams(),
    ) {
        let mut desk = Desk::after(before);
        desk.rest(wait);
        let mut last = ' ';
        for (letter, then) in stream {
            // Ctrl-C twice running is meant to quit.
            if (std::mem::replace(&mut last, letter), letter) == ('\x03', '\x03') {
                continue;
            }
            desk.send(letter, then);
            let is_past_consent = desk.screen.contains("Consent given");
            prop_assert!(before == FLASHES || !is_past_consent, "{}", desk.screen);
        }
        desk.rest(5000);
        prop_assert!(!desk.has_acted(), "{}", desk.screen);
    }

    #[test]
    fn a_slow_scan_is_an_id_even_if_it_starts_with_a_command(
        id in "[ql][0-9qly]{3,9}",
        apart in 0..1000u64,
    ) {
        let mut desk = Desk::after("");
        desk.rest(5000);
        id.chars().for_each(|letter| desk.send(letter, apart));
        desk.rest(5000);
        prop_assert!(!desk.has_acted() && desk.screen.contains(&format!("Id    {}", id)), "{}", desk.screen);
    }

    #[test]
    fn a_held_key_answers_one_question(delay in 300..2500u64, repeat in 10..300u64) {
        let mut desk = Desk::after(CONSENT);
        desk.rest(2000);
        desk.send('y', delay);
        (0..25).for_each(|_| desk.send('y', repeat));
        desk.rest(5000);
        prop_assert!(!desk.has_acted() && desk.screen.contains("Consent given"));
    }
}

#[test]
fn a_question_that_the_window_hides_cannot_be_answered() {
    let mut desk = Desk::after(FLASHES);
    desk.draw(40);
    desk.keyboard.rest(5000);
    desk.send('y', 2000);
    assert!(!desk.has_acted() && desk.screen.contains("too soon"));
    desk.send('y', 300);
    assert!(desk.has_acted());
}

#[test]
fn quitting_asks_first_only_with_a_visit_open() {
    for keys in ["q", "\x03", "g\x03", "A\x03y", "A\r\ryy\x03y"] {
        let mut desk = Desk::after(keys);
        desk.rest(1000);
        assert!(desk.app.has_quit, "{keys:?}");
    }
    for visit in [CONSENT, SEATING] {
        let desk = Desk::after(&format!("{visit}\x03\x03"));
        assert!(!desk.app.has_quit && desk.screen.contains("Quit anyway?"));
        let desk = Desk::after(&format!("{visit}\x03n"));
        assert!(!desk.has_acted() && !desk.screen.contains("Quit anyway?"));
    }
}

#[test]
fn a_paste_answers_nothing_and_cancels_the_key_before_it() {
    let mut desk = Desk::after(FLASHES);
    desk.rest(2000);
    desk.send('y', 100);
    let pasted = desk.keyboard.paste("y");
    desk.take(Vec::from_iter(pasted));
    desk.rest(5000);
    assert!(!desk.has_acted());
}
