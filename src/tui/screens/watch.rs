//! The first screen: who is in the seat, and what has happened lately.

use ratatui::Frame;
use ratatui::crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Cell, Padding, Paragraph, Row, Table, Wrap};

use crate::booth::{Event, Mode, OnFile, RecordsCommand};
use crate::gallery::{Person, PersonId};
use crate::matching::Decision;
use crate::tui::app::Screen;
use crate::tui::screens::form::Form;
use crate::tui::screens::gallery::Browser;
use crate::tui::shared::{Shared, enrolled_on, name_of};
use crate::tui::widgets::live;
use crate::tui::widgets::painter::{Painter, Picture};
use crate::tui::widgets::theme::{ACCENT, BAD, CAUTION, GOOD, QUIET, STRONG, badge, panel};

const BAR_CELLS: usize = 10;
/// The score that fills a bar, in thresholds.
const FULL_BAR: f32 = 4.0;

#[derive(Default)]
pub struct Watch {
    /// Who is matched, and then their record once it has been fetched.
    matched: Option<PersonId>,
    on_file: Option<OnFile>,
}

impl Watch {
    pub const KEYS: [(&str, &str); 5] = [
        ("e", "enroll (or scan an id)"),
        ("g", "gallery"),
        ("l", "steady light"),
        ("?", "help"),
        ("q", "quit"),
    ];

    pub fn press(&mut self, key: KeyEvent, shared: &mut Shared) -> Option<Screen> {
        match key.code {
            KeyCode::Char('e') => Some(Screen::Form(Form::new(String::new()))),
            KeyCode::Char('g') => Some(Screen::Gallery(Browser::open(shared))),
            KeyCode::Char('l') => {
                shared.watch(Mode::Identify, !shared.is_lit);
                None
            }
            // A scanner types the id at whatever is showing.
            KeyCode::Char(first) if first.is_alphanumeric() => {
                Some(Screen::Form(Form::new(first.into())))
            }
            _ => None,
        }
    }

    pub fn hear(&mut self, event: Event, shared: &mut Shared) {
        match event {
            Event::Sighted(sighting, _) => {
                let matched = sighting
                    .recognition
                    .and_then(|found| found.matched().cloned());
                if matched != self.matched {
                    if let Some(id) = &matched {
                        shared.records(RecordsCommand::LookUp(id.clone()));
                    }
                    (self.matched, self.on_file) = (matched, None);
                }
            }
            Event::LookedUp(id, on_file) if Some(&id) == self.matched.as_ref() => {
                self.on_file = on_file
            }
            _ => {}
        }
    }

    pub fn draw(&self, frame: &mut Frame, area: Rect, painter: &mut Painter, shared: &Shared) {
        let area = live::beside(frame, area, painter, shared);
        let [who, candidates, log] = area.layout(&Layout::vertical([
            Constraint::Length((area.height * 9 / 20).max(7)),
            Constraint::Length(5),
            Constraint::Fill(1),
        ]));
        self.draw_decision(frame, who, painter, shared);
        draw_candidates(frame, candidates, shared);
        let entries = shared.log.iter().map(|entry| {
            let time = Span::styled(entry.time.strftime("%H:%M ").to_string(), QUIET);
            Line::from_iter([time, Span::styled(&entry.text, entry.style)])
        });
        let block = panel("At this booth").padding(Padding::horizontal(1));
        let entries = Paragraph::new(Vec::from_iter(entries)).wrap(Wrap { trim: true });
        frame.render_widget(entries.block(block), log);
    }

    fn draw_decision(&self, frame: &mut Frame, area: Rect, painter: &mut Painter, shared: &Shared) {
        let block = panel("In the seat").padding(Padding::horizontal(1));
        let mut words = block.inner(area);
        frame.render_widget(block, area);
        let (style, verdict, lines) = decision(shared);
        if let Some(portrait) = self
            .on_file
            .as_ref()
            .and_then(|file| file.portrait.as_ref())
        {
            let width = Constraint::Length((words.height * 14 / 9 + 1).min(words.width / 2));
            let [left, right] = words.layout(&Layout::horizontal([Constraint::Fill(1), width]));
            painter.paint(&Picture::new(portrait), right, frame.buffer_mut());
            words = left;
        }
        let mut text = vec![
            Span::styled(format!("  {verdict}  "), badge(style)).into(),
            Line::default(),
        ];
        text.extend(lines);
        frame.render_widget(Paragraph::new(text).wrap(Wrap { trim: false }), words);
    }
}

fn decision(shared: &Shared) -> (Style, &'static str, Vec<Line<'_>>) {
    let plain = |style, verdict, advice: &'static str| (style, verdict, vec![Line::raw(advice)]);
    if let Some(Err(_)) = shared.devices {
        return plain(BAD, "PAUSED", "See the top line. The gallery still works.");
    }
    if shared.sighting.face.is_err() {
        return plain(
            QUIET,
            "NO ONE",
            "Seat the next person. If the picture is too dark, press l.",
        );
    }
    if let Some(Err(_)) = shared.enrolled {
        return plain(
            BAD,
            "NO GALLERY",
            "No one can be recognized until the gallery is back.",
        );
    }
    let Some(found) = &shared.sighting.recognition else {
        return plain(ACCENT, "LOOKING", "");
    };
    match (
        found.decision,
        found.matched().and_then(|id| named(shared, id)),
    ) {
        (Decision::Match, Some(person)) => {
            let lines = [
                Line::styled(name_of(person), STRONG),
                Line::raw(person.id.as_str()),
                Line::styled(format!("enrolled {}", enrolled_on(person)), QUIET),
            ];
            (GOOD, "MATCH", lines.into())
        }
        (Decision::Match, None) => plain(ACCENT, "LOOKING", ""),
        (Decision::Ambiguous, _) => plain(
            CAUTION,
            "AMBIGUOUS",
            "More than one record fits. Ask for a document.",
        ),
        (Decision::Unknown, _) => plain(
            CAUTION,
            "UNKNOWN",
            "No record fits. Press l to try under the steady light, or e to enroll.",
        ),
    }
}

fn named<'a>(shared: &'a Shared, id: &PersonId) -> Option<&'a Person> {
    shared.named.iter().find(|person| person.id == *id)
}

fn draw_candidates(frame: &mut Frame, area: Rect, shared: &Shared) {
    let mut block = panel("Candidates").padding(Padding::horizontal(1));
    let Some(found) = &shared.sighting.recognition else {
        return frame.render_widget(block, area);
    };
    if !found.candidates.is_empty() {
        let needed = format!(" a match needs {:.2} ", found.threshold);
        block = block.title(Line::styled(needed, QUIET).right_aligned());
    }
    let rows = found.candidates.iter().filter_map(|candidate| {
        let person = named(shared, &candidate.key)?;
        let (score, style) = (
            candidate.score.max(0.0),
            if candidate.score >= found.threshold {
                GOOD
            } else {
                Style::new()
            },
        );
        let filled = ((score / (FULL_BAR * found.threshold) * BAR_CELLS as f32).round() as usize)
            .min(BAR_CELLS);
        let bar = [
            Span::styled("━".repeat(filled), style),
            Span::styled("─".repeat(BAR_CELLS - filled), QUIET),
        ];
        let who = [
            Span::raw(person.id.as_str()),
            Span::styled(format!(" {}", name_of(person)), QUIET),
        ];
        Some(Row::new([
            Cell::new(Line::from_iter(who)),
            Cell::new(Line::from_iter(bar)),
            Cell::new(format!("{score:.2}")).style(style),
        ]))
    });
    let widths = [
        Constraint::Fill(1),
        Constraint::Length(BAR_CELLS as u16),
        Constraint::Length(4),
    ];
    frame.render_widget(Table::new(rows, widths).block(block), area);
}
