//! The question before quitting with a visit open. It fits a window of any size.

use ratatui::Frame;
use ratatui::layout::Constraint;
use ratatui::text::Line;
use ratatui::widgets::{Padding, Paragraph, Wrap};

use crate::tui::widgets::theme::{CAUTION, STRONG, key_help, panel};

pub fn draw(frame: &mut Frame, notice: Option<&str>) {
    let lines = vec![
        Line::styled("A visit is open, and is not saved. Quit anyway?", STRONG),
        key_help(&[("y", "quit"), ("n", "go back to it")]),
        Line::styled(notice.unwrap_or_default(), CAUTION),
    ];
    let area = (frame.area()).centered(Constraint::Max(70), Constraint::Max(5));
    let block = panel("Quit").padding(Padding::horizontal(1));
    let words = Paragraph::new(lines).wrap(Wrap { trim: true });
    frame.render_widget(words.block(block), area);
}
