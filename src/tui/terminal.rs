//! Taking over the terminal, and giving it back on any exit, panic or signal.

use std::io::{self, IsTerminal};
use std::time::Duration;

use ratatui::crossterm::event::{self, Event, KeyCode, KeyEvent, KeyModifiers};
use ratatui::{DefaultTerminal, Frame};
use tokio::sync::mpsc;

use crate::runtime::Signals;
use crate::tui::widgets::painter::Painter;

/// How long the keyboard's thread may outlive the screen.
const KEY_POLL: Duration = Duration::from_millis(250);

#[derive(Debug, thiserror::Error)]
pub enum TerminalError {
    #[error(
        "this command draws on a terminal, and its input or output is not one; \
         run it in a terminal window, or see its --help for a form that needs none"
    )]
    NotATerminal,
    #[error("the terminal failed: {0}; run the command again in a new terminal window")]
    Failed(io::Error),
}

pub enum Input {
    Key(KeyEvent),
    Resized,
    /// Ctrl-C, a signal, or a terminal that went away.
    Quit,
}

/// The whole window, until this is dropped.
pub struct Terminal {
    terminal: DefaultTerminal,
    painter: Painter,
    events: mpsc::UnboundedReceiver<Event>,
    signals: Signals,
}

impl Terminal {
    /// Whether there is a terminal to open. Ask before opening devices or files.
    pub fn require() -> Result<(), TerminalError> {
        let present = io::stdin().is_terminal() && io::stdout().is_terminal();
        present.then_some(()).ok_or(TerminalError::NotATerminal)
    }

    /// Must be called inside the runtime, which catches the signals.
    pub fn open() -> Result<Self, TerminalError> {
        Self::require()?;
        let signals = Signals::catch().map_err(TerminalError::Failed)?;
        // This also installs a panic hook that restores the terminal before the message prints.
        let terminal = ratatui::try_init().map_err(TerminalError::Failed)?;
        // The painter reads the terminal's answers, so it goes before the keyboard's thread.
        let painter = Painter::for_this_terminal();
        let (sender, events) = mpsc::unbounded_channel();
        std::thread::spawn(move || forward_events(&sender));
        Ok(Self {
            terminal,
            painter,
            events,
            signals,
        })
    }

    pub fn draw(
        &mut self,
        screen: impl FnOnce(&mut Frame, &mut Painter),
    ) -> Result<(), TerminalError> {
        let drawn = self.terminal.draw(|frame| {
            screen(frame, &mut self.painter);
            self.painter.finish(frame.buffer_mut());
        });
        drawn.map(drop).map_err(TerminalError::Failed)
    }

    /// The next thing the user did. Safe to cancel in a `select!`.
    pub async fn input(&mut self) -> Input {
        loop {
            let event = tokio::select! {
                event = self.events.recv() => event,
                () = self.signals.received() => None,
            };
            return match event {
                None => Input::Quit,
                Some(Event::Key(key)) if is_ctrl_c(key) => Input::Quit,
                Some(Event::Key(key)) if !key.is_release() => Input::Key(key),
                Some(Event::Resize(..)) => Input::Resized,
                Some(_) => continue,
            };
        }
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        // A terminal that has gone away cannot be restored, nor told so.
        let _ = self.terminal.show_cursor();
        let _ = ratatui::try_restore();
    }
}

fn is_ctrl_c(key: KeyEvent) -> bool {
    key.code == KeyCode::Char('c') && key.modifiers.contains(KeyModifiers::CONTROL)
}

fn forward_events(sender: &mpsc::UnboundedSender<Event>) -> io::Result<()> {
    while !sender.is_closed() {
        if event::poll(KEY_POLL)? {
            let _ = sender.send(event::read()?);
        }
    }
    Ok(())
}
