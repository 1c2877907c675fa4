//! The guided calibration: four steps beside a live picture, saved only when the technician says.

mod bench;
mod state;
#[cfg(test)]
mod tests;
mod view;

use std::sync::Arc;

use super::terminal::{Input, Terminal, TerminalError};
use crate::acquisition::Devices;
use crate::rig::{Rig, RigFile};
use bench::Bench;
use state::{State, Wish};

/// Gives a line that says how it ended.
pub async fn run(
    devices: Arc<dyn Devices>,
    file: RigFile,
    rig: Rig,
    simulated: bool,
) -> Result<String, TerminalError> {
    let mut terminal = Terminal::open()?;
    let mut bench = Bench::start(devices, rig.clone());
    let mut state = State::new(file, rig, simulated);
    loop {
        terminal.draw(|frame, painter| view::draw(&state, frame, painter))?;
        tokio::select! {
            news = bench.news() => state.hear(news),
            input = terminal.input() => match input {
                Input::Quit => break,
                Input::Resized => {}
                Input::Key(key) => match state.press(key.code) {
                    Some(Wish::Order(order)) => bench.order(order),
                    Some(Wish::Quit) => break,
                    None => {}
                },
            },
        }
    }
    Ok(state.farewell())
}
