//! Every enrollment of one person, and withdrawing a wrong one.

use ratatui::Frame;
use ratatui::crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::widgets::{Padding, Row, Table, TableState};

use super::job::JobPanel;
use super::screen::{Route, Screen};
use crate::booth::{Event, GalleryCommand, HistoryEntry, Job};
use crate::tui::state::BoothState;
use crate::tui::widgets::painter::Painter;
use crate::tui::widgets::record::draw_record;
use crate::tui::widgets::theme::{ACCENT, Keys, QUIET, badge, panel};
use crate::tui::words::date;
use store::{PersonId, Standing};

pub struct HistoryScreen {
    id: PersonId,
    /// Oldest first.
    entries: Vec<HistoryEntry>,
    /// The newest is chosen until the operator moves.
    row: usize,
}

impl HistoryScreen {
    pub fn new(id: PersonId) -> Self {
        Self {
            id,
            entries: Vec::new(),
            row: usize::MAX,
        }
    }

    fn row(&self) -> usize {
        self.row.min(self.entries.len().saturating_sub(1))
    }

    fn withdraw(&self) -> Option<Route> {
        let (id, number) = (
            self.id.clone(),
            self.entries.get(self.row())?.enrollment.number,
        );
        let question =
            format!("Why is enrollment {number} of {id} wrong? The reason goes on record.");
        let build = move |reason: &str| Ok(Job::Withdraw(id.clone(), number, reason.parse()?));
        Some(Route::Job(JobPanel::ask(
            "Withdraw",
            question,
            String::new(),
            build,
        )))
    }
}

impl Screen for HistoryScreen {
    fn keys(&self, _: &BoothState) -> Keys {
        vec![("↑↓", "choose"), ("w", "withdraw it"), ("Esc", "back")]
    }

    fn press(&mut self, key: KeyEvent, _: &mut BoothState) -> Option<Route> {
        match key.code {
            KeyCode::Up => self.row = self.row().saturating_sub(1),
            KeyCode::Down => self.row = self.row() + 1,
            KeyCode::Char('w') => return self.withdraw(),
            KeyCode::Esc | KeyCode::Char('q' | 'h') => {
                return Some(Route::Gallery(self.id.to_string()));
            }
            _ => {}
        }
        None
    }

    fn hear(&mut self, event: Event, _: &mut BoothState) -> Option<Route> {
        match event {
            Event::History(id, entries) if id == self.id => self.entries = entries,
            _ => {}
        }
        None
    }

    fn reload(&mut self, state: &mut BoothState) {
        state.send(GalleryCommand::History(self.id.clone()));
    }

    fn draw(&mut self, frame: &mut Frame, area: Rect, painter: &mut Painter, _: &BoothState) {
        let columns = Layout::horizontal([Constraint::Fill(3), Constraint::Fill(2)]);
        let [left, right] = area.layout(&columns);
        let rows = self.entries.iter().map(|HistoryEntry { enrollment, .. }| {
            let standing = match enrollment.state {
                Standing::Stands => "in force",
                Standing::Withdrawn => "withdrawn",
                Standing::Held => "in review",
                Standing::Refused => "refused",
            };
            let (when, how) = match &enrollment.details {
                Some(details) => (
                    date(details.enrolled).to_string(),
                    details.capture.to_string(),
                ),
                None => ("damaged".into(), String::new()),
            };
            Row::new([enrollment.number.to_string(), when, standing.into(), how])
        });
        let widths = [3, 11, 10].map(Constraint::Length);
        let table = Table::new(rows, widths.into_iter().chain([Constraint::Fill(1)]))
            .header(Row::new(["", "Date", "Standing", "Taken by"]).style(QUIET))
            .row_highlight_style(badge(ACCENT))
            .block(panel(&format!("History of {}", self.id)).padding(Padding::horizontal(1)));
        frame.render_stateful_widget(
            table,
            left,
            &mut TableState::new().with_selected(self.row()),
        );

        let entry = self.entries.get(self.row());
        let record = entry.and_then(|entry| Some((&self.id, entry.enrollment.details.as_ref()?)));
        let portrait = entry.and_then(|entry| entry.portrait.as_ref());
        draw_record(frame, right, painter, record, portrait);
    }
}
