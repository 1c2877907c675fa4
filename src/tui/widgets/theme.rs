//! The few styles that every screen shares. Each also differs in its words or its symbol, so
//! nothing is said by color alone.

use ratatui::style::{Color, Modifier, Style};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType};

pub const GOOD: Style = Style::new().fg(Color::Green);
pub const CAUTION: Style = Style::new().fg(Color::Yellow);
pub const BAD: Style = Style::new().fg(Color::LightRed);
pub const ACCENT: Style = Style::new().fg(Color::Cyan);
pub const QUIET: Style = Style::new().fg(Color::DarkGray);
pub const STRONG: Style = Style::new().add_modifier(Modifier::BOLD);

/// The style as a filled label, which stays one without color.
pub const fn badge(style: Style) -> Style {
    style.add_modifier(Modifier::REVERSED.union(Modifier::BOLD))
}

pub fn panel(title: &str) -> Block<'static> {
    Block::bordered()
        .border_type(BorderType::Rounded)
        .border_style(QUIET)
        .title(Span::styled(format!(" {title} "), STRONG.fg(Color::Reset)))
}

/// A row of keys, each with what it does.
pub fn key_help(keys: &[(&str, &str)]) -> Line<'static> {
    let spans = keys.iter().flat_map(|(key, action)| {
        [
            Span::styled(format!(" {key}"), ACCENT.patch(STRONG)),
            Span::raw(format!(" {action} ")),
        ]
    });
    spans.collect()
}
