//! The help screen.

use ratatui::Frame;
use ratatui::layout::{Constraint, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Padding, Row, Table};

use crate::tui::widgets::theme::{ACCENT, STRONG, panel};

#[rustfmt::skip]
const BOOTH: [(&str, &str); 15] = [
    ("Keys", "Read each question for a second, then press one key."),
    ("Recognize", "Seat the person with their face in the oval."),
    ("", "In a dark room, l turns on one steady light."),
    ("Enroll", "Press e, scan an id or a license, or call the queue with c."),
    ("", "It starts when they sit still. Esc puts the lights out."),
    ("", "Then Enter saves, and z shows them the portrait."),
    ("", "A number retakes that light, p the portrait, r all."),
    ("", "After two refusals, o overrides, with a reason."),
    ("Renew", "Enroll under the same id. The face is checked first."),
    ("Cases", "A likely duplicate is kept as a case. r reviews the cases."),
    ("Records", "g opens the gallery: search, history, correct a name, export,"),
    ("", "erase, import photos, back up, check the audit trail."),
    ("", "d shows the day's figures."),
    ("Trouble", "A line at the top names the cause and the remedy."),
    ("", "After an unplug, the booth reconnects by itself."),
];

const SIMULATOR: [(&str, &str); 3] = [
    (
        "Simulator",
        "n seats the next person, s a stranger, v no one.",
    ),
    ("", "The arrows move a lamp that shines from outside."),
    ("", "f plants a fault, holds up a print, or repairs all."),
];

pub fn draw(frame: &mut Frame, area: Rect, is_simulated: bool) {
    let topics = BOOTH
        .iter()
        .chain(SIMULATOR.iter().filter(|_| is_simulated));
    let rows = topics.map(|&(topic, text)| {
        Row::new([Span::styled(topic, ACCENT.patch(STRONG)), Span::raw(text)])
    });
    let block = panel("Help").title_bottom(Line::raw(" any key closes this ").centered());
    let table = Table::new(rows, [Constraint::Length(10), Constraint::Fill(1)]);
    frame.render_widget(table.block(block.padding(Padding::new(2, 1, 0, 0))), area);
}
