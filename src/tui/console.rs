//! Joining the screens to a running booth and to the terminal.

use std::sync::Arc;
use std::time::Instant;

use super::app::App;
use super::keyboard::Typed;
use super::sim_controls::SimControls;
use super::state::BoothState;
use super::terminal::{Input, Terminal, TerminalError};
use crate::acquisition::Devices;
use crate::booth::{Booth, Options};
use crate::capture::Setup;
use office::SharedIndex;

/// Shows the booth until the operator quits or a signal comes, and leaves the dome dark.
pub async fn run(
    setup: &Arc<Setup>,
    index: &SharedIndex,
    devices: Arc<dyn Devices>,
    options: Options,
    simulator: Option<SimControls>,
) -> Result<(), TerminalError> {
    let mut terminal = Terminal::open()?;
    let mut console = Console::open(setup, index, devices, options, simulator);
    let mut last_frame = None;
    let ended = loop {
        let started = Instant::now();
        if let Err(error) = terminal.draw(|frame, painter| console.app.draw(frame, painter)) {
            break Err(error);
        }
        console.app.shown(Instant::now());
        let frame = console.app.state.picture.as_ref().map(Arc::as_ptr);
        let is_new_frame = std::mem::replace(&mut last_frame, frame) != frame;
        tracing::trace!(took = ?started.elapsed(), is_new_frame, "screen drawn");
        tokio::select! {
            biased;
            input = terminal.typed() => match input {
                Input::Key(typed) => console.take(typed),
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
        options: Options,
        simulator: Option<SimControls>,
    ) -> Self {
        let state = BoothState::new(&setup.rig, &index.address.booth, options.clone());
        Self {
            app: App::new(state, simulator),
            booth: Booth::open(setup, index, devices, options),
        }
    }

    pub fn take(&mut self, typed: Typed) {
        self.app.take(typed);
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
        self.app.state.picture = self.booth.picture.borrow_and_update().clone();
        self.pass_on();
    }

    fn pass_on(&mut self) {
        for command in self.app.state.outbox.drain(..) {
            self.booth.send(command);
        }
    }
}
