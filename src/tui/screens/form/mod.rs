//! Before any light fires: the id, the name, consent, and which light is safe.

mod answers;
mod view;

use ratatui::Frame;
use ratatui::crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::Rect;

use super::screen::{Prefill, Route, Screen};
use crate::booth::{Event, GalleryCommand, OfficeCommand, OnFile};
use crate::tui::keyboard::Guard;
use crate::tui::license_barcode::License;
use crate::tui::state::BoothState;
use crate::tui::widgets::ask::Field;
use crate::tui::widgets::painter::Painter;
use crate::tui::widgets::theme::Keys;
use crate::tui::words::sentence;
use store::{Consent, Lighting, Name, PersonId, TextError, Wording};

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Asking {
    Id,
    Name,
    Renewal,
    Consent,
    /// Whether an earlier no to the flashes stands.
    StillNo,
    Flashing,
    Gentle,
    Recording,
}

pub struct FormScreen {
    asking: Asking,
    id: Field,
    name: Field,
    /// The queue gave the id, and it cannot be changed.
    is_called: bool,
    /// The card that gave the id, while its number stands as the id.
    card: Option<License>,
    /// The record that already has this id.
    holder: Option<Box<OnFile>>,
    replace: bool,
    /// Fixed once the question shows, so that the record keeps the words that were read.
    wordings: Vec<Wording>,
    language: usize,
    /// Rows of a long wording that have been scrolled past.
    scrolled: u16,
    consent: Option<Consent>,
    lighting: Option<Lighting>,
    objection: String,
}

impl FormScreen {
    pub fn new(prefill: Prefill, state: &mut BoothState) -> Self {
        let mut form = Self {
            asking: Asking::Id,
            id: Field::default(),
            name: Field::default(),
            is_called: matches!(prefill, Prefill::Called(_)),
            card: None,
            holder: None,
            replace: false,
            wordings: Vec::new(),
            language: 0,
            scrolled: 0,
            consent: None,
            lighting: None,
            objection: String::new(),
        };
        match prefill {
            Prefill::Keys(keys) => drop(form.paste(keys, state)),
            Prefill::License(license) => form.fill_from(license, state),
            Prefill::Called(ticket) => {
                let name = ticket.name.map(|name| name.to_string());
                form.fill(ticket.id.to_string(), name.unwrap_or_default(), state);
            }
        }
        form
    }

    /// Goes on to the first question, unless there is a name to type.
    fn fill(&mut self, id: String, name: String, state: &mut BoothState) {
        let is_complete = self.is_called || !name.is_empty();
        (self.id, self.name, self.asking) = (Field::new(id), Field::new(name), Asking::Id);
        self.advance(state);
        if is_complete {
            self.advance(state);
        }
    }

    fn fill_from(&mut self, card: License, state: &mut BoothState) {
        self.fill(card.number.clone(), card.name.clone(), state);
        self.card = Some(card);
    }

    /// Issuers share numbers, so a card that is not that of the record gets an id of its own.
    fn set_apart(&mut self, state: &mut BoothState) {
        let Some(card) = self.card.take() else { return };
        let (number, id) = (&card.number, card.id_with_issuer());
        state.notice = Some(format!(
            "{number} is someone else's record, so this card's id is {id}."
        ));
        self.fill(id, self.name.text().to_owned(), state);
    }

    fn edit(&mut self, key: KeyEvent, state: &mut BoothState) {
        self.objection.clear();
        match (key.code, self.asking) {
            (KeyCode::Enter | KeyCode::Tab | KeyCode::Down, _) => self.advance(state),
            (KeyCode::Up | KeyCode::BackTab, _) => self.back_to_id(),
            (_, Asking::Id) => {
                if self.id.press(key) {
                    self.card = None;
                }
            }
            _ => drop(self.name.press(key)),
        }
    }

    fn back_to_id(&mut self) {
        self.asking = if self.is_called {
            Asking::Name
        } else {
            Asking::Id
        };
    }

    /// From a text field to whatever follows it.
    fn advance(&mut self, state: &mut BoothState) {
        (self.replace, self.objection) = (false, String::new());
        match (self.asking, self.id.text().parse(), self.typed_name()) {
            (_, Err(error), _) | (Asking::Name, _, Err(error)) => self.objection = sentence(error),
            (Asking::Id, Ok(id), _) => {
                state.send(GalleryCommand::LookUp(id));
                (self.asking, self.holder) = (Asking::Name, None);
            }
            _ => {
                (self.wordings, self.language) = (state.office.wordings.clone(), 0);
                self.asking = (self.holder.as_ref()).map_or(Asking::Consent, |_| Asking::Renewal);
            }
        }
    }

    fn typed_name(&self) -> Result<Option<Name>, TextError> {
        let name = Some(self.name.text()).filter(|name| !name.trim().is_empty());
        name.map(str::parse).transpose()
    }
}

impl Screen for FormScreen {
    fn keys(&self, _: &BoothState) -> Keys {
        let mut keys = match self.asking {
            Asking::Id => vec![("Enter", "next")],
            Asking::Name => vec![("Enter", "next"), ("↑", "back")],
            _ => vec![("y", "yes"), ("n", "no"), ("↑", "back")],
        };
        keys.extend((self.is_called && !self.is_typing()).then_some(("a", "absent")));
        keys.push((
            "Esc",
            if self.is_called {
                "back in the queue"
            } else {
                "cancel"
            },
        ));
        keys
    }

    fn question(&self) -> &'static str {
        match self.asking {
            Asking::Id | Asking::Name => "form",
            Asking::Renewal => "renewal",
            Asking::Consent => "consent",
            Asking::StillNo => "still no",
            Asking::Flashing => "flashing",
            Asking::Gentle => "gentle",
            Asking::Recording => "recording",
        }
    }

    fn guard(&self, key: KeyCode, _: &BoothState) -> Guard {
        match key.as_char().map(|letter| letter.to_ascii_lowercase()) {
            Some('y' | 'n' | 'g' | 'a') if !self.is_typing() => Guard::Answer,
            _ => Guard::Free,
        }
    }

    fn drop_typing(&mut self) -> Option<Route> {
        (!self.is_called && self.asking <= Asking::Consent).then_some(Route::Home)
    }

    fn press(&mut self, key: KeyEvent, state: &mut BoothState) -> Option<Route> {
        match key.code {
            KeyCode::Esc => return self.leave(OfficeCommand::PutBack, state),
            _ if self.is_typing() => self.edit(key, state),
            KeyCode::Up | KeyCode::BackTab => self.asking = Asking::Name,
            KeyCode::Down | KeyCode::PageDown => self.scrolled += 3,
            KeyCode::PageUp => self.scrolled = 0,
            KeyCode::Char(letter) => return self.answer(letter.to_ascii_lowercase(), state),
            _ => {}
        }
        None
    }

    /// A burst fills in the fields, and ends at the first question.
    fn paste(&mut self, keys: Vec<KeyEvent>, state: &mut BoothState) -> Option<Route> {
        for key in keys {
            if !self.is_typing() {
                state.ignore_text();
                break;
            }
            self.edit(key, state);
        }
        None
    }

    fn scan(&mut self, license: License, state: &mut BoothState) -> Option<Route> {
        match self.is_typing() && !self.is_called {
            true => self.fill_from(license, state),
            false => state.ignore_text(),
        }
        None
    }

    /// An answer that comes after consent does no harm: saving checks the id again.
    fn hear(&mut self, event: Event, state: &mut BoothState) -> Option<Route> {
        if let Event::LookedUp(id, Some(on_file)) = event
            && self.id.text().parse::<PersonId>() == Ok(id)
            && self.holder.is_none()
            && self.asking <= Asking::Consent
        {
            if let (Some(card), Some(name)) = (&self.card, &on_file.person.details.name)
                && !card.may_name(name.as_str())
            {
                self.set_apart(state);
                return None;
            }
            self.holder = Some(on_file);
            if self.asking == Asking::Consent {
                self.asking = Asking::Renewal;
            }
        }
        None
    }

    fn draw(&mut self, frame: &mut Frame, area: Rect, painter: &mut Painter, state: &BoothState) {
        self.draw_form(frame, area, painter, state);
    }

    fn is_typing(&self) -> bool {
        self.asking <= Asking::Name
    }

    fn has_applicant(&self) -> bool {
        true
    }
}
