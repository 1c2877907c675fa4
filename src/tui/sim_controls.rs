//! The simulator's own keys: who sits in the dome, where the lamp is, and what goes wrong.

use std::sync::Arc;

use nalgebra::Vector3;
use ratatui::Frame;
use ratatui::crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::{Constraint, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Row, Table, TableState};
use tokio::sync::watch;

use crate::runtime::off_runtime;
use crate::sim::{Lamp, Paper, Plant, Seat, Simulator, Sitter};
use crate::tui::widgets::theme::{ACCENT, CAUTION, badge, key_help, panel};
use vision::Direction;
use vision::generated::{Glasses, Head};
use vision::yale_b;

const LAMP_STEP: f32 = 15.0;
const LAMP_REACH: f32 = 75.0;
/// Faults that pass in a moment are held back until a sweep reaches this light.
const MID_SWEEP: &str = "@4";
const MOMENTARY: [&str; 5] = ["blink", "fidget", "shift", "reset", "blocked-writes"];
const PROPS: [(&str, &str); 7] = [
    ("repair", "undo every fault, and release the stop button"),
    ("print", "a flat print is held up in place of the sitter"),
    ("screen", "a screen is held up in place of the sitter"),
    (
        "replay",
        "a video of an earlier sweep is fed in as the camera",
    ),
    ("glasses", "the sitter wears coated glasses"),
    ("glare", "the sitter wears glasses that glare"),
    ("covering", "the sitter wears a head covering"),
];

/// The people who can be seated, by number from 0.
#[derive(Clone)]
pub enum Cast {
    Generated,
    Replayed(Vec<Arc<yale_b::Person>>),
}

impl Cast {
    /// Their id, and who they are. A data set's people come round again.
    pub fn member(&self, number: usize) -> (String, Sitter) {
        match self {
            Self::Generated => {
                let id = format!("SIM-{}", number + 1);
                let sitter = Sitter::named(&id);
                (id, sitter)
            }
            Self::Replayed(people) => {
                let person = &people[number % people.len()];
                (person.name.clone(), Sitter::Replayed(Arc::clone(person)))
            }
        }
    }
}

pub struct SimControls {
    simulator: Simulator,
    cast: Cast,
    /// How many of the cast have been seen, and which of them sat last.
    seen: usize,
    sitter: usize,
    seat: watch::Sender<Seat>,
    /// Degrees to the picture's right, and up.
    lamp: [f32; 2],
    is_shaded: bool,
    menu: Option<TableState>,
}

impl SimControls {
    /// Takes over a simulator that has the first of the cast seated. Needs the runtime.
    pub fn new(simulator: &Simulator, cast: Cast, seen: usize) -> Self {
        let (seat, mut wanted) = watch::channel(Seat::Empty);
        let seating = simulator.clone();
        // Generating a head takes a moment. One task does it, so that quick keys keep their order.
        tokio::spawn(async move {
            while wanted.changed().await.is_ok() {
                let (simulator, seat) = (seating.clone(), wanted.borrow_and_update().clone());
                off_runtime(move || simulator.seat(seat)).await;
            }
        });
        let mut controls = Self {
            simulator: simulator.clone(),
            cast,
            seen,
            sitter: 0,
            seat,
            lamp: [-30.0, 15.0],
            is_shaded: false,
            menu: None,
        };
        controls.shade(false);
        controls
    }

    /// The lamp is put out for an enrollment, as a real dome would be shaded. With no dome it is
    /// the only light, and is brought to the front.
    pub fn change_screen(&mut self, is_enrolling: bool, no_dome: bool) {
        self.menu = None;
        if is_enrolling && no_dome {
            self.lamp = [0.0, LAMP_STEP];
        }
        self.shade(is_enrolling && !no_dome);
    }

    fn shade(&mut self, is_shaded: bool) {
        self.is_shaded = is_shaded;
        let [right, up] = self.lamp.map(f32::to_radians);
        let toward = Vector3::new(right.sin() * up.cos(), up.sin(), right.cos() * up.cos());
        let direction = Direction::from_vector(toward).filter(|_| !is_shaded);
        self.simulator.set_lamp(direction.map(|direction| Lamp {
            direction,
            strength: 1.0,
        }));
    }

    pub fn takes(&self, key: KeyEvent) -> bool {
        use KeyCode::{Char, Down, Left, Right, Up};
        self.menu.is_some()
            || matches!(
                key.code,
                Char('f' | 'n' | 's' | 'v') | Left | Right | Down | Up
            )
    }

    /// Says whether the key was one of the simulator's.
    pub fn press(&mut self, key: KeyEvent) -> bool {
        match (&mut self.menu, key.code) {
            (Some(menu), KeyCode::Up) => menu.select_previous(),
            (Some(menu), KeyCode::Down) => menu.select_next(),
            (Some(menu), KeyCode::Enter) => {
                let chosen = choices().take(menu.selected().unwrap_or(0) + 1).last();
                self.menu = None;
                self.apply(chosen.map_or("", |(name, _)| name));
            }
            (Some(menu), KeyCode::Char(letter)) => {
                let after = menu.selected().map_or(0, |row| row + 1);
                let rows = choices().enumerate();
                let mut onward = rows.clone().skip(after).chain(rows);
                let found = onward.find(|(_, (name, _))| name.starts_with(letter));
                menu.select(found.map(|(row, _)| row).or(menu.selected()));
            }
            (Some(_), _) => self.menu = None,
            (None, KeyCode::Char('f')) => self.menu = Some(TableState::new().with_selected(0)),
            (None, KeyCode::Char('n')) => self.seat_member((self.sitter + 1) % self.seen),
            (None, KeyCode::Char('s')) => self.seat_member(self.seen),
            (None, KeyCode::Char('v')) => drop(self.seat.send(Seat::Empty)),
            (None, KeyCode::Left) => self.move_lamp(0, -LAMP_STEP),
            (None, KeyCode::Right) => self.move_lamp(0, LAMP_STEP),
            (None, KeyCode::Down) => self.move_lamp(1, -LAMP_STEP),
            (None, KeyCode::Up) => self.move_lamp(1, LAMP_STEP),
            (None, _) => return false,
        }
        true
    }

    fn seat_member(&mut self, number: usize) {
        (self.sitter, self.seen) = (number, self.seen.max(number + 1));
        self.seat
            .send_replace(Seat::Person(self.cast.member(number).1));
    }

    fn move_lamp(&mut self, axis: usize, degrees: f32) {
        self.lamp[axis] = (self.lamp[axis] + degrees).clamp(-LAMP_REACH, LAMP_REACH);
        self.shade(self.is_shaded);
    }

    fn apply(&mut self, choice: &str) {
        let (_, sitter) = self.cast.member(self.sitter);
        let dressed = |glasses, head_covering| match sitter.clone() {
            Sitter::Generated(head) => Sitter::Generated(Head {
                glasses,
                head_covering,
                ..head
            }),
            replayed => replayed,
        };
        let seat = match choice {
            "print" => Seat::Print(sitter, Paper::MATTE),
            "screen" => Seat::Screen(sitter),
            "replay" => Seat::Replay(sitter, 0),
            "glasses" => Seat::Person(dressed(Some(Glasses::Clear), false)),
            "glare" => Seat::Person(dressed(Some(Glasses::Glaring), false)),
            "covering" => Seat::Person(dressed(None, true)),
            "repair" => return self.simulator.repair(),
            fault => {
                let when = if MOMENTARY.contains(&fault) {
                    MID_SWEEP
                } else {
                    ""
                };
                let plant = format!("{fault}{when}").parse();
                return self
                    .simulator
                    .plant(plant.expect("the simulator reads its own names"));
            }
        };
        self.seat.send_replace(seat);
    }

    pub fn line(&self, has_keys: bool) -> Line<'static> {
        let keys: &[_] = match (has_keys, &self.menu) {
            (false, _) => &[],
            (true, Some(_)) => &[("↑↓", "choose"), ("Enter", "do it"), ("Esc", "close")],
            (true, None) => &[
                ("n", "next person"),
                ("s", "stranger"),
                ("v", "vacate"),
                ("←↑↓→", "lamp"),
                ("f", "faults"),
            ],
        };
        let mut line = key_help(keys);
        line.spans
            .insert(0, Span::styled(" SIMULATED ", badge(CAUTION)));
        line
    }

    /// Says whether the menu is open.
    pub fn draw_menu(&mut self, frame: &mut Frame, area: Rect) -> bool {
        let Some(menu) = &mut self.menu else {
            return false;
        };
        let rows = choices().map(|(name, effect)| {
            let when = if MOMENTARY.contains(&name) {
                ", in the next sweep"
            } else {
                ""
            };
            Row::new([name.to_owned(), format!("{effect}{when}")])
        });
        let table = Table::new(rows, [Constraint::Length(17), Constraint::Fill(1)])
            .row_highlight_style(badge(ACCENT))
            .block(panel("Make something happen"));
        frame.render_stateful_widget(table, area, menu);
        true
    }
}

fn choices() -> impl Iterator<Item = (&'static str, &'static str)> + Clone {
    PROPS.into_iter().chain(Plant::NAMES)
}
