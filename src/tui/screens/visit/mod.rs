//! One applicant's visit: seating, the sweep, the review, and saving.

mod checks;
mod comparison;
mod countdown;
mod sitting;
mod thumbnails;
mod view;

use ratatui::Frame;
use ratatui::crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::Rect;

use super::screen::{Route, Screen};
use crate::booth::{DomeCommand, Event, GalleryCommand, Mode, OfficeCommand};
use crate::capture::{Halt, Progress, Step, Tile};
use crate::rig::Channel;
use crate::tui::keyboard::Guard;
use crate::tui::state::BoothState;
use crate::tui::widgets::ask::{Ask, Reply};
use crate::tui::widgets::painter::Painter;
use crate::tui::widgets::theme::{CAUTION, GOOD, Keys};
use crate::tui::words::sentence;
use comparison::SideBySide;
use countdown::Countdown;
use office::enroll::Verdict;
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
}

pub struct VisitScreen {
    sitting: Sitting,
    phase: Phase,
    dialog: Option<Dialog>,
    tiles: Vec<Tile>,
    /// Whether the review shows the portrait's checks in place of the lights' pictures.
    shows_checks: bool,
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
            remark: String::new(),
        }
    }

    fn seat(&mut self, state: &mut BoothState) {
        self.sitting.start_over();
        self.phase = Phase::Seating(Some(Countdown::default()));
        state.watch(Mode::Track, true);
    }

    fn capture(&mut self, state: &mut BoothState) {
        (self.phase, self.tiles) = (Phase::Capturing(Step::Exposure), Vec::new());
        self.remark.clear();
        state.send(DomeCommand::Capture {
            lights: match self.sitting.no_flash {
                true => crate::capture::LightChoice::Steady,
                false => crate::capture::LightChoice::Sweep,
            },
            insist: self.sitting.visit.is_overridden(),
            record: (self.sitting.may_record).then(|| self.sitting.visit.applicant.id.clone()),
        });
    }

    fn retake(&mut self, step: Step, state: &mut BoothState) {
        if !self.sitting.no_flash {
            (self.phase, self.remark) = (Phase::Capturing(step), String::new());
            state.send(DomeCommand::Retake(step));
        }
    }

    fn save(&mut self, state: &mut BoothState) {
        if let Some(request) = self.sitting.submission() {
            state.send(GalleryCommand::Save(Box::new(request)));
            (self.phase, self.remark) = (Phase::Saving { is_waiting: false }, String::new());
        }
    }

    /// To the review if there is still a whole capture, or else to the start.
    fn fall_back(&mut self, why: impl ToString) {
        self.remark = sentence(why);
        (self.phase, self.tiles) = match self.sitting.capture() {
            Some(capture) => (Phase::Review, capture.tiles.clone()),
            None => (Phase::Seating(None), Vec::new()),
        };
    }

    fn ask_reason(&mut self, question: &str) {
        let question = format!("{question} The reason goes on record.");
        self.dialog = Some(Dialog::Reason(Ask::new(
            "Override",
            question,
            String::new(),
        )));
    }

    fn answer(&mut self, dialog: Dialog, key: KeyEvent, state: &mut BoothState) -> Option<Route> {
        let Dialog::Reason(mut ask) = dialog else {
            return (key.code == KeyCode::Char('y')).then(|| self.give_up(state));
        };
        let compared = match &self.phase {
            Phase::Comparing(comparison) => Some(&comparison.other),
            _ => None,
        };
        let overridden = match ask.press(key) {
            Reply::Cancelled => return None,
            Reply::Pending => None,
            Reply::Text(reason) => {
                let compared = Vec::from_iter(compared.cloned());
                Some(
                    reason
                        .parse()
                        .and_then(|reason| self.sitting.visit.override_with(reason, compared)),
                )
            }
        };
        match (overridden, &self.phase) {
            (Some(Ok(())), Phase::Seating(_)) => self.capture(state),
            (Some(Ok(())), _) => self.save(state),
            (unfinished, _) => {
                if let Some(Err(error)) = unfinished {
                    ask.object(error);
                }
                self.dialog = Some(Dialog::Reason(ask));
            }
        }
        None
    }

    fn give_up(&mut self, state: &mut BoothState) -> Route {
        let id = &self.sitting.visit.applicant.id;
        let outcome = match &self.phase {
            Phase::Saving { .. } if !self.sitting.discard.call_off() => {
                format!("Too late to discard {id}: look for it in the gallery")
            }
            Phase::Comparing(comparison) => format!("Referred {id}, as case {}", comparison.case),
            _ => format!("{id} cancelled: nothing saved"),
        };
        state.note(CAUTION, outcome);
        state.send(GalleryCommand::Abandon);
        state.send(OfficeCommand::Record(self.sitting.tally()));
        state.send(OfficeCommand::Finish(self.sitting.visit.outcome()));
        Route::Home
    }

    fn decided(&mut self, verdict: Verdict, state: &mut BoothState) -> Option<Route> {
        self.sitting.visit.decided(&verdict);
        let id = self.sitting.visit.applicant.id.clone();
        let (case, ruling) = match verdict {
            Verdict::Kept {
                stopped_by: Some(case),
                ruling,
                ..
            } => (case, ruling),
            Verdict::Kept { answer, .. } => {
                let how = if self.sitting.visit.is_overridden() {
                    ", by override"
                } else {
                    ""
                };
                let cases: String = answer
                    .cases
                    .iter()
                    .map(|case| format!(", case {case}"))
                    .collect();
                let style = if answer.enrolled { GOOD } else { CAUTION };
                state.note(
                    style,
                    format!("{} {id}{how}{cases}", sentence(answer.outcome)),
                );
                state.send(OfficeCommand::Record(self.sitting.tally()));
                // The save has finished the ticket, if there was one. This only lets go of it.
                state.send(OfficeCommand::PutBack);
                return Some(Route::Home);
            }
            Verdict::IdTaken => {
                self.phase = Phase::IdTaken;
                return None;
            }
            Verdict::FailedCheck(_) | Verdict::IdUnderReview(_) => {
                self.fall_back(format!("not saved: {verdict}"));
                return None;
            }
            Verdict::NoConsent | Verdict::Discarded => return Some(self.give_up(state)),
        };
        state.send(GalleryCommand::OpenCase(case.number));
        self.phase = Phase::Comparing(SideBySide::new(&case, ruling));
        None
    }
}

impl Screen for VisitScreen {
    fn keys(&self, _: &BoothState) -> Keys {
        let mut keys = match (&self.dialog, &self.phase) {
            (Some(Dialog::Reason(_)), _) => return Ask::KEYS.into(),
            (Some(Dialog::Discard), _) => return vec![("y", "discard it"), ("n", "keep it")],
            (_, Phase::Capturing(_)) => return vec![("Esc", "stop, lights off")],
            (_, Phase::Saving { .. }) => return vec![("Esc", "give up")],
            (_, Phase::Comparing(comparison)) => return comparison.keys(),
            (_, Phase::IdTaken) => return vec![("y", "renew that record"), ("Esc", "discard")],
            (_, Phase::Seating(Some(_))) => {
                return vec![("Enter", "start now"), ("Esc", "stop, lights off")];
            }
            (_, Phase::Seating(None)) => vec![("Enter", "start now"), ("a", "start when still")],
            (_, Phase::Review) if self.sitting.may_save() => {
                vec![("Enter", "save"), ("r", "retake all")]
            }
            (_, Phase::Review) => vec![("Enter", "try again")],
        };
        if matches!(self.phase, Phase::Review) && !self.sitting.no_flash {
            let other_view = if self.shows_checks {
                "lights"
            } else {
                "checks"
            };
            keys.extend([("1-9", "one light"), ("p", "portrait"), ("Tab", other_view)]);
        }
        keys.extend((self.sitting.may_use_steady_light()).then_some(("l", "use the steady light")));
        keys.extend(
            self.sitting
                .visit
                .may_offer_override()
                .then_some(("o", "override")),
        );
        keys.push(("Esc", "cancel"));
        keys
    }

    fn question(&self) -> &'static str {
        match (&self.dialog, &self.phase) {
            (Some(Dialog::Reason(_)), _) => "reason",
            (Some(Dialog::Discard), _) => "discard",
            (_, Phase::Seating(_)) => "seating",
            (_, Phase::Capturing(_)) => "capturing",
            (_, Phase::Review) => "review",
            (_, Phase::Saving { .. }) => "saving",
            (_, Phase::Comparing(_)) => "comparing",
            (_, Phase::IdTaken) => "id in use",
        }
    }

    fn guard(&self, key: KeyCode, _: &BoothState) -> Guard {
        use KeyCode::{Char, Enter, Esc};
        match (&self.dialog, &self.phase, key) {
            (Some(Dialog::Reason(_)), _, Enter) | (Some(Dialog::Discard), _, Char('y')) => {
                Guard::Answer
            }
            (Some(_), ..)
            | (_, Phase::Capturing(_) | Phase::Saving { .. }, _)
            | (.., Char('?')) => Guard::Free,
            (_, Phase::Seating(_) | Phase::Comparing(_), Esc) | (.., Enter | Char(_)) => {
                Guard::Answer
            }
            _ => Guard::Free,
        }
    }

    fn press(&mut self, key: KeyEvent, state: &mut BoothState) -> Option<Route> {
        use KeyCode::{Char, Enter, Esc, Tab};
        if let Some(dialog) = self.dialog.take() {
            return self.answer(dialog, key, state);
        }
        match (&self.phase, key.code) {
            (Phase::Seating(_), Enter) => self.capture(state),
            (Phase::Seating(None), Char('a')) => {
                self.remark.clear();
                self.seat(state);
            }
            (Phase::Seating(_), Esc) | (Phase::Comparing(_), Enter | Esc) => {
                return Some(self.give_up(state));
            }
            (Phase::Review, Enter) if self.sitting.may_save() => self.save(state),
            (Phase::Review, Enter) | (Phase::Review | Phase::Comparing(_), Char('r')) => {
                self.seat(state)
            }
            (Phase::Review, Tab) => self.shows_checks ^= true,
            (Phase::Review, Char('p')) => self.retake(Step::Portrait, state),
            (Phase::Review, Char(digit @ '0'..='9')) => {
                // The tenth light is under 0, as on the keyboard.
                let channel = Channel::new((digit as u16 - u16::from(b'0') + 9) % 10 + 1)?;
                if (state.rig.lights.iter()).any(|light| light.channel == channel) {
                    self.retake(Step::Light(channel), state);
                }
            }
            (Phase::Seating(_) | Phase::Review, Char('l'))
                if self.sitting.may_use_steady_light() =>
            {
                (self.sitting.no_flash, self.remark) = (true, String::new());
                self.seat(state);
            }
            (Phase::Seating(None) | Phase::Review, Char('o'))
                if self.sitting.visit.may_offer_override() =>
            {
                self.ask_reason("Why should this be accepted in spite of the checks?");
            }
            (Phase::Comparing(comparison), Char('o')) if comparison.may_override() => {
                self.ask_reason(comparison.question())
            }
            (Phase::IdTaken, Char('y')) => {
                self.sitting.visit.applicant.replace = true;
                self.save(state);
            }
            (Phase::Review | Phase::IdTaken | Phase::Saving { .. }, Esc) => {
                self.dialog = Some(Dialog::Discard);
            }
            _ => {}
        }
        None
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
                if countdown.advance(state) {
                    self.capture(state);
                }
            }
            (Phase::Seating(Some(countdown)), Event::Lit(true)) => countdown.was_lit = true,
            // The seat stood empty, or a device failed. Whoever sits there next was not asked.
            (Phase::Seating(armed @ Some(Countdown { was_lit: true, .. })), Event::Lit(false))
            | (Phase::Seating(armed), Event::Devices(Err(_))) => *armed = None,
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
                self.seat(state);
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
