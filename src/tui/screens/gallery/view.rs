//! Drawing the list of people beside the chosen one's record.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Line;
use ratatui::widgets::{Padding, Row, Table};

use super::GalleryScreen;
use crate::tui::widgets::painter::Painter;
use crate::tui::widgets::record::draw_record;
use crate::tui::widgets::theme::{ACCENT, BAD, QUIET, STRONG, badge, panel};
use crate::tui::words::{name_in, some_of};

impl GalleryScreen {
    pub(super) fn draw_gallery(&mut self, frame: &mut Frame, area: Rect, painter: &mut Painter) {
        let columns = Layout::horizontal([Constraint::Fill(3), Constraint::Fill(2)]);
        let [left, right] = area.layout(&columns);
        let count = (self.total).map_or(" reading… ".into(), |total| format!(" {total} found "));
        let block = panel("Gallery").title(Line::styled(count, QUIET).right_aligned());
        let mut block = block.padding(Padding::horizontal(1));
        if !self.damaged.is_empty() {
            block = block.title_bottom(Line::styled(
                format!(" damaged: {} ", some_of(&self.damaged)),
                BAD,
            ));
        }
        let rows = Layout::vertical([Constraint::Length(2), Constraint::Fill(1)]);
        let [search, list] = block.inner(left).layout(&rows);
        frame.render_widget(block, left);
        self.draw_search(frame, search);
        self.draw_list(frame, list);

        let shown = self.shown.as_ref();
        let record = shown.map(|file| (&file.person.id, &file.person.details));
        let portrait = shown.and_then(|file| file.portrait.as_ref());
        draw_record(frame, right, painter, record, portrait);
    }

    fn draw_search(&self, frame: &mut Frame, area: Rect) {
        let columns = Layout::horizontal([Constraint::Length(8), Constraint::Fill(1)]);
        let [label, field] = area.layout(&columns);
        let style = if self.is_searching {
            ACCENT.patch(STRONG)
        } else {
            QUIET
        };
        frame.render_widget(Line::styled("Search", style), label);
        if self.query.text().is_empty() && !self.is_searching {
            let hint = Line::styled("press / and type an id or a name", QUIET);
            return frame.render_widget(hint, field);
        }
        self.query.draw(frame, field, self.is_searching);
    }

    fn draw_list(&mut self, frame: &mut Frame, area: Rect) {
        let height = usize::from(area.height.max(1));
        self.top = self
            .top
            .clamp((self.row + 1).saturating_sub(height), self.row);
        let numbered = (self.offset..).zip(&self.people);
        let visible = numbered.filter(|(row, _)| (self.top..self.top + height).contains(row));
        let widths = (visible.clone()).map(|(_, person)| Line::raw(person.id.as_str()).width());
        let id_width = (widths.max().unwrap_or(0) as u16).min(area.width / 2);
        let rows = visible.map(|(row, person)| {
            let cells = Row::new([person.id.as_str(), name_in(&person.details)]);
            match row == self.row && self.shown.is_some() {
                true => cells.style(badge(ACCENT)),
                false => cells,
            }
        });
        let table = Table::new(rows, [Constraint::Length(id_width), Constraint::Fill(1)]);
        frame.render_widget(table.column_spacing(2), area);
    }
}
