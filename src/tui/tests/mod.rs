//! Tests that work the booth through its keys and screens, on the simulated rig.

mod desk;
mod endurance;
mod enrolling;
mod hands_free;
mod key_streams;
mod liveness;
mod office_day;
mod postgres_server;
mod records;
mod scanning;
mod trouble;

use std::sync::Arc;
use std::time::Duration;

use ratatui::backend::TestBackend;
use ratatui::crossterm::event::{KeyCode, KeyEvent};
use tokio::time::{Instant, timeout_at};

use super::app::App;
use super::console::Console;
use super::keyboard::Typed;
use super::keyboard::tests::{Keyboard, key};
use crate::booth::Options;
use crate::capture::tests::{person, setup};
use crate::dome::Lights;
use crate::sim::{Seat, Simulator};
use crate::tui::sim_controls::{Cast, SimControls};
use crate::tui::widgets::painter::Painter;
use office::SharedIndex;
use store::{Address, Details, Gallery};

fn practice() -> Address {
    let mut address = Address::throwaway().unwrap();
    address.simulated = true;
    address
}

fn drawn(app: &mut App, width: u16, height: u16) -> String {
    let mut terminal = ratatui::Terminal::new(TestBackend::new(width, height)).unwrap();
    let mut painter = Painter::without_color();
    (terminal.draw(|frame| app.draw(frame, &mut painter))).unwrap();
    terminal.backend().to_string()
}

/// Someone at an 80x24 terminal without color.
struct Operator {
    console: Console,
    /// It has its own clock, so that the pauses between keys take none of the booth's time.
    keyboard: Keyboard,
    simulator: Simulator,
    gallery: Gallery,
}

impl Operator {
    fn new() -> Self {
        Self::at(practice())
    }

    fn at(address: Address) -> Self {
        let setup = setup(240);
        let (simulator, index) = (
            Simulator::new(&setup.rig),
            SharedIndex::new(address, &setup.matcher),
        );
        let controls = SimControls::new(&simulator, Cast::Generated, 1);
        Self {
            console: Console::open(
                &setup,
                &index,
                Arc::new(simulator.clone()),
                Options::default(),
                Some(controls),
            ),
            keyboard: Keyboard::new(),
            gallery: index.gallery(),
            simulator,
        }
    }

    /// At a person's pace. A new line is Enter, and an escape is Esc.
    fn types(&mut self, keys: &str) {
        for letter in keys.replace('\n', "\r").chars() {
            self.presses(key(letter));
        }
    }

    /// At a scanner's pace.
    fn scans(&mut self, keys: &str) {
        self.sends(keys.replace('\n', "\r").chars().map(key));
    }

    fn presses(&mut self, key: impl Into<KeyEvent>) {
        self.sends([key.into()]);
    }

    /// After reading the screen, and with a long silence to follow.
    fn sends(&mut self, keys: impl IntoIterator<Item = KeyEvent>) {
        self.screen();
        let mut typed = self.keyboard.rest(1000);
        typed.extend(keys.into_iter().flat_map(|key| self.keyboard.send(key, 2)));
        typed.extend(self.keyboard.rest(3000));
        typed.into_iter().for_each(|typed| self.console.take(typed));
    }

    fn screen_at(&mut self, width: u16, height: u16) -> String {
        let screen = drawn(&mut self.console.app, width, height);
        self.console.app.shown(self.keyboard.now);
        screen
    }

    fn screen(&mut self) -> String {
        self.screen_at(80, 24)
    }

    async fn waits(&mut self, time: Duration) {
        let deadline = Instant::now() + time;
        while timeout_at(deadline, self.console.hear()).await.is_ok() {}
    }

    async fn sees_within(&mut self, words: &str, patience: Duration) -> String {
        let deadline = Instant::now() + patience;
        loop {
            let screen = self.screen();
            if screen.contains(words) {
                return screen;
            }
            assert!(
                Instant::now() < deadline,
                "{words:?} never showed:\n{screen}"
            );
            self.waits(Duration::from_millis(200)).await;
        }
    }

    async fn sees(&mut self, words: &str) -> String {
        self.sees_within(words, Duration::from_secs(15)).await
    }

    /// From the first screen to the seating one. `answers` are to consent and to flashing.
    async fn signs_up(&mut self, id: &str, name: &str, answers: &str) {
        self.types(&format!("e{id}\n{name}\n{answers}"));
        self.sees("SEATING").await;
    }

    async fn sweeps(&mut self, verdict: &str) -> String {
        self.sees("● light on").await;
        self.types("\n");
        self.sees(verdict).await
    }

    async fn enrolls(&mut self, id: &str, name: &str) {
        self.signs_up(id, name, "yy").await;
        self.sweeps("Enter save").await;
        self.types("\n");
        self.sees(&format!("Enrolled {id}")).await;
    }

    /// From the review of a capture whose liveness was not checked.
    async fn saves_unchecked(&mut self) {
        self.types("\n");
        self.sees("LOOK AT THE SEAT").await;
        self.types("y");
    }

    fn plant(&self, fault: &str) {
        self.simulator.plant(fault.parse().unwrap());
    }

    fn is_dark(&self) -> bool {
        self.simulator.board().lit_at(Instant::now()) == Lights::NONE
    }

    fn never_lit(&self) -> bool {
        let changes = self.simulator.board().changes();
        changes.iter().all(|(_, lit)| *lit == Lights::NONE)
    }

    fn record(&mut self, id: &str) -> Option<Details> {
        let person = office::people::find(&mut self.gallery, &id.parse().unwrap()).unwrap();
        person.map(|person| person.details)
    }
}

fn erase(gallery: &mut Gallery, id: &store::PersonId) -> office::Result<()> {
    Ok(office::erase::erase(gallery, id, office::erase::Evidence::Erase)?.wipe?)
}
