//! Which screen is showing, and where each key and event goes.

use ratatui::Frame;
use ratatui::crossterm::event::{KeyCode, KeyEvent};

use crate::booth::{DomeCommand, Event, Mode};
use crate::rig::Rig;
use crate::tui::screens::form::Form;
use crate::tui::screens::gallery::Browser;
use crate::tui::screens::help;
use crate::tui::screens::visit::Visit;
use crate::tui::screens::watch::Watch;
use crate::tui::shared::{Shared, sentence};
use crate::tui::sim_controls::SimControls;
use crate::tui::widgets::chrome;
use crate::tui::widgets::painter::Painter;
use crate::tui::widgets::theme::BAD;

pub enum Screen {
    Watch(Watch),
    Form(Box<Form>),
    Visit(Box<Visit>),
    Gallery(Box<Browser>),
}

impl Screen {
    /// Back to the seat, with the dome dark.
    pub fn home(shared: &mut Shared) -> Self {
        shared.watch(Mode::Identify, false);
        Self::Watch(Watch::default())
    }

    /// Whether letters are text now, and not commands.
    fn is_typing(&self) -> bool {
        match self {
            Self::Watch(_) => false,
            Self::Form(form) => form.is_typing(),
            Self::Visit(visit) => visit.is_typing(),
            Self::Gallery(browser) => browser.is_typing(),
        }
    }

    fn keys(&self) -> Vec<(&'static str, &'static str)> {
        match self {
            Self::Watch(_) => Watch::KEYS.into(),
            Self::Form(form) => form.keys(),
            Self::Visit(visit) => visit.keys(),
            Self::Gallery(browser) => browser.keys(),
        }
    }
}

pub struct App {
    pub shared: Shared,
    pub has_quit: bool,
    screen: Screen,
    stage: Option<SimControls>,
    is_helping: bool,
}

impl App {
    pub fn new(rig: &Rig, booth_name: &str, stage: Option<SimControls>) -> Self {
        Self {
            shared: Shared::new(rig, booth_name),
            has_quit: false,
            screen: Screen::Watch(Watch::default()),
            stage,
            is_helping: false,
        }
    }

    pub fn press(&mut self, key: KeyEvent) {
        if std::mem::take(&mut self.is_helping) {
            return;
        }
        let (shared, is_typing) = (&mut self.shared, self.screen.is_typing());
        let has_stage_keys = stage_has_keys(&self.screen);
        if has_stage_keys && self.stage.as_mut().is_some_and(|stage| stage.press(key)) {
            return;
        }
        let next = match (key.code, &mut self.screen) {
            (KeyCode::F(1), _) => return self.is_helping = true,
            (KeyCode::Char('?'), _) if !is_typing => return self.is_helping = true,
            (KeyCode::Char('c'), _) if !is_typing && chrome::is_stopped(shared) => {
                return shared.dome(DomeCommand::Resume);
            }
            (KeyCode::Char('q'), Screen::Watch(_)) => return self.has_quit = true,
            (_, Screen::Watch(watch)) => watch.press(key, shared),
            (_, Screen::Form(form)) => form.press(key, shared),
            (_, Screen::Visit(visit)) => visit.press(key, shared),
            (_, Screen::Gallery(browser)) => browser.press(key, shared),
        };
        self.go(next);
    }

    pub fn hear(&mut self, event: Event) {
        let shared = &mut self.shared;
        match &event {
            Event::Devices(state) => {
                // Some faults mend themselves before anyone has read the top line.
                if let Err(error) = state
                    && shared.devices.as_ref() != Some(state)
                {
                    let message = sentence(error);
                    shared.log(BAD, message.split(':').next().unwrap_or(&message));
                }
                shared.devices = Some(state.clone());
            }
            Event::Gallery(state) => shared.enrolled = Some(state.clone()),
            Event::Lit(is_lit) => shared.is_lit = *is_lit,
            Event::Sighted(sighting, named) => {
                (shared.sighting, shared.named) = (sighting.clone(), named.clone());
            }
            _ => {}
        }
        match &mut self.screen {
            Screen::Watch(watch) => watch.hear(event, shared),
            Screen::Form(form) => form.hear(event),
            Screen::Gallery(browser) => browser.hear(event, shared),
            Screen::Visit(visit) => {
                let next = visit.hear(event, shared);
                self.go(next);
            }
        }
    }

    fn go(&mut self, next: Option<Screen>) {
        let Some(next) = next else { return };
        self.screen = next;
        if let Some(stage) = &mut self.stage {
            stage.shade(matches!(self.screen, Screen::Visit(_)));
        }
    }

    pub fn draw(&mut self, frame: &mut Frame, painter: &mut Painter) {
        let stage_keys = stage_has_keys(&self.screen);
        let (shared, stage) = (&self.shared, self.stage.as_ref());
        let Some(body) = chrome::draw(frame, shared, &self.screen.keys(), stage, stage_keys) else {
            return;
        };
        // Terminal graphics would show through anything drawn over them, so these stand alone.
        if self.is_helping {
            return help::draw(frame, body, stage.is_some());
        }
        if self
            .stage
            .as_mut()
            .is_some_and(|stage| stage.draw_menu(frame, body))
        {
            return;
        }
        match &mut self.screen {
            Screen::Watch(watch) => watch.draw(frame, body, painter, shared),
            Screen::Form(form) => form.draw(frame, body, painter, shared),
            Screen::Visit(visit) => visit.draw(frame, body, painter, shared),
            Screen::Gallery(browser) => browser.draw(frame, body, painter),
        }
    }
}

fn stage_has_keys(screen: &Screen) -> bool {
    match screen {
        Screen::Watch(_) => true,
        Screen::Visit(visit) => visit.is_at_the_dome(),
        Screen::Form(_) | Screen::Gallery(_) => false,
    }
}
