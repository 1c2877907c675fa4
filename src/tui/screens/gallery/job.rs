//! A piece of work on the records: its progress, each refusal, and how it ended.

use ratatui::Frame;
use ratatui::crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Line;
use ratatui::widgets::{LineGauge, Padding, Paragraph, Wrap};

use crate::booth::RecordsCommand;
use crate::enrollment::{ImportStep, Imported};
use crate::tui::shared::{Shared, sentence};
use crate::tui::widgets::theme::{ACCENT, BAD, CAUTION, GOOD, QUIET, panel};

#[derive(Default)]
pub struct Job {
    title: &'static str,
    pub is_import: bool,
    progress: Option<(usize, usize)>,
    refusals: Vec<String>,
    first_shown: usize,
    outcome: Option<Result<String, String>>,
}

impl Job {
    pub fn start(command: RecordsCommand, shared: &mut Shared) -> Self {
        let job = Self {
            title: match command {
                RecordsCommand::Erase(_) => "Erase",
                RecordsCommand::ExportPortrait(..) => "Export the portrait",
                RecordsCommand::Import(_) => "Import photos",
                RecordsCommand::Backup(_) => "Back up",
                _ => "Check the audit trail",
            },
            is_import: matches!(command, RecordsCommand::Import(_)),
            ..Self::default()
        };
        shared.records(command);
        job
    }

    pub fn failed(why: String) -> Self {
        Self {
            title: "Gallery",
            outcome: Some(Err(why)),
            ..Self::default()
        }
    }

    pub fn is_running(&self) -> bool {
        self.outcome.is_none()
    }

    pub fn keys(&self) -> Vec<(&'static str, &'static str)> {
        let scroll = (!self.refusals.is_empty()).then_some(("↑↓", "scroll"));
        let leave = match self.outcome {
            Some(_) => Some(("Enter", "close")),
            None => self.is_import.then_some(("Esc", "stop")),
        };
        scroll.into_iter().chain(leave).collect()
    }

    /// Says whether the operator has closed it.
    pub fn press(&mut self, key: KeyEvent, shared: &mut Shared) -> bool {
        match key.code {
            KeyCode::Up => self.first_shown = self.first_shown.saturating_sub(1),
            KeyCode::Down if self.first_shown + 1 < self.refusals.len() => self.first_shown += 1,
            KeyCode::Esc if self.is_running() => shared.records(RecordsCommand::Abandon),
            KeyCode::Enter | KeyCode::Esc => return !self.is_running(),
            _ => {}
        }
        false
    }

    pub fn advance(&mut self, step: ImportStep) {
        self.progress = Some((step.done, step.total));
        if let Imported::Refused(why) = step.outcome {
            let name = step.path.file_name().unwrap_or_default();
            self.refusals.push(format!("✗ {}: {why}", name.display()));
        }
    }

    pub fn finish(&mut self, outcome: Result<String, String>, shared: &mut Shared) {
        if let Ok(done) = &outcome {
            shared.log(
                GOOD,
                done.split(". ")
                    .next()
                    .unwrap_or(done)
                    .trim_end_matches('.'),
            );
        }
        self.outcome = Some(outcome);
    }

    pub fn draw(&self, frame: &mut Frame, area: Rect) {
        let block = panel(self.title)
            .border_style(ACCENT)
            .padding(Padding::horizontal(1));
        let bar_rows = Constraint::Length(self.progress.map_or(0, |_| 2));
        let [bar, words] = block
            .inner(area)
            .layout(&Layout::vertical([bar_rows, Constraint::Fill(1)]));
        frame.render_widget(block, area);
        if let Some((done, total)) = self.progress {
            let gauge = LineGauge::default()
                .ratio(done as f64 / total as f64)
                .label(format!("{done} of {total}"));
            frame.render_widget(
                gauge
                    .filled_symbol("━")
                    .filled_style(ACCENT)
                    .unfilled_style(QUIET),
                bar,
            );
        }
        let state = match &self.outcome {
            None => Line::raw("Working…"),
            Some(Ok(done)) => Line::styled(format!("✓ {done}"), GOOD),
            Some(Err(why)) => Line::styled(format!("✗ {}", sentence(why)), BAD),
        };
        let shown = self.refusals[self.first_shown..]
            .iter()
            .take(words.height.into());
        let lines: Vec<Line> = [state]
            .into_iter()
            .chain(shown.map(|why| Line::styled(why, CAUTION)))
            .collect();
        frame.render_widget(Paragraph::new(lines).wrap(Wrap { trim: true }), words);
    }
}
