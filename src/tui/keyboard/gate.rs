//! Letting a key answer, light or quit only if a person can have meant it.

use std::time::{Duration, Instant};

use ratatui::crossterm::event::KeyEvent;

use super::{PAUSE, Press, SETTLE};

pub const TOO_SOON: &str = "That key came too soon. Wait a second, then press it by itself.";

/// What a key must show before it acts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Guard {
    /// It types, moves about or stops something.
    Free,
    /// Its question has been on screen for a pause with no key in it, and no key follows at once.
    Answer,
    /// It has a whole pause on either side, since it could be the first letter of a slow scan.
    Alone,
}

pub enum Admission {
    Now,
    /// If silence follows.
    Later,
    TooSoon,
}

#[derive(Default)]
pub struct Gate {
    /// The name of the question on screen, and since when it has been there.
    shown: Option<(&'static str, Instant)>,
    waiting: Option<(KeyEvent, Guard, &'static str)>,
}

impl Gate {
    /// Call after each drawing, with `None` if the question was hidden.
    pub fn show(&mut self, question: Option<&'static str>, now: Instant) {
        if question != self.shown.map(|(shown, _)| shown) {
            self.shown = question.map(|question| (question, now));
        }
    }

    pub fn admit(&mut self, press: Press, guard: Guard, question: &'static str) -> Admission {
        let was_read = (self.shown)
            .is_some_and(|(shown, since)| shown == question && press.at >= since + PAUSE);
        match guard {
            Guard::Free => return Admission::Now,
            Guard::Answer if !was_read => return Admission::TooSoon,
            _ if !press.follows_pause => return Admission::TooSoon,
            _ => self.waiting = Some((press.key, guard, question)),
        }
        Admission::Later
    }

    /// Gives the key that has waited for this silence, unless the question has changed under it.
    pub fn release(&mut self, silence: Duration, question: &'static str) -> Option<KeyEvent> {
        let is_due = |guard| silence >= if guard == Guard::Alone { PAUSE } else { SETTLE };
        let (key, _, asked) = self.waiting.take_if(|(_, guard, _)| is_due(*guard))?;
        (asked == question).then_some(key)
    }

    /// Gives the key that was waiting, which more typing has shown not to stand alone.
    pub fn interrupt(&mut self) -> Option<(KeyEvent, Guard)> {
        self.waiting.take().map(|(key, guard, _)| (key, guard))
    }
}
