//! Drawing the list of people, and one person's record.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Line;
use ratatui::widgets::{Padding, Paragraph, Row, Table, Wrap};

use super::{Browser, Focus};
use crate::booth::OnFile;
use crate::tui::shared::{enrolled_on, name_of, sentence};
use crate::tui::widgets::painter::{Painter, Picture};
use crate::tui::widgets::theme::{ACCENT, CAUTION, QUIET, STRONG, badge, panel};

impl Browser {
    pub fn draw(&mut self, frame: &mut Frame, area: Rect, painter: &mut Painter) {
        let dialog_rows = match &self.mode {
            Focus::Working(job) if job.is_import => return job.draw(frame, area),
            Focus::Working(_) | Focus::Asking(..) => 6,
            Focus::Browsing | Focus::Searching => 0,
        };
        let [body, dialog] = area.layout(&Layout::vertical([
            Constraint::Fill(1),
            Constraint::Length(dialog_rows),
        ]));
        let [list, record] = body.layout(&Layout::horizontal([
            Constraint::Fill(3),
            Constraint::Fill(2),
        ]));
        self.draw_list(frame, list);
        let block = panel("Record").padding(Padding::horizontal(1));
        if let Some(on_file) = &self.shown {
            draw_record(frame, block.inner(record), painter, on_file);
        }
        frame.render_widget(block, record);
        match &self.mode {
            Focus::Working(job) => job.draw(frame, dialog),
            Focus::Asking(_, ask) => ask.draw(frame, dialog),
            Focus::Browsing | Focus::Searching => {}
        }
    }

    fn draw_list(&mut self, frame: &mut Frame, area: Rect) {
        let count = match self.total {
            None => " reading… ".into(),
            Some(total) if total > self.people.len() => {
                format!(" first {} of {total} ", self.people.len())
            }
            Some(total) => format!(" {total} found "),
        };
        let block = panel("Gallery").title(Line::styled(count, QUIET).right_aligned());
        let block = block.padding(Padding::horizontal(1));
        let [search, list] = block.inner(area).layout(&Layout::vertical([
            Constraint::Length(2),
            Constraint::Fill(1),
        ]));
        frame.render_widget(block, area);

        let [label, field] = search.layout(&Layout::horizontal([
            Constraint::Length(8),
            Constraint::Fill(1),
        ]));
        let is_searching = matches!(self.mode, Focus::Searching);
        frame.render_widget(
            Line::styled(
                "Search",
                if is_searching {
                    ACCENT.patch(STRONG)
                } else {
                    QUIET
                },
            ),
            label,
        );
        match self.query.text() {
            "" if !is_searching => frame.render_widget(
                Line::styled("press / and type an id or a name", QUIET),
                field,
            ),
            _ => self.query.draw(frame, field, is_searching),
        }

        let widest = self
            .people
            .iter()
            .map(|person| Line::raw(person.id.as_str()).width())
            .max();
        let id_width = (widest.unwrap_or(0) as u16).min(list.width / 2);
        let rows = self
            .people
            .iter()
            .map(|person| Row::new([person.id.as_str(), name_of(person)]));
        let table = Table::new(rows, [Constraint::Length(id_width), Constraint::Fill(1)]);
        frame.render_stateful_widget(
            table.column_spacing(2).row_highlight_style(badge(ACCENT)),
            list,
            &mut self.table,
        );
    }
}

fn draw_record(frame: &mut Frame, area: Rect, painter: &mut Painter, on_file: &OnFile) {
    let (person, details) = (&on_file.person, &on_file.person.details);
    let [picture, words] = area.layout(&Layout::vertical([
        Constraint::Percentage(55),
        Constraint::Fill(1),
    ]));
    if let Some(portrait) = &on_file.portrait {
        painter.paint(&Picture::new(portrait), picture, frame.buffer_mut());
    }
    let calibration = details.calibration.as_deref().unwrap_or("none");
    let mut lines = vec![
        Line::styled(name_of(person), STRONG),
        Line::raw(format!("{}, {}", person.id, enrolled_on(person))),
    ];
    let overridden = details
        .override_reason
        .iter()
        .map(|reason| format!("Override: {reason}"));
    let remarks = overridden.chain(details.notes.iter().map(sentence));
    lines.extend(remarks.map(|remark| Line::styled(remark, CAUTION)));
    lines.extend([
        Line::styled(
            format!("{} at {}", sentence(details.capture), details.booth),
            QUIET,
        ),
        Line::styled(format!("Calibration: {calibration}"), QUIET),
    ]);
    frame.render_widget(Paragraph::new(lines).wrap(Wrap { trim: true }), words);
}
