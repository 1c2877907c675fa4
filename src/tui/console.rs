//! Wiring the screens to a running booth and to the terminal.

use std::sync::Arc;

use ratatui::crossterm::event::KeyEvent;

use super::terminal::{Input, Terminal, TerminalError};
use crate::acquisition::Devices;
use crate::booth::Booth;
use crate::capture::Setup;
use crate::matching::SharedIndex;
use crate::tui::app::App;
use crate::tui::sim_controls::SimControls;

/// Shows the booth until the operator quits or a signal comes, and leaves the dome dark.
pub async fn run(
    setup: &Arc<Setup>,
    index: &SharedIndex,
    devices: Arc<dyn Devices>,
    stage: Option<SimControls>,
) -> Result<(), TerminalError> {
    let mut terminal = Terminal::open()?;
    let mut console = Console::open(setup, index, devices, stage);
    let ended = loop {
        if let Err(error) = terminal.draw(|frame, painter| console.app.draw(frame, painter)) {
            break Err(error);
        }
        tokio::select! {
            biased;
            input = terminal.input() => match input {
                Input::Key(key) => console.press(key),
                Input::Resized => {}
                Input::Quit => break Ok(()),
            },
            () = console.hear() => {}
        }
        if console.app.has_quit {
            break Ok(());
        }
    };
    console.booth.close().await;
    ended
}

pub struct Console {
    pub app: App,
    pub booth: Booth,
}

impl Console {
    pub fn open(
        setup: &Arc<Setup>,
        index: &SharedIndex,
        devices: Arc<dyn Devices>,
        stage: Option<SimControls>,
    ) -> Self {
        Self {
            app: App::new(&setup.rig, index.booth_name(), stage),
            booth: Booth::open(setup, index, devices),
        }
    }

    pub fn press(&mut self, key: KeyEvent) {
        self.app.press(key);
        self.pass_on();
    }

    /// Waits for a frame or an event, and takes in all that has come. Safe to cancel.
    pub async fn hear(&mut self) {
        tokio::select! {
            Some(event) = self.booth.events.recv() => self.app.hear(event),
            Ok(()) = self.booth.picture.changed() => {}
            else => std::future::pending().await,
        }
        while let Ok(event) = self.booth.events.try_recv() {
            self.app.hear(event);
        }
        self.app.shared.picture = self.booth.picture.borrow_and_update().clone();
        self.pass_on();
    }

    fn pass_on(&mut self) {
        for command in self.app.shared.outbox.drain(..) {
            self.booth.send(command);
        }
    }
}
