//! The first screen: who is in the seat, and what has happened lately.

use ratatui::Frame;
use ratatui::crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Padding, Paragraph, Row, Table, Wrap};

use super::screen::{Prefill, Route, Screen};
use crate::booth::{Event, GalleryCommand, GalleryStatus, Mode, OfficeCommand, OnFile};
use crate::tui::keyboard::{Guard, from_first_character};
use crate::tui::license_barcode::License;
use crate::tui::state::BoothState;
use crate::tui::widgets::live;
use crate::tui::widgets::painter::{Painter, Picture};
use crate::tui::widgets::theme::{ACCENT, BAD, CAUTION, GOOD, Keys, QUIET, STRONG, badge, panel};
use crate::tui::words::{date, name_in};
use office::people::Person;
use store::PersonId;
use vision::matching::Decision;

#[derive(Default)]
pub struct WatchScreen {
    /// Who is matched, and then their record once it has been fetched.
    matched: Option<PersonId>,
    on_file: Option<Box<OnFile>>,
}

impl Screen for WatchScreen {
    fn keys(&self, state: &BoothState) -> Keys {
        let mut keys = vec![("e", "enroll"), ("c", "call next"), ("g", "gallery")];
        keys.extend([("r", "review"), ("d", "day")]);
        keys.extend((!state.options.no_dome).then_some(("l", "light")));
        keys.extend([("?", "help"), ("q", "quit")]);
        keys
    }

    fn guard(&self, key: KeyCode, state: &BoothState) -> Guard {
        match key {
            KeyCode::Char('q') => Guard::Alone,
            KeyCode::Char('l') if !state.is_lit => Guard::Alone,
            _ => Guard::Free,
        }
    }

    fn press(&mut self, key: KeyEvent, state: &mut BoothState) -> Option<Route> {
        match key.code {
            KeyCode::Char('e') => return Some(Route::Form(Prefill::Keys(Vec::new()))),
            KeyCode::Char('g') => return Some(Route::Gallery(String::new())),
            KeyCode::Char('r') => return Some(Route::Cases),
            KeyCode::Char('d') => return Some(Route::Report),
            KeyCode::Char('q') => return Some(Route::Quit),
            KeyCode::Char('c') => state.send(OfficeCommand::CallNext),
            KeyCode::Char('l') => state.watch(Mode::Identify, !state.is_lit),
            KeyCode::Esc if state.is_lit => state.watch(Mode::Identify, false),
            // Any other letter starts an id.
            KeyCode::Char(_) => return self.paste(vec![key], state),
            _ => {}
        }
        None
    }

    fn paste(&mut self, keys: Vec<KeyEvent>, _: &mut BoothState) -> Option<Route> {
        Some(Route::Form(Prefill::Keys(from_first_character(keys)?)))
    }

    fn scan(&mut self, license: License, _: &mut BoothState) -> Option<Route> {
        Some(Route::Form(Prefill::License(license)))
    }

    fn hear(&mut self, event: Event, state: &mut BoothState) -> Option<Route> {
        match event {
            Event::Called(Some(ticket)) => return Some(Route::Form(Prefill::Called(ticket))),
            Event::Called(None) => state.notice = Some("No one is waiting in the queue.".into()),
            Event::LookedUp(id, on_file) if Some(&id) == self.matched.as_ref() => {
                self.on_file = on_file;
            }
            _ => {}
        }
        let matched = state.recognition().and_then(|found| found.matched());
        if matched != self.matched.as_ref() {
            (self.matched, self.on_file) = (matched.cloned(), None);
            self.reload(state);
        }
        None
    }

    fn reload(&mut self, state: &mut BoothState) {
        if let Some(id) = &self.matched {
            state.send(GalleryCommand::LookUp(id.clone()));
        }
    }

    fn draw(&mut self, frame: &mut Frame, area: Rect, painter: &mut Painter, state: &BoothState) {
        let area = live::beside(frame, area, painter, state);
        let [who, candidates, journal] = area.layout(&Layout::vertical([
            Constraint::Length((area.height * 2 / 5).max(7)),
            Constraint::Length(6),
            Constraint::Fill(1),
        ]));
        self.draw_decision(frame, who, painter, state);
        draw_candidates(frame, candidates, state);
        draw_journal(frame, journal, state);
    }

    fn is_at_the_dome(&self) -> bool {
        true
    }
}

impl WatchScreen {
    fn draw_decision(
        &self,
        frame: &mut Frame,
        area: Rect,
        painter: &mut Painter,
        state: &BoothState,
    ) {
        let block = panel("In the seat").padding(Padding::horizontal(1));
        let mut words = block.inner(area);
        frame.render_widget(block, area);
        let (style, verdict, lines) = decision(state);
        if let Some(portrait) = (self.on_file.as_ref()).and_then(|file| file.portrait.as_ref()) {
            let width = Constraint::Length((words.height * 14 / 9 + 1).min(words.width / 2));
            let [left, right] = words.layout(&Layout::horizontal([Constraint::Fill(1), width]));
            painter.paint(&Picture::new(portrait), right, frame.buffer_mut());
            words = left;
        }
        let label = Span::styled(format!("  {verdict}  "), badge(style));
        let text = Vec::from_iter([label.into(), Line::default()].into_iter().chain(lines));
        frame.render_widget(Paragraph::new(text).wrap(Wrap { trim: false }), words);
    }
}

fn decision(state: &BoothState) -> (Style, &'static str, Vec<Line<'_>>) {
    let plain = |style, verdict, advice: &str| (style, verdict, vec![Line::raw(advice.to_owned())]);
    let hint = |text| if state.options.no_dome { "" } else { text };
    if let Some(Err(_)) = state.devices {
        return plain(BAD, "PAUSED", "See the top line. The gallery still works.");
    }
    match state.gallery {
        GalleryStatus::Ready(_) => {}
        GalleryStatus::Opening => return plain(ACCENT, "WAIT", "The gallery is opening."),
        GalleryStatus::Rebuilding { done, total } => {
            let advice = format!(
                "Updating the records for this version: {done} of {total}. This happens once."
            );
            return plain(ACCENT, "WAIT", &advice);
        }
        GalleryStatus::Stalled | GalleryStatus::Failed(_) => {
            return plain(
                BAD,
                "NO GALLERY",
                "No one can be recognized until the gallery is back.",
            );
        }
    }
    if state.sighting.face.is_err() {
        let dark = hint(" If the picture is too dark, press l.");
        return plain(QUIET, "NO ONE", &format!("Seat the next person.{dark}"));
    }
    let Some(found) = state.recognition() else {
        return plain(ACCENT, "LOOKING", "");
    };
    match (
        found.decision,
        found.matched().and_then(|id| named(state, id)),
    ) {
        (Decision::Match, Some(person)) => {
            let lines = [
                Line::styled(name_in(&person.details), STRONG),
                Line::raw(person.id.as_str()),
                Line::styled(format!("enrolled {}", date(person.details.enrolled)), QUIET),
            ];
            (GOOD, "MATCH", lines.into())
        }
        (Decision::Match, None) => plain(ACCENT, "LOOKING", ""),
        (Decision::Ambiguous, _) => plain(
            CAUTION,
            "AMBIGUOUS",
            "More than one record fits. Ask for a document.",
        ),
        (Decision::Unknown, _) => {
            let light = hint(", or l to try under the steady light");
            plain(
                CAUTION,
                "UNKNOWN",
                &format!("No record fits. Press e to enroll{light}."),
            )
        }
    }
}

fn named<'a>(state: &'a BoothState, id: &PersonId) -> Option<&'a Person> {
    (state.sighting.named.iter()).find(|person| person.id == *id)
}

fn draw_candidates(frame: &mut Frame, area: Rect, state: &BoothState) {
    let block = panel("Candidates").padding(Padding::horizontal(1));
    let Some(found) = state
        .recognition()
        .filter(|found| !found.candidates.is_empty())
    else {
        return frame.render_widget(block, area);
    };
    let needed = format!(" a match needs {:.2} ", found.threshold);
    let block = block.title(Line::styled(needed, QUIET).right_aligned());
    let rows = found.candidates.iter().filter_map(|candidate| {
        let person = named(state, &candidate.key)?;
        let passes = candidate.score >= found.threshold;
        let who = [
            Span::raw(person.id.as_str()),
            Span::styled(format!(" {}", name_in(&person.details)), QUIET),
        ];
        let score = figure(Some(candidate.score)).style(if passes { GOOD } else { Style::new() });
        let (looks, shape) = (candidate.parts.embedding, candidate.parts.subspace);
        Some(Row::new([
            Line::from_iter(who),
            figure(looks),
            figure(shape),
            score,
        ]))
    });
    let header = ["", "looks", "shape", "score"].map(|title| Line::raw(title).right_aligned());
    let widths = [Constraint::Fill(1)]
        .into_iter()
        .chain([Constraint::Length(5); 3]);
    let table = Table::new(rows, widths).header(Row::new(header).style(QUIET));
    frame.render_widget(table.block(block), area);
}

fn figure(score: Option<f32>) -> Line<'static> {
    Line::raw(score.map_or("-".into(), |score| format!("{:.2}", score.max(0.0)))).right_aligned()
}

fn draw_journal(frame: &mut Frame, area: Rect, state: &BoothState) {
    let mut block = panel("At this booth").padding(Padding::horizontal(1));
    let counts = [
        (state.office.waiting, "in the queue"),
        (state.office.open_cases, "to review"),
    ];
    for (count, what) in counts.into_iter().filter(|(count, _)| *count > 0) {
        block = block.title_bottom(Line::styled(format!(" {count} {what} "), badge(ACCENT)));
    }
    let entries = state.journal.iter().map(|entry| {
        let time = Span::styled(entry.time.strftime("%H:%M ").to_string(), QUIET);
        Line::from_iter([time, Span::styled(&entry.text, entry.style)])
    });
    let entries = Paragraph::new(Vec::from_iter(entries)).wrap(Wrap { trim: true });
    frame.render_widget(entries.block(block), area);
}
