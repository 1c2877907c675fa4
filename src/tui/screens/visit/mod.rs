//! One applicant's visit: seating, the capture, the review, and saving.

mod checks;
mod comparison;
mod countdown;
mod keys;
mod saving;
mod sitting;
mod status;
mod thumbnails;
mod view;

use ratatui::Frame;
use ratatui::crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::Rect;

use super::screen::{Route, Screen};
use crate::booth::{DomeCommand, Event, GalleryCommand, Mode};
use crate::capture::{Halt, Progress, Step, Tile};
use crate::tui::keyboard::Guard;
use crate::tui::state::BoothState;
use crate::tui::widgets::ask::Ask;
use crate::tui::widgets::painter::Painter;
use crate::tui::widgets::theme::Keys;
use crate::tui::words::sentence;
use comparison::SideBySide;
use countdown::Countdown;
pub use sitting::Sitting;

enum Phase {
    /// With a countdown while it is armed to start by itself.
    Seating(Option<Countdown>),
    Capturing(Step),
    Review,
    Saving {
        is_waiting: bool,
    },
    Comparing(Box<SideBySide>),
    /// The id turned out to have a record.
    IdTaken,
}

enum Dialog {
    Reason(Ask),
    Discard,
    /// Whether a person is in the seat, when the lights have not shown it.
    Presence,
}

pub struct VisitScreen {
    sitting: Sitting,
    phase: Phase,
    dialog: Option<Dialog>,
    tiles: Vec<Tile>,
    /// Whether the review shows the portrait's checks in place of the lights' pictures.
    shows_checks: bool,
    /// Whether the review shows the portrait alone, for the applicant.
    shows_applicant: bool,
    /// The seating is for another portrait, and the rest of the capture stays.
    is_for_portrait: bool,
    /// What became of a capture that a case has kept, which leaving the visit does not undo.
    kept: Option<String>,
    /// The latest word on what went wrong.
    remark: String,
}

impl VisitScreen {
    pub fn new(sitting: Sitting, state: &mut BoothState) -> Self {
        state.send(GalleryCommand::Screen(sitting.visit.applicant.clone()));
        Self {
            sitting,
            // The last answer arms it.
            phase: Phase::Seating(Some(Countdown::default())),
            dialog: None,
            tiles: Vec::new(),
            shows_checks: false,
            shows_applicant: false,
            is_for_portrait: false,
            kept: None,
            remark: String::new(),
        }
    }

    fn start_over(&mut self, state: &mut BoothState) {
        self.sitting.start_over();
        self.arm(state);
    }

    fn arm(&mut self, state: &mut BoothState) {
        self.phase = Phase::Seating(Some(Countdown::default()));
        state.watch(Mode::Track, true);
    }

    fn capture(&mut self, state: &mut BoothState) {
        if std::mem::take(&mut self.is_for_portrait) {
            return self.retake(Step::Portrait, state);
        }
        (self.phase, self.tiles) = (Phase::Capturing(Step::Exposure), Vec::new());
        self.remark.clear();
        state.send(DomeCommand::Capture {
            lights: self.sitting.lights,
            insist: self.sitting.visit.is_overridden(),
            record: (self.sitting.may_record).then(|| self.sitting.visit.applicant.id.clone()),
        });
    }

    fn retake(&mut self, step: Step, state: &mut BoothState) {
        (self.phase, self.remark) = (Phase::Capturing(step), String::new());
        state.send(DomeCommand::Retake(step));
    }

    /// To the review if there is still a whole capture, or else to the start, disarmed.
    fn fall_back(&mut self, why: impl ToString) {
        (self.remark, self.is_for_portrait) = (sentence(why), false);
        (self.phase, self.tiles) = match self.sitting.capture() {
            Some(capture) => (Phase::Review, capture.tiles.clone()),
            None => (Phase::Seating(None), Vec::new()),
        };
        // The operator must see why it cannot be saved.
        self.shows_applicant &= self.sitting.may_save() && self.remark.is_empty();
    }
}

impl Screen for VisitScreen {
    fn keys(&self, _: &BoothState) -> Keys {
        self.offered_keys()
    }

    fn question(&self) -> &'static str {
        match (&self.dialog, &self.phase) {
            (Some(Dialog::Reason(_)), _) => "reason",
            (Some(Dialog::Discard), _) => "discard",
            (Some(Dialog::Presence), _) => "presence",
            (_, Phase::Seating(_)) => "seating",
            (_, Phase::Capturing(_)) => "capturing",
            (_, Phase::Review) => "review",
            (_, Phase::Saving { .. }) => "saving",
            (_, Phase::Comparing(comparison)) if comparison.may_override() => "both faces",
            (_, Phase::Comparing(_)) => "comparing",
            (_, Phase::IdTaken) => "id in use",
        }
    }

    fn guard(&self, key: KeyCode, _: &BoothState) -> Guard {
        self.guard_of(key)
    }

    fn press(&mut self, key: KeyEvent, state: &mut BoothState) -> Option<Route> {
        match self.dialog.take() {
            Some(dialog) => self.answer(dialog, key, state),
            None => self.command(key.code, state),
        }
    }

    fn paste(&mut self, keys: Vec<KeyEvent>, state: &mut BoothState) -> Option<Route> {
        match &mut self.dialog {
            Some(Dialog::Reason(ask)) => ask.paste(keys),
            _ => state.ignore_text(),
        }
        None
    }

    fn stop_lights(&mut self, state: &mut BoothState) -> bool {
        let is_running = matches!(self.phase, Phase::Capturing(_) | Phase::Seating(Some(_)));
        if is_running {
            state.watch(Mode::Track, false);
            self.fall_back("stopped: the lights are off, and nothing was saved");
        }
        is_running
    }

    fn restart_countdown(&mut self) {
        if let Phase::Seating(Some(countdown)) = &mut self.phase {
            countdown.restart();
        }
    }

    fn hear(&mut self, event: Event, state: &mut BoothState) -> Option<Route> {
        match (&mut self.phase, event) {
            (Phase::Seating(Some(countdown)), Event::Sighted(_)) => {
                let is_time = countdown.advance(state);
                if is_time {
                    self.capture(state);
                }
            }
            (Phase::Seating(Some(countdown)), Event::Lit(true)) => countdown.was_lit = true,
            // The seat stood empty, or a device failed. Whoever sits there next was not asked.
            (Phase::Seating(Some(Countdown { was_lit: true, .. })), Event::Lit(false))
            | (Phase::Seating(Some(_)), Event::Devices(Err(_))) => self.fall_back(""),
            (Phase::Capturing(step), Event::Progress(progress)) => match progress {
                Progress::Taking(next) => *step = next,
                Progress::Retaking(finding) => {
                    self.sitting.visit.count_retake();
                    self.remark = sentence(finding);
                }
                Progress::Taken(tile) => {
                    self.tiles.retain(|old| old.step != tile.step);
                    self.tiles.push(tile);
                }
            },
            (Phase::Capturing(_), Event::Captured(Ok(capture))) => {
                self.sitting.captured(capture);
                self.fall_back("");
            }
            (Phase::Capturing(_), Event::Captured(Err(Halt::Refused(finding)))) => {
                self.sitting.halted(finding);
                state.watch(Mode::Track, true);
                self.fall_back(finding);
            }
            (Phase::Capturing(_), Event::Captured(Err(Halt::Device(error)))) => {
                self.fall_back(format!("nothing was saved, because {error}"));
            }
            (phase, Event::CannotEnroll(error)) => {
                if let Phase::Seating(armed) = phase {
                    *armed = None;
                }
                self.remark = format!("This cannot be saved: {error}")
            }
            (Phase::Saving { is_waiting }, Event::SaveWaiting) => *is_waiting = true,
            (Phase::Saving { .. }, Event::Decided(verdict)) => {
                self.dialog = None;
                match verdict {
                    Ok(verdict) => return self.decided(verdict, state),
                    Err(error) => self.fall_back(format!("not saved: {error}")),
                }
            }
            (Phase::Comparing(comparison), Event::CaseOpened(case, faces)) => {
                comparison.fetched(case, *faces);
            }
            _ => {}
        }
        None
    }

    fn draw(&mut self, frame: &mut Frame, area: Rect, painter: &mut Painter, state: &BoothState) {
        self.draw_visit(frame, area, painter, state);
    }

    fn is_typing(&self) -> bool {
        matches!(self.dialog, Some(Dialog::Reason(_)))
    }

    fn is_at_the_dome(&self) -> bool {
        self.dialog.is_none() && matches!(self.phase, Phase::Seating(_) | Phase::Review)
    }

    fn has_applicant(&self) -> bool {
        true
    }
}
