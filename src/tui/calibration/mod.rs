//! The guided calibration: four steps beside a live picture, saved only when the technician says.

mod state;
#[cfg(test)]
mod tests;
mod view;

use std::sync::Arc;

use super::keyboard::TOO_SOON;
use super::terminal::{Input, Terminal, TerminalError};
use crate::acquisition::Devices;
use crate::calibration::CalibrationTask;
use crate::rig::{Rig, RigFile};
use state::{CalibrationScreen, KeyAction};

/// Gives a line that says how it ended.
pub async fn run(
    devices: Arc<dyn Devices>,
    file: RigFile,
    rig: Rig,
    simulated: bool,
) -> Result<String, TerminalError> {
    let mut terminal = Terminal::open()?;
    let mut task = CalibrationTask::start(devices, rig.clone());
    let mut state = CalibrationScreen::new(file, rig, simulated);
    loop {
        terminal.draw(|frame, painter| view::draw(&state, frame, painter))?;
        tokio::select! {
                    event = task.event() => state.handle(event),
                    input = terminal.input() => match input {
                        Input::Quit => break,
                        Input::Resized => {}
                        Input::Key(None) => state.notice = Some(TOO_SOON.into()),
        Input::Key(Some(key)) => match state.press(key.code) {
                            Some(KeyAction::Send(command)) => task.send(command),
                            Some(KeyAction::Quit) => break,
                            None => {}
                        },
                    },
                }
    }
    Ok(state.summary())
}
