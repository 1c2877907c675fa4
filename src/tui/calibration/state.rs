//! Where the guided calibration stands, and what each key does.

use std::sync::Arc;

use image::RgbImage;
use ratatui::crossterm::event::KeyCode;

use super::bench::{News, Order};
use crate::calibration::{Finding, Measurement, Step};
use crate::rig::{Rig, RigFile};

const LAST: usize = Step::ALL.len() - 1;

pub enum Wish {
    Order(Order),
    Quit,
}

pub enum Progress {
    Waiting,
    Running,
    Done(Measurement),
    Failed(Vec<Finding>),
}

pub struct State {
    file: RigFile,
    /// With everything measured so far.
    rig: Rig,
    pub simulated: bool,
    /// The calibration that the file holds.
    pub in_force: String,
    pub steps: [Progress; Step::ALL.len()],
    pub current: usize,
    pub picture: Option<Arc<RgbImage>>,
    pub unsaved: bool,
    /// The answer to the last key.
    pub notice: Option<String>,
    warned_of_loss: bool,
    saved: Option<String>,
}

impl State {
    pub fn new(file: RigFile, rig: Rig, simulated: bool) -> Self {
        Self {
            in_force: label(&file),
            file,
            rig,
            simulated,
            steps: Step::ALL.map(|_| Progress::Waiting),
            current: 0,
            picture: None,
            unsaved: false,
            notice: None,
            warned_of_loss: false,
            saved: None,
        }
    }

    pub fn progress(&self) -> &Progress {
        &self.steps[self.current]
    }

    pub fn is_last(&self) -> bool {
        self.current == LAST
    }

    pub fn hear(&mut self, news: News) {
        match (news, self.progress()) {
            (News::Picture(picture), _) => self.picture = Some(picture),
            (News::Measured(measurement), Progress::Running) => {
                measurement.apply(&mut self.rig);
                self.unsaved = true;
                self.steps[self.current] = Progress::Done(measurement);
            }
            // It finished just as it was stopped.
            (News::Measured(_), _) => {}
            (News::Failed(error), Progress::Done(_)) => self.notice = Some(error.to_string()),
            (News::Failed(error), _) => {
                self.steps[self.current] = Progress::Failed(error.findings())
            }
        }
    }

    pub fn press(&mut self, key: KeyCode) -> Option<Wish> {
        self.notice = None;
        let warned = std::mem::take(&mut self.warned_of_loss);
        let key = key
            .as_char()
            .map_or(key, |c| KeyCode::Char(c.to_ascii_lowercase()));
        match (key, self.progress()) {
            (KeyCode::Char('q'), _) if self.unsaved && !warned => {
                self.warned_of_loss = true;
                self.notice =
                    Some("Not saved. Press s to save, or q again to discard the results.".into());
            }
            (KeyCode::Char('q'), _) => return Some(Wish::Quit),
            (KeyCode::Char('s'), _) => self.save(),
            (KeyCode::Esc, Progress::Running) => {
                self.steps[self.current] = Progress::Waiting;
                return Some(Wish::Order(Order::Stop));
            }
            (_, Progress::Running) => {}
            (KeyCode::Left | KeyCode::Up, _) => self.current = self.current.saturating_sub(1),
            (KeyCode::Right | KeyCode::Down, _) => self.current = LAST.min(self.current + 1),
            (KeyCode::Enter, Progress::Done(_)) if self.is_last() => {}
            (KeyCode::Enter, Progress::Done(_)) => {
                self.current += 1;
                return Some(self.start());
            }
            (KeyCode::Enter | KeyCode::Char('r'), _) => return Some(self.start()),
            _ => {}
        }
        None
    }

    fn start(&mut self) -> Wish {
        self.steps[self.current] = Progress::Running;
        Wish::Order(Order::Measure(
            Step::ALL[self.current],
            Box::new(self.rig.clone()),
        ))
    }

    fn save(&mut self) {
        if !self.unsaved {
            self.notice = Some("There is nothing new to save.".into());
            return;
        }
        self.notice = Some(
            match self.file.save_calibration(&self.rig, self.simulated) {
                Ok(id) => {
                    (self.unsaved, self.in_force) = (false, label(&self.file));
                    self.saved
                        .insert(format!(
                            "Saved as calibration {id} in {}.",
                            self.file.name()
                        ))
                        .clone()
                }
                Err(error) => error.to_string(),
            },
        );
    }

    pub fn farewell(&self) -> String {
        match &self.saved {
            Some(saved) => format!("{saved} `ninelight calibrate undo` takes it back."),
            None => "Nothing was saved.".into(),
        }
    }
}

fn label(file: &RigFile) -> String {
    let rig = file.parse();
    rig.map(|rig| rig.calibration_label(jiff::Timestamp::now()))
        .unwrap_or_default()
}
