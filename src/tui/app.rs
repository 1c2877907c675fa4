//! Which screen is showing, and where each key and event goes.

use ratatui::Frame;
use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::layout::{Constraint, Layout};

use super::keyboard::Typed;
use super::screens::cases::CasesScreen;
use super::screens::form::FormScreen;
use super::screens::gallery::GalleryScreen;
use super::screens::help;
use super::screens::history::HistoryScreen;
use super::screens::job::JobPanel;
use super::screens::report::ReportScreen;
use super::screens::screen::{Route, Screen};
use super::screens::visit::VisitScreen;
use super::screens::watch::WatchScreen;
use super::sim_controls::SimControls;
use super::state::BoothState;
use super::widgets::chrome::Chrome;
use super::widgets::painter::Painter;
use super::words::sentence;
use crate::booth::{DomeCommand, Event, GalleryStatus, Mode, OfficeCommand};

pub struct App {
    pub state: BoothState,
    pub has_quit: bool,
    screen: Box<dyn Screen>,
    job: Option<Box<JobPanel>>,
    simulator: Option<SimControls>,
    is_helping: bool,
}

impl App {
    pub fn new(state: BoothState, simulator: Option<SimControls>) -> Self {
        Self {
            state,
            has_quit: false,
            screen: Box::new(WatchScreen::default()),
            job: None,
            simulator,
            is_helping: false,
        }
    }

    pub fn take(&mut self, typed: Typed) {
        let state = &mut self.state;
        state.notice = None;
        let was_helping = std::mem::take(&mut self.is_helping);
        // Before anything else can take the key.
        let stop_keys = [KeyCode::Esc, KeyCode::Char(' ')];
        let is_stop_key = matches!(typed, Typed::Key(key) if stop_keys.contains(&key.code));
        if (is_stop_key || typed == Typed::Stop) && self.screen.stop_sweep(state) {
            return;
        }
        let route = match (typed, &mut self.job) {
            (Typed::Stop, _) => None,
            (Typed::Key(_), _) if was_helping => None,
            (Typed::Key(key), _) => self.press(key),
            (Typed::License(None), _) => {
                let remedy = "Scan it again, or type the id. The scanner must send line ends.";
                state.notice = Some(format!("That barcode gave no license number. {remedy}"));
                None
            }
            (Typed::Burst(keys), Some(job)) => return job.paste(keys, state),
            (Typed::License(_), Some(_)) => return state.ignore_text(),
            (Typed::Burst(keys), None) => self.screen.paste(keys, state),
            (Typed::License(Some(license)), None) => self.screen.scan(license, state),
        };
        self.go(route);
    }

    fn press(&mut self, key: KeyEvent) -> Option<Route> {
        let is_typing = (self.job.as_ref()).map_or(self.screen.is_typing(), |job| job.is_typing());
        let is_chord = (key.modifiers).intersects(KeyModifiers::CONTROL | KeyModifiers::ALT);
        if is_chord && !is_typing {
            return None;
        }
        if self.screen.is_at_the_dome() && self.simulator.as_mut().is_some_and(|s| s.press(key)) {
            return None;
        }
        let state = &mut self.state;
        match (key.code, &mut self.job) {
            (KeyCode::F(1), _) => self.is_helping = true,
            (KeyCode::Char('?'), _) if !is_typing => self.is_helping = true,
            (KeyCode::Char('c'), _) if !is_typing && state.is_stopped() => {
                state.send(DomeCommand::Resume);
            }
            (_, Some(job)) => drop(job.press(key, state).then(|| self.job.take())),
            (_, None) => return self.screen.press(key, state),
        }
        None
    }

    pub fn hear(&mut self, event: Event) {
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

    pub fn draw(&mut self, frame: &mut Frame, painter: &mut Painter) {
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
        if self.is_helping {
            return help::draw(frame, body, self.simulator.is_some());
        }
        if (self.simulator.as_mut()).is_some_and(|s| s.draw_menu(frame, body)) {
            return;
        }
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
