//! Which screen is showing, and where each key and event goes.

use std::time::Instant;

use ratatui::Frame;
use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::layout::{Constraint, Layout};

use super::keyboard::{Admission, Gate, Guard, Press, TOO_SOON, Typed, is_control};
use super::license_barcode::BarcodeError;
use super::screens::cases::CasesScreen;
use super::screens::form::FormScreen;
use super::screens::gallery::GalleryScreen;
use super::screens::history::HistoryScreen;
use super::screens::job::JobPanel;
use super::screens::report::ReportScreen;
use super::screens::screen::{Route, Screen};
use super::screens::visit::VisitScreen;
use super::screens::watch::WatchScreen;
use super::screens::{help, quit};
use super::sim_controls::SimControls;
use super::state::BoothState;
use super::widgets::chrome::Chrome;
use super::widgets::painter::Painter;
use super::words::sentence;
use crate::booth::{DomeCommand, Event, GalleryStatus, Mode, OfficeCommand};

/// Drawn in place of the screen, until the next key.
#[derive(Clone, Copy, PartialEq)]
enum Overlay {
    Help,
    Quit,
}

pub struct App {
    pub state: BoothState,
    pub has_quit: bool,
    screen: Box<dyn Screen>,
    job: Option<Box<JobPanel>>,
    simulator: Option<SimControls>,
    overlay: Option<Overlay>,
    gate: Gate,
    /// The question that the last drawing showed, if it had room for it.
    drawn: Option<&'static str>,
}

impl App {
    pub fn new(state: BoothState, simulator: Option<SimControls>) -> Self {
        Self {
            state,
            has_quit: false,
            screen: Box::new(WatchScreen::default()),
            job: None,
            simulator,
            overlay: None,
            gate: Gate::default(),
            drawn: None,
        }
    }

    pub fn take(&mut self, typed: Typed) {
        if let Typed::Silence(silence) = typed {
            let key = self.gate.release(silence, self.question());
            return key.into_iter().for_each(|key| self.act(key));
        }
        self.state.notice = None;
        self.screen.restart_countdown();
        let interrupted = self.gate.interrupt();
        // Before anything else can take the key.
        let stops = match typed {
            Typed::Key(Press { key, .. }) => {
                [KeyCode::Esc, KeyCode::Char(' ')].contains(&key.code) || is_control(key, 'c')
            }
            _ => typed == Typed::Stop,
        };
        let is_quit = matches!(typed, Typed::Key(press) if is_control(press.key, 'c'));
        if stops && self.screen.stop_lights(&mut self.state) && !is_quit {
            return self.overlay = None;
        }
        match (interrupted, &typed) {
            (Some((key, Guard::Alone)), Typed::Key(_) | Typed::Burst(_)) if !stops => {
                self.take_text(Typed::Burst(vec![key]));
            }
            (Some((_, Guard::Answer)), _) => self.state.notice = Some(TOO_SOON.into()),
            _ => {}
        }
        let Typed::Key(press) = typed else {
            return self.take_text(typed);
        };
        if is_quit && self.screen.has_applicant() {
            return self.overlay = Some(Overlay::Quit);
        }
        match self
            .gate
            .admit(press, self.guard(press.key), self.question())
        {
            _ if is_quit && press.follows_pause => self.has_quit = true,
            Admission::Now if !is_quit => self.act(press.key),
            Admission::Later => {}
            _ => self.state.notice = Some(TOO_SOON.into()),
        }
    }

    fn take_text(&mut self, typed: Typed) {
        let state = &mut self.state;
        self.overlay = None;
        let route = match (typed, &mut self.job) {
            (Typed::License(Err(error)), _) => {
                state.notice = Some(sentence(error) + ".");
                // From a slow scanner, its first lines have been taken for typing.
                let is_partial = error == BarcodeError::Partial;
                is_partial.then(|| self.screen.drop_typing()).flatten()
            }
            (Typed::Burst(keys), Some(job)) => return job.paste(keys, state),
            (Typed::License(_), Some(_)) => return state.ignore_text(),
            (Typed::Burst(keys), None) => self.screen.paste(keys, state),
            (Typed::License(Ok(license)), None) => self.screen.scan(license, state),
            _ => None,
        };
        self.go(route);
    }

    /// A name for what the keys would answer now.
    fn question(&self) -> &'static str {
        match (self.overlay, &self.job) {
            (Some(Overlay::Help), _) => "help",
            (Some(Overlay::Quit), _) => "quit",
            (None, Some(_)) => "job",
            (None, None) => self.screen.question(),
        }
    }

    fn is_typing(&self) -> bool {
        (self.job.as_ref()).map_or(self.screen.is_typing(), |job| job.is_typing())
    }

    fn guard(&self, key: KeyEvent) -> Guard {
        let simulator = (self.simulator.as_ref()).filter(|_| self.screen.is_at_the_dome());
        match (self.overlay, key.code, &self.job) {
            (Some(Overlay::Quit), KeyCode::Char('y' | 'Y'), _) => Guard::Answer,
            (Some(_), ..) => Guard::Free,
            _ if simulator.is_some_and(|simulator| simulator.takes(key)) => Guard::Free,
            (_, KeyCode::Char('c'), _) if !self.is_typing() && self.state.is_stopped() => {
                Guard::Answer
            }
            (_, KeyCode::Enter, Some(job)) if job.is_typing() => Guard::Answer,
            (_, _, Some(_)) => Guard::Free,
            (_, code, None) => self.screen.guard(code, &self.state),
        }
    }

    fn act(&mut self, key: KeyEvent) {
        match (self.overlay.take(), key.code) {
            (Some(Overlay::Quit), KeyCode::Char('y' | 'Y')) => self.has_quit = true,
            (Some(_), _) => {}
            (None, _) => {
                let route = self.press(key);
                self.go(route);
            }
        }
    }

    fn press(&mut self, key: KeyEvent) -> Option<Route> {
        let is_typing = self.is_typing();
        let is_chord = (key.modifiers).intersects(KeyModifiers::CONTROL | KeyModifiers::ALT);
        if is_chord && !is_typing {
            return None;
        }
        if self.screen.is_at_the_dome() && self.simulator.as_mut().is_some_and(|s| s.press(key)) {
            return None;
        }
        let state = &mut self.state;
        match (key.code, &mut self.job) {
            (KeyCode::F(1), _) => self.overlay = Some(Overlay::Help),
            (KeyCode::Char('?'), _) if !is_typing => self.overlay = Some(Overlay::Help),
            (KeyCode::Char('c'), _) if !is_typing && state.is_stopped() => {
                state.send(DomeCommand::Resume);
            }
            (_, Some(job)) => drop(job.press(key, state).then(|| self.job.take())),
            (_, None) => return self.screen.press(key, state),
        }
        None
    }

    pub fn hear(&mut self, event: Event) {
        // No light starts by itself unless its countdown is in view.
        if self.drawn != Some(self.screen.question()) {
            self.screen.restart_countdown();
        }
        let state = &mut self.state;
        state.update(&event);
        let is_working = self.job.as_ref().is_some_and(|job| job.is_running());
        let route = match (event, &mut self.job) {
            (Event::Working(progress), Some(job)) => return job.advance(progress),
            (Event::Finished(outcome), Some(job)) => {
                job.finish(outcome, state);
                return self.screen.reload(state);
            }
            (Event::Gallery(GalleryStatus::Ready(_)), _) if !is_working => {
                return self.screen.reload(state);
            }
            (Event::Failed(error), _) => {
                // If the gallery as a whole has failed, the top line says so already.
                if matches!(state.gallery, GalleryStatus::Ready(_)) {
                    state.notice = Some(sentence(error));
                }
                None
            }
            // The operator turned to something else before the answer came.
            (Event::Called(Some(_)), _)
                if !self.screen.is_at_the_dome() || self.screen.has_applicant() =>
            {
                return state.send(OfficeCommand::PutBack);
            }
            (event, _) => self.screen.hear(event, state),
        };
        self.go(route);
    }

    fn go(&mut self, route: Option<Route>) {
        let Some(route) = route else { return };
        let state = &mut self.state;
        // The visit that it asked about has ended.
        self.overlay.take_if(|overlay| *overlay == Overlay::Quit);
        let is_visit = matches!(route, Route::Visit(_));
        match route {
            Route::Job(job) => return self.job = Some(job),
            Route::Quit => return self.has_quit = true,
            Route::Home => state.watch(Mode::Identify, false),
            _ => state.watch(Mode::Track, is_visit),
        }
        self.screen = match route {
            Route::Form(prefill) => Box::new(FormScreen::new(prefill, state)),
            Route::Visit(visit) => Box::new(VisitScreen::new(*visit, state)),
            Route::Gallery(words) => Box::new(GalleryScreen::new(words)),
            Route::History(id) => Box::new(HistoryScreen::new(id)),
            Route::Cases => Box::new(CasesScreen::default()),
            Route::Report => Box::new(ReportScreen::today()),
            Route::Home | Route::Job(_) | Route::Quit => Box::new(WatchScreen::default()),
        };
        self.screen.reload(state);
        if let Some(simulator) = &mut self.simulator {
            simulator.change_screen(is_visit, state.options.no_dome);
        }
    }

    /// Call when a drawing has reached the terminal. The time to read it counts from then.
    pub fn shown(&mut self, now: Instant) {
        self.gate.show(self.drawn, now);
    }

    pub fn draw(&mut self, frame: &mut Frame, painter: &mut Painter) {
        let question = self.question();
        self.drawn = None;
        if self.overlay == Some(Overlay::Quit) {
            self.drawn = Some(question);
            return quit::draw(frame, self.state.notice.as_deref());
        }
        let (state, screen) = (&self.state, &mut self.screen);
        let chrome = Chrome {
            state,
            keys: (self.job.as_ref()).map_or_else(|| screen.keys(state), |job| job.keys()),
            simulator: (self.simulator.as_ref()).map(|s| s.line(screen.is_at_the_dome())),
            shows_cautions: !screen.has_applicant(),
        };
        let Some(body) = chrome.draw(frame) else {
            return;
        };
        // Terminal graphics would show through anything drawn over them, so these stand alone.
        if self.overlay == Some(Overlay::Help) {
            return help::draw(frame, body, self.simulator.is_some());
        }
        if (self.simulator.as_mut()).is_some_and(|s| s.draw_menu(frame, body)) {
            return;
        }
        self.drawn = Some(question);
        let rows = self.job.as_ref().map_or(0, |job| job.rows(body.height));
        let split = Layout::vertical([Constraint::Fill(1), Constraint::Length(rows)]);
        let [above, below] = body.layout(&split);
        if !above.is_empty() {
            screen.draw(frame, above, painter, state);
        }
        if let Some(job) = &self.job {
            job.draw(frame, below);
        }
    }
}
