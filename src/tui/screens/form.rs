//! Before any light fires: the id, the name, consent, and whether flashing light is safe.

use ratatui::Frame;
use ratatui::crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::Line;
use ratatui::widgets::{Padding, Paragraph, Wrap};

use crate::booth::{Event, RecordsCommand};
use crate::enrollment::Applicant;
use crate::gallery::{Name, Person, PersonId, TextError};
use crate::tui::app::Screen;
use crate::tui::screens::visit::Visit;
use crate::tui::shared::{Shared, enrolled_on, name_of, sentence};
use crate::tui::widgets::ask::Field;
use crate::tui::widgets::live;
use crate::tui::widgets::painter::Painter;
use crate::tui::widgets::theme::{ACCENT, BAD, CAUTION, GOOD, QUIET, STRONG, key_help, panel};

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Asking {
    Id,
    Name,
    Renewal,
    Consent,
    Flashing,
}

pub struct Form {
    asking: Asking,
    id: Field,
    name: Field,
    /// The record that already has this id.
    holder: Option<Person>,
    replace: bool,
    objection: String,
}

impl Form {
    pub fn new(id: String) -> Box<Self> {
        Box::new(Self {
            asking: Asking::Id,
            id: Field::new(id),
            name: Field::default(),
            holder: None,
            replace: false,
            objection: String::new(),
        })
    }

    pub fn is_typing(&self) -> bool {
        self.asking <= Asking::Name
    }

    pub fn keys(&self) -> Vec<(&'static str, &'static str)> {
        match self.asking {
            Asking::Id => vec![("Enter", "next"), ("Esc", "cancel")],
            Asking::Name => vec![("Enter", "next"), ("↑", "back"), ("Esc", "cancel")],
            _ => vec![("y", "yes"), ("n", "no"), ("↑", "back"), ("Esc", "cancel")],
        }
    }

    pub fn press(&mut self, key: KeyEvent, shared: &mut Shared) -> Option<Screen> {
        use KeyCode::{BackTab, Char, Down, Enter, Esc, Tab, Up};
        self.objection.clear();
        match (self.asking, key.code) {
            (_, Esc) => return Some(Screen::home(shared)),
            (Asking::Id | Asking::Name, Up | BackTab) | (Asking::Renewal, Char('n' | 'N')) => {
                self.asking = Asking::Id;
            }
            (_, Up | BackTab) => self.asking = Asking::Name,
            (Asking::Id | Asking::Name, Enter | Tab | Down) => {
                if let Err(error) = self.advance(shared) {
                    self.objection = sentence(error);
                }
            }
            (Asking::Id, _) => drop(self.id.press(key)),
            (Asking::Name, _) => drop(self.name.press(key)),
            (Asking::Renewal, Char('y' | 'Y')) => {
                (self.asking, self.replace) = (Asking::Consent, true)
            }
            (Asking::Consent, Char('y' | 'Y')) => self.asking = Asking::Flashing,
            (Asking::Consent, Char('n' | 'N')) => {
                shared.log(CAUTION, "No consent: nothing was taken or kept");
                return Some(Screen::home(shared));
            }
            (Asking::Flashing, Char(answer @ ('y' | 'Y' | 'n' | 'N'))) => {
                let no_flash = answer.eq_ignore_ascii_case(&'n');
                return Some(Screen::Visit(Visit::begin(
                    self.applicant().ok()?,
                    no_flash,
                    shared,
                )));
            }
            _ => {}
        }
        None
    }

    fn advance(&mut self, shared: &mut Shared) -> Result<(), TextError> {
        self.replace = false;
        if self.asking == Asking::Id {
            shared.records(RecordsCommand::LookUp(self.id.text().parse()?));
            (self.asking, self.holder) = (Asking::Name, None);
        } else {
            self.applicant()?;
            self.asking = self
                .holder
                .as_ref()
                .map_or(Asking::Consent, |_| Asking::Renewal);
        }
        Ok(())
    }

    fn applicant(&self) -> Result<Applicant, TextError> {
        let name = Some(self.name.text()).filter(|name| !name.trim().is_empty());
        Ok(Applicant {
            id: self.id.text().parse()?,
            name: name.map(str::parse::<Name>).transpose()?,
            replace: self.replace,
            consent: Some(crate::gallery::Consent::to(&Default::default(), false)),
            enrolled: None,
        })
    }

    /// An answer that comes too late does no harm: saving checks the id again.
    pub fn hear(&mut self, event: Event) {
        if let Event::LookedUp(id, on_file) = event
            && self.id.text().parse::<PersonId>() == Ok(id)
            && self.is_typing()
        {
            self.holder = on_file.map(|file| file.person);
        }
    }

    pub fn draw(&self, frame: &mut Frame, area: Rect, painter: &mut Painter, shared: &Shared) {
        let area = live::beside(frame, area, painter, shared);
        let block = panel("Enroll").padding(Padding::new(1, 1, 1, 0));
        let rows = Layout::vertical([
            Constraint::Length(2),
            Constraint::Length(2),
            Constraint::Fill(1),
        ]);
        let [id, name, rest] = block.inner(area).layout(&rows);
        frame.render_widget(block, area);
        for (row, label, field, asking) in [
            (id, "Id", &self.id, Asking::Id),
            (name, "Name", &self.name, Asking::Name),
        ] {
            let [left, right] = row.layout(&Layout::horizontal([
                Constraint::Length(6),
                Constraint::Fill(1),
            ]));
            let style = if self.asking == asking {
                ACCENT.patch(STRONG)
            } else {
                Style::new()
            };
            frame.render_widget(Line::styled(label, style), left);
            field.draw(frame, right, self.asking == asking);
        }
        frame.render_widget(
            Paragraph::new(self.questions()).wrap(Wrap { trim: false }),
            rest,
        );
    }

    fn questions(&self) -> Vec<Line<'_>> {
        let mut lines = Vec::new();
        if !self.objection.is_empty() {
            return vec![Line::styled(&*self.objection, BAD)];
        }
        if let Some(holder) = self.holder.as_ref().filter(|_| self.asking > Asking::Id) {
            let on_file = format!("On file since {}: {}", enrolled_on(holder), name_of(holder));
            lines.extend([Line::styled(on_file, CAUTION), Line::default()]);
        }
        if self.asking == Asking::Flashing {
            lines.extend([Line::styled("✓ Consent given", GOOD), Line::default()]);
        }
        let (question, yes, no) = match self.asking {
            Asking::Id => {
                return vec![Line::styled(
                    "Type or scan the id, then press Enter.",
                    QUIET,
                )];
            }
            Asking::Name => {
                let blank = self
                    .holder
                    .as_ref()
                    .map_or("for no name", |_| "to keep the name on file");
                lines.push(Line::styled(format!("Leave it blank {blank}."), QUIET));
                return lines;
            }
            Asking::Renewal => (
                "Is this a renewal of that record?",
                "yes, check the face and replace it",
                "no, correct the id",
            ),
            Asking::Consent => (
                "Ask: “Do you agree to our keeping pictures of your face, to recognize you by?”",
                "yes, they consent",
                "no, stop here",
            ),
            Asking::Flashing => (
                "Ask: “The lights flash for a few seconds, which can set off seizures or migraine. Is flashing light all right for you?”",
                "yes, use the flashes",
                "no or unsure, use one steady light",
            ),
        };
        lines.extend([Line::styled(question, STRONG), Line::default()]);
        lines.extend([key_help(&[("y", yes)]), key_help(&[("n", no)])]);
        lines
    }
}
