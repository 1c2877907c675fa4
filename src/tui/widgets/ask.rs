//! Asking the operator for one line of text.

use ratatui::Frame;
use ratatui::crossterm::event::{Event, KeyCode, KeyEvent};
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::Line;
use ratatui::widgets::{Padding, Paragraph, Wrap};
use tui_input::Input;
use tui_input::backend::crossterm::EventHandler;

use crate::tui::widgets::theme::{ACCENT, BAD, panel};
use crate::tui::words::sentence;

/// A line of text being edited.
#[derive(Default)]
pub struct Field(Input);

impl Field {
    pub fn new(text: String) -> Self {
        Self(Input::new(text))
    }

    pub fn text(&self) -> &str {
        self.0.value()
    }

    /// Says whether the text changed.
    pub fn press(&mut self, key: KeyEvent) -> bool {
        self.0
            .handle_event(&Event::Key(key))
            .is_some_and(|change| change.value)
    }

    pub fn draw(&self, frame: &mut Frame, area: Rect, has_cursor: bool) {
        if area.is_empty() {
            return;
        }
        let scroll = self.0.visual_scroll(usize::from(area.width) - 1) * usize::from(has_cursor);
        let style = if has_cursor {
            Style::new().underlined()
        } else {
            Style::new()
        };
        let text = Paragraph::new(self.text())
            .style(style)
            .scroll((0, scroll as u16));
        frame.render_widget(text, Rect { height: 1, ..area });
        if has_cursor {
            let column = self.0.visual_cursor().saturating_sub(scroll) as u16;
            frame.set_cursor_position((area.x + column, area.y));
        }
    }
}

pub enum Reply<'a> {
    Pending,
    Cancelled,
    Text(&'a str),
}

pub struct Ask {
    title: &'static str,
    question: String,
    field: Field,
    objection: String,
}

impl Ask {
    pub const KEYS: [(&str, &str); 3] =
        [("Enter", "confirm"), ("Ctrl-U", "clear"), ("Esc", "cancel")];

    pub fn new(title: &'static str, question: impl Into<String>, suggestion: String) -> Self {
        Self {
            title,
            question: question.into(),
            field: Field::new(suggestion),
            objection: String::new(),
        }
    }

    pub fn press(&mut self, key: KeyEvent) -> Reply<'_> {
        match key.code {
            KeyCode::Esc => Reply::Cancelled,
            KeyCode::Enter => Reply::Text(self.field.text().trim()),
            _ => {
                self.field.press(key);
                self.objection.clear();
                Reply::Pending
            }
        }
    }

    /// Takes a burst as text, up to its first line end. Confirming takes a key of its own, or a
    /// stray scan could erase a record or override a check.
    pub fn paste(&mut self, keys: Vec<KeyEvent>) {
        self.objection.clear();
        for key in keys {
            if key.code == KeyCode::Enter {
                return self.object("now press Enter to confirm");
            }
            self.field.press(key);
        }
    }

    pub fn object(&mut self, why: impl ToString) {
        self.objection = sentence(why);
    }

    pub fn draw(&self, frame: &mut Frame, area: Rect) {
        let block = panel(self.title)
            .border_style(ACCENT)
            .padding(Padding::horizontal(1));
        let block = match self.objection.as_str() {
            "" => block,
            objection => block.title_bottom(Line::styled(format!(" {objection} "), BAD)),
        };
        let rows = Layout::vertical([Constraint::Max(3), Constraint::Length(1)]);
        let [question, field] = block.inner(area).layout(&rows);
        frame.render_widget(block, area);
        frame.render_widget(
            Paragraph::new(&*self.question).wrap(Wrap { trim: true }),
            question,
        );
        self.field.draw(frame, field, true);
    }
}
