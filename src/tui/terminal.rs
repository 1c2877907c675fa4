//! Taking over the terminal, and giving it back on any exit, panic or signal.

use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use ratatui::crossterm::event::{
    self, DisableBracketedPaste, EnableBracketedPaste, Event, KeyCode, KeyEvent,
};
use ratatui::crossterm::execute;
use ratatui::{DefaultTerminal, Frame};
use tokio::sync::mpsc;

use super::keyboard::{Admission, Gate, Guard, KeyFilter, Typed, is_control};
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

pub enum Input<K> {
    Key(K),
    Resized,
    /// A signal, or a terminal that went away.
    Quit,
}

/// The whole window, until this is dropped.
pub struct Terminal {
    terminal: DefaultTerminal,
    painter: Painter,
    inputs: mpsc::UnboundedReceiver<Input<Typed>>,
    signals: Signals,
    gate: Gate,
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
        execute!(io::stdout(), EnableBracketedPaste).map_err(TerminalError::Failed)?;
        let (sender, inputs) = mpsc::unbounded_channel();
        std::thread::spawn(move || read_keyboard(&sender));
        Ok(Self {
            terminal,
            painter,
            inputs,
            signals,
            gate: Gate::default(),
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
    pub async fn typed(&mut self) -> Input<Typed> {
        tokio::select! {
            input = self.inputs.recv() => input.unwrap_or(Input::Quit),
            () = self.signals.received() => Input::Quit,
        }
    }

    /// The same for a screen with no text fields, where Enter and every letter need the guard of an
    /// answer. The key is `None` if it came too soon. Ctrl-C quits.
    pub async fn input(&mut self) -> Input<Option<KeyEvent>> {
        self.gate.show(Some(""), Instant::now());
        loop {
            let typed = match self.typed().await {
                Input::Key(Typed::Silence(silence)) => match self.gate.release(silence, "") {
                    Some(key) => return Input::Key(Some(key)),
                    None => continue,
                },
                Input::Key(typed) => typed,
                Input::Resized => return Input::Resized,
                Input::Quit => return Input::Quit,
            };
            self.gate.interrupt();
            let press = match typed {
                Typed::Key(press) => press,
                Typed::Stop => return Input::Key(Some(KeyCode::Esc.into())),
                _ => continue,
            };
            let guard = match press.key.code {
                _ if is_control(press.key, 'c') && press.follows_pause => return Input::Quit,
                KeyCode::Enter | KeyCode::Char(_) => Guard::Answer,
                _ => Guard::Free,
            };
            match self.gate.admit(press, guard, "") {
                Admission::Now => return Input::Key(Some(press.key)),
                Admission::Later => {}
                Admission::TooSoon => return Input::Key(None),
            }
        }
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        // A terminal that has gone away cannot be restored, nor told so.
        let _ = execute!(io::stdout(), DisableBracketedPaste);
        let _ = self.terminal.show_cursor();
        let _ = ratatui::try_restore();
    }
}

/// Runs on a thread that does nothing else, so that each key is timed as it arrives.
fn read_keyboard(inputs: &mpsc::UnboundedSender<Input<Typed>>) -> io::Result<()> {
    let send = |typed: Option<Typed>| drop(typed.map(|typed| inputs.send(Input::Key(typed))));
    let mut filter = KeyFilter::default();
    while !inputs.is_closed() {
        let wait = (filter.deadline()).map(|at| at.saturating_duration_since(Instant::now()));
        // Only a poll that finds nothing is silence. If this thread is late, a burst holds.
        if !event::poll(wait.unwrap_or(KEY_POLL).min(KEY_POLL))? {
            if wait.is_some_and(|wait| wait <= KEY_POLL) {
                send(filter.expire());
            }
            continue;
        }
        match event::read()? {
            Event::Key(key) if !key.is_release() => send(filter.push(key, Instant::now())),
            Event::Paste(text) => send(filter.paste(&text, Instant::now())),
            Event::Resize(..) => drop(inputs.send(Input::Resized)),
            _ => {}
        }
    }
    Ok(())
}
