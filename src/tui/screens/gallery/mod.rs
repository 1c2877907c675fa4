//! The gallery screen: finding a record, and the work that can be done on the records.

mod questions;
mod view;

use ratatui::Frame;
use ratatui::crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::Rect;

use super::job::JobPanel;
use super::screen::{Route, Screen};
use crate::booth::{Event, GalleryCommand, Job, NameSearch, OnFile};
use crate::tui::keyboard::from_first_character;
use crate::tui::license_barcode::License;
use crate::tui::state::BoothState;
use crate::tui::widgets::ask::Field;
use crate::tui::widgets::painter::Painter;
use crate::tui::widgets::theme::Keys;
use office::people::Person;
use store::PersonId;

/// Only so many people around the chosen row are fetched, however large the gallery is. More are
/// fetched when the chosen row comes within a quarter of that from either end.
const FETCHED: usize = 240;
const PAGE_STEP: isize = 10;

pub struct GalleryScreen {
    is_searching: bool,
    query: Field,
    /// The search that was last sent. Answers to any other are out of date.
    asked: NameSearch,
    /// The people fetched, the row of the first of them, and how many match in all.
    people: Vec<Person>,
    offset: usize,
    /// Those among the fetched whose details cannot be read.
    damaged: Vec<PersonId>,
    total: Option<usize>,
    /// Among all who match: the chosen row, and the first on screen.
    row: usize,
    top: usize,
    shown: Option<Box<OnFile>>,
}

impl GalleryScreen {
    pub fn new(words: String) -> Self {
        Self {
            is_searching: false,
            query: Field::new(words),
            asked: NameSearch::default(),
            people: Vec::new(),
            offset: 0,
            damaged: Vec::new(),
            total: None,
            row: 0,
            top: 0,
            shown: None,
        }
    }

    fn chosen(&self) -> Option<&Person> {
        self.people.get(self.row.checked_sub(self.offset)?)
    }

    fn search_for(&mut self, words: String, is_searching: bool, state: &mut BoothState) {
        (self.query, self.is_searching) = (Field::new(words), is_searching);
        self.follow_query(state);
    }

    fn edit(&mut self, key: KeyEvent) {
        match key.code {
            KeyCode::Enter => self.is_searching = false,
            _ => drop(self.query.press(key)),
        }
    }

    /// No one is chosen until the answer comes, so that a key cannot act on the last list's record.
    fn follow_query(&mut self, state: &mut BoothState) {
        if self.query.text() != self.asked.words {
            (self.row, self.total, self.shown) = (0, None, None);
            self.reload(state);
        }
    }

    fn step(&mut self, rows: isize, state: &mut BoothState) {
        let Some(total) = self.total else { return };
        self.row = (self.row.saturating_add_signed(rows)).min(total.saturating_sub(1));
        if self.wanted_offset().abs_diff(self.asked.offset) > FETCHED / 4 {
            self.reload(state);
        }
        let chosen = self.chosen().cloned();
        if self.shown.as_ref().map(|file| &file.person) != chosen.as_ref() {
            self.shown = chosen.map(|person| {
                state.send(GalleryCommand::LookUp(person.id.clone()));
                let portrait = None;
                Box::new(OnFile {
                    person,
                    lighting: None,
                    portrait,
                })
            });
        }
    }

    fn wanted_offset(&self) -> usize {
        self.row.saturating_sub(FETCHED / 2)
    }

    fn command(&mut self, key: KeyEvent, state: &mut BoothState) -> Option<Route> {
        let person = self.shown.as_ref().map(|file| &file.person);
        let job = match key.code {
            KeyCode::Esc | KeyCode::Char('q' | 'g') => return Some(Route::Home),
            KeyCode::Char('h') => return Some(Route::History(person?.id.clone())),
            KeyCode::Char('n') => questions::rename(person?),
            KeyCode::Char('p') => questions::export_portrait(person?),
            KeyCode::Char('e') => questions::export_all(person?),
            KeyCode::Char('x') => questions::erase(person?),
            KeyCode::Char('i') => questions::import(),
            KeyCode::Char('b') => questions::back_up(),
            KeyCode::Char('a') => JobPanel::start("Check the audit trail", Job::CheckAudit, state),
            KeyCode::Char('/') => {
                self.search_for(String::new(), true, state);
                return None;
            }
            // Any other letter starts a search.
            KeyCode::Char(_) => return self.paste(vec![key], state),
            _ => return None,
        };
        Some(Route::Job(job))
    }
}

impl Screen for GalleryScreen {
    fn keys(&self, _: &BoothState) -> Keys {
        match self.is_searching {
            true => vec![("↑↓", "choose"), ("Enter", "done"), ("Esc", "clear")],
            false => vec![
                ("/", "search"),
                ("h", "history"),
                ("n", "edit name"),
                ("p", "portrait"),
                ("e", "export all"),
                ("x", "erase"),
                ("i", "import"),
                ("b", "back up"),
                ("a", "audit"),
                ("Esc", "back"),
            ],
        }
    }

    fn press(&mut self, key: KeyEvent, state: &mut BoothState) -> Option<Route> {
        match (key.code, self.is_searching) {
            (KeyCode::Up, _) => self.step(-1, state),
            (KeyCode::Down, _) => self.step(1, state),
            (KeyCode::PageUp, _) => self.step(-PAGE_STEP, state),
            (KeyCode::PageDown, _) => self.step(PAGE_STEP, state),
            (KeyCode::Home, false) => self.step(isize::MIN, state),
            (KeyCode::End, false) => self.step(isize::MAX, state),
            (KeyCode::Esc, true) => self.search_for(String::new(), false, state),
            (_, true) => {
                self.edit(key);
                self.follow_query(state);
            }
            (_, false) => return self.command(key, state),
        }
        None
    }

    fn paste(&mut self, mut keys: Vec<KeyEvent>, state: &mut BoothState) -> Option<Route> {
        if !self.is_searching {
            keys = from_first_character(keys)?;
            (self.query, self.is_searching) = (Field::default(), true);
        }
        for key in keys {
            if self.is_searching {
                self.edit(key);
            }
        }
        self.follow_query(state);
        None
    }

    fn scan(&mut self, license: License, state: &mut BoothState) -> Option<Route> {
        self.search_for(license.number, false, state);
        None
    }

    fn hear(&mut self, event: Event, state: &mut BoothState) -> Option<Route> {
        let shown = self.shown.as_ref().map(|file| &file.person.id);
        match event {
            Event::Found(search, page) if search == self.asked => {
                // Another booth's enrollment moves the rows. The chosen person stays chosen.
                let kept = page.people.iter().position(|p| Some(&p.id) == shown);
                self.row = kept.map_or(self.row, |at| search.offset + at);
                (self.people, self.offset) = (page.people, search.offset);
                (self.total, self.damaged) = (Some(page.total), page.damaged);
                self.step(0, state);
            }
            Event::LookedUp(id, on_file) if Some(&id) == shown => self.shown = on_file,
            _ => {}
        }
        None
    }

    fn reload(&mut self, state: &mut BoothState) {
        self.asked = NameSearch {
            words: self.query.text().to_owned(),
            offset: self.wanted_offset(),
            limit: FETCHED,
        };
        state.send(GalleryCommand::Search(self.asked.clone()));
    }

    fn draw(&mut self, frame: &mut Frame, area: Rect, painter: &mut Painter, _: &BoothState) {
        self.draw_gallery(frame, area, painter);
    }

    fn is_typing(&self) -> bool {
        self.is_searching
    }
}
