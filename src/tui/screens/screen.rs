//! What every screen does, and how one leads to another.

use ratatui::Frame;
use ratatui::crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::Rect;

use super::job::JobPanel;
use super::visit::Sitting;
use crate::booth::Event;
use crate::tui::keyboard::Guard;
use crate::tui::license_barcode::License;
use crate::tui::state::BoothState;
use crate::tui::widgets::painter::Painter;
use crate::tui::widgets::theme::Keys;
use office::queue::Ticket;
use store::PersonId;

pub enum Route {
    /// Back to the seat, with the dome dark.
    Home,
    Form(Prefill),
    Visit(Box<Sitting>),
    /// With this in the search field.
    Gallery(String),
    History(PersonId),
    Cases,
    Report,
    /// A panel under the present screen, which has the keys until it closes.
    Job(Box<JobPanel>),
    Quit,
}

/// What an enrollment's form starts with.
pub enum Prefill {
    Keys(Vec<KeyEvent>),
    License(License),
    Called(Ticket),
}

pub trait Screen {
    fn keys(&self, state: &BoothState) -> Keys;

    /// A name for what is being asked. When it changes, the time to read starts again.
    fn question(&self) -> &'static str {
        ""
    }

    /// Any key that answers, lights, saves or quits needs a guard.
    fn guard(&self, _key: KeyCode, _state: &BoothState) -> Guard {
        Guard::Free
    }

    /// One key that has passed its guard.
    fn press(&mut self, key: KeyEvent, state: &mut BoothState) -> Option<Route>;

    /// A burst of keys. It may fill in text, and must not answer a question or give a command.
    fn paste(&mut self, _keys: Vec<KeyEvent>, state: &mut BoothState) -> Option<Route> {
        state.ignore_text();
        None
    }

    /// The same for a license's barcode.
    fn scan(&mut self, _license: License, state: &mut BoothState) -> Option<Route> {
        state.ignore_text();
        None
    }

    /// Drops an id and a name that turn out to have been part of a barcode.
    fn drop_typing(&mut self) -> Option<Route> {
        None
    }

    /// Stops a capture or the countdown to one, and says whether there was either.
    fn stop_lights(&mut self, _state: &mut BoothState) -> bool {
        false
    }

    fn restart_countdown(&mut self) {}

    fn hear(&mut self, event: Event, state: &mut BoothState) -> Option<Route>;

    /// Asks again for the records that it shows, since they may have changed.
    fn reload(&mut self, _state: &mut BoothState) {}

    fn draw(&mut self, frame: &mut Frame, area: Rect, painter: &mut Painter, state: &BoothState);

    /// Whether letters are text now, and not commands.
    fn is_typing(&self) -> bool {
        false
    }

    /// Whether the operator is attending to the seat, where the simulator's keys work.
    fn is_at_the_dome(&self) -> bool {
        false
    }

    /// Whether someone is being enrolled.
    fn has_applicant(&self) -> bool {
        false
    }
}
