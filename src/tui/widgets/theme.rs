//! The few styles that every screen shares. Each also differs in its words or its symbol, so
//! nothing is said by color alone.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::{Color, Modifier, Style};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, LineGauge, Paragraph, Widget, Wrap};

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

/// Keys, each with what it does.
pub type Keys = Vec<(&'static str, &'static str)>;

/// As many rows of keys as it takes to show them all in this width.
pub fn key_rows(keys: &[(&str, &str)], width: u16) -> Vec<Line<'static>> {
    let mut rows = vec![Line::default()];
    for key in keys {
        let help = key_help(&[*key]);
        match rows.last_mut() {
            // The last space may fall off the edge.
            Some(row) if row.width() + help.width() <= usize::from(width) + 1 => row.extend(help),
            _ => rows.push(help),
        }
    }
    rows
}

/// How many rows these lines take once wrapped at words.
pub fn wrapped_rows(lines: &[Line], width: u16) -> u16 {
    // Wrapping at words wastes less than half of any two rows.
    let most = lines
        .iter()
        .map(|line| 1 + 2 * line.width() / usize::from(width.max(1)));
    let mut scratch = Buffer::empty(Rect::new(0, 0, width, most.sum::<usize>().min(1000) as u16));
    (Paragraph::new(lines.to_vec()).wrap(Wrap { trim: false })).render(scratch.area, &mut scratch);
    let last = scratch
        .content
        .iter()
        .rposition(|cell| cell.symbol() != " ");
    last.map_or(0, |last| scratch.pos_of(last).1 + 1)
}

pub fn gauge(done: usize, total: usize) -> LineGauge<'static> {
    LineGauge::default()
        .ratio((done as f64 / total.max(1) as f64).min(1.0))
        .label(format!("{done} of {total}"))
        .filled_symbol("━")
        .filled_style(ACCENT)
        .unfilled_style(QUIET)
}
