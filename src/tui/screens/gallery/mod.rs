//! The gallery screen: finding a record, and everything that can be done with the records.

mod job;
mod panels;

use std::path::PathBuf;

use ratatui::crossterm::event::{KeyCode, KeyEvent};
use ratatui::widgets::TableState;

use crate::booth::{Event, OnFile, RecordsCommand};
use crate::gallery::{Person, PersonId};
use crate::tui::app::Screen;
use crate::tui::shared::{Shared, name_of};
use crate::tui::widgets::ask::{Ask, Field, Reply};
use job::Job;

const PAGE: isize = 10;

enum Purpose {
    Erase(PersonId),
    Export(PersonId),
    Import,
    Backup,
}

enum Focus {
    Browsing,
    Searching,
    Asking(Purpose, Ask),
    Working(Job),
}

pub struct Browser {
    mode: Focus,
    query: Field,
    people: Vec<Person>,
    /// How many match, which may be more than are listed. `None` until known.
    total: Option<usize>,
    table: TableState,
    shown: Option<OnFile>,
}

impl Browser {
    pub fn open(shared: &mut Shared) -> Box<Self> {
        shared.watch(crate::booth::Mode::Track, false);
        shared.records(RecordsCommand::Search(String::new()));
        Box::new(Self {
            mode: Focus::Browsing,
            query: Field::default(),
            people: Vec::new(),
            total: None,
            table: TableState::new(),
            shown: None,
        })
    }

    pub fn is_typing(&self) -> bool {
        matches!(self.mode, Focus::Searching | Focus::Asking(..))
    }

    pub fn keys(&self) -> Vec<(&'static str, &'static str)> {
        match &self.mode {
            Focus::Browsing => vec![
                ("/", "search"),
                ("p", "portrait"),
                ("x", "erase"),
                ("i", "import"),
                ("b", "back up"),
                ("a", "audit"),
                ("Esc", "back"),
            ],
            Focus::Searching => vec![("↑↓", "choose"), ("Enter", "done"), ("Esc", "clear")],
            Focus::Asking(..) => Ask::KEYS.into(),
            Focus::Working(job) => job.keys(),
        }
    }

    fn selected(&self) -> Option<&Person> {
        self.people.get(self.table.selected()?)
    }

    pub fn press(&mut self, key: KeyEvent, shared: &mut Shared) -> Option<Screen> {
        use KeyCode::{Char, Down, Enter, Esc, PageDown, PageUp, Up};
        match (&mut self.mode, key.code) {
            (Focus::Working(job), _) => {
                if job.press(key, shared) {
                    self.mode = Focus::Browsing;
                }
            }
            (Focus::Asking(purpose, ask), _) => match ask.press(key) {
                Reply::Pending => {}
                Reply::Cancelled => self.mode = Focus::Browsing,
                Reply::Text(text) => match purpose.command(text) {
                    Ok(command) => self.mode = Focus::Working(Job::start(command, shared)),
                    Err(objection) => ask.object(objection),
                },
            },
            (_, Up) => self.step(-1, shared),
            (_, Down) => self.step(1, shared),
            (_, PageUp) => self.step(-PAGE, shared),
            (_, PageDown) => self.step(PAGE, shared),
            (Focus::Searching, Enter) => self.mode = Focus::Browsing,
            (Focus::Searching, Esc) => self.search_for(String::new(), Focus::Browsing, shared),
            (Focus::Searching, _) => {
                if self.query.press(key) {
                    self.search(shared);
                }
            }
            (Focus::Browsing, Esc | Char('q' | 'g')) => return Some(Screen::home(shared)),
            (Focus::Browsing, Char('/')) => {
                self.search_for(String::new(), Focus::Searching, shared)
            }
            (Focus::Browsing, Char('a')) => {
                self.mode = Focus::Working(Job::start(RecordsCommand::CheckAudit, shared))
            }
            (Focus::Browsing, Char(letter @ ('x' | 'p' | 'i' | 'b'))) => {
                self.mode = self.question(letter)?
            }
            // A scanner types the id at whatever is showing.
            (Focus::Browsing, Char(first)) if first.is_alphanumeric() => {
                self.search_for(first.into(), Focus::Searching, shared);
            }
            (Focus::Browsing, _) => {}
        }
        None
    }

    fn question(&self, letter: char) -> Option<Focus> {
        let (purpose, title, question, suggestion) = match (letter, self.selected()) {
            ('x', Some(person)) => (
                Purpose::Erase(person.id.clone()),
                "Erase",
                format!("Type yes to erase for good the pictures and name of {}, {}.", person.id, name_of(person)),
                String::new(),
            ),
            ('p', Some(person)) => (
                Purpose::Export(person.id.clone()),
                "Export the portrait",
                "To which file? End its name in .jpg or .png.".into(),
                format!("portrait-{}.jpg", person.id.as_str().replace(|c: char| !c.is_alphanumeric(), "-")),
            ),
            ('i', _) => (
                Purpose::Import,
                "Import photos",
                "From which folder? Each photo's file name becomes its id. Go on only if everyone in it has consented.".into(),
                String::new(),
            ),
            ('b', _) => (
                Purpose::Backup,
                "Back up",
                "To which new file?".into(),
                jiff::ZonedDateTime::now().strftime("gallery-%Y-%m-%d-%H%M.backup").to_string(),
            ),
            _ => return None,
        };
        Some(Focus::Asking(
            purpose,
            Ask::new(title, question, suggestion),
        ))
    }

    fn search_for(&mut self, text: String, mode: Focus, shared: &mut Shared) {
        (self.query, self.mode) = (Field::new(text), mode);
        self.search(shared);
    }

    fn search(&self, shared: &mut Shared) {
        shared.records(RecordsCommand::Search(self.query.text().to_owned()));
    }

    fn step(&mut self, rows: isize, shared: &mut Shared) {
        let row = self
            .table
            .selected()
            .unwrap_or(0)
            .saturating_add_signed(rows);
        self.table
            .select(self.people.len().checked_sub(1).map(|last| row.min(last)));
        let selected = self.selected().cloned();
        if self.shown.as_ref().map(|file| &file.person) != selected.as_ref() {
            self.shown = selected.map(|person| {
                shared.records(RecordsCommand::LookUp(person.id.clone()));
                OnFile {
                    person,
                    portrait: None,
                }
            });
        }
    }

    pub fn hear(&mut self, event: Event, shared: &mut Shared) {
        match (&mut self.mode, event) {
            (
                _,
                Event::Found {
                    query,
                    people,
                    total,
                },
            ) if query == self.query.text() => {
                let kept = self
                    .selected()
                    .and_then(|old| people.iter().position(|new| new.id == old.id));
                self.table.select(kept);
                (self.people, self.total) = (people, Some(total));
                self.step(0, shared);
            }
            (_, Event::LookedUp(id, on_file))
                if self.shown.as_ref().is_some_and(|file| file.person.id == id) =>
            {
                self.shown = on_file;
            }
            (Focus::Working(job), Event::Importing(step)) => job.advance(step),
            (Focus::Working(job), Event::Finished(outcome)) => {
                job.finish(outcome, shared);
                self.search(shared);
            }
            (Focus::Working(job), _) if job.is_running() => {}
            (_, Event::Gallery(Ok(_))) => self.search(shared),
            (Focus::Browsing | Focus::Searching, Event::Unreadable(why)) => {
                self.mode = Focus::Working(Job::failed(why))
            }
            _ => {}
        }
    }
}

impl Purpose {
    fn command(&self, answer: &str) -> Result<RecordsCommand, &'static str> {
        Ok(match self {
            Self::Erase(id) if answer.eq_ignore_ascii_case("yes") => {
                RecordsCommand::Erase(id.clone())
            }
            Self::Erase(_) => return Err("type yes, or press Esc"),
            _ if answer.is_empty() => return Err("type a name, or press Esc"),
            Self::Export(id) => RecordsCommand::ExportPortrait(id.clone(), typed_path(answer)),
            Self::Import => RecordsCommand::Import(typed_path(answer)),
            Self::Backup => RecordsCommand::Backup(typed_path(answer)),
        })
    }
}

/// No shell stands between the operator and the path, to expand `~` or drop the quotes of a paste.
fn typed_path(text: &str) -> PathBuf {
    let text = text.trim_matches(['\'', '"']);
    match (text.strip_prefix("~/"), std::env::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest),
        _ => text.into(),
    }
}
