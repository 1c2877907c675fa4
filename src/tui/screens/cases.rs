//! The reviewer's screen: each open case's two faces side by side, and the decision.

use ratatui::Frame;
use ratatui::crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Padding, Paragraph};

use super::job::JobPanel;
use super::screen::{Route, Screen};
use crate::booth::{CaseFace, Event, GalleryCommand, Job};
use crate::tui::keyboard::Guard;
use crate::tui::state::BoothState;
use crate::tui::widgets::painter::Painter;
use crate::tui::widgets::record::{Captioned, draw_pair, ruling_on};
use crate::tui::widgets::theme::{CAUTION, Keys, QUIET, badge, panel};
use crate::tui::words::date;
use office::rules::ruling::Ruling;
use store::{Case, CaseKind, Standing};

#[derive(Default)]
pub struct CasesScreen {
    /// `None` until read.
    cases: Option<Vec<Case>>,
    row: usize,
    /// The chosen case's applicant, and who is on file.
    faces: Option<Box<[CaseFace; 2]>>,
}

impl CasesScreen {
    fn chosen(&self) -> Option<&Case> {
        self.cases.as_ref()?.get(self.row)
    }

    fn choose(&mut self, row: usize, state: &mut BoothState) {
        let count = self.cases.as_ref().map_or(0, Vec::len);
        (self.row, self.faces) = (row.min(count.saturating_sub(1)), None);
        if let Some(case) = self.chosen() {
            state.send(GalleryCommand::OpenCase(case.number));
        }
    }

    /// Whether the face on file is itself one that was stopped.
    fn may_excuse(&self) -> bool {
        let state = self.faces.as_ref().and_then(|faces| faces[1].state);
        self.chosen()
            .is_some_and(|case| case.kind == CaseKind::Duplicate)
            && state.is_some_and(|state| state != Standing::Stands)
    }

    /// A case is decided only with its faces on screen.
    fn decide(&self, ruling: Ruling) -> Option<Route> {
        let number = self.faces.as_ref().and(self.chosen())?.number;
        let (title, finding) = match ruling {
            Ruling::Same => ("Same person", "this is one person"),
            Ruling::Excused => ("Excuse", "the earlier capture was no fraud"),
            Ruling::Different => ("Different people", "these are different people"),
        };
        let question =
            format!("Case {number}: how do you know that {finding}? The reason goes on record.");
        let build = move |reason: &str| Ok(Job::Decide(number, ruling, reason.parse()?));
        Some(Route::Job(JobPanel::ask(
            title,
            question,
            String::new(),
            build,
        )))
    }
}

impl Screen for CasesScreen {
    fn keys(&self, _: &BoothState) -> Keys {
        let mut keys = match self.chosen() {
            Some(_) => vec![
                ("↑↓", "choose"),
                ("s", "same person"),
                ("d", "different people"),
            ],
            None => Vec::new(),
        };
        keys.extend(self.may_excuse().then_some(("x", "same, but excused")));
        keys.extend([("f", "find duplicates"), ("Esc", "back")]);
        keys
    }

    fn guard(&self, key: KeyCode, _: &BoothState) -> Guard {
        match key {
            KeyCode::Char('f') => Guard::Answer,
            _ => Guard::Free,
        }
    }

    fn press(&mut self, key: KeyEvent, state: &mut BoothState) -> Option<Route> {
        match key.code {
            KeyCode::Up | KeyCode::Left => self.choose(self.row.saturating_sub(1), state),
            KeyCode::Down | KeyCode::Right => self.choose(self.row + 1, state),
            KeyCode::Char('s') => return self.decide(Ruling::Same),
            KeyCode::Char('x') if self.may_excuse() => return self.decide(Ruling::Excused),
            KeyCode::Char('d') => return self.decide(Ruling::Different),
            KeyCode::Char('f') => {
                let job = JobPanel::start("Find duplicates", Job::FindDuplicates, state);
                return Some(Route::Job(job));
            }
            KeyCode::Esc | KeyCode::Char('q' | 'r') => return Some(Route::Home),
            _ => {}
        }
        None
    }

    fn hear(&mut self, event: Event, state: &mut BoothState) -> Option<Route> {
        let chosen = self.chosen().map(|case| case.number);
        match event {
            Event::Cases(cases) => {
                let kept = cases.iter().position(|case| Some(case.number) == chosen);
                self.cases = Some(cases);
                match kept {
                    Some(row) if self.faces.is_some() => self.row = row,
                    _ => self.choose(kept.unwrap_or(self.row), state),
                }
            }
            Event::CaseOpened(number, faces) if Some(number) == chosen => self.faces = Some(faces),
            _ => {}
        }
        None
    }

    fn reload(&mut self, state: &mut BoothState) {
        state.send(GalleryCommand::ListCases);
    }

    fn draw(&mut self, frame: &mut Frame, area: Rect, painter: &mut Painter, _: &BoothState) {
        let (Some(cases), Some(case)) = (&self.cases, self.chosen()) else {
            let text = (self.cases.as_ref()).map_or("Reading…", |_| "No case is open.");
            let block = panel("Review").padding(Padding::horizontal(1));
            return frame.render_widget(Paragraph::new(text).block(block), area);
        };
        let finding = match case.kind {
            _ if self.may_excuse() => "An applicant looks like someone stopped before",
            CaseKind::Duplicate => "An applicant looks like someone on file",
            CaseKind::Renewal => "A renewal does not match its record",
            CaseKind::Search => "Two records look like one person",
        };
        let (place, count) = (self.row + 1, cases.len());
        let opened = format!(
            "{place} of {count} open. Opened {} at {}.",
            date(case.opened),
            case.booth
        );
        let mut heading = vec![
            Line::from_iter([
                Span::styled(format!(" CASE {} ", case.number), badge(CAUTION)),
                Span::raw(format!(" {finding} (score {:.2}).", case.score.max(0.0))),
            ]),
            Line::styled(opened, QUIET),
        ];
        let Some([applicant, on_file]) = self.faces.as_deref() else {
            return frame.render_widget(Paragraph::new(heading), area);
        };
        heading.extend(ruling_on(on_file));
        let vouched =
            (applicant.details.as_ref()).and_then(|details| details.override_reason.as_ref());
        heading.extend(
            vouched.map(|why| Line::styled(format!("The operator's override: {why}"), CAUTION)),
        );
        let first = match case.kind {
            CaseKind::Search => Captioned::on_file(&case.id, applicant),
            _ => Captioned::new("Applicant", &case.id, applicant),
        };
        draw_pair(
            frame,
            area,
            painter,
            heading,
            [first, Captioned::on_file(&case.other, on_file)],
        );
    }
}
