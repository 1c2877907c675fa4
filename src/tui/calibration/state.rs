//! Where the guided calibration stands, and what each key does.

use std::sync::Arc;

use image::RgbImage;
use ratatui::crossterm::event::KeyCode;

use crate::calibration::{
    CalibrationCommand, CalibrationEvent, CalibrationStep, Diagnosis, Measurement,
};
use crate::rig::{MeasuredLight, Rig, RigFile};

const LAST: usize = CalibrationStep::ALL.len() - 1;

pub enum KeyAction {
    Send(CalibrationCommand),
    Quit,
}

pub enum StepStatus {
    Waiting,
    Running,
    Done(Measurement),
    Failed(Vec<Diagnosis>),
}

pub struct CalibrationScreen {
    file: RigFile,
    /// With everything measured so far.
    rig: Rig,
    /// The directions that were accepted before this run. Other mounts are told to move until they
    /// are in place, however often they are measured.
    accepted: Vec<MeasuredLight>,
    pub simulated: bool,
    /// The calibration that the file holds.
    pub in_force: String,
    pub steps: [StepStatus; CalibrationStep::ALL.len()],
    pub current: usize,
    pub picture: Option<Arc<RgbImage>>,
    pub unsaved: bool,
    /// The answer to the last key.
    pub notice: Option<String>,
    warned_of_loss: bool,
    saved: Option<String>,
}

impl CalibrationScreen {
    pub fn new(file: RigFile, rig: Rig, simulated: bool) -> Self {
        Self {
            in_force: label(&file),
            accepted: rig.calibration.clone().unwrap_or_default().lights,
            file,
            rig,
            simulated,
            steps: CalibrationStep::ALL.map(|_| StepStatus::Waiting),
            current: 0,
            picture: None,
            unsaved: false,
            notice: None,
            warned_of_loss: false,
            saved: None,
        }
    }

    pub fn progress(&self) -> &StepStatus {
        &self.steps[self.current]
    }

    pub fn is_last(&self) -> bool {
        self.current == LAST
    }

    pub fn handle(&mut self, event: CalibrationEvent) {
        match (event, self.progress()) {
            (CalibrationEvent::Picture(picture), _) => self.picture = Some(picture),
            (CalibrationEvent::Measured(measurement), StepStatus::Running) => {
                measurement.apply(&mut self.rig);
                self.unsaved = true;
                self.steps[self.current] = StepStatus::Done(measurement);
            }
            // It finished just as it was stopped.
            (CalibrationEvent::Measured(_), _) => {}
            (CalibrationEvent::Failed(error), StepStatus::Done(_)) => {
                self.notice = Some(error.to_string())
            }
            (CalibrationEvent::Failed(error), _) => {
                self.steps[self.current] = StepStatus::Failed(error.findings())
            }
        }
    }

    pub fn press(&mut self, key: KeyCode) -> Option<KeyAction> {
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
            (KeyCode::Char('q'), _) => return Some(KeyAction::Quit),
            (KeyCode::Char('s'), _) => self.save(),
            (KeyCode::Esc, StepStatus::Running) => {
                self.steps[self.current] = StepStatus::Waiting;
                return Some(KeyAction::Send(CalibrationCommand::Stop));
            }
            (_, StepStatus::Running) => {}
            (KeyCode::Left | KeyCode::Up, _) => self.current = self.current.saturating_sub(1),
            (KeyCode::Right | KeyCode::Down, _) => self.current = LAST.min(self.current + 1),
            (KeyCode::Enter, StepStatus::Done(_)) if self.is_last() => {}
            (KeyCode::Enter, StepStatus::Done(_)) => {
                self.current += 1;
                return Some(self.start());
            }
            (KeyCode::Enter | KeyCode::Char('r'), _) => return Some(self.start()),
            _ => {}
        }
        None
    }

    fn start(&mut self) -> KeyAction {
        self.steps[self.current] = StepStatus::Running;
        let (step, mut rig) = (CalibrationStep::ALL[self.current], self.rig.clone());
        if let Some(calibration) = &mut rig.calibration {
            calibration.lights.clone_from(&self.accepted);
        }
        KeyAction::Send(CalibrationCommand::Measure(step, rig.into()))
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

    pub fn summary(&self) -> String {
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
