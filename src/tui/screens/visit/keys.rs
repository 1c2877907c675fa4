//! What each key does during a visit.

use ratatui::crossterm::event::KeyCode::{self, Char, Enter, Esc, Tab};
use ratatui::crossterm::event::KeyEvent;

use super::{Dialog, Phase, VisitScreen};
use crate::capture::{LightChoice, Step};
use crate::rig::Channel;
use crate::tui::keyboard::Guard;
use crate::tui::screens::screen::Route;
use crate::tui::state::BoothState;
use crate::tui::widgets::ask::{Ask, Reply};
use crate::tui::widgets::theme::Keys;

impl VisitScreen {
    pub(super) fn offered_keys(&self) -> Keys {
        let sitting = &self.sitting;
        let mut keys = match (&self.dialog, &self.phase) {
            (Some(Dialog::Reason(_)), _) => return Ask::KEYS.into(),
            (Some(Dialog::Discard), _) => return vec![("y", "discard it"), ("n", "keep it")],
            (Some(Dialog::Presence), _) => {
                return vec![("y", "yes, a person: save"), ("n", "no, go back")];
            }
            (_, Phase::Capturing(_)) => return vec![("Esc", "stop, lights off")],
            (_, Phase::Saving { .. }) => return vec![("Esc", "give up")],
            (_, Phase::Comparing(comparison)) => return comparison.keys(),
            (_, Phase::IdTaken) => return vec![("y", "renew that record"), ("Esc", "discard")],
            (_, Phase::Seating(Some(_))) => {
                return vec![("Enter", "start now"), ("Esc", "stop, lights off")];
            }
            (_, Phase::Seating(None)) => vec![("Enter", "start now"), ("a", "start when still")],
            (_, Phase::Review) if self.shows_applicant => {
                return vec![
                    ("Enter", "save"),
                    ("p", "another portrait"),
                    ("Esc", "back"),
                ];
            }
            (_, Phase::Review) if sitting.may_save() => {
                vec![("Enter", "save"), ("z", "show"), ("r", "retake")]
            }
            (_, Phase::Review) => vec![("Enter", "try again")],
        };
        if matches!(self.phase, Phase::Review) && sitting.is_sweep() {
            let other_view = if self.shows_checks {
                "lights"
            } else {
                "checks"
            };
            keys.extend([("1-9", "light"), ("p", "portrait"), ("Tab", other_view)]);
        }
        keys.extend((sitting.may_use_steady_light()).then_some(("l", "use the steady light")));
        keys.extend((sitting.visit.may_offer_override()).then_some(("o", "override")));
        keys.push(("Esc", "cancel"));
        keys
    }

    pub(super) fn guard_of(&self, key: KeyCode) -> Guard {
        match (&self.dialog, &self.phase, key) {
            (Some(Dialog::Reason(_)), _, Enter)
            | (Some(Dialog::Discard | Dialog::Presence), _, Char('y' | 'Y')) => Guard::Answer,
            (Some(_), ..)
            | (_, Phase::Capturing(_) | Phase::Saving { .. }, _)
            | (.., Char('?' | 'z')) => Guard::Free,
            (_, Phase::Seating(_) | Phase::Comparing(_), Esc) | (.., Enter | Char(_)) => {
                Guard::Answer
            }
            _ => Guard::Free,
        }
    }

    pub(super) fn command(&mut self, key: KeyCode, state: &mut BoothState) -> Option<Route> {
        let (sitting, letter) = (&self.sitting, key.as_char());
        match (
            &self.phase,
            letter.map_or(key, |c| Char(c.to_ascii_lowercase())),
        ) {
            (Phase::Seating(_), Enter) => self.capture(state),
            (Phase::Seating(None), Char('a')) => {
                self.remark.clear();
                self.start_over(state);
            }
            (Phase::Seating(_), Esc) | (Phase::Comparing(_), Enter | Esc) => {
                return Some(self.give_up(state));
            }
            (Phase::Review, Enter) if sitting.may_save() => self.save(state),
            (Phase::Review, Char('z')) if sitting.may_save() => self.shows_applicant ^= true,
            (Phase::Review, Esc) if self.shows_applicant => self.shows_applicant = false,
            (Phase::Review, Tab) => self.shows_checks ^= true,
            // They have turned to look at the screen, so they are seated again first.
            (Phase::Review, Char('p')) if sitting.is_sweep() => {
                (self.is_for_portrait, self.remark) = (true, String::new());
                self.arm(state);
            }
            (Phase::Review, Enter | Char('p'))
            | (Phase::Review | Phase::Comparing(_), Char('r')) => self.start_over(state),
            (Phase::Review, Char(digit @ '0'..='9')) if sitting.is_sweep() => {
                // The tenth light is under 0, as on the keyboard.
                let channel = Channel::new((digit as u16 - u16::from(b'0') + 9) % 10 + 1)?;
                if (state.rig.lights.iter()).any(|light| light.channel == channel) {
                    self.retake(Step::Light(channel), state);
                }
            }
            (Phase::Seating(_) | Phase::Review, Char('l')) if sitting.may_use_steady_light() => {
                (self.sitting.lights, self.remark) = (LightChoice::Steady, String::new());
                self.is_for_portrait = false;
                self.start_over(state);
            }
            (Phase::Seating(None) | Phase::Review, Char('o'))
                if sitting.visit.may_offer_override() =>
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
                self.dialog = Some(Dialog::Discard)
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

    pub(super) fn answer(
        &mut self,
        dialog: Dialog,
        key: KeyEvent,
        state: &mut BoothState,
    ) -> Option<Route> {
        match (dialog, key.code) {
            (Dialog::Reason(ask), _) => self.give_reason(ask, key, state),
            (Dialog::Discard, Char('y' | 'Y')) => return Some(self.give_up(state)),
            (Dialog::Presence, Char('y' | 'Y')) => {
                self.sitting.is_seen_in_person = true;
                self.save(state);
            }
            (_, Char('n' | 'N') | Esc) => {}
            (dialog, _) => self.dialog = Some(dialog),
        }
        None
    }

    fn give_reason(&mut self, mut ask: Ask, key: KeyEvent, state: &mut BoothState) {
        let compared = match &self.phase {
            Phase::Comparing(comparison) => vec![comparison.case.other.clone()],
            _ => Vec::new(),
        };
        let visit = &mut self.sitting.visit;
        let overridden = match ask.press(key) {
            Reply::Cancelled => return,
            Reply::Pending => None,
            Reply::Text(text) => {
                Some((text.parse()).and_then(|reason| visit.override_with(reason, compared)))
            }
        };
        match (overridden, &self.phase) {
            (Some(Ok(())), Phase::Seating(_)) => return self.capture(state),
            (Some(Ok(())), _) => return self.save(state),
            (Some(Err(error)), _) => ask.object(error),
            (None, _) => {}
        }
        self.dialog = Some(Dialog::Reason(ask));
    }
}
