//! One applicant's visit: seating, the sweep, the review, and saving.

mod compare;
mod panels;
mod thumbnails;

use ratatui::crossterm::event::{KeyCode, KeyEvent};

use crate::booth::{DomeCommand, Event, Mode, RecordsCommand};
use crate::capture::{Capture, Halt, Progress, Step, Tile};
use crate::enrollment::{Applicant, EnrollRequest, Override, Verdict};
use crate::gallery::Reason;
use crate::rig::Channel;
use crate::tui::app::Screen;
use crate::tui::shared::{Shared, sentence};
use crate::tui::widgets::ask::{Ask, Reply};
use crate::tui::widgets::theme::{CAUTION, GOOD};
use compare::Comparison;

/// An override is offered after this many, so that it is never the first thing tried.
const REFUSALS_BEFORE_OVERRIDE: u32 = 2;

enum Phase {
    Seating,
    Capturing(Step),
    Review,
    Saving {
        is_waiting: bool,
    },
    Comparing(Box<Comparison>),
    /// The id turned out to have a record.
    IdTaken,
}

enum Dialog {
    Reason(Ask),
    Discard,
}

pub struct Visit {
    applicant: Applicant,
    no_flash: bool,
    phase: Phase,
    dialog: Option<Dialog>,
    tiles: Vec<Tile>,
    capture: Option<Box<Capture>>,
    /// The latest word on what went wrong.
    remark: String,
    refusals: u32,
    overridden: Option<Override>,
}

impl Visit {
    pub fn begin(applicant: Applicant, no_flash: bool, shared: &mut Shared) -> Box<Self> {
        let mut visit = Self {
            applicant,
            no_flash,
            phase: Phase::Seating,
            dialog: None,
            tiles: Vec::new(),
            capture: None,
            remark: String::new(),
            refusals: 0,
            overridden: None,
        };
        visit.seat(shared);
        Box::new(visit)
    }

    pub fn is_typing(&self) -> bool {
        matches!(self.dialog, Some(Dialog::Reason(_)))
    }

    pub fn is_at_the_dome(&self) -> bool {
        self.dialog.is_none() && matches!(self.phase, Phase::Seating | Phase::Review)
    }

    fn is_refused(&self) -> bool {
        self.overridden.is_none() && self.capture.as_ref().is_none_or(|c| c.refusal().is_some())
    }

    fn may_override(&self) -> bool {
        self.is_refused() && self.refusals >= REFUSALS_BEFORE_OVERRIDE
    }

    pub fn keys(&self) -> Vec<(&'static str, &'static str)> {
        let mut keys = match (&self.dialog, &self.phase) {
            (Some(Dialog::Reason(_)), _) => return Ask::KEYS.into(),
            (Some(Dialog::Discard), _) => return vec![("y", "discard it"), ("n", "keep it")],
            (_, Phase::Capturing(_)) => return vec![("Esc", "stop, lights off")],
            (_, Phase::Saving { is_waiting: false }) => return Vec::new(),
            (_, Phase::Saving { is_waiting: true }) => return vec![("Esc", "give up")],
            (_, Phase::Comparing(comparison)) => return comparison.keys(),
            (_, Phase::IdTaken) => return vec![("y", "renew that record"), ("Esc", "discard")],
            (_, Phase::Seating) => vec![("Enter", "start")],
            (_, Phase::Review) if self.is_refused() => vec![("Enter", "try again")],
            (_, Phase::Review) => vec![("Enter", "save"), ("r", "retake all")],
        };
        if matches!(self.phase, Phase::Review) && !self.no_flash {
            keys.extend([("1-9", "retake a light"), ("p", "portrait")]);
        }
        keys.extend(self.may_override().then_some(("o", "override")));
        keys.push(("Esc", "cancel"));
        keys
    }

    pub fn press(&mut self, key: KeyEvent, shared: &mut Shared) -> Option<Screen> {
        use KeyCode::{Char, Enter, Esc};
        if let Some(dialog) = self.dialog.take() {
            return self.answer(dialog, key, shared);
        }
        match (&self.phase, key.code) {
            (Phase::Seating, Enter) => self.capture(shared),
            (Phase::Seating, Esc) => return Some(self.give_up(shared)),
            (Phase::Capturing(_), Esc | Char(' ')) => {
                shared.watch(Mode::Track, false);
                self.fall_back("stopped: the lights are off, and nothing was saved");
            }
            (Phase::Review, Enter) if !self.is_refused() => self.save(shared),
            (Phase::Review, Enter | Char('r')) => self.seat(shared),
            (Phase::Review, Char('p')) => self.retake(Step::Portrait, shared),
            (Phase::Review, Char(digit @ '0'..='9')) => {
                // The tenth light is under 0, as on the keyboard.
                let number = (digit as u16 - u16::from(b'0') + 9) % 10 + 1;
                let light = Channel::new(number)
                    .filter(|&c| shared.rig.lights.iter().any(|l| l.channel == c));
                self.retake(Step::Light(light?), shared);
            }
            (Phase::Seating | Phase::Review, Char('o')) if self.may_override() => {
                self.ask_reason("Why should this be accepted in spite of the checks?");
            }
            (Phase::Comparing(comparison), Char('o')) => self.ask_reason(comparison.question()),
            (Phase::Comparing(_), Char('r')) => self.seat(shared),
            (Phase::IdTaken, Char('y')) => {
                self.applicant.replace = true;
                self.save(shared);
            }
            (Phase::Comparing(_), Esc) => return Some(self.give_up(shared)),
            (Phase::Review | Phase::IdTaken | Phase::Saving { is_waiting: true }, Esc) => {
                self.dialog = Some(Dialog::Discard);
            }
            _ => {}
        }
        None
    }

    fn ask_reason(&mut self, question: &str) {
        let question = format!("{question} The reason goes on record.");
        self.dialog = Some(Dialog::Reason(Ask::new(
            "Override",
            question,
            String::new(),
        )));
    }

    fn answer(&mut self, dialog: Dialog, key: KeyEvent, shared: &mut Shared) -> Option<Screen> {
        let Dialog::Reason(mut ask) = dialog else {
            return (key.code == KeyCode::Char('y')).then(|| self.give_up(shared));
        };
        match ask.press(key) {
            Reply::Cancelled => return None,
            Reply::Pending => {}
            Reply::Text(text) => {
                // A second override in one visit keeps the first one's reason too.
                let earlier = self.overridden.as_ref().filter(|_| !text.is_empty());
                match earlier.map_or(text.parse(), |o| format!("{}; {text}", o.reason).parse()) {
                    Ok(reason) => {
                        self.override_with(reason, shared);
                        return None;
                    }
                    Err(error) => ask.object(error),
                }
            }
        }
        self.dialog = Some(Dialog::Reason(ask));
        None
    }

    fn override_with(&mut self, reason: Reason, shared: &mut Shared) {
        let mut compared = self
            .overridden
            .take()
            .and_then(|o| o.compared)
            .unwrap_or_default();
        if let Phase::Comparing(comparison) = &self.phase {
            compared.push(comparison.id.clone());
        }
        self.overridden = Some(Override {
            reason,
            compared: Some(compared),
        });
        match self.phase {
            Phase::Seating => self.capture(shared),
            _ => self.save(shared),
        }
    }

    fn seat(&mut self, shared: &mut Shared) {
        (self.phase, self.capture, self.overridden) = (Phase::Seating, None, None);
        shared.watch(Mode::Track, true);
    }

    fn capture(&mut self, shared: &mut Shared) {
        self.tiles.clear();
        self.remark.clear();
        self.phase = Phase::Capturing(Step::Exposure);
        let (no_flash, insist) = (self.no_flash, self.overridden.is_some());
        shared.dome(DomeCommand::Capture { no_flash, insist });
    }

    fn retake(&mut self, step: Step, shared: &mut Shared) {
        if !self.no_flash {
            self.remark.clear();
            self.phase = Phase::Capturing(step);
            shared.dome(DomeCommand::Retake(step));
        }
    }

    fn save(&mut self, shared: &mut Shared) {
        let Some(capture) = &self.capture else { return };
        let request = EnrollRequest::new(&self.applicant, capture, self.overridden.clone());
        shared.records(RecordsCommand::Save(Box::new(request)));
        self.remark.clear();
        self.phase = Phase::Saving { is_waiting: false };
    }

    /// To the review if there is still a whole capture, or else to the start.
    fn fall_back(&mut self, why: impl ToString) {
        self.remark = sentence(why);
        self.phase = self
            .capture
            .as_ref()
            .map_or(Phase::Seating, |_| Phase::Review);
        self.tiles = self
            .capture
            .as_ref()
            .map(|c| c.tiles.clone())
            .unwrap_or_default();
    }

    fn give_up(&mut self, shared: &mut Shared) -> Screen {
        let id = &self.applicant.id;
        let outcome = match &self.phase {
            Phase::Saving { .. } => {
                format!("Gave up saving {id}: look for it when the gallery is back")
            }
            Phase::Comparing(other) => format!("{id} not saved: compared with {}", other.id),
            _ => format!("{id} cancelled: nothing saved"),
        };
        shared.log(CAUTION, outcome);
        shared.records(RecordsCommand::Abandon);
        Screen::home(shared)
    }

    pub fn hear(&mut self, event: Event, shared: &mut Shared) -> Option<Screen> {
        match (&mut self.phase, event) {
            (Phase::Capturing(step), Event::Progress(progress)) => match progress {
                Progress::Taking(next) => *step = next,
                Progress::Retaking(finding) => self.remark = sentence(finding),
                Progress::Taken(tile) => {
                    self.tiles.retain(|old| old.step != tile.step);
                    self.tiles.push(tile);
                }
            },
            (Phase::Capturing(_), Event::Captured(Ok(capture))) => {
                self.refusals += u32::from(capture.refusal().is_some());
                self.capture = Some(capture);
                self.fall_back("");
            }
            (Phase::Capturing(_), Event::Captured(Err(Halt::Refused(finding)))) => {
                self.refusals += 1;
                self.seat(shared);
                self.fall_back(finding);
            }
            (Phase::Capturing(_), Event::Captured(Err(Halt::Device(error)))) => {
                self.fall_back(format!("nothing was saved, because {error}"));
            }
            (Phase::Saving { is_waiting }, Event::Waiting) => *is_waiting = true,
            (Phase::Saving { .. }, Event::Decided(verdict)) => {
                return self.decided(verdict, shared);
            }
            (Phase::Comparing(comparison), Event::LookedUp(_, Some(on_file))) => {
                comparison.fetched(on_file)
            }
            _ => {}
        }
        None
    }

    fn decided(&mut self, verdict: Result<Verdict, String>, shared: &mut Shared) -> Option<Screen> {
        self.dialog = None;
        match verdict {
            Ok(Verdict::Saved { replaced, .. }) => {
                let done = if replaced { "Renewed" } else { "Enrolled" };
                let how = self.overridden.as_ref().map_or("", |_| ", by override");
                shared.log(GOOD, format!("{done} {}{how}", self.applicant.id));
                return Some(Screen::home(shared));
            }
            Ok(Verdict::Duplicate { other, score, .. }) => {
                shared.records(RecordsCommand::LookUp(other.clone()));
                self.phase = Phase::Comparing(Comparison::new(other, score, false));
            }
            Ok(Verdict::NotVerified { score, .. }) => {
                let own = self.applicant.id.clone();
                shared.records(RecordsCommand::LookUp(own.clone()));
                self.phase = Phase::Comparing(Comparison::new(own, score, true));
            }
            Ok(Verdict::NoConsent) => self.fall_back("no consent"),
            Ok(Verdict::IdTaken) => self.phase = Phase::IdTaken,
            Ok(Verdict::Refused(finding)) => self.fall_back(finding),
            Err(error) => self.fall_back(format!("not saved: {error}")),
        }
        None
    }
}
