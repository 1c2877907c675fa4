//! Showing records: a portrait with its details, and two faces side by side.

use std::sync::Arc;

use image::RgbImage;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Color;
use ratatui::text::Line;
use ratatui::widgets::{Padding, Paragraph, Wrap};

use super::painter::{Painter, Picture};
use super::theme::{BAD, CAUTION, QUIET, STRONG, panel, wrapped_rows};
use crate::booth::CaseFace;
use crate::tui::words::{date, name_in, sentence};
use store::{Details, Liveness, PersonId, Standing};

/// One of two faces to compare.
pub struct Captioned<'a> {
    pub title: String,
    pub name: &'a str,
    pub portrait: Option<&'a Arc<RgbImage>>,
}

impl<'a> Captioned<'a> {
    /// A case's earlier capture, under a word for what became of it.
    pub fn on_file(id: &PersonId, face: &'a CaseFace) -> Self {
        let state = match face.state {
            Some(Standing::Stands) => "On file",
            Some(Standing::Held) => "In review",
            Some(Standing::Refused) => "Refused",
            Some(Standing::Withdrawn) => "Withdrawn",
            None => "Erased or damaged",
        };
        Self::new(state, id, face)
    }

    pub fn new(role: &str, id: &PersonId, face: &'a CaseFace) -> Self {
        let details = face.details.as_ref();
        let taken = details.map(|details| format!(", {}", date(details.enrolled)));
        Self {
            title: format!("{role}: {id}{}", taken.unwrap_or_default()),
            name: details.map_or("(cannot be read)", name_in),
            portrait: face.portrait.as_ref(),
        }
    }
}

/// Who refused or withdrew this capture, when and why.
pub fn ruling_on(face: &CaseFace) -> Option<Line<'static>> {
    let withdrawn = (face.details.as_ref()).and_then(|details| details.withdrawn.as_ref());
    let (what, by) = match &face.ruling {
        Some((case, by)) => (format!("ruled against in case {case}"), by.as_ref()),
        None => ("withdrawn".into(), Some(withdrawn?)),
    };
    let by = by.map(|by| format!(", by {} on {}: {}", by.account, date(by.time), by.reason));
    let text = format!("The earlier capture was {what}{}", by.unwrap_or_default());
    Some(Line::styled(text, BAD))
}

pub fn draw_pair(
    frame: &mut Frame,
    area: Rect,
    painter: &mut Painter,
    heading: Vec<Line>,
    faces: [Captioned; 2],
) {
    let rows = wrapped_rows(&heading, area.width).min(area.height / 3);
    let [top, area] = area.layout(&Layout::vertical([
        Constraint::Length(rows),
        Constraint::Fill(1),
    ]));
    frame.render_widget(Paragraph::new(heading).wrap(Wrap { trim: false }), top);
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
    let liveness = (details
        .liveness
        .filter(|&liveness| liveness != Liveness::Passed))
    .map(|liveness| format!("Liveness {liveness}"));
    let remarks = liveness
        .into_iter()
        .chain(overridden)
        .chain(details.notes.iter().map(sentence));
    lines.extend(remarks.map(|remark| Line::styled(remark, CAUTION)));
    let calibration = details.calibration.as_deref().unwrap_or("none");
    let origin = [
        format!("{} at {}", sentence(details.capture), details.booth),
        format!("Calibration: {calibration}"),
    ];
    lines.extend(origin.map(|line| Line::styled(line, QUIET)));
    frame.render_widget(Paragraph::new(lines).wrap(Wrap { trim: true }), words);
}
