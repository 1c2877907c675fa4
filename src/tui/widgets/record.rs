//! Showing records: a portrait with its details, and two faces side by side.

use std::sync::Arc;

use image::RgbImage;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Color;
use ratatui::text::Line;
use ratatui::widgets::{Padding, Paragraph, Wrap};

use super::painter::{Painter, Picture};
use super::theme::{CAUTION, QUIET, STRONG, panel};
use crate::tui::words::{date, name_in, sentence};
use store::{Details, PersonId};

/// One of two faces to compare.
pub struct Captioned<'a> {
    pub title: String,
    pub name: &'a str,
    pub portrait: Option<&'a Arc<RgbImage>>,
}

pub fn draw_pair(frame: &mut Frame, area: Rect, painter: &mut Painter, faces: [Captioned; 2]) {
    let halves: [Rect; 2] = area.layout(&Layout::horizontal([Constraint::Fill(1); 2]));
    for (face, half) in faces.into_iter().zip(halves) {
        let name = Line::styled(format!(" {} ", face.name), Color::Reset);
        let block = panel(&face.title).title_bottom(name.centered());
        if let Some(portrait) = face.portrait {
            let picture = Picture::new(portrait);
            painter.paint(&picture, block.inner(half), frame.buffer_mut());
        }
        frame.render_widget(block, half);
    }
}

pub fn draw_record(
    frame: &mut Frame,
    area: Rect,
    painter: &mut Painter,
    record: Option<(&PersonId, &Details)>,
    portrait: Option<&Arc<RgbImage>>,
) {
    let block = panel("Record").padding(Padding::horizontal(1));
    let rows = Layout::vertical([Constraint::Percentage(55), Constraint::Fill(1)]);
    let [picture, words] = block.inner(area).layout(&rows);
    frame.render_widget(block, area);
    if let Some(portrait) = portrait {
        painter.paint(&Picture::new(portrait), picture, frame.buffer_mut());
    }
    let Some((id, details)) = record else { return };
    let mut lines = vec![
        Line::styled(name_in(details), STRONG),
        Line::raw(format!("{id}, {}", date(details.enrolled))),
    ];
    let overridden = (details.override_reason.iter()).map(|reason| format!("Override: {reason}"));
    let remarks = overridden.chain(details.notes.iter().map(sentence));
    lines.extend(remarks.map(|remark| Line::styled(remark, CAUTION)));
    let calibration = details.calibration.as_deref().unwrap_or("none");
    let origin = [
        format!("{} at {}", sentence(details.capture), details.booth),
        format!("Calibration: {calibration}"),
    ];
    lines.extend(origin.map(|line| Line::styled(line, QUIET)));
    frame.render_widget(Paragraph::new(lines).wrap(Wrap { trim: true }), words);
}
